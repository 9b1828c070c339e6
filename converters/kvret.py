"""Reads the In-Car assistant corpus, in which each dialogue has its own rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_json
from rasa_kbmem.project.layout import (
    StoryStep,
    config_text,
    dialogues_option,
    domain_text,
    slot_steps,
    stories_text,
    story_text,
    training_files,
    write_project,
)
from rasa_kbmem.schema.tables import ID
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.yaml_files import Inline, collector_paused
from rasa_kbmem_converters.project import GENERATED, unused_name

_FORECAST = re.compile(r"(?P<weather>.*), low of (?P<low>.*), high of (?P<high>.*)")
_SPEAKERS = {"driver": "user", "assistant": "bot"}

Story = tuple[str, list[StoryStep]]


def convert_kvret(
    kb: Sequence[Path], train: Sequence[Path], dev: Sequence[Path], test: Sequence[Path], out: Path
) -> None:
    if kb:
        raise KBMemError("Each kvret dialogue holds its own rows. Leave out --kb.")
    with collector_paused():
        files = training_files(story_text(*story) for path in train for _, story in read_kvret(path))
        policy = {"name": "rasa_kbmem.HMNPolicy", **dialogues_option(files)}
        files["config.yml"] = config_text("converted", [{"name": "WhitespaceTokenizer"}], [policy])
        files["domain.yml"] = domain_text(GENERATED, [], [], [story_format.RESULTS, story_format.TEXT])
        for folder, paths in (("dev", dev), ("tests", test)):
            for path in paths:
                stories = read_kvret(path)
                # A file for each domain, since that is what a report is broken down by.
                for domain in dict.fromkeys(domain for domain, _ in stories):
                    text = stories_text(story for each, story in stories if each == domain)
                    files[unused_name(files, f"{folder}/test_{column_name(domain)}")] = text
    write_project(out, files)


def read_kvret(path: Path) -> list[tuple[str, Story]]:
    """Each dialogue's domain and story."""
    items = read_json(path)
    stories = []
    for number, item in enumerate(items if isinstance(items, list) else (), 1):
        try:
            if steps := list(_steps(item)):
                stories.append((str(item["scenario"]["task"]["intent"]), (f"{path.stem} {number}", steps)))
        except (KeyError, TypeError, AttributeError):
            raise KBMemError(
                f"{path}, item {number} needs `scenario`, with `kb` and `task`, and `dialogue`, "
                "whose turns each have `turn` (driver or assistant) and `data.utterance`."
            ) from None
    if not stories:
        raise KBMemError(
            f"{path} has no dialogues. It must be a list of items with `dialogue` and `scenario`."
        )
    return stories


def _steps(item: Mapping[str, Any]) -> Iterator[StoryStep]:
    turns = [(_SPEAKERS[turn["turn"]], turn["data"]["utterance"].strip()) for turn in item["dialogue"]]
    while turns and turns[-1][0] == "user":  # unanswered, so nothing can be learned from it
        turns.pop()
    records = [row for record in item["scenario"]["kb"]["items"] or () for row in _rows(record)]
    if records and turns:
        yield from slot_steps(
            {story_format.RESULTS: [Inline({ID: at, **row}) for at, row in enumerate(records, 1)]}
        )
    yield from ({speaker: text or "…"} for speaker, text in turns)


def _rows(record: Mapping[str, str]) -> list[dict[str, str]]:
    """A forecast packs three values into the cell of each day, so each day becomes a row."""
    forecasts = {
        day: found.groupdict() for day, cell in record.items() if (found := _FORECAST.fullmatch(cell))
    }
    first, *rest = [
        (column, cell) for column, cell in record.items() if column not in forecasts and cell != "-"
    ]
    if not forecasts:
        return [dict([first, *rest])]
    return [dict([first, ("day", day), *parts.items(), *rest]) for day, parts in forecasts.items()]
