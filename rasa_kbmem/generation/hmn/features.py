"""The published generators' memory: the dialogue's words and the rows' triples, known by spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from rasa_kbmem.nlu.words import Word, cells_of, token_of, value_word
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.script import USER, Script
from rasa_kbmem.training.arrays import Arrays, id_table
from rasa_kbmem.training.vocabulary import UNKNOWN, Vocabulary

BAGS = ("history", "triples")
MOST_WORDS = 200
_MOST_TURNS = 30
_SENTINEL = Word("<sentinel>")


def spelled_inputs(
    script: Script, rows: Sequence[Row], vocabulary: Vocabulary, outputs: Mapping[str, int]
) -> tuple[Arrays, list[tuple[Word, int]], list[Word]]:
    """The network's inputs, and the word at each place of the two memories.

    Place 0 of each is its sentinel.
    """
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
        Arrays(arrays, sum(map(len, contents)) // 2),
        list(zip(contents[0], steps, strict=True)),
        contents[1],
    )


def triples_of(rows: Sequence[Row]) -> list[tuple[Word, list[str]]]:
    """Each cell's value, with its row's subject and its column.

    The subject is the first cell, or the first two if those repeat. It also gets its row's numbers, as it
    gets its rating in Mem2Seq's own code. A pointer could not otherwise find the name of the best row.
    """
    tables = [[value_word(column, value) for column, value in cells_of(row).items()] for row in rows]
    is_repeated = 2 * len({cells[0].name for cells in tables if cells}) <= len(tables)
    triples = []
    for cells in tables:
        numbers = [f"{each.columns[0]}={each.name}" for each in cells[1:] if each.name.isdigit()]
        for cell in cells:
            subject = (token_of(each) for each in cells[: 1 + is_repeated] if each is not cell)
            triples.append((cell, [*subject, f"column:{cell.columns[0]}", *numbers * (cell is cells[0])]))
    return triples


def last_places(words: Sequence[Word], memory: Sequence[Word]) -> np.ndarray:
    places = {token_of(word): at for at, word in enumerate(memory)}
    return np.array([places.get(token_of(word), 0) for word in words], np.int32)
