"""Works out from the data which column each field of an `api_call` is."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rasa_kbmem.backends.table import DataTable
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.text import column_name
from rasa_kbmem_converters.corpus import Answer


class Calls:
    def __init__(self, calls: Sequence[Answer], table: DataTable) -> None:
        by_length: dict[int, list[Answer]] = defaultdict(list)
        for call in calls:
            by_length[len(_fields(call.text))].append(call)
        self._table = table
        self._columns = {length: self._assign(same) for length, same in by_length.items()}
        places: dict[str, set[str]] = defaultdict(set)
        for call in calls:
            fields = _fields(call.text)
            for column, value in zip(self._columns[len(fields)], fields, strict=True):
                places[value].add(column)
        # A word that no row has, and that stands for several columns, can only mean 'any'.
        self._anything = {v for v, columns in places.items() if len(columns) > 1 and not self._holders(v)}

    def query(self, text: str) -> Query | None:
        fields = _fields(text)
        if len(fields) not in self._columns:
            return None
        pairs = zip(self._columns[len(fields)], fields, strict=True)
        return Query(
            tuple(Clause(c, "eq", v) for c, v in pairs if v not in self._anything and not _names(v, c))
        )

    def _holders(self, value: str) -> list[str]:
        return [
            c for c in self._table.schema.columns if _names(value, c) or self._table.rows_with(c, value, 1)
        ]

    def _assign(self, calls: Sequence[Answer]) -> list[str]:
        votes: Counter[tuple[int, str]] = Counter()
        for (place, value), count in Counter(
            pair for c in calls for pair in enumerate(_fields(c.text))
        ).items():
            for column in self._holders(value):
                votes[place, column] += count
        columns: dict[int, str] = {}
        for (place, column), _ in votes.most_common():
            if place not in columns and column not in columns.values():
                columns[place] = column
        fields = _fields(calls[0].text)
        if unplaced := set(range(len(fields))).difference(columns):
            place = min(unplaced)
            raise KBMemError(
                f"{calls[0].place}: field {place + 1} of this api_call, '{fields[place]}', fits no column of "
                "the knowledge base. Check the call, and give --kb the fact file that holds such values."
            )
        return [columns[place] for place in range(len(fields))]


def _fields(text: str) -> list[str]:
    return text.split()[1:]


def _names(value: str, column: str) -> bool:
    """R_colour in the place of a colour means any."""
    return column_name(value) == f"r_{column}"
