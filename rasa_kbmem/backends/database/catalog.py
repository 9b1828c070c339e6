"""What a database declares about its tables: their columns, keys and indexes."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy
from sqlalchemy import types
from sqlalchemy.engine import Connection
from sqlalchemy.engine.reflection import Inspector
from sqlalchemy.sql import ColumnElement, FromClause, Select

from rasa_kbmem.backends.database.connection import MYSQL, POSTGRESQL, SQLITE, Database
from rasa_kbmem.backends.raw_table import RawTable, Wanted, named, select_tables
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.limits import MAX_ROWS
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_text

# From each end of a table, to infer its schema from.
_SAMPLE_ROWS = 5_000
_SYSTEM_SCHEMAS = ("information_schema", "performance_schema", "mysql", "sys")
# For each index of a table: its first column, whether that descends, and whether it ignores letter case.
_INDEXES = {
    POSTGRESQL: """
        SELECT pg_get_indexdef(indexrelid, 1, true), indoption[0] & 1 = 1, false FROM pg_index
        WHERE indrelid = CAST(:quoted AS regclass) AND indisvalid AND indpred IS NULL""",
    MYSQL: """
        SELECT column_name, collation = 'D', true FROM information_schema.statistics
        WHERE table_name = :title AND table_schema = coalesce(:schema, database()) AND seq_in_index = 1""",
    SQLITE: """
        SELECT part.name, part.desc, upper(part.coll) = 'NOCASE'
        FROM pragma_index_list(:title) AS list, pragma_index_xinfo(list.name) AS part
        WHERE part.seqno = 0 AND NOT list.partial""",
}
# The kinds of index: on a column, on it in descending order, and on it in lower case.
PLAIN, DESCENDING, CASELESS = "plain", "descending", "caseless"


@dataclass(frozen=True)
class TableInfo:
    title: str
    schema: str | None
    is_view: bool
    # By the titles that the database has for the columns.
    types: Mapping[str, types.TypeEngine]
    primary_key: Sequence[str]
    # For each foreign key of one column: its table's schema, that table, and the column there.
    references: Mapping[str, tuple[str | None, str, str]]
    # Each index's first column, and its kind.
    indexes: frozenset[tuple[str, str]]

    def title_of(self, column: str) -> str:
        if not (titles := named(self.types, column)):
            raise KBMemError(
                f"'{self.title}' no longer has the column '{column}', which the model was trained with. "
                "Put it back, or update the stories and retrain."
            )
        return titles[0]

    def table(self) -> FromClause:
        """Its columns have no type, so values come as the driver gives them: SQLite's may hold anything."""
        return sqlalchemy.table(self.title, *map(sqlalchemy.column, self.types), schema=self.schema)


def read_catalog(database: Database, wanted: Wanted) -> dict[str, TableInfo]:
    def read(connection: Connection) -> dict[str, TableInfo]:
        inspector = sqlalchemy.inspect(connection)
        found = _tables_in(inspector, None)
        if not all(named(found, name) for name in wanted):  # such as 'shop.items'
            for schema in set(inspector.get_schema_names()).difference(_SYSTEM_SCHEMAS):
                found |= _tables_in(inspector, schema)
        titles = select_tables(database.name, list(found), wanted, needs_choice=True)
        return {name: _info(database, inspector, *found[title]) for name, title in titles.items()}

    return database.run(read)


def _tables_in(inspector: Inspector, schema: str | None) -> dict[str, tuple[str, str | None, bool]]:
    tables, views = inspector.get_table_names(schema), inspector.get_view_names(schema)
    return {f"{schema}.{t}" if schema else t: (t, schema, t in views) for t in (*tables, *views)}


def _info(
    database: Database, inspector: Inspector, title: str, schema: str | None, is_view: bool
) -> TableInfo:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a type that SQLAlchemy does not know is read as text
        columns = {column["name"]: column["type"] for column in inspector.get_columns(title, schema)}
    key = [] if is_view else inspector.get_pk_constraint(title, schema)["constrained_columns"]
    references = {
        own: (each["referred_schema"], each["referred_table"], target)
        for each in ([] if is_view else inspector.get_foreign_keys(title, schema))
        if len(each["constrained_columns"]) == 1
        for own, target in zip(each["constrained_columns"], each["referred_columns"], strict=False)
    }
    indexes = {(name, kind) for name in key[:1] for kind in (PLAIN, DESCENDING)}
    if database.kind in _INDEXES:
        given = {"title": title, "schema": schema, "quoted": quoted(database, schema, title)}
        for term, descends, is_caseless in inspector.bind.execute(
            sqlalchemy.text(_INDEXES[database.kind]), given
        ):
            is_lower = (term := term or "").startswith("lower(")
            name = (
                term.removeprefix("lower(").removesuffix("::text)").strip('()"')
                if is_lower
                else term.strip('"')
            )
            indexes |= {(name, CASELESS)} if is_caseless or is_lower else set()
            if not is_lower and not (is_caseless and database.kind == SQLITE):
                indexes |= {(name, PLAIN), (name, DESCENDING if descends else PLAIN)}
    return TableInfo(title, schema, is_view, columns, key, references, frozenset(indexes))


def quoted(database: Database, *names: str | None) -> str:
    return ".".join(map(database.dialect.identifier_preparer.quote, filter(None, names)))


def readable(column: ColumnElement, declared: types.TypeEngine, database: Database) -> ColumnElement:
    """Python has no date for PostgreSQL's 'infinity' or a year BC, and MySQL's times come as durations."""
    is_time = isinstance(declared, types.Date | types.DateTime | types.Time) and database.kind != SQLITE
    return sqlalchemy.cast(column, types.Text) if is_time else column


def cell_of(value: Any, is_key: bool = False) -> str:
    """A driver's value as text. Binary data is left out, except in a key."""
    if isinstance(value, bytes | memoryview):
        return value.hex() if is_key else ""
    return ("yes" if value else "no") if isinstance(value, bool) else as_text(value)


def raw_tables(database: Database, wanted: Wanted) -> list[RawTable]:
    """For inferring a schema, and for a copy. Nothing is selected that is not wanted."""
    catalog = read_catalog(database, wanted)
    return [_raw_table(database, catalog, name, wanted.get(name, ())) for name in catalog]


def _raw_table(
    database: Database, catalog: Mapping[str, TableInfo], name: str, wanted: Sequence[str]
) -> RawTable:
    info = catalog[name]
    titles = list(map(info.title_of, wanted)) or list(info.types)
    declared = {column_name(title): kind for title in titles if (kind := _type_of(info.types[title]))}
    references = {
        column_name(own): f"{other}.{column_name(target)}"
        for own, (schema, title, target) in info.references.items()
        for other, each in catalog.items()
        if each.title.lower() == title.lower() and (schema or info.schema) in (each.schema, None)
    }
    key = tuple(map(column_name, info.primary_key)) if set(info.primary_key) <= set(titles) else ()
    table = info.table()
    select = sqlalchemy.select(*(readable(table.c[title], info.types[title], database) for title in titles))
    # Without an order, a database may return equal rows differently each time.
    order = [table.c[title] for title in info.primary_key or titles[:1]]
    cells = partial(_cells, [title in info.primary_key for title in titles])

    def rows() -> Iterator[list[str]]:
        return map(cells, database.fetch(select.order_by(*order).limit(MAX_ROWS + 1)))

    def some_rows() -> list[list[str]]:
        return list(map(cells, both_ends(database.fetch, select, order, _SAMPLE_ROWS)))

    return RawTable(name, database.name, titles, rows, key, declared, False, references, some_rows)


def both_ends(
    fetch: Callable[[Select], list[Any]], select: Select, order: Sequence[ColumnElement], count: int
) -> list[Any]:
    """All the rows if they are no more than twice `count`, or else one more than that, half from each end."""
    rows = fetch(select.order_by(*order).limit(2 * count + 1))
    if len(rows) <= 2 * count:
        return rows
    return rows[:count] + fetch(select.order_by(*(each.desc() for each in order)).limit(count + 1))[::-1]


def _cells(are_keys: Sequence[bool], row: Sequence[Any]) -> list[str]:
    return list(map(cell_of, row, are_keys))


def _type_of(declared: types.TypeEngine) -> Type | None:
    # MySQL's BOOLEAN is TINYINT(1).
    if isinstance(declared, types.Boolean) or getattr(declared, "display_width", None) == 1:
        return Type.YES_OR_NO
    return Type.TAGS if isinstance(declared, types.ARRAY) else None
