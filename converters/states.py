"""Turns dialogues that are labelled with a state for each turn into a Rasa project."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rasa_kbmem import story_format
from rasa_kbmem.dialogue import ANY_RESPONSE, QUERY_RESPONSE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.project.layout import (
    StoryStep,
    bot_steps,
    config_text,
    dialogues_option,
    domain_text,
    stories_text,
    story_text,
    training_files,
    write_project,
)
from rasa_kbmem.schema.dates import as_time
from rasa_kbmem.schema.query import ANY
from rasa_kbmem.schema.values import as_plain
from rasa_kbmem_converters.project import unused_name

_KB_FILE = "kb/tables.json"
_NOTED, _GO_ON = "utter_noted", "utter_go_on"
_RESPONSES = {QUERY_RESPONSE: [""], _NOTED: ["Noted: {kbmem_filter}."], _GO_ON: ["Anything else?"]}


class Turn(NamedTuple):
    # What the corpus's bot had said just before the message.
    prompt: str
    message: str
    # For each table and column, its label after the message.
    state: Mapping[tuple[str, str], str]


class Labelled(NamedTuple):
    name: str
    turns: Sequence[Turn]


@dataclass(frozen=True)
class Corpus:
    tables: Mapping[str, Sequence[Mapping[str, Any]]]
    # The label of a column that does not matter to the user.
    any_label: str
    language: str = "en"
    # For `columns:` in config.yml.
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The columns whose times are bounds, each with its test.
    bounds: Mapping[str, str] = field(default_factory=dict)


def write_states(
    corpus: Corpus,
    read: Callable[[Path], Sequence[Labelled]],
    train: Sequence[Path],
    dev: Sequence[Path],
    test: Sequence[Path],
    out: Path,
) -> None:
    def stories_in(path: Path) -> Iterator[tuple[str, list[StoryStep]]]:
        if not (dialogues := read(path)):
            raise KBMemError(f"{path} has no dialogues.")
        return ((each.name, list(_steps(corpus, each.turns))) for each in dialogues)

    files = training_files(story_text(*story) for path in train for story in stories_in(path))
    for folder, paths in (("dev", dev), ("tests", test)):
        for path in paths:
            files[unused_name(files, f"{folder}/test_{path.stem}")] = stories_text(stories_in(path))
    # The labels have no test that the parser would add, and their spelling is not always the table's.
    policy = {"name": "rasa_kbmem.KBMemPolicy", "knowledge_base": _KB_FILE, "encoder": None}
    policy |= {"columns": corpus.columns, **dialogues_option(files)}  # type: ignore[dict-item]
    own_slots = [story_format.QUERY, story_format.TABLE, story_format.TEXT, story_format.FILTER]
    files |= {
        _KB_FILE: json.dumps(corpus.tables, ensure_ascii=False, indent=1),
        "config.yml": config_text("converted", [{"name": "WhitespaceTokenizer"}], [policy], corpus.language),
        "domain.yml": domain_text(_RESPONSES | {ANY_RESPONSE: [corpus.any_label]}, [], [], own_slots),
    }
    write_project(out, files)


def _steps(corpus: Corpus, turns: Sequence[Turn]) -> Iterator[StoryStep]:
    """A query for each table whose state has changed. The reply carries the words of the corpus's bot."""
    latest: dict[str, dict[str, Any]] = {}
    for turn, following in zip(turns, [*turns[1:], None], strict=True):
        yield {"user": turn.message.strip() or "…"}
        queries: dict[str, dict[str, Any]] = {table: {} for table in latest}
        for (table, column), label in turn.state.items():
            queries.setdefault(table, {})[column] = _test(corpus, column, label)
        changed = sorted(table for table, query in queries.items() if query != latest.get(table, {}))
        for table in changed:
            named = {story_format.TABLE: table} if len(corpus.tables) > 1 else {}
            yield from bot_steps(QUERY_RESPONSE, {**named, story_format.QUERY: queries[table]})
        latest, reply = queries, following.prompt.strip() if following else ""
        yield from bot_steps(_NOTED if changed else _GO_ON, {story_format.TEXT: reply} if reply else {})


def _test(corpus: Corpus, column: str, label: str) -> Any:
    if label == corpus.any_label:
        return {ANY: True}
    is_bound = column in corpus.bounds and as_time(label) is not None
    return {corpus.bounds[column]: label} if is_bound else as_plain(label)
