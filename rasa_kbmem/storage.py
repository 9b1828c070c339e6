"""A trained model on disk: JSON and safetensors, and nothing that runs when it is read."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors.numpy import save_file

from rasa_kbmem.architectures import model_class
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.migration import upgrade_model
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.training.vocabulary import Vocabulary
from rasa_kbmem.training.weight_files import read_weights

_DESCRIPTION, _WEIGHTS = "model.json", "weights.safetensors"


def save(model: Model, folder: Path, context: Mapping[str, Any]) -> None:
    """Write the model. `context` is any JSON of the caller's, which `load` gives back."""
    description = {
        "settings": asdict(model.settings),
        "ontology": asdict(model.ontology),
        "vocabulary": model.vocabulary.names,
        "notes": model.notes,
        "context": context,
    }
    write_stored(folder / _DESCRIPTION, description)
    save_file(model.weights, folder / _WEIGHTS)


def load(folder: Path) -> tuple[Model, dict[str, Any]]:
    stored = upgrade_model(read_stored(folder / _DESCRIPTION))
    weights = read_weights(folder / _WEIGHTS)
    settings = Settings(**stored["settings"])
    ontology = Ontology.from_json(stored["ontology"])
    vocabulary = Vocabulary(stored["vocabulary"], frozen=True)
    return model_class(settings)(settings, ontology, vocabulary, weights, stored["notes"]), stored["context"]
