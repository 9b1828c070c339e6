"""An exchange as the arrays that the belief tracker's network reads.

Each slot chooses among options. The fixed ones are to keep its value, to drop it, that it does not matter,
and its commonest values. The others come from the exchange, from earlier ones, and from other slots.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file

from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.nlu.parser.phrases import COMMON_WORDS, known_in
from rasa_kbmem.policy.belief.exchanges import ANY_VALUE, Exchange, Slot
from rasa_kbmem.policy.belief.linking import WHOLE, Link, Linked, ValueLinker, shape_of
from rasa_kbmem.state.features import VALUE
from rasa_kbmem.training.arrays import Arrays, id_table
from rasa_kbmem.training.vocabulary import Vocabulary

BAGS = ("tokens", "slots", "options", "fixed", "state")
# A token's first features spell it.
SPELLING = 3
_ACTS = ("keep", "drop", "any")
_MOST_CONSTANTS = 720  # over all slots
_REMEMBERED_EXCHANGES, _REMEMBERED_VALUES = 6, 2
_PHRASE_GROUPS = ("indifference", "negations", "replacing")


class Option(NamedTuple):
    slot: int
    value: str
    features: list[str]
    # Its tokens, counted from 1.
    first: int = 0
    last: int = 0
    # Added to the network's score, for what a few stories leave open. That of a fixed option is 0.
    prior: float = -1.0


@cache
def common_words() -> tuple[dict[str, int], np.ndarray]:
    """The package's vectors of English words: each word's row, and the rows. Row 0 is for any other word."""
    known = known_in(load_file(COMMON_WORDS))
    vectors = np.array(list(known.values()), np.float32)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {word: at for at, word in enumerate(known, 1)}, np.pad(vectors, [(1, 0), (0, 0)])


def spelling_of(token: str) -> list[str]:
    word = token if len(token) == 1 else shape_of(token)
    return [f"word:{word}", f"start:{word[:4]}", f"end:{word[-3:]}"]


class Featurizer:
    def __init__(self, slots: Sequence[Slot], linker: ValueLinker, vocabulary: Vocabulary) -> None:
        self._slots, self._linker, self._vocabulary = slots, linker, vocabulary
        self._keys = [(slot.table, slot.column) for slot in slots]
        self._known = [set(slot.values) for slot in slots]
        self._constants = [slot.constants[: _MOST_CONSTANTS // len(slots)] for slot in slots]
        self._width = len(_ACTS) + max(map(len, self._constants))
        names = (
            [name, f"{name}:{slot.table}.{slot.column}"] if name else []
            for slot, own in zip(slots, self._constants, strict=True)
            for name in [*_ACTS, *(f"constant:{value}" for value in own), *[""] * self._width][: self._width]
        )
        self.fixed = id_table(map(vocabulary.ids, names))[None]  # [1, slots * width, ids]

    def fixed_values(self, slot: int, exchange: Exchange) -> list[str]:
        """What each fixed option leaves in the slot."""
        return [exchange.before.get(self._keys[slot], ""), "", ANY_VALUE, *self._constants[slot]]

    def encode(self, exchanges: Sequence[Exchange]) -> tuple[Arrays, list[Option]]:
        """For the last of `exchanges`. The options that give its `after` are marked."""
        exchange, ids = exchanges[-1], self._vocabulary.ids
        tokens: list[list[int]] = []
        words: list[int] = []
        options: list[Option] = []
        signs: list[list[str]] = [[] for _ in self._slots]
        for speaker, text in (("bot", exchange.bot), ("user", exchange.user)):
            linked, user_start = self._linker.link(text), len(tokens)
            tokens += [ids([f"start of:{speaker}"]), *self._tokens(linked, speaker)]
            words += [0, *(common_words()[0].get(token, 0) for token in linked.tokens)]
            options += self._said(linked, speaker, user_start + 2)
            starts = {token[:4] for token in linked.tokens}
            for number, slot in enumerate(self._slots):
                is_named = any(word[:4] in starts for word in slot.column.split("_"))
                signs[number] += [f"{speaker} names it"] * is_named + [f"{speaker} names its table"] * (
                    slot.table[:4] in starts
                )
            for link in linked.links:
                signs[link.slot].append(f"{speaker} gives:{link.way == WHOLE}")
        options += [*self._remembered(exchanges), *self._carried(exchange)]
        is_right = np.zeros((len(self._slots), self._width), np.int8)
        for number, key in enumerate(self._keys):
            wanted, values = exchange.after.get(key, ""), self.fixed_values(number, exchange)
            is_right[number, [at for at, value in enumerate(values) if value == wanted]] = 1
        state = [
            f"latest:{exchange.latest_table}",
            *(f"has:{table}" for table in sorted({t for t, _ in exchange.before})),
        ]
        state += [f"phrase:{group}" for group in _PHRASE_GROUPS if has_phrase(exchange.user, group)]
        arrays = {
            "tokens": id_table(tokens),
            "words": np.array(words, np.int32),
            "is_users": (np.arange(len(tokens)) >= user_start).astype(np.int8),
            "state": id_table([ids(state)]),
            "slots": id_table(
                ids([*self._slot_features(n, exchange), *dict.fromkeys(own)]) for n, own in enumerate(signs)
            ),
            "options": id_table(ids(self._option_features(each, exchange)) for each in options),
            "option_places": np.array([(o.slot + 1, o.first, o.last) for o in options], np.int32).reshape(
                -1, 3
            ),
            "priors": np.array([option.prior for option in options], np.float32),
            "right_fixed": is_right,
            "right_options": np.array(
                [o.value == exchange.after.get(self._keys[o.slot]) for o in options], np.int8
            ),
        }
        return Arrays(arrays, len(tokens)), options

    def _tokens(self, linked: Linked, speaker: str) -> Iterator[list[int]]:
        marks: list[dict[str, None]] = [{} for _ in linked.tokens]
        for link in linked.links:
            for at in range(link.first, link.last + 1) if link.way == WHOLE else (link.first, link.last):
                marks[at][f"in:{self._slots[link.slot].column}:{link.way == WHOLE}"] = None
        for token, own in zip(linked.tokens, marks, strict=True):
            yield [
                *map(self._vocabulary.known_id, spelling_of(token)),
                *self._vocabulary.ids([speaker, *own]),
            ]

    def _said(self, linked: Linked, speaker: str, offset: int) -> Iterator[Option]:
        whole = [link for link in linked.links if link.way == WHOLE]
        spans = {(link.first, link.last) for link in whole}
        rivals: dict[int, set[str]] = defaultdict(set)
        for link in whole:
            rivals[link.slot].add(link.value)
        for link in linked.links:
            features = [
                f"by:{speaker}",
                f"way:{link.way}",
                f"rivals:{speaker}:{min(2, len(rivals[link.slot] - {link.value}))}",
            ]
            is_inside = any(_is_inside(link, *span) for span in spans)
            prior = -1.0 if is_inside or speaker == "bot" else 6.0 if link.way == WHOLE else 2.0
            features += ["inside another"] * is_inside
            yield Option(link.slot, link.value, features, link.first + offset, link.last + offset, prior)

    def _remembered(self, exchanges: Sequence[Exchange]) -> Iterator[Option]:
        """Each slot's latest few values in earlier exchanges, where they are too many to be fixed options."""
        seen: dict[int, set[str]] = defaultdict(set)
        for age, exchange in enumerate(reversed(exchanges[-_REMEMBERED_EXCHANGES - 1 : -1])):
            for speaker, text in (("user", exchange.user), ("bot", exchange.bot)):
                for slot, value, _, _, way in reversed(self._linker.link(text).links):
                    is_open = len(self._known[slot]) > len(self._constants[slot])
                    if (
                        way == WHOLE
                        and is_open
                        and value not in seen[slot]
                        and len(seen[slot]) < _REMEMBERED_VALUES
                    ):
                        yield Option(
                            slot, value, [f"earlier:{speaker}:{min(age, 3)}", f"recency:{len(seen[slot])}"]
                        )
                        seen[slot].add(value)

    def _carried(self, exchange: Exchange) -> Iterator[Option]:
        """The values of other tables that a slot is known to take, as a taxi goes to the hotel."""
        tables = list(dict.fromkeys(table for table, _ in reversed(list(exchange.before))))
        for (table, column), value in exchange.before.items():
            for number, slot in enumerate(self._slots):
                if slot.table != table and value in self._known[number]:
                    features = [
                        f"from:{table}.{column}",
                        f"from:{column}:{slot.column}",
                        f"table age:{tables.index(table)}",
                    ]
                    yield Option(number, value, features)

    def _slot_features(self, number: int, exchange: Exchange) -> list[str]:
        table, column = key = self._keys[number]
        value = exchange.before.get(key, "")
        held = "any" if value == ANY_VALUE else bool(value)
        return [
            f"table:{table}",
            f"column:{column}",
            f"slot:{table}.{column}:{held}",
            f"holds:{held}",
            f"is latest:{table == exchange.latest_table}",
        ]

    def _option_features(self, option: Option, exchange: Exchange) -> list[str]:
        table = self._slots[option.slot].table
        holders = [key for key, value in exchange.before.items() if value == option.value]
        held = "own" if self._keys[option.slot] in holders else any(each == table for each, _ in holders)
        is_known = option.value in self._known[option.slot]
        return [*option.features, f"held:{held}", *[f"{VALUE}{option.value}"] * is_known]


def _is_inside(link: Link, first: int, last: int) -> bool:
    return (
        first <= link.first
        and link.last <= last
        and (link.way != WHOLE or (first, last) != (link.first, link.last))
    )
