"""A knowledge base at one moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.backends.stored_table import StoredTable
from rasa_kbmem.backends.table import DataTable
from rasa_kbmem.caching import cached
from rasa_kbmem.limits import MAX_VALUE_TOKENS
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.tables import Row, Schema
from rasa_kbmem.schema.text import key_of

# No more rows than this are looked at when a name fits several.
MOST_NAMESAKES = 20


@dataclass(frozen=True)
class Link:
    """A value in the knowledge base that a phrase can stand for."""

    column: str
    value: str
    names_row: bool = False


class KnowledgeBase:
    # Whether its rows can change while it is in use. What is read of them then holds for one turn.
    is_live = False
    # Whether it stands in for a database that cannot be reached. It then has no rows.
    is_offline = False

    def __init__(self, raw: Sequence[RawTable] = (), schema: Schema | None = None) -> None:
        """Loads the tables and columns of `schema`, and no others. By default, it is inferred."""
        schema = infer_schema([table.sample() for table in raw], {}) if schema is None else schema
        self._hold([StoredTable(schema.tables[t.name], t) for t in raw if t.name in schema.tables], schema)

    def _hold(self, tables: Sequence[DataTable], schema: Schema) -> None:
        self.tables = {table.name: table for table in tables}
        self.schema = Schema({table.name: table.schema for table in tables}, schema.unstored)
        # The most words that a value has.
        self.longest = min(MAX_VALUE_TOKENS, max((table.longest for table in tables), default=0))
        self.links = cached(self._links, 20_000)
        # Those of one version share their large parts. Whatever is kept for an older one can go.
        self.version = object()
        # Counts the turns of a live one. Whatever was worked out from it in an earlier turn is outdated.
        self.turn = 0
        # The message that the featurizer began this turn for. The policy need not begin it again.
        self.begun_for: str | None = None

    def values_among(self, keys: Sequence[str]) -> set[int]:
        """The places in `keys` of those that are a value."""
        return {at for table in self.tables.values() for at in table.all_values.members(keys)}

    def words_among(self, words: Sequence[str]) -> set[str]:
        """Those that are part of a value."""
        return {words[at] for table in self.tables.values() for at in table.words.members(words)}

    def look_up(self, phrases: Iterable[str], may_be_new: bool) -> dict[str, list[Link]]:
        """The values among `phrases` that are not held in memory, by their keys.

        With `may_be_new`, names are also looked for that were added since the others were read.
        """
        return {}

    def read_again(self, row: Row) -> Row | None:
        """The row as it is in this turn, or None if it is deleted."""
        return row

    def prefetch(self, rows: Iterable[Row]) -> None:
        """Prepares for reading these rows again."""

    def table(self, name: str | None) -> DataTable | None:
        """That table, or the first when no name is given."""
        return self.tables.get(self.schema.table_name(name))

    def search(self, query: Query) -> Results:
        table = self.table(query.table)
        return table.search(query) if table else Results((), 0)

    def fits(self, row: Row, query: Query) -> bool:
        """Whether the row, with the values that it has here, passes the query's tests."""
        stored = self.tables.get(row.table)
        own = stored.row(row.id) if stored and row.position is not None else None
        if stored and own and own.values == row.values:
            return stored.row_at(own.position, query) is not None
        cells = {column: row.values.get(column) for column in self.schema.columns_of(row.table)}
        alone = KnowledgeBase(
            [table_of_records(row.table, [cells or row.values])], self.schema.flattened() if cells else None
        )
        return bool(alone.search(Query(query.conditions)).count)

    def has(self, column: str, value: str) -> bool:
        is_linked = any(link.column == column for link in self.links(key_of(value)))
        return is_linked or any(table.rows_with(column, value, 1) for table in self.tables.values())

    def identifies(self, column: str) -> bool:
        """Whether a value of the column points at one row."""
        return any(column in table.identifying for table in self.schema.tables.values())

    def rows_called(self, tables: Iterable[str], id_or_name: str) -> list[Row]:
        """The row with that id, or else those with that name."""
        found = [self.tables[name] for name in tables if name in self.tables]
        by_id = next(filter(None, (table.row(id_or_name) for table in found)), None)
        named = (r for t in found for r in t.rows_with(t.schema.name_column, id_or_name, MOST_NAMESAKES))
        return [by_id] if by_id else list(named)

    def _links(self, key: str) -> tuple[Link, ...]:
        found: dict[str, Link] = {}
        for table in self.tables.values() if key else ():
            for name, index in table.values.items():
                number, names_row = index.get(key), name in table.schema.identifying
                if number is not None and (name not in found or names_row):
                    phrases = table.schema.columns[name].phrases(table.cell_at(name, number))
                    found[name] = Link(name, phrases[key], names_row)
        return tuple(found.values())
