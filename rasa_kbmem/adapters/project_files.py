"""Reads a Rasa project's own files, without training it."""

from collections.abc import Mapping
from pathlib import Path
from tarfile import TarError
from typing import Any

from rasa.engine.storage.local_model_storage import LocalModelStorage
from rasa.model import get_latest_model
from rasa.shared.core.domain import Domain
from rasa.shared.core.training_data.structures import StoryStep
from rasa.shared.exceptions import RasaException
from rasa.shared.importers.importer import TrainingDataImporter

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.yaml_files import read_yaml

POLICIES = ("KBMemPolicy", "HMNPolicy")
FEATURIZER = "KBEntityFeaturizer"


def read_config(path: Path) -> dict[str, Any]:
    config = read_yaml(path)
    lists = (
        [config.get(key) or [] for key in ("pipeline", "policies")] if isinstance(config, dict) else [None]
    )
    if not all(
        isinstance(each, list) and all(isinstance(c, dict) and "name" in c for c in each) for each in lists
    ):
        raise KBMemError(
            f"{path} needs `pipeline:` and `policies:`, each a list of components with a `name:`."
        )
    return config


def class_of(component: Mapping[str, Any]) -> str:
    return str(component["name"]).rpartition(".")[2]


def components(config: Mapping[str, Any], *classes: str) -> list[dict[str, Any]]:
    listed = [*(config.get("pipeline") or ()), *(config.get("policies") or ())]
    return [component for component in listed if class_of(component) in classes]


def actions_of_newest_model(project: Path) -> list[str] | None:
    archive = get_latest_model(str(project / "models")) if (project / "models").is_dir() else None
    try:
        return (
            LocalModelStorage.metadata_from_archive(archive).domain.action_names_or_texts if archive else None
        )
    except (RasaException, TarError, EOFError, ValueError):
        return None


def read_domain(project: Path, given: Path | None = None) -> Domain:
    path = given or _domain_path(project)
    try:
        return Domain.load(str(path))
    except RasaException as error:
        raise KBMemError(f"{path}: {error}") from None


def import_project(project: Path) -> tuple[Domain, list[StoryStep]]:
    """Through Rasa's own importers, so that `imports:` and the responses of retrieval intents count."""
    read_domain(project)  # the importers pass over a domain that they cannot read
    config, domain, data = map(str, (project / "config.yml", _domain_path(project), project / "data"))
    try:
        importer = TrainingDataImporter.load_from_config(config, domain, [data] * Path(data).exists())
        return importer.get_domain(), importer.get_stories().story_steps
    except (RasaException, ValueError) as error:
        raise KBMemError(str(error)) from None


def _domain_path(project: Path) -> Path:
    return next(
        (p for p in (project / "domain.yml", project / "domain") if p.exists()), project / "domain.yml"
    )
