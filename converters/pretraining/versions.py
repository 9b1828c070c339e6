"""Makes many tables of one, so that the network cannot learn any by heart."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rasa_kbmem.nlu.english import split_words
from rasa_kbmem.nlu.parser.likeness import Embed
from rasa_kbmem.nlu.parser.linker import Linker
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.values import is_content
from rasa_kbmem_converters.pretraining.corpus import LabelledTable

_FILE_NAMES = ("data", "table", "export", "sheet1", "kb")


@dataclass(frozen=True)
class Version:
    linker: Linker
    # For each column that it has kept, under the name that labels use, its place among the profiles.
    columns: dict[str, int]

    @classmethod
    def of(cls, profiles: Sequence[Profile], embed: Embed) -> "Version":
        return cls(Linker(profiles, embed), {p.column.name: at for at, p in enumerate(profiles)})


def vary(table: LabelledTable, others: Sequence[LabelledTable], embed: Embed, rng: random.Random) -> Version:
    """With other headers, fewer columns and values, and names that share words with the messages."""
    context, *own = table.profiles
    profiles = [replace(context, header=rng.choice(_FILE_NAMES)) if rng.random() < 0.2 else context]
    for profile in own:
        if not profile.names_rows and rng.random() < 0.04:
            continue
        if rng.random() < 0.55 and (headers := table.headers.get(profile.header)):
            header = rng.choice(headers)
            renamed = replace(profile, header=header)
            # The labels' numbers are in the first header's unit.
            profile = renamed if renamed.scale == profile.scale else profile
        values = [value for value in profile.values if rng.random() > 0.04]
        if profile.names_rows and rng.random() < 0.7:
            values += _decoy_names(table, rng)
        profiles.append(replace(profile, values=values))
    for _ in range(rng.choice((0, 0, 1, 2, 4))):
        extra = rng.choice(rng.choice(others).profiles[1:])
        words = {word for profile in own for word in (*profile.kinds, *profile.words)}
        if not extra.names_rows and not words & {*extra.kinds, *extra.words}:
            profiles.append(replace(extra, column=replace(extra.column, name=f"extra_{len(profiles)}")))
    return Version.of(profiles, embed)


def _decoy_names(table: LabelledTable, rng: random.Random) -> list[str]:
    """A real table has many more names, and ordinary words of a request often occur in one."""
    texts = (message.text for message in rng.sample(table.messages, 60))
    words = [word for text in texts for word in split_words(text)[0] if word.isalpha() and is_content(word)]
    return [" ".join(rng.sample(words, rng.choice((2, 2, 3)))).title() for _ in range(rng.randint(5, 25))]
