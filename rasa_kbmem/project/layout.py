"""The files of a Rasa project that uses the plugin."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.dialogue import STATUSES
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.yaml_files import Inline, yaml_text

StoryStep = dict[str, Any]

STORIES, DIALOGUES = "data/stories.yml", "dialogues"
# A file takes many times its size in memory while it is parsed.
_STORIES_PER_FILE = 500


def bot_steps(action: str, slots: Mapping[str, Any], key: str = "action") -> list[StoryStep]:
    return [*slot_steps(slots), {key: action}]


def slot_steps(slots: Mapping[str, Any]) -> list[StoryStep]:
    inline = {name: Inline(value) if isinstance(value, dict) else value for name, value in slots.items()}
    return [{"slot_was_set": [{name: value} for name, value in inline.items()]}] if slots else []


def story_text(name: str, steps: Sequence[StoryStep]) -> str:
    return yaml_text([{"story": name, "steps": list(steps)}])


def stories_text(stories: Iterable[tuple[str, Sequence[StoryStep]]]) -> str:
    return stories_file(starmap(story_text, stories))


def stories_file(texts: Iterable[str]) -> str:
    return 'version: "3.1"\nstories:\n' + "\n".join(texts)


def training_files(texts: Iterable[str]) -> dict[str, str]:
    """Rasa needs one story in data/. It reads that folder slowly, so the policy reads the rest itself."""
    first, *rest = texts
    parts = (rest[start : start + _STORIES_PER_FILE] for start in range(0, len(rest), _STORIES_PER_FILE))
    files = {f"{DIALOGUES}/part_{number:02}.yml": stories_file(part) for number, part in enumerate(parts, 1)}
    return {STORIES: stories_file([first]), **files}


def dialogues_option(files: Iterable[str]) -> dict[str, str]:
    return {"dialogues": DIALOGUES} if any(name.startswith(DIALOGUES) for name in files) else {}


def domain_text(
    responses: Mapping[str, Sequence[str]],
    columns: Iterable[str],
    entities: Iterable[str],
    own_slots: Iterable[str],
    intents: Sequence[str] = (),
) -> str:
    filled_by_code = {"mappings": [{"type": "custom"}]}
    names = [*(story_format.COLUMN_PREFIX + column for column in columns), *own_slots]
    slots = {name: Inline(type="any", **filled_by_code) for name in names}
    if story_format.STATUS in slots:
        slots[story_format.STATUS] = Inline(type="categorical", values=list(STATUSES), **filled_by_code)
    sections = {
        "version": "3.1",
        "intents": list(intents),
        "entities": list(entities),
        "slots": slots,
        "responses": {name: [{"text": text} for text in texts] for name, texts in responses.items()},
    }
    return "\n".join(yaml_text({title: content}) for title, content in sections.items() if content)


def config_text(
    name: str,
    pipeline: Sequence[Mapping[str, Any]],
    policies: Sequence[Mapping[str, Any]],
    language: str = "en",
) -> str:
    config = {"recipe": "default.v1", "assistant_id": name, "language": language}
    return yaml_text({**config, "pipeline": list(pipeline), "policies": list(policies)})


def write_project(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Writes all of `files` or none: a file that is already there must have the same content."""
    contents = {
        folder / name: text.encode() if isinstance(text, str) else text for name, text in files.items()
    }
    try:
        for path, content in contents.items():
            if path.exists() and path.read_bytes() != content:
                raise KBMemError(f"{path} already exists, and would be overwritten. Give --out a new folder.")
        for path, content in contents.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    except OSError as error:
        raise KBMemError(
            f"{error.filename} cannot be written: {error.strerror}. Give --out a new folder."
        ) from None
