"""The published selection models' memory: each utterance and each fact is a bag of words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rasa_kbmem.nlu.words import Word, cells_of, token_of, value_word
from rasa_kbmem.state.script import USER, Line, Script
from rasa_kbmem.training.arrays import Arrays, id_table
from rasa_kbmem.training.vocabulary import UNKNOWN, Vocabulary

BAGS = ("story", "query", "entities")
MOST_LINES = 250
FACT = "fact"


class Page(NamedTuple):
    inputs: Arrays
    story: Sequence[Line]
    entities: Sequence[Word]


def names_of(words: Sequence[Word], is_typed: bool) -> list[str]:
    """The words' features. With `is_typed`, as in KB-memN2N, an entity is replaced by its type."""
    return [f"type:{word.columns[0]}" if is_typed and word.columns else token_of(word) for word in words]


def page_of(script: Script, vocabulary: Vocabulary, values: Mapping[str, int], is_typed: bool) -> Page:
    """The network's inputs at this point. `values` numbers the values that candidates have, from 1."""
    lines = [*script.lines[: script.results_at], *_facts(script), *script.lines[script.results_at :]]
    entities = [word for line in lines[-MOST_LINES:] for word in line.words if word.columns]
    query = lines.pop().words if lines and lines[-1].speaker == USER else [Word("<silence>")]
    story = lines[-MOST_LINES:] or [Line(FACT, [], 0)]
    matches = {values[word.name]: f"match:{word.columns[0]}" for word in entities if word.name in values}
    arrays = {
        "story": id_table(
            vocabulary.ids([line.speaker, f"time:{len(story) - at}", *names_of(line.words, is_typed)])
            or [UNKNOWN]
            for at, line in enumerate(story)
        ),
        "query": id_table([vocabulary.ids(names_of(query, is_typed))]),
        "entities": id_table(vocabulary.ids([token_of(word)]) or [UNKNOWN] for word in entities if is_typed),
        "match_values": np.array(list(matches), np.int32),
        "match_types": np.array(
            [(vocabulary.ids([name]) or [UNKNOWN])[0] for name in matches.values()], np.int32
        ),
    }
    return Page(Arrays(arrays, len(story)), story, entities if is_typed else ())


def _facts(script: Script) -> list[Line]:
    """The rows that were found, in the order of their source. A named row is not looked up."""
    step = script.lines[script.results_at - 1].step if script.results_at else 0
    facts = []
    for row in script.state.results.with_extremes():
        subject = value_word(*script.state.schema.name_of(row))
        cells = ((column, value) for column, value in cells_of(row).items() if column not in subject.columns)
        facts += [Line(FACT, [subject, Word(f"<{c}>"), value_word(c, value)], step) for c, value in cells]
    return facts
