"""How a component opens its knowledge base for training, stores its schema, and opens it again."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from rasa_kbmem.adapters.options import KnowledgeOptions
from rasa_kbmem.adapters.training_folder import mark_training_folder, training_folder
from rasa_kbmem.backends.database.connection import PATIENT_SECONDS, QUERY_SECONDS
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.live import FileSource, loaded, open_source, read_tables, stamp_of
from rasa_kbmem.backends.location import Location
from rasa_kbmem.backends.model_copy import read_copy, write_copy
from rasa_kbmem.backends.raw_table import wanted_by
from rasa_kbmem.backends.source import Source
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.migration import schema_of_format_1
from rasa_kbmem.schema.inference import infer_schema, secrets_left_out
from rasa_kbmem.schema.overrides import parse_overrides, parse_scope
from rasa_kbmem.schema.secrets import note_on_secrets
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.text import column_name

logger = logging.getLogger(__name__)

_STORED = "knowledge.json"
# The file that one component has just loaded, until the other has been trained on it too.
_latest: dict[str, Source] = {}


def location_of(options: KnowledgeOptions, trained_in: str = "") -> Location | None:
    return None if options.knowledge_base is None else Location(options.knowledge_base, trained_in)


def open_for_training(
    options: KnowledgeOptions, configs: Iterable[Mapping[str, Any]], folder: str = ""
) -> KnowledgeBase:
    """Infer the schema, and load all users' rows. `configs` are those of all the bot's components."""
    options, location = _shared(options, configs), location_of(options, folder)
    target = location.resolve() if location else None
    stamp = stamp_of(target) if isinstance(target, Path) else None
    key = repr((target, stamp, options.tables, options.columns, options.scope))
    source = _latest.pop(key, None)
    if source is None:
        _latest.clear()
        samples = [table.sample() for table in read_tables(location, dict.fromkeys(options.tables or (), ()))]
        schema = infer_schema(samples, options.columns or {}, options.scope)
        for table, columns in secrets_left_out(samples, schema, options.columns or {}).items():
            logger.warning("%s", note_on_secrets(table, columns))
        source = open_source(location, schema, PATIENT_SECONDS)
        _latest.update({key: source} if isinstance(source, FileSource) else {})
    return source.unscoped()


def _shared(options: KnowledgeOptions, configs: Iterable[Mapping[str, Any]]) -> KnowledgeOptions:
    """Components with one knowledge base have one schema: the tables that all name, and all their scopes."""
    tables: list[str] | None = None
    merged: dict[str, dict[str, Any]] = {"columns": {}, "scope": {}}
    readers = [config for config in (asdict(options), *configs) if config.get("knowledge_base")]
    for config in (config for config in readers if config["knowledge_base"] == options.knowledge_base):
        if isinstance(config.get("tables"), list) and config["tables"]:
            named = [column_name(str(name)) for name in config["tables"]]
            tables = [name for name in named if tables is None or name in tables]
        for option, parse in (("columns", parse_overrides), ("scope", parse_scope)):
            given = parse(config[option]) if isinstance(config.get(option), Mapping) else {}
            if tables == [] or any(merged[option].get(name, given[name]) != given[name] for name in given):
                raise KBMemError(
                    "config.yml: the featurizer and the policy disagree on `tables:`, `columns:` or "
                    "`scope:`. Give them the same ones, or give them to one of the two only."
                )
            merged[option] |= given
    if any(config.get("scope") for config in readers):
        if len({config["knowledge_base"] for config in readers}) > 1:
            raise KBMemError("config.yml: with `scope:`, all components need the same `knowledge_base:`.")
        if any(config.get("embed_knowledge_base") for config in readers):
            raise KBMemError(
                "config.yml: with `scope:`, `embed_knowledge_base:` would put all users' rows in the model. "
                "Remove it."
            )
    return replace(options, tables=tables, columns=merged["columns"], scope=merged["scope"])


def store_knowledge(options: KnowledgeOptions, schema: Schema, folder: Path) -> None:
    trained_in = mark_training_folder() if options.knowledge_base and not options.embed_knowledge_base else ""
    write_stored(folder / _STORED, {"trained_in": trained_in, "schema": asdict(schema)})
    if options.embed_knowledge_base:
        write_copy(read_tables(location_of(options), wanted_by(schema)), schema, folder)


def stored_schema(options: KnowledgeOptions, folder: Path) -> Schema:
    stored = _stored(folder)
    if "schema" in stored:
        return Schema.from_json(stored["schema"])
    copy = read_copy(folder)
    read = partial(read_tables, _stored_location(options, folder))
    return schema_of_format_1(folder, (lambda _: copy) if copy else read, bool(options.tables))


def reopen_knowledge(
    options: KnowledgeOptions, configs: Iterable[Mapping[str, Any]], folder: Path, schema: Schema
) -> Source:
    if copy := read_copy(folder):
        return loaded(copy, schema)
    own = (each for each in configs if each.get("knowledge_base") == options.knowledge_base)
    limits = {options.query_timeout, *(each.get("query_timeout", QUERY_SECONDS) for each in own)}
    seconds = min(limits - {QUERY_SECONDS}, default=QUERY_SECONDS)
    return open_source(_stored_location(options, folder), schema, seconds)


def _stored_location(options: KnowledgeOptions, folder: Path) -> Location | None:
    return location_of(options, training_folder(_stored(folder).get("trained_in", "")))


def _stored(folder: Path) -> dict[str, Any]:
    return read_stored(folder / _STORED) if (folder / _STORED).exists() else {}
