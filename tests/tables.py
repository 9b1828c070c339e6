"""Knowledge bases from text, with no training."""

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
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


def rows_of(kb, query=None):
    return [dict(row.values) for row in kb.table(None).rows(Query.parse(query or {}), 100)]


def names_of(kb, query):
    table = kb.table(None)
    return [row.values[table.schema.name_column] for row in table.rows(Query.parse(query), 100)]
