"""A knowledge base at one moment."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rasa_kbmem.backends.index import Index
from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.backends.table import StoredTable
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
    def __init__(self, raw: Sequence[RawTable] = (), schema: Schema | None = None) -> None:
        """Loads the tables and columns of `schema`, and no others. By default, it is inferred."""
        schema = infer_schema([table.sample() for table in raw], {}) if schema is None else schema
        self.tables = {t.name: StoredTable(schema.tables[t.name], t) for t in raw if t.name in schema.tables}
        self.schema = Schema({name: table.schema for name, table in self.tables.items()}, schema.unstored)
        tables = self.tables.values()
        # The most words that a value has, all the values, and all the words in them.
        self.longest = min(MAX_VALUE_TOKENS, max((table.longest for table in tables), default=0))
        self.values = Index([index.hashes for table in tables for index in table.values.values()])
        self.words = Index([hashes for table in tables for hashes in table.words])
        self.links = cached(self._links, 20_000)

    def table(self, name: str | None) -> StoredTable | None:
        """That table, or the first when no name is given."""
        return self.tables.get(self.schema.table_name(name))

    def search(self, query: Query) -> Results:
        table = self.table(query.table)
        return table.search(query) if table else Results((), 0)

    def fits(self, row: Row, query: Query) -> bool:
        """Whether the row, with the values that it has here, passes the query's tests."""
        stored = self.tables.get(row.table)
        own = stored.row_at(row.position) if stored and row.position is not None else None
        if stored and own and own.values == row.values:
            return stored.row_at(row.position, query) is not None
        cells = {column: row.values.get(column) for column in self.schema.columns_of(row.table)}
        alone = KnowledgeBase(
            [table_of_records(row.table, [cells or row.values])], self.schema if cells else None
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
                position, names_row = index.get(key), name in table.schema.identifying
                row = None if position is None else table.row_at(position)
                if row and (name not in found or names_row):
                    phrases = table.schema.columns[name].phrases(row.values[name])
                    found[name] = Link(name, phrases[key], names_row)
        return tuple(found.values())
