"""A trained model on disk: JSON and safetensors, and nothing that runs when it is read."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.learners.families import learner_for
from rasa_kbmem.learners.learner import Learner
from rasa_kbmem.learners.settings import Settings
from rasa_kbmem.memory.inventory import Inventory
from rasa_kbmem.memory.vocabulary import Vocabulary

_DESCRIPTION, _WEIGHTS = "model.json", "weights.safetensors"


def save(learner: Learner, folder: Path, context: Mapping[str, Any]) -> None:
    """`context` is the caller's own JSON."""
    description = {
        "settings": asdict(learner.settings),
        "inventory": learner.inventory.as_json(),
        "vocabulary": learner.vocabulary.names,
        "notes": learner.notes,
        "context": context,
    }
    write_stored(folder / _DESCRIPTION, description)
    save_file(learner.weights, folder / _WEIGHTS)


def load(folder: Path) -> tuple[Learner, dict[str, Any]]:
    stored = read_stored(folder / _DESCRIPTION)
    try:
        weights = load_file(folder / _WEIGHTS)
    except (SafetensorError, OSError) as error:
        raise KBMemError(
            f"The model's {_WEIGHTS} is damaged or cut short ({error}). Copy the model again, or retrain it."
        ) from None
    settings = Settings(**stored["settings"])
    inventory = Inventory.from_json(stored["inventory"])
    vocabulary = Vocabulary(stored["vocabulary"], frozen=True)
    return learner_for(settings)(settings, inventory, vocabulary, weights, stored["notes"]), stored["context"]
