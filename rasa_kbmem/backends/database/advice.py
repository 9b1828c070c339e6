"""Says what a database's table needs to be asked quickly: indexes, and columns of the right SQL type."""

from collections.abc import Iterator

from sqlalchemy import types

from rasa_kbmem.backends.database.catalog import CASELESS, DESCENDING, PLAIN, quoted
from rasa_kbmem.backends.database.connection import MYSQL, POSTGRESQL, SQLITE
from rasa_kbmem.backends.database.measure_cells import ListedCells
from rasa_kbmem.backends.database.table import DatabaseTable, stored_as_text
from rasa_kbmem.backends.database.values import ORDERED_IN_SQL
from rasa_kbmem.backends.table import EVERYTHING, PAGE
from rasa_kbmem.schema.column import ORDERED, Type

# In a smaller table, only finding one user's rows is worth an index.
_FEWEST_ROWS = 1_000
_WORDS_OF_PROSE = 4
_CASELESS_TERMS = {POSTGRESQL: "lower({})", SQLITE: "{} COLLATE NOCASE"}


def advice_on(table: DatabaseTable) -> Iterator[str]:
    if statements := list(_missing_indexes(table)):
        yield "\n  ".join(
            [f"'{table.name}' lacks indexes, without which a turn slows as it grows:", *statements]
        )
    for cells in table.cells.values():
        if isinstance(cells, ListedCells) and table.size >= _FEWEST_ROWS and not cells.column.path:
            yield stored_as_text(table.name, cells.column)


def _missing_indexes(table: DatabaseTable) -> Iterator[str]:
    """Statements that create them. A view has none of its own."""
    database, info = table.relation.database, table.relation.info
    for column, kind in () if info.is_view or database.is_in_memory else dict.fromkeys(_wanted(table)):
        if kind in table.relation.own_field(column).indexes:
            continue
        title = info.title_of(column)
        term = quoted(database, title)
        if database.kind == MYSQL and "TEXT" in type(info.types[title]).__name__:
            term += "(100)"  # MySQL indexes only the start of such a column
        if kind == CASELESS:
            terms = [_CASELESS_TERMS.get(database.kind, "{}").format(term)]
        else:
            # Ties go by the primary key.
            keys = (quoted(database, each) for each in info.primary_key if each != title)
            terms = [f"{term} DESC" if kind == DESCENDING else term, *keys]
        name = quoted(database, f"{table.name}_{column}" + ("" if kind == PLAIN else f"_{kind}"))
        yield f"CREATE INDEX {name} ON {quoted(database, info.schema, info.title)} ({', '.join(terms)});"


def _wanted(table: DatabaseTable) -> Iterator[tuple[str, str]]:
    schema = table.schema
    yield from ((name, PLAIN) for name in (*schema.scope, *schema.scoped_by))
    if schema.is_scoped or table.size < _FEWEST_ROWS:
        return
    yield from ((name, PLAIN) for name in (*schema.key[:1], *schema.references))
    for name, column in schema.columns.items():
        field = table.relation.fields[name]
        if column.path or column.parts:
            continue
        if column.type in ORDERED and isinstance(field.declared, ORDERED_IN_SQL):
            yield from ((name, PLAIN), (name, DESCENDING))
        elif column.identifies and (name == schema.name_column or not _is_prose(table, name)):
            yield name, CASELESS if field.is_text else PLAIN
        elif column.type is Type.CATEGORY and isinstance(field.declared, types.String | types.Integer):
            yield name, PLAIN


def _is_prose(table: DatabaseTable, column: str) -> bool:
    """Nobody types a whole cell of such a column."""
    return any(
        len(row.values.get(column, "").split()) > _WORDS_OF_PROSE for row in table.rows(EVERYTHING, PAGE)
    )
