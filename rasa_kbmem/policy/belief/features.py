"""An exchange as the arrays that the belief tracker's network reads.

Each slot chooses among options. The fixed ones are to keep its value, to drop it, that it does not matter,
and its commonest values. The others come from `options`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from rasa_kbmem.caching import cached
from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.policy.belief.exchanges import ANY_VALUE, Exchange, Slot
from rasa_kbmem.policy.belief.linking import Linked, ValueLinker
from rasa_kbmem.policy.belief.options import Option, OptionFinder
from rasa_kbmem.policy.belief.words import common_words, shape_of
from rasa_kbmem.training.arrays import Arrays, id_table
from rasa_kbmem.training.vocabulary import Vocabulary

BAGS = ("tokens", "slots", "options", "fixed", "state")
# A token's first features spell it.
SPELLING = 3
_ACTS = ("keep", "drop", "any")
_MOST_CONSTANTS = 720  # over all slots
_REMEMBERED_EXCHANGES = 6
_PHRASE_GROUPS = ("indifference", "negations", "replacing")


def spelling_of(token: str) -> list[str]:
    word = token if len(token) == 1 else shape_of(token)
    return [f"word:{word}", f"start:{word[:4]}", f"end:{word[-3:]}"]


class Featurizer:
    def __init__(self, slots: Sequence[Slot], linker: ValueLinker, vocabulary: Vocabulary) -> None:
        self._slots, self._linker, self._vocabulary = slots, linker, vocabulary
        self._constants = [slot.constants[: _MOST_CONSTANTS // len(slots)] for slot in slots]
        self._finder = OptionFinder(slots, self._constants)
        self._tables = list(dict.fromkeys(slot.table for slot in slots))
        self._spelling = cached(self._spelling_ids, 50_000)
        self.width = len(_ACTS) + max(map(len, self._constants))
        names = (
            [name, f"{name}:{slot.table}.{slot.column}"] if name else []
            for slot, own in zip(slots, self._constants, strict=True)
            for name in [*_ACTS, *(f"constant:{value}" for value in own), *[""] * self.width][: self.width]
        )
        self.fixed = id_table(map(vocabulary.ids, names))[None]  # [1, slots * width, ids]

    def fixed_values(self, slot: int, exchange: Exchange) -> list[str]:
        """What each fixed option leaves in the slot."""
        return [exchange.before.get(self._slots[slot].key, ""), "", ANY_VALUE, *self._constants[slot]]

    def encode(self, exchanges: Sequence[Exchange]) -> tuple[Arrays, list[Option]]:
        """For the last of `exchanges`. The options that give its `after` are marked."""
        exchange, ids = exchanges[-1], self._vocabulary.ids
        recent = reversed(exchanges[-_REMEMBERED_EXCHANGES - 1 :])
        user, bot, *earlier = (self._linker.link(text) for each in recent for text in (each.user, each.bot))
        options = self._finder.find(bot, user, earlier, exchange.before)
        tokens = [*self._tokens(bot, "bot"), *self._tokens(user, "user")]
        rows, _ = common_words()
        state = [f"latest:{exchange.latest_table}", *sorted({f"has:{table}" for table, _ in exchange.before})]
        state += [f"phrase:{group}" for group in _PHRASE_GROUPS if has_phrase(exchange.user, group)]
        wanted = [exchange.after.get(slot.key, "") for slot in self._slots]
        right_fixed = np.zeros((len(self._slots), self.width), np.int8)
        for number, value in enumerate(wanted):
            values = self.fixed_values(number, exchange)
            right_fixed[number, [at for at, each in enumerate(values) if each == value]] = 1
        places = [(option.slot + 1, option.first, option.last) for option in options]
        arrays = {
            "tokens": id_table(tokens),
            "words": np.array([rows.get(t, 0) for t in ("", *bot.tokens, "", *user.tokens)], np.int32),
            "is_users": (np.arange(len(tokens)) > len(bot.tokens)).astype(np.int8),
            "state": id_table([ids(state)]),
            "slots": id_table(map(ids, self._slot_features(exchange, bot, user, earlier, options))),
            "options": id_table(ids(option.features) for option in options),
            "option_places": np.array(places, np.int32).reshape(-1, 3),
            "priors": np.array([option.prior for option in options], np.float32),
            "right_fixed": right_fixed,
            "right_options": np.array([option.value == wanted[option.slot] for option in options], np.int8),
        }
        return Arrays(arrays, len(tokens)), options

    def _tokens(self, linked: Linked, speaker: str) -> Iterator[list[int]]:
        signs = [[f"{speaker}:{mark}"] for mark in linked.marks]
        for link in linked.links:
            for at in range(link.first, link.last + 1) if link.is_whole else (link.first, link.last):
                signs[at].append(f"in:{self._slots[link.slot].column}:{link.is_whole}")
        yield self._vocabulary.ids([f"start of:{speaker}"])
        for token, own in zip(linked.tokens, signs, strict=True):
            yield [*self._spelling(token), *self._vocabulary.ids(dict.fromkeys(own))]

    def _spelling_ids(self, token: str) -> list[int]:
        return list(map(self._vocabulary.known_id, spelling_of(token)))

    def _slot_features(
        self,
        exchange: Exchange,
        bot: Linked,
        user: Linked,
        earlier: Sequence[Linked],
        options: Sequence[Option],
    ) -> Iterator[list[str]]:
        signs: list[list[str]] = [[] for _ in self._slots]
        for speaker, linked in (("bot", bot), ("user", user)):
            for link in linked.links:
                signs[link.slot].append(f"{speaker} gives:{link.is_whole}")
        for option in (option for option in options if option.value == ANY_VALUE):
            signs[option.slot].append(option.features[0])
        named = {
            "bot": self._tables_in(bot),
            "user": self._tables_in(user),
            "earlier": next(filter(None, map(self._tables_in, earlier)), []),
        }
        for slot, own in zip(self._slots, signs, strict=True):
            value = exchange.before.get(slot.key, "")
            held = "any" if value == ANY_VALUE else bool(value)
            yield [
                f"table:{slot.table}",
                f"column:{slot.column}",
                f"slot:{slot.table}.{slot.column}:{held}",
                f"holds:{held}",
                f"is latest:{slot.table == exchange.latest_table}",
                *(f"table named:{source}" for source, tables in named.items() if slot.table in tables),
                *dict.fromkeys(own),
            ]

    def _tables_in(self, linked: Linked) -> list[str]:
        starts = {token[:4] for token in linked.tokens}
        return [table for table in self._tables if table[:4] in starts]
