"""YAML 1.2, as Rasa reads it, at the speed of libyaml."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import yaml

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text

# Only numbers that print as they were written: 007 and 12.50 stay text.
_PLAIN_TYPES = (
    ("null", r"~|null|Null|NULL|", ["~", "n", "N", ""]),
    ("bool", r"true|True|TRUE|false|False|FALSE", "tTfF"),
    ("int", r"0|-?[1-9]\d{0,17}", "-0123456789"),
    ("float", r"-?(0|[1-9]\d{0,8})\.(0|\d{0,5}[1-9])", "-0123456789"),
    ("merge", "<<", "<"),
)
_TEXT = "tag:yaml.org,2002:str"
_SAFE_UNQUOTED = re.compile(r"[^\W\d][\w '.,?!/-]*")


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar[dict] = {}  # type: ignore[misc]

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        # Most nodes are text, which needs none of the bookkeeping for aliases.
        return node.value if node.tag == _TEXT else super().construct_object(node, deep)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class InlineList(list):
    """A list that is written on one line."""


class Inline(dict):
    """A mapping that is written on one line."""


class Block(str):
    """Lines of text that are written as they are."""


def _write_text(dumper: _Dumper, text: str) -> yaml.Node:
    # Unquoted, Rasa would expand ${NAME}, and YAML 1.2 would read 1e3 as a number.
    return dumper.represent_scalar(_TEXT, text, None if _SAFE_UNQUOTED.fullmatch(text) else '"')


for _name, _pattern, _first in _PLAIN_TYPES:
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_name}", re.compile(f"(?:{_pattern})$"), list(_first))
_Dumper.add_representer(str, _write_text)
_Dumper.add_representer(Block, lambda dumper, text: dumper.represent_scalar(_TEXT, str(text), "|"))
_Dumper.add_representer(
    Inline, lambda dumper, data: dumper.represent_mapping("tag:yaml.org,2002:map", data, True)
)
_Dumper.add_representer(
    InlineList, lambda dumper, data: dumper.represent_sequence("tag:yaml.org,2002:seq", data, True)
)


def read_yaml(path: Path) -> Any:
    with open_text(path) as file, collector_paused():
        return parse_yaml(file.read(), str(path))


def parse_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{source}, line {mark.line + 1}" if mark else source
        raise KBMemError(f"{place}: this is not valid YAML: {getattr(error, 'problem', error)}.") from None


def yaml_text(content: Any) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)


def yaml_files_in(path: Path) -> list[Path]:
    files = [path] if path.is_file() else sorted(path.rglob("*"))
    return [file for file in files if file.suffix.lower() in (".yml", ".yaml") and file.is_file()]


@contextmanager
def collector_paused() -> Iterator[None]:
    """For building many objects that all stay alive, where the garbage collector only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
