"""Where a knowledge base is, as config.yml gives it."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from rasa_kbmem.errors import KBMemError

_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_PASSWORD = re.compile(r"://[^/@:]*:(.+)@|(?i:password|pwd)(?:=|%3[dD])([^&;]+)")


@dataclass(frozen=True)
class Location:
    # A path or a URL, with its $VARIABLES not yet expanded, since this is stored with the model.
    written: str
    # Where training ran. A relative path that is not under the current folder is looked for there.
    trained_in: str = ""

    def __post_init__(self) -> None:
        for found in _PASSWORD.finditer(self.written if "://" in self.written else ""):
            if not _VARIABLE.fullmatch(found[1] or found[2]):
                raise KBMemError(
                    "`knowledge_base:` holds a password, and Rasa copies config.yml into the model archive, "
                    "with every ${VARIABLE} expanded. Name the variable without braces, as in "
                    "`knowledge_base: $KB_URL` or `postgresql://bot:$KB_PASSWORD@host/shop`: "
                    "it is then read only when connecting."
                )

    def resolve(self) -> Path | str:
        """The file, or the database's URL with its credentials."""
        target = _VARIABLE.sub(self._expand, self.written)
        target = target.removeprefix("sqlite:///")
        if "://" in target:
            return target
        here = Path(target).expanduser()
        there = Path(self.trained_in, here)
        return (there if there.exists() and not here.exists() else here).absolute()

    def _expand(self, variable: re.Match[str]) -> str:
        name = variable[1] or variable[2]
        if name not in os.environ:
            raise KBMemError(f"`knowledge_base:` needs the environment variable {name}. Set it.")
        is_credential = "://" in self.written and "@" in self.written[variable.end() :]
        return quote(os.environ[name], safe="") if is_credential else os.environ[name]
