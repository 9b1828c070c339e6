"""What the parser knows of a column: its header, its values and its range."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.nlu.english import QUANTITIES, kinds, phrase_key, split_words, stem
from rasa_kbmem.parse import CONTEXT
from rasa_kbmem.schema.column import TEXTUAL, Column, Type
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import is_unit, unit_named
from rasa_kbmem.schema.values import as_tags

# In a column with more values, only a whole value is found, with at most one typo.
MOST_VALUES = 20_000
_MOST_VALUES_IN_ALL = 60_000
_WORDS_OF_PROSE = 3.5
_YEARS = 1000, 2100


@dataclass(frozen=True)
class Profile:
    column: Column
    header: str
    # Its distinct values or tags, unless they are too many.
    values: Sequence[str] = ()
    # The least, middle and greatest measure of an ordered column.
    low: float = float("inf")
    median: float = 0.0
    high: float = float("-inf")
    names_rows: bool = False
    # Those of its values that only one user's rows have.
    private: frozenset[str] = frozenset()

    @cached_property
    def words(self) -> list[str]:
        """Those of its header, and any that config.yml gives it."""
        return split_words(" ".join([self.header.replace("_", " "), *self.column.words]))[0]

    @cached_property
    def kinds(self) -> list[str]:
        keys = {*map(stem, self.words), phrase_key(self.header.replace("_", " "))}
        implied = {Type.DATE: "date", Type.TIME: "time"}.get(self.column.type, "year" if self.is_year else "")
        return [name for name, kind in kinds().items() if name == implied or keys & kind.headers]

    @cached_property
    def unit(self) -> str:
        """The cells' unit, or the header's, as in 'Storage (GB)'."""
        words = re.split(r"[_ ]", self.header)
        # Before other words, 'min' is a minimum.
        phrases = [" ".join(words[-2:]), words[-1], *(word for word in words if word != "min")]
        return (
            self.column.unit
            or QUANTITIES["header_units"].get(words[-1])
            or unit_named(next(filter(is_unit, phrases), ""))
        )

    @cached_property
    def scale(self) -> float:
        """What the cells count in, as 1,000 for 'budget_k'."""
        last = self.header.rpartition("_")[2]
        return 1 if self.column.unit or last == self.header else QUANTITIES["scales"].get(last, 1)

    @property
    def is_year(self) -> bool:
        is_whole = self.low % 1 == self.high % 1 == 0
        is_bare = self.column.type is Type.NUMBER and not self.column.unit
        return is_bare and is_whole and _YEARS[0] <= self.low <= self.high <= _YEARS[1]

    @property
    def is_id(self) -> bool:
        """Whether its numbers only tell rows apart, and users do not call the rows by them."""
        return self.header.rpartition("_")[2] in ENGLISH["headers"]["key"] and not self.names_rows

    @cached_property
    def is_prose(self) -> bool:
        """Whether users ask for words in its cells, and not for a whole one."""
        if self.names_rows or not self.values or self.column.type is Type.TAGS:
            return False
        length = fmean(len(value.split()) for value in self.values[:200])
        return length >= _WORDS_OF_PROSE or ("address" in self.kinds and length > 2)


def profiles_of(kb: KnowledgeBase) -> list[Profile]:
    """The first stands for a column that the message leaves unsaid. Its header is the tables' names."""
    profiles = {CONTEXT: Profile(Column(CONTEXT, Type.NUMBER), "_".join(kb.tables))}
    room = _MOST_VALUES_IN_ALL
    for table in kb.tables.values():
        sizes = {name: len(index.hashes) for name, index in table.values.items()}
        # The name and the smallest come first, so that long columns of codes cannot crowd them out.
        for name in sorted(
            table.schema.columns, key=lambda c: (c != table.schema.name_column, sizes.get(c, 0))
        ):
            column, values = table.schema.columns[name], list[str]()
            if column.is_joined:
                continue
            if column.type in TEXTUAL and sizes[name] <= min(MOST_VALUES, room):
                cells, room = table.distinct(name), room - sizes[name]
                values = (
                    [tag for cell in cells for tag in as_tags(cell)] if column.type is Type.TAGS else [*cells]
                )
            other = profiles.get(name, Profile(column, name))
            low, high = table.ranges.get(name, (other.low, other.high))
            profiles[name] = Profile(
                column,
                column.label.replace(" ", "_"),
                sorted({*values, *other.values}),
                min(low, other.low),
                table.medians.get(name, 0.0),
                max(high, other.high),
                other.names_rows or name == table.schema.name_column,
                other.private.union(values) if table.schema.is_scoped else other.private.difference(values),
            )
    profiles |= {name: Profile(column, name) for name, column in kb.schema.unstored.items()}
    return [profiles[name] for name in (CONTEXT, *kb.schema.columns, *kb.schema.unstored) if name in profiles]
