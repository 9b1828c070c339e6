"""Rasa components that learn from stories to use a knowledge base."""

from importlib import import_module
from typing import Any

# Imported on first use, so that the command line starts without Rasa or TensorFlow.
_COMPONENTS = {
    "KBMemPolicy": "rasa_kbmem.adapters.policy",
    "HMNPolicy": "rasa_kbmem.adapters.policy",
    "KBEntityFeaturizer": "rasa_kbmem.adapters.featurizer",
}


def __getattr__(name: str) -> Any:
    if name in _COMPONENTS:
        return getattr(import_module(_COMPONENTS[name]), name)
    raise AttributeError(f"rasa_kbmem has no '{name}'. Its components are {', '.join(_COMPONENTS)}.")
