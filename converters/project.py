"""Turns a corpus into a Rasa project."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rasa_kbmem import story_format
from rasa_kbmem.backends.sources.facts import read_fact_records
from rasa_kbmem.dialogue import QUERY_RESPONSE, TEXT_RESPONSE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.project.layout import (
    config_text,
    dialogues_option,
    domain_text,
    stories_text,
    story_text,
    training_files,
    write_project,
)
from rasa_kbmem.yaml_files import collector_paused
from rasa_kbmem_converters.corpus import Record, Transcript, records_in
from rasa_kbmem_converters.stories import StoryWriter

KB_FILE = "kb/rows.csv"
GENERATED = {TEXT_RESPONSE: [f"{{{story_format.TEXT}}}"]}


def convert(
    read: Callable[[Path], list[Transcript]],
    kb: Sequence[Path],
    train: Sequence[Path],
    dev: Sequence[Path],
    test: Sequence[Path],
    out: Path,
) -> None:
    """Only `kb` and `train` shape what is trained: the knowledge base, the domain and the stories."""
    with collector_paused():
        training = [transcript for path in train for transcript in read(path)]
        if not training:
            raise KBMemError("--train has no dialogues. Give it the files of items, not only of answers.")
        records: dict[str, Record] = {}
        for found in (*map(read_fact_records, kb), records_in(training)):
            records |= {name: record for name, record in found.items() if name not in records}
        writer = StoryWriter(records, training)
        columns = list(dict.fromkeys(column for record in records.values() for column in record))
        responses = {name: [template] for template, name in writer.templates.names.items()}
        own_slots = [story_format.QUERY, story_format.RESULTS, story_format.ROW, story_format.TEXT]
        own_slots += [story_format.ALSO_RIGHT, story_format.CANDIDATES]
        knowledge = {"knowledge_base": KB_FILE} if records else {}
        # The policy then runs the parser itself, and only for wording that the corpus lacks.
        featurizer = (
            [{"name": "rasa_kbmem.KBEntityFeaturizer", **knowledge, "encoder": None}] if records else []
        )
        files = training_files(story_text(*story) for story in writer.training_stories())
        if records:
            files[KB_FILE] = _csv_text(columns, records)
        policy = {"name": "rasa_kbmem.KBMemPolicy", **knowledge, **dialogues_option(files)}
        files["config.yml"] = config_text(
            "converted", [{"name": "WhitespaceTokenizer"}, *featurizer], [policy]
        )
        files["domain.yml"] = domain_text(
            {QUERY_RESPONSE: [""], **GENERATED, **responses}, columns, columns, own_slots
        )
        for folder, paths in (("dev", dev), ("tests", test)):
            for path in paths:
                if transcripts := read(path):
                    files[unused_name(files, f"{folder}/test_{path.stem}")] = stories_text(
                        writer.test_stories(transcripts)
                    )
    write_project(out, files)


def unused_name(files: Mapping[str, str], stem: str) -> str:
    names = (f"{stem}_{number}.yml" if number > 1 else f"{stem}.yml" for number in range(1, len(files) + 2))
    return next(name for name in names if name not in files)


def _csv_text(columns: Sequence[str], records: Mapping[str, Record]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(records.values())
    return text.getvalue()
