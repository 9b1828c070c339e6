"""A typed column, and how its cells are read for comparing."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum

from rasa_kbmem.schema.dates import as_date, as_time, as_weekday, date_text, time_text
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import as_amount, convert, is_currency, is_unit
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_tags, as_text, as_truth, identity


class Type(str, Enum):
    NAME = "name"
    CATEGORY = "category"
    TAGS = "tags"
    TEXT = "text"
    YES_OR_NO = "yes-or-no"
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    WEEKDAY = "weekday"


# Cells of these types compare as text, and those of the others as numbers.
TEXTUAL = frozenset({Type.NAME, Type.CATEGORY, Type.TAGS, Type.TEXT})
# These can be ranked, and compared with `lt` and `gt`.
ORDERED = frozenset({Type.NUMBER, Type.DATE, Type.TIME, Type.WEEKDAY})
# A user gives a value of these by naming a cell. Other values are parsed, and need not be in the table.
NAMED = TEXTUAL | {Type.WEEKDAY}

# Letter case matters here, since 'Na' and 'None' can be names.
NO_TEXT = frozenset({"", "-", "–", "—", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N"})
NO_VALUE = frozenset({"", *ENGLISH["no_value"]})
_FLAGS = {"true": 1.0, "y": 1.0, "1": 1.0, "false": 0.0, "n": 0.0, "0": 0.0}
_DIGIT_FLAGS = {"1": "yes", "0": "no"}


def without_key_word(name: str) -> str:
    """'department' for department_id."""
    head, _, last = name.rpartition("_")
    return head if head and last in ENGLISH["headers"]["key"] else name


@dataclass(frozen=True)
class Column:
    name: str
    type: Type = Type.CATEGORY
    # Whether a value points at one row, as a name or a product code does.
    identifies: bool = False
    unit: str = ""
    # How to read 1,250 and 03/04/2025. They are unset where no cell has shown it.
    decimal_mark: str = ""
    day_first: bool | None = None
    # Other words that users have for the column.
    words: tuple[str, ...] = ()
    # The source's columns that this one joins, as a person's name does two.
    parts: tuple[str, ...] = ()
    # For a column of another table: the foreign keys that lead there, and its name there.
    path: tuple[str, ...] = ()
    source: str = ""

    @property
    def is_foreign_key(self) -> bool:
        """Such a column holds the name of the row that it points to."""
        return self.path == (self.name,)

    @property
    def is_joined(self) -> bool:
        """Whether it only comes from a row that this one points to."""
        return bool(self.path) and not self.is_foreign_key

    @property
    def label(self) -> str:
        """What the bot calls it."""
        is_name = self.path and self.type in TEXTUAL
        return (without_key_word(self.name) if is_name else self.name).replace("_", " ")

    @property
    def is_indexed(self) -> bool:
        """Whether its cells are looked for in messages. Bare numbers and prices are not."""
        if self.type is Type.NUMBER:
            return self.unit not in ("", "%") and not is_currency(self.unit)
        return self.type is not Type.YES_OR_NO

    def written(self, cell: str) -> str:
        """The cell as it is spoken. A missing value is the empty string."""
        if self.type in TEXTUAL:
            return "" if cell in NO_TEXT else cell
        if cell.lower() in NO_VALUE:
            return ""
        return _DIGIT_FLAGS.get(cell, cell) if self.type is Type.YES_OR_NO else cell

    def rewritten(self, cells: Collection[str]) -> dict[str, str]:
        """`written` of those cells that it changes."""
        few = NO_TEXT.intersection(cells) if self.type in TEXTUAL else cells
        return {cell: written for cell in few if (written := self.written(cell)) != cell}

    def measure(self, cell: str) -> float | None:
        """The number that a cell compares by. Text has none, and nor has a stray cell such as 'POA'."""
        match self.type:
            case Type.NUMBER if cell.isdecimal() and cell[0] != "0":  # most cells, so it is worth a short cut
                return float(cell)
            case Type.NUMBER:
                amount = as_amount(cell, self.decimal_mark or ".")
                return convert(amount, self.unit) if amount else None
            case Type.DATE:
                return as_date(cell, self.day_first is not False)
            case Type.TIME:
                return as_time(cell)
            case Type.WEEKDAY:
                return as_weekday(cell)
            case Type.YES_OR_NO:
                return _FLAGS.get(as_truth(cell) or cell.lower())
        return None

    def bounds(self, value: str) -> tuple[float, float] | None:
        """The least and the greatest measure that a query's value covers: a day covers all its hours."""
        if self.type is Type.NUMBER:
            amount = as_amount(value)  # queries have decimal points, whatever the table has
            measure = convert(amount, self.unit) if amount else None
        elif self.type is Type.DATE and value.isdigit():
            first, last = as_date(f"{value}-01-01"), as_date(f"{value}-12-31 23:59:59")
            return (first, last) if first and last else None
        else:
            measure = self.measure(value)
        if measure is None:
            return None
        return measure, measure + (1 - 1e-8 if self.type is Type.DATE and ":" not in value else 0)

    def canonical(self, value: str) -> str:
        """One spelling of a query's value: 07:00 for '7 am', and 1000 for '1 TB' in a column of GB."""
        bounds = None if self.type in TEXTUAL or value.isdigit() else self.bounds(value)
        if bounds is None:
            return value
        if self.type is Type.NUMBER:
            return as_text(bounds[0])
        if self.type is Type.DATE:
            return date_text(bounds[0])
        if self.type is Type.WEEKDAY:
            return ENGLISH["weekdays"][int(bounds[0])].title()
        return time_text(bounds[0]) if self.type is Type.TIME else as_text(bool(bounds[0]))

    def value_of(self, value: str, unit: str) -> str | None:
        """A value from a message, for a query. None if its unit measures something else than the column's."""
        if self.type is not Type.NUMBER:
            return self.canonical(value)
        # People are loose about currencies, and no rate of exchange is known.
        is_loose = not is_unit(self.unit) or (is_currency(unit) and is_currency(self.unit))
        amount = f"{value} {'' if is_loose else unit}".strip()
        return self.canonical(amount) if self.bounds(amount) else None

    def phrases(self, cell: str) -> dict[str, str]:
        """The values that a cell holds, by the keys that a message may have for them."""
        values = [cell, *as_tags(cell)] if self.type is Type.TAGS else [cell]
        phrases = {key_of(value): value for value in values}
        if self.type is Type.WEEKDAY:
            phrases[self.canonical(cell).lower()] = cell
        # People leave out apostrophes.
        return {key.replace(" '", ""): value for key, value in phrases.items()} | phrases

    def holds(self, cell: str, value: str) -> bool:
        """Whether the cell has the value, in any spelling."""
        if cell == value:
            return True
        values = self.phrases(cell).values() if self.type is Type.TAGS else [cell]
        return identity(self.canonical(value)) in (identity(self.canonical(each)) for each in values)
