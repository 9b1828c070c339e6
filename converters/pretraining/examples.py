"""The endless stream of examples that the parser learns from."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import islice

from rasa_kbmem.nlu.english import split_words
from rasa_kbmem.nlu.parser.encoder import Pieces
from rasa_kbmem.nlu.parser.inputs import inputs_of
from rasa_kbmem.nlu.parser.likeness import Embed, has_meaning
from rasa_kbmem.nlu.parser.linker import Linked
from rasa_kbmem.nlu.parser.links import EXACT
from rasa_kbmem.training.arrays import Arrays, Batch, stack
from rasa_kbmem_converters.pretraining.augmentation import augment, foreign, joined
from rasa_kbmem_converters.pretraining.corpus import LabelledTable, Message
from rasa_kbmem_converters.pretraining.labels import UnusableError, targets_of
from rasa_kbmem_converters.pretraining.templates import Writer
from rasa_kbmem_converters.pretraining.versions import Version, vary

# The days on which the tables' messages and the corpus's were written.
TODAY, SGD_TODAY = date(2027, 1, 6), date(2019, 3, 1)
_SGD_SHARE, _TEMPLATE_SHARE, _FOREIGN_SHARE, _JOINED_SHARE = 0.15, 0.14, 0.006, 0.1
# A version of a table is costly to make, so it serves this many examples.
_PER_VERSION = 36
_MASKED_SHARE = 0.15
_POOL = 60  # batches


class Examples:
    def __init__(
        self,
        tables: Sequence[LabelledTable],
        services: Sequence[LabelledTable],
        pieces: Pieces,
        embed: Embed,
        seed: int,
    ) -> None:
        self._tables, self._pieces, self._embed, self._rng = tables, pieces, embed, random.Random(seed)
        # All at once is many times quicker than message by message.
        texts = [message.text for table in (*tables, *services) for message in table.messages]
        texts += [
            value for table in (*tables, *services) for profile in table.profiles for value in profile.values
        ]
        embed(sorted(filter(has_meaning, {word for text in texts for word in split_words(text)[0]})))
        self._services = [
            (each, [Version.of(each.profiles, embed), *(self._version(each) for _ in range(2))])
            for each in services
        ]

    def batches(self, size: int) -> Iterator[list[Batch]]:
        """Messages of about one length go together."""
        stream = self._stream()
        while True:
            pool = sorted(islice(stream, size * _POOL), key=len)
            for start in self._rng.sample(range(0, len(pool), size), _POOL):
                yield [stack(pool[start : start + size])]

    def _version(self, table: LabelledTable) -> Version:
        return vary(table, self._tables, self._embed, self._rng)

    def _stream(self) -> Iterator[Arrays]:
        rng = self._rng
        while True:
            table = rng.choice(self._tables)
            version = self._version(table)
            profiles = {name: version.linker.profiles[at] for name, at in version.columns.items()}
            writer = Writer(version.linker.profiles, rng.choice(self._tables).profiles[1:], rng)
            for _ in range(_PER_VERSION):
                draw, message = rng.random(), rng.choice(table.messages)
                if draw < _SGD_SHARE and self._services:
                    service, versions = rng.choice(self._services)
                    message = augment(rng.choice(service.messages), {}, rng)
                    yield from self._example(message, rng.choice(versions), SGD_TODAY)
                    continue
                if draw > 1 - _FOREIGN_SHARE:
                    message = foreign(rng.choice(table.profiles).values, rng)
                elif draw > 1 - _TEMPLATE_SHARE:
                    message = writer.message()
                elif rng.random() < 3 * _JOINED_SHARE:  # about one pair in three can be joined
                    message = joined(message, rng.choice(table.messages), rng)
                yield from self._example(augment(message, profiles, rng), version, TODAY)

    def _example(self, message: Message, version: Version, today: date) -> Iterator[Arrays]:
        linked = version.linker.link(message.text, today)
        with suppress(UnusableError):
            if linked.words:
                arrays = inputs_of(linked, version.linker, self._pieces)
                arrays |= targets_of(message, linked, version.linker, version.columns)
                if self._rng.random() < 0.4:  # or it would know each column by its vector
                    arrays["column_vectors"] = 0 * arrays["column_vectors"]
                if self._rng.random() < _MASKED_SHARE:  # so that it judges a value by the words around it
                    self._mask_values(arrays, linked)
                yield Arrays(arrays, len(arrays["pieces"]))

    def _mask_values(self, arrays: Batch, linked: Linked) -> None:
        values = {at + 1 for (at, _), link in linked.links.items() if link.way == EXACT}
        places = [at for at, word in enumerate(arrays["piece_words"]) if word in values]
        arrays["pieces"][places] = self._pieces.inputs(
            self._pieces.split("[MASK]")[0][1:2] * len(places), places
        )
