"""Opens models of format 1, which have no schema: they guessed one each time that they read their source."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rasa_kbmem.backends.raw_table import RawTable, Wanted
from rasa_kbmem.files import read_stored
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.inference import Sample, infer_schema
from rasa_kbmem.schema.naming import likeliest_name
from rasa_kbmem.schema.tables import Schema, Table

# Dates, times and the like were text. They stay so, since the weights have learned them as text.
_TYPES = {"text": Type.TEXT, "number": Type.NUMBER, "truth": Type.YES_OR_NO}


def upgrade_model(stored: dict[str, Any]) -> dict[str, Any]:
    """model.json in the present format. Features that are new have no weights, and so play no part."""
    if stored["format"] > 1:
        return stored
    old, notes = dict(stored["inventory"]), dict(stored["notes"])
    tables = {
        name: Table(name, {column: Column(column, _TYPES[kind]) for column, kind in kinds.items()})
        for name, kinds in old.pop("tables").items()
    }
    ontology = {
        "schema": asdict(Schema(tables)),
        "specs": old.pop("uses"),
        "request_ends": old.pop("closers"),
    }
    if "vicinity" in notes:
        notes["known_vectors"] = notes.pop("vicinity")
    if "patterns" in notes:
        notes["mask"] = _mask(patterns := notes.pop("patterns"))
        ontology["plain_intents"] = patterns.get("wishless_intents", ())
    return stored | {"ontology": old | ontology, "notes": notes}


def _mask(patterns: Mapping[str, Any]) -> dict[str, Any]:
    requires, opposites = dict(patterns.get("stand_ins", {})), {}
    for action, (when_false, other) in patterns.get("opposites", {}).items():
        column, _, value = when_false.rpartition("=")
        requires[action], opposites[action] = [f"{column}={'true' if value == 'false' else 'false'}"], other
    follows: dict[str, list[str]] = {}
    for stage, answers in patterns.get("answers", {}).items():
        follows[_cue(stage)] = sorted({*answers, *follows.get(_cue(stage), ())})
    cues = list(map(_cue, patterns.get("row_stages", ())))
    return {"requires": requires, "opposites": opposites, "row_cues": cues, "follows": follows}


def _cue(stage: str) -> str:
    """A stage was an intent and, after a space, the latest action since."""
    intent, _, action = stage.partition(" ")
    return f"action:{action}" if action else f"intent:{intent}"


def schema_of_format_1(folder: Path, read: Callable[[Wanted], list[RawTable]], has_tables: bool) -> Schema:
    """For a component's `folder`. `has_tables` tells whether config.yml named the tables."""
    stored = {path.stem: read_stored(path) for path in folder.glob("*.json")}
    features = set(stored["model"]["vocabulary"] if "model" in stored else ())
    kinds = _kinds(stored)
    if not has_tables:
        # Every table of a database was listed, whether or not the bot had any business with it.
        used = [name for name in kinds if {f"row of:{name}", f"word:<table> {name}"} & features]
        kinds = {name: kinds[name] for name in used or list(kinds)[: 1 if features else None]}
    raw = {table.name: table for table in read({name: list(columns) for name, columns in kinds.items()})}
    samples = [raw[name].sample(list(columns)) for name, columns in kinds.items()]
    overrides = {
        f"{sample.name}.{column}": settings
        for sample in samples
        for column, settings in _settings(sample, kinds[sample.name], features).items()
    }
    return infer_schema(samples, overrides)


def _kinds(stored: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    """The kind of each column that the knowledge base had."""
    if "knowledge" in stored:
        return stored["knowledge"]["columns"]
    headers: dict[str, Sequence[str]] = {t["name"]: t["header"] for t in stored["knowledge_base"]["tables"]}
    if "model" in stored:
        return {t: {c: stored["model"]["inventory"]["tables"][t][c] for c in headers[t]} for t in headers}
    texts = stored["featurizer"]["columns"]
    return {t: {c: "text" if c in texts else "number" for c in headers[t]} for t in headers}


def _settings(sample: Sample, kinds: Mapping[str, str], features: set[str]) -> dict[str, dict[str, Any]]:
    """The features show which columns the stories' users filtered by, and which they named a row with."""
    settings: dict[str, dict[str, Any]] = {column: {"type": _TYPES[kind]} for column, kind in kinds.items()}
    names = {}
    for column in (column for column, kind in kinds.items() if kind == "text"):
        cells = list(filter(None, sample.cells[column]))
        if f"given:{column}" in features:
            settings[column] = {"type": Type.CATEGORY}
        elif 2 * len(set(cells)) > len(cells):
            settings[column]["identifies"], names[column] = f"cell:{column}" in features, cells
    if name := likeliest_name(sample.name, names):
        settings[name] = {"type": Type.NAME}
    return settings
