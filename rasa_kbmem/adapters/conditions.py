"""Makes a response's `condition:` hold for a cell, which is still spoken as it is written.

Rasa compares a condition with the slot's own value, and renders that same value.
"""

from collections.abc import Mapping
from typing import Any

from rasa.shared.core.domain import Domain

from rasa_kbmem.schema.column import Column
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.story_format import COLUMN_PREFIX, conditions_in, wording_of


class TestedCell(str):
    """A cell such as '€9' that also equals the 9 of a condition. A tracker store keeps it as plain text."""

    tested: Any

    def __eq__(self, other: object) -> bool:
        return other == self.tested or super().__eq__(other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def casefold(self) -> str:
        return (self.tested if isinstance(self.tested, str) else str(self)).casefold()


def with_tested_cells(
    slots: Mapping[str, Any], columns: Mapping[str, Column], action: str, domain: Domain
) -> dict[str, Any]:
    own = domain.responses.get(action, ())
    # A custom action may utter any response.
    variations = own or [each for response in domain.responses.values() for each in response]
    tested = dict(slots)
    for name, value in conditions_in(variations):
        cell, column = slots.get(COLUMN_PREFIX + name), columns.get(name)
        if cell and column and value is not None and column.holds(cell, as_text(value)):
            if own and name not in wording_of(own).spoken:
                # The plain value also holds where the tracker is stored between /predict and /execute.
                tested[COLUMN_PREFIX + name] = value
            else:
                tested[COLUMN_PREFIX + name] = both = TestedCell(cell)
                both.tested = value
    return tested
