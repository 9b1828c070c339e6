"""The default generator's memory: typed words, and a cell for each value that it may say."""

from collections.abc import Mapping, Sequence

import numpy as np

from rasa_kbmem.generation.row_ranking import Evidence, Fit
from rasa_kbmem.nlu.words import Word, value_word
from rasa_kbmem.state.features import VALUE, state_features
from rasa_kbmem.state.script import BOT, USER, Script
from rasa_kbmem.training.arrays import Arrays, id_table
from rasa_kbmem.training.vocabulary import UNKNOWN, Vocabulary

TYPE = "type:"
BAGS = ("history", "rows", "cells", "state")
MOST_WORDS = 80
_MOST_MENTIONS = 24


def typed_inputs(
    script: Script,
    evidence: Evidence,
    fits: Sequence[Fit],
    vocabulary: Vocabulary,
    outputs: Mapping[str, int],
) -> tuple[Arrays, list[tuple[Word, int]], list[Word]]:
    """The network's inputs, the words of the history with their steps, and the word in each cell."""
    read, history = _history(script, fits)
    places = {word.name: at for at, (word, _) in enumerate(read, 1) if word.columns}
    sources: list[tuple[Word, int]] = []  # with their rows, counted from 1
    cells: list[list[str]] = []
    rows: list[list[str]] = []
    for number, fit in enumerate(fits, 1):
        rows.append(_row_features(fit, fits, script))
        for column, name in fit.names.items():
            word = value_word(column, fit.row.values[column])
            twins = [
                f"same as:{other}" for other, each in fit.names.items() if each == name and other != column
            ]
            links = [
                *_links(word, evidence),
                *evidence.loose_links(word.spelling),
                *fit.ends.get(column, ()),
                *twins,
            ]
            sources.append((word, number))
            cells.append([TYPE + column, "in a row", VALUE + name, *links])
            rows[-1] += [
                f"row:{column}",
                f"{VALUE}{column}={name}",
                *(f"row:{column}:{link}" for link in links),
            ]
    for word, features in _mentions(script):
        sources.append((word, 0))
        cells.append([TYPE + word.columns[0], VALUE + word.name, *_links(word, evidence), *features])
    numbers: dict[str, int] = {}
    state = [name for name in state_features(script.state) if not name.startswith(VALUE)]
    arrays = {
        "history": id_table(
            [*(vocabulary.ids(names[:1]) or [UNKNOWN]), *vocabulary.ids(names[1:])] for names in history
        ),
        "history_outputs": np.array([outputs.get(names[0], 0) for names in history], np.int32),
        "rows": id_table(map(vocabulary.ids, rows)),
        "cells": id_table(vocabulary.ids(["cell", *names]) for names in cells),
        "state": id_table([vocabulary.ids(state)]),
        "cell_types": np.array([outputs.get(TYPE + word.columns[0], 0) for word, _ in sources], np.int32),
        "cell_values": np.array(
            [numbers.setdefault(word.name, len(numbers) + 1) for word, _ in sources], np.int32
        ),
        "cell_rows": np.array([row for _, row in sources], np.int32),
        "cell_words": np.array([places.get(word.name, 0) for word, _ in sources], np.int32),
    }
    return Arrays(arrays, len(history) + len(cells) // 2), read, [word for word, _ in sources]


def tokens_of(word: Word) -> list[str]:
    return [TYPE + column for column in word.columns] or [f"word:{word.name}"]


def typed_targets(words: Sequence[Word], sources: Sequence[Word]) -> tuple[list[str], list[int]]:
    """The token for each word, and for a value the first cell that holds it, counted from 1."""
    tokens, cells = [], []
    for word in words:
        holders = (
            at for at, s in enumerate(sources, 1) if s.name == word.name and s.columns[0] in word.columns
        )
        cells.append(next(holders, 0) if word.columns else 0)
        tokens.append(tokens_of(sources[cells[-1] - 1] if cells[-1] else word)[0])
    return tokens, cells


def _history(script: Script, fits: Sequence[Fit]) -> tuple[list[tuple[Word, int]], list[list[str]]]:
    """The latest words with their steps, and their features."""
    most = max((fit.to_user for fit in fits), default=0.0)
    best = {name for fit in fits if fit.to_user > most - 0.01 for name in fit.names.values()}
    words: list[tuple[Word, str, int]] = []
    for age, line in enumerate(reversed(script.lines)):
        if len(words) < MOST_WORDS:
            words[:0] = [
                (word, f"{line.speaker} {min(age, 5)}", line.step)
                for word in (Word(f"<{line.speaker}>"), *line.words)
            ]
    words = words[-MOST_WORDS:] or [(Word("<start>"), "start", 0)]
    features = [
        [
            TYPE + word.columns[0],
            age,
            VALUE + word.name,
            f"found:{word.name in script.near}:{word.name in best}",
        ]
        if word.columns
        else [f"word:{word.name}", age, f"stem:{word.name[:4]}"]
        for word, age, _ in words
    ]
    return [(word, step) for word, _, step in words], features


def _links(word: Word, evidence: Evidence) -> list[str]:
    links = ["user's latest"] if evidence.latest.get(word.columns[0]) == word.name else []
    for speaker in (USER, BOT):
        if word.name in evidence.ages[speaker]:
            links += [f"{speaker} said", f"{speaker} said {min(evidence.ages[speaker][word.name], 2)}"]
    return links


def _row_features(fit: Fit, fits: Sequence[Fit], script: Script) -> list[str]:
    state = script.state
    better = {other.to_user for other in fits if other.to_user > fit.to_user + 0.01}
    return [
        f"user's rank:{min(2, len(better))}:{fit.to_user > 0}",
        f"rank:{min(3, sum(f.to_dialogue > fit.to_dialogue + 0.01 for f in fits))}",
        f"meant:{fit.row == state.focus.row}",
        f"shown:{fit.row in state.results.shown}",
        *fit.ends.get("", ()),
    ]


def _mentions(script: Script) -> list[tuple[Word, list[str]]]:
    """The values of the dialogue, latest first, once for each of their columns."""
    request = script.state.request.heard
    opened = request[0].step if request else script.state.length
    mentions: dict[tuple[str, str], tuple[Word, list[str]]] = {}
    counts: dict[str, int] = {}
    for line in reversed(script.lines):
        for word in reversed(line.words):
            for column in word.columns:
                if (word.name, column) not in mentions and len(mentions) < _MOST_MENTIONS:
                    counts[column] = counts.get(column, -1) + 1
                    features = [f"age:{min(counts[column], 2)}", f"in request:{line.step >= opened}"]
                    mentions[word.name, column] = value_word(column, word.spelling), features
    return list(mentions.values())
