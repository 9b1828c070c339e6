"""A link says what some words could be for one column."""

from typing import NamedTuple

# How a link was found, from the surest to the least sure.
EXACT, INFLECTED, SYNONYM, TYPO, PARTIAL, INITIALS, IN_PROSE, SIMILAR, QUANTITY = range(9)
WAYS = QUANTITY + 1


class Link(NamedTuple):
    first: int  # in words
    stop: int
    column: int  # among the profiles
    way: int
    # Several, where the words fit them equally.
    values: tuple[str, ...]
    # The last day or minute of a period.
    until: str = ""
    # For a part of a value, how much of it the words are.
    share: float = 1.0
    # For a quantity, how well it fits the column: see `quantities.FIT`.
    fit: tuple[float, ...] = ()
