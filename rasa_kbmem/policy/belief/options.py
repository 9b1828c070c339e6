"""The values that an exchange offers each slot: from its words, from earlier ones, and from other slots."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rasa_kbmem.policy.belief.exchanges import ANY_VALUE, Belief, Slot
from rasa_kbmem.policy.belief.linking import Link, Linked
from rasa_kbmem.policy.belief.naming import SlotNames, indifference_in, waived
from rasa_kbmem.state.features import VALUE

# Priors, beside the 3 of keeping a value. A link's lies between the first two, by its strength.
_UNLIKELY, _TYPED, _WAIVED, _SHRUGGED = -1.0, 6.0, 4.5, 4.0
_REMEMBERED_VALUES, _LEAST_REMEMBERED = 2, 0.7
_SENTENCE_ENDS = (".", "?", "!")


class Option(NamedTuple):
    slot: int
    value: str
    features: list[str]
    # Its tokens, counted from 1 through the bot's words and then the user's. A mark goes before each.
    first: int = 0
    last: int = 0
    # Added to the network's score, for what a few stories leave open.
    prior: float = _UNLIKELY


class OptionFinder:
    def __init__(self, slots: Sequence[Slot], constants: Sequence[Sequence[str]]) -> None:
        """`constants` are each slot's values that are options in any case."""
        self._slots, self._names = slots, SlotNames([slot.column for slot in slots])
        self._is_open = [len(slot.values) > len(own) for slot, own in zip(slots, constants, strict=True)]
        # For each value, the slots that stories give it. The first has the fewest values, and tells its kind.
        self._takers: dict[str, list[int]] = defaultdict(list)
        for number in sorted(range(len(slots)), key=lambda number: len(slots[number].values)):
            for value in slots[number].values:
                self._takers[value].append(number)

    def find(self, bot: Linked, user: Linked, earlier: Sequence[Linked], belief: Belief) -> list[Option]:
        """`earlier` are the texts before the bot's, the latest first."""
        start = len(bot.tokens) + 3  # the number of the user's first token
        options = [
            *_said(bot, "bot", 2),
            *_said(user, "user", start),
            *self._waived(bot, user, start, belief),
            *self._remembered(earlier, belief),
            *self._carried(belief),
        ]
        for slot, value, features, *_ in options:
            key, takers = self._slots[slot].key, self._takers.get(value, ())
            is_in_table = any(each == value and table == key[0] for (table, _), each in belief.items())
            features += [f"held:{'own' if belief.get(key) == value else is_in_table}", f"like:{takers[:1]}"]
            features += [f"{VALUE}{value}"] * (slot in takers)
        return options

    def _waived(self, bot: Linked, user: Linked, start: int, belief: Belief) -> Iterator[Option]:
        """That a slot does not matter, wherever the user names it or the bot brings it up."""
        namings = list(self._names.find(user))
        lifted = waived(user, namings)
        for each in namings:
            features = [f"user names it:{each.is_own}:{each in lifted}", f"waived:{each in lifted}"]
            prior = _WAIVED if each in lifted else _UNLIKELY
            yield Option(each.slot, ANY_VALUE, features, each.first + start, each.last + start, prior)
        places = {each.slot: each.last for each in self._names.find(bot)}
        # 'Thai or Indian?' asks for a cuisine too.
        whole = [link for link in bot.links if link.is_whole]
        counts = Counter(link.slot for link in whole)
        for link in (link for link in whole if counts[link.slot] > 1):
            places[link.slot] = max(link.last, places.get(link.slot, 0))
        is_shrug = bool(indifference_in(user)) and not lifted
        for slot, at in places.items():
            is_last = not any(mark in _SENTENCE_ENDS for mark in bot.marks[at:-1])
            features = [f"bot names it:{is_last}:{is_shrug}", f"asked:{is_last and bot.marks[-1] == '?'}"]
            is_answer = is_shrug and is_last and self._slots[slot].key not in belief
            yield Option(slot, ANY_VALUE, features, at + 2, start - 1, _SHRUGGED if is_answer else _UNLIKELY)

    def _remembered(self, earlier: Sequence[Linked], belief: Belief) -> Iterator[Option]:
        """The latest few values of each kind. Where a slot has few, only the previous message counts."""
        seen: dict[tuple[int, tuple[int, ...]], set[str]] = defaultdict(set)
        for age, linked in enumerate(earlier):
            for slot, value, *_, strength in reversed(linked.links):
                if strength > _LEAST_REMEMBERED and (self._is_open[slot] or not age):
                    kind = [] if value[0].isdigit() else self._takers.get(value, [])[:1]
                    alike = seen[slot, tuple(kind)]
                    if value not in alike and len(alike) < _REMEMBERED_VALUES:
                        if value != belief.get(self._slots[slot].key):
                            yield Option(
                                slot,
                                value,
                                [f"earlier:{age % 2}:{min(age // 2, 3)}", f"recency:{len(alike)}"],
                            )
                        alike.add(value)

    def _carried(self, belief: Belief) -> Iterator[Option]:
        """The values of other tables that a slot is known to take, as a taxi goes to the hotel."""
        tables = list(dict.fromkeys(table for table, _ in reversed(list(belief))))
        for (table, column), value in belief.items():
            for number in self._takers.get(value, ()):
                if (slot := self._slots[number]).table != table:
                    features = [f"from:{table}.{column}", f"from:{column}:{slot.column}"]
                    yield Option(number, value, [*features, f"table age:{tables.index(table)}"])


def _said(linked: Linked, speaker: str, start: int) -> Iterator[Option]:
    whole = [link for link in linked.links if link.is_whole]
    spans = {(link.first, link.last) for link in whole}
    rivals: dict[int, set[str]] = defaultdict(set)
    for link in whole:
        rivals[link.slot].add(link.value)
    for link in linked.links:
        is_inside = any(_is_inside(link, *span) for span in spans)
        features = [f"by:{speaker}", f"rivals:{speaker}:{min(2, len(rivals[link.slot] - {link.value}))}"]
        features += [f"way:{way}" for way in link.ways] + ["inside another"] * is_inside
        prior = _UNLIKELY + (speaker == "user" and not is_inside) * link.strength * (_TYPED - _UNLIKELY)
        yield Option(link.slot, link.value, features, link.first + start, link.last + start, prior)


def _is_inside(link: Link, first: int, last: int) -> bool:
    is_same = link.is_whole and (first, last) == (link.first, link.last)
    return first <= link.first and link.last <= last and not is_same
