"""Reading text files, with errors that name the file."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from rasa_kbmem.errors import KBMemError

MODEL_FORMAT = 3


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise KBMemError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except OSError as error:
        raise KBMemError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_json(path: Path) -> Any:
    with open_text(path) as file:
        try:
            return json.load(file)
        except json.JSONDecodeError as error:
            raise KBMemError(f"{path}, line {error.lineno}: this is not valid JSON: {error.msg}.") from None


def write_stored(path: Path, content: Mapping[str, Any]) -> None:
    """Write a part of a model, under the format version."""
    path.write_text(json.dumps({"format": MODEL_FORMAT, **content}), "utf-8")


def read_stored(path: Path) -> dict[str, Any]:
    try:
        stored = read_json(path)
    except KBMemError:
        raise KBMemError(
            f"The model's {path.name} is damaged. Copy the model again, or retrain it."
        ) from None
    if stored["format"] > MODEL_FORMAT:
        raise KBMemError(
            f"This model has format {stored['format']}, and this version of rasa_kbmem reads formats up to "
            f"{MODEL_FORMAT}. Upgrade rasa_kbmem, or retrain the model."
        )
    return stored
