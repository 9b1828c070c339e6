"""Lets a model find the folder that it trained in, on that machine, without holding the folder's path."""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path


def mark_training_folder() -> str:
    """Notes the current folder among the user's own files, and returns the name of the note."""
    folder = bytes(Path.cwd())
    mark = hashlib.sha256(folder).hexdigest()
    with suppress(OSError):  # a build machine may have no home, and is not where the model serves
        _note(mark).parent.mkdir(parents=True, exist_ok=True)
        _note(mark).write_bytes(folder)
    return mark


def training_folder(mark: str) -> str:
    """Empty for another user or machine. Formats 1 and 2 have the path itself in the place of a mark."""
    with suppress(OSError):
        return _note(mark).read_text("utf-8") if mark.isalnum() else mark
    return ""


def _note(mark: str) -> Path:
    return user_state_path("rasa_kbmem") / mark
