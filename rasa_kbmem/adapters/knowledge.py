"""How a component opens its knowledge base for training, stores its schema, and opens it again."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from rasa_kbmem.adapters.options import KnowledgeOptions
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.live import FileSource, Source, open_source, read_tables
from rasa_kbmem.backends.location import Location
from rasa_kbmem.backends.model_copy import read_copy, write_copy
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.migration import schema_of_format_1
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.overrides import parse_overrides
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.text import column_name

_STORED = "knowledge.json"
# The file that one component has just loaded, until the other has been trained on it too.
_latest: dict[str, Source] = {}


def location_of(options: KnowledgeOptions, trained_in: str = "") -> Location | None:
    return None if options.knowledge_base is None else Location(options.knowledge_base, trained_in)


def open_for_training(
    options: KnowledgeOptions, configs: Iterable[Mapping[str, Any]], folder: str = ""
) -> Source:
    """Infer the schema and load the knowledge base. `configs` are those of all the bot's components."""
    options, location = _shared(options, configs), location_of(options, folder)
    target = location.resolve() if location else None
    changed_at = target.stat().st_mtime_ns if isinstance(target, Path) and target.exists() else None
    key = repr((target, changed_at, options.tables, options.columns))
    source = _latest.pop(key, None)
    if not (isinstance(source, FileSource) and source.is_up_to_date()):
        _latest.clear()
        raw = read_tables(location, dict.fromkeys(options.tables or (), ()))
        source = open_source(location, infer_schema([table.sample() for table in raw], options.columns or {}))
        _latest.update({key: source} if isinstance(source, FileSource) else {})
    return source


def _shared(options: KnowledgeOptions, configs: Iterable[Mapping[str, Any]]) -> KnowledgeOptions:
    """Components with one knowledge base have one schema: the tables that all name, and all their columns."""
    tables: list[str] | None = None
    columns: dict[str, Any] = {}
    for config in (asdict(options), *configs):
        if config.get("knowledge_base") != options.knowledge_base:
            continue
        if isinstance(config.get("tables"), list) and config["tables"]:
            named = [column_name(str(name)) for name in config["tables"]]
            tables = [name for name in named if tables is None or name in tables]
        given = parse_overrides(config["columns"]) if isinstance(config.get("columns"), Mapping) else {}
        if tables == [] or any(columns.get(name, given[name]) != given[name] for name in given):
            raise KBMemError(
                "config.yml: the featurizer and the policy disagree on `tables:` or `columns:`. "
                "Give them the same ones, or give them to one of the two only."
            )
        columns |= given
    return replace(options, tables=tables, columns=columns)


def store_knowledge(options: KnowledgeOptions, kb: KnowledgeBase, folder: Path) -> None:
    trained_in = "" if options.embed_knowledge_base else str(Path.cwd())
    write_stored(folder / _STORED, {"trained_in": trained_in, "schema": asdict(kb.schema)})
    if options.embed_knowledge_base:
        write_copy(kb, folder)


def stored_schema(options: KnowledgeOptions, folder: Path) -> Schema:
    stored = _stored(folder)
    if "schema" in stored:
        return Schema.from_json(stored["schema"])
    copy = read_copy(folder)
    read = partial(read_tables, location_of(options, stored.get("trained_in", "")))
    return schema_of_format_1(folder, (lambda _: copy) if copy else read, bool(options.tables))


def reopen_knowledge(options: KnowledgeOptions, folder: Path, schema: Schema) -> Source:
    if copy := read_copy(folder):
        return Source(KnowledgeBase(copy, schema))
    return open_source(location_of(options, _stored(folder)["trained_in"]), schema)


def _stored(folder: Path) -> dict[str, Any]:
    return read_stored(folder / _STORED) if (folder / _STORED).exists() else {}
