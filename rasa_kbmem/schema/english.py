"""The word lists and units of english.yml."""

from pathlib import Path
from typing import Any

from rasa_kbmem.yaml_files import read_yaml

ENGLISH: dict[str, Any] = read_yaml(Path(__file__).with_suffix(".yml"))
