"""Knowledge bases from text, with no training."""

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.live import open_source, read_tables
from rasa_kbmem.backends.location import Location
from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.backends.sources.file import read_file
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.overrides import parse_overrides
from rasa_kbmem.schema.query import Query


def kb_of(header, rows, name="t", /, **columns):
    return _loaded([RawTable(name, "the test", header, lambda: rows)], columns)


def kb_in(path, content=None, tables=(), **columns):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return _loaded(read_file(path, dict.fromkeys(tables, ())), columns)


def _loaded(raw, columns):
    return KnowledgeBase(raw, infer_schema([table.sample() for table in raw], parse_overrides(columns)))


def source_at(location, tables=(), columns=None, scope=None, **options):
    """`location` is a path or a URL, and the rest as in config.yml."""
    samples = [each.sample() for each in read_tables(Location(str(location)), dict.fromkeys(tables, ()))]
    schema = infer_schema(samples, parse_overrides(columns or {}), scope)
    return open_source(Location(str(location)), schema, **options)


def rows_of(kb, query=None, table=None):
    return [
        dict(row.values)
        for row in kb.table(table).rows(kb.schema.canonical(Query.parse(query or {}, table)), 100)
    ]


def names_of(kb, query, table=None):
    return [row[kb.table(table).schema.name_column] for row in rows_of(kb, query, table)]
