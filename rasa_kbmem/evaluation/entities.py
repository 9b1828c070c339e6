"""Finds the knowledge base's values in replies, for entity F1 and the rate of invented values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rasa_kbmem.nlu.words import Splitter, name_of, values_of_rows
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.text import key_of


@dataclass(frozen=True)
class Entities:
    predicted: frozenset[str]
    expected: frozenset[str]
    # Whether a predicted value is in neither the knowledge base nor the dialogue.
    has_invented: bool = False


def entities_of(
    splitter: Splitter, rows: Iterable[Row], history: Sequence[str], predicted: str, expected: str
) -> Entities:
    """The values in two replies. `rows` and `history` are what the story has given and said so far."""
    near = values_of_rows(rows)

    def values_in(text: str) -> set[str]:
        return {key_of(word.spelling) for word in splitter.split(text, near) if word.columns}

    said = values_in(predicted)
    unknown = {name_of(v) for v in said if name_of(v) not in near and not splitter.kb.links(v)}
    invented = unknown and unknown.difference(name_of(v) for text in history for v in values_in(text))
    return Entities(
        frozenset(said), frozenset(said if expected == predicted else values_in(expected)), bool(invented)
    )
