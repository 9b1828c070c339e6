"""The published generators' memory: the dialogue's words and the rows' triples, known by spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.memory.reading.script import USER, Script
from rasa_kbmem.memory.reading.sheets import Sheet, id_table
from rasa_kbmem.memory.reading.words import Word, cells_of, value_word
from rasa_kbmem.memory.vocabulary import UNKNOWN, Vocabulary

BAGS = ("history", "triples")
MOST_WORDS = 200
_MOST_TURNS = 30
_SENTINEL = Word("<sentinel>")


def spelled_sheet(
    script: Script, rows: Sequence[Row], vocabulary: Vocabulary, outputs: Mapping[str, int]
) -> tuple[Sheet, list[tuple[Word, int]], list[Word]]:
    """Also the word at each place of the two memories, and its step. Place 0 of each is its sentinel."""
    history: list[tuple[Word, list[str]]] = []
    turn = 0
    for line in script.lines:
        turn += line.speaker == USER
        history += [(word, [f"turn:{min(turn, _MOST_TURNS)}", line.speaker]) for word in line.words]
    memories = {"history": history[-MOST_WORDS:], "triples": triples_of(rows)}
    arrays, contents = {}, []
    for name, items in memories.items():
        words = [_SENTINEL, *(word for word, _ in items)]
        bags = [[], *(features for _, features in items)]
        arrays[name] = id_table(
            [*(vocabulary.ids([token_of(word)]) or [UNKNOWN]), *vocabulary.ids(bag)]
            for word, bag in zip(words, bags, strict=True)
        )
        arrays[f"{name}_outputs"] = np.array([outputs.get(token_of(word), 0) for word in words], np.int32)
        contents.append(words)
    steps = [0, *[line.step for line in script.lines for _ in line.words][-MOST_WORDS:]]
    return (
        Sheet(arrays, sum(map(len, contents)) // 2),
        list(zip(contents[0], steps, strict=True)),
        contents[1],
    )


def token_of(word: Word) -> str:
    return f"{'entity' if word.columns else 'word'}:{word.name}"


def triples_of(rows: Sequence[Row]) -> list[tuple[Word, list[str]]]:
    """Each cell's value, with its subject and its column. Where first cells repeat, a subject is two."""
    tables = [[value_word(column, value) for column, value in cells_of(row).items()] for row in rows]
    is_repeated = 2 * len({cells[0].name for cells in tables if cells}) <= len(tables)
    return [
        (
            cell,
            [
                *(token_of(each) for each in cells[: 1 + is_repeated] if each is not cell),
                f"column:{cell.columns[0]}",
            ],
        )
        for cells in tables
        for cell in cells
    ]


def last_places(words: Sequence[Word], memory: Sequence[Word]) -> np.ndarray:
    places = {token_of(word): at for at, word in enumerate(memory)}
    return np.array([places.get(token_of(word), 0) for word in words], np.int32)
