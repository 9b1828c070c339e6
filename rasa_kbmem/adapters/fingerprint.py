"""Hashes of the inputs that Rasa's training cache overlooks, so that a change to one retrains the model."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from rasa.engine.caching import LocalTrainingCache

from rasa_kbmem.adapters.knowledge import location_of
from rasa_kbmem.adapters.options import KnowledgeOptions, config_path
from rasa_kbmem.backends.live import is_database
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.yaml_files import read_yaml, yaml_files_in

_PACKAGE = Path(__file__).parents[1]


def package_fingerprint() -> str:
    return _digest(sorted(path for path in _PACKAGE.rglob("*") if "__pycache__" not in path.parts))


def knowledge_fingerprint(config: Mapping[str, Any], of_database: str | None = None) -> str:
    """A hash of the package and the knowledge base. Faults are left for training to report."""
    try:
        location = location_of(KnowledgeOptions(config.get("knowledge_base")))
        target = location and location.resolve()
    except (KBMemError, TypeError):
        return uuid4().hex
    if target and is_database(target):
        # A database has no cheap and lasting mark of its content.
        return uuid4().hex if of_database is None else of_database
    return package_fingerprint() + _digest([Path(target)] if target else [])


def stories_fingerprint(config: Mapping[str, Any]) -> str:
    """A hash of the story files and the pipeline. Rasa's own misses the text of a step that has an intent."""
    files = {*yaml_files_in(Path("data").absolute()), *map(Path, _remembered())}
    if isinstance(config.get("dialogues"), str):
        files.update(yaml_files_in(Path(config["dialogues"]).absolute()))
    pipelines = []
    for path in sorted({config_path(), *Path().glob("config*.y*ml")}):
        with suppress(KBMemError, AttributeError):
            pipelines.append([read_yaml(path).get(key) for key in ("language", "pipeline")])
    return _digest(sorted(files)) + repr(pipelines)


def remember_story_files(sources: Iterable[str]) -> None:
    """Stories may lie outside data/. Rasa names their files only once training has begun."""
    if _memo().parent.is_dir():
        _memo().write_text(json.dumps(sorted({str(Path(source).absolute()) for source in sources})))


def _memo() -> Path:
    return LocalTrainingCache._get_cache_location() / "kbmem_story_files.json"


def _remembered() -> list[str]:
    return json.loads(_memo().read_text()) if _memo().exists() else []


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in filter(Path.is_file, files):
        digest.update(bytes(path))
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()
