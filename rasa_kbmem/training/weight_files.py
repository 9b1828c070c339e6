"""Reads the weights that a model holds."""

from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from rasa_kbmem.errors import KBMemError


def read_weights(path: Path) -> dict[str, np.ndarray]:
    try:
        return load_file(path)
    except (SafetensorError, OSError) as error:
        raise KBMemError(
            f"The model's {path.name} is damaged or cut short ({error}). Copy the model again, or retrain it."
        ) from None
