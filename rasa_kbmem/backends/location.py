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
                    "and expands all the variables of a value that has one ${VARIABLE}. Write each "
                    "without braces, as in "
                    "`knowledge_base: $KB_URL` or `postgresql://bot:$KB_PASSWORD@$DB_HOST/shop`: "
                    "they are then read only when connecting."
                )

    def resolve(self) -> Path | str:
        """The file, or the database's URL with its credentials."""
        target = _VARIABLE.sub(self._expand, self.written)
        target = target.removeprefix("sqlite:///")
        if "://" in target:
            return target
        here = Path(target).expanduser()
        there = Path(self.trained_in, here)  # which the serving user may not be allowed to look at
        return (there if os.path.exists(there) and not here.exists() else here).absolute()

    def _expand(self, variable: re.Match[str]) -> str:
        name = variable[1] or variable[2]
        if name not in os.environ:
            raise KBMemError(f"`knowledge_base:` needs the environment variable {name}. Set it.")
        is_credential = "://" in self.written and "@" in self.written[variable.end() :]
        return quote(os.environ[name], safe="") if is_credential else os.environ[name]


def located(given: str) -> tuple[str, Path | str, list[str]]:
    """For a path or URL on the command line: how config.yml writes it, where it is, and any notes."""
    found = _PASSWORD.search(given) if "://" in given else None
    if found and not _VARIABLE.fullmatch(found[group := found.lastindex or 0]):
        written = given[: found.start(group)] + "$KB_PASSWORD" + given[found.end(group) :]
        return (
            written,
            given,
            ["The project does not hold the password. Set KB_PASSWORD before you run Rasa."],
        )
    if isinstance(target := Location(given).resolve(), Path) and not _VARIABLE.search(given):
        return str(target), target, []
    # Rasa would expand a variable in braces, and store its value in the model.
    return _VARIABLE.sub(lambda each: f"${each[1] or each[2]}", given), target, []
