"""The errors that a user can fix."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class KBMemError(Exception):
    """Bad input. The message says where it is and how to fix it."""


class KnowledgeBaseUnavailable(KBMemError):
    """The knowledge base cannot be reached at the moment."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence or two that name the likeliest choice and list them all."""
    choices = sorted(choices)
    close = get_close_matches(wrong, choices, n=1)
    guess = f"Did you mean '{close[0]}'? " if close else ""
    return f"{guess}The choices are: {', '.join(choices) or 'none'}."


class StoryError(KBMemError):
    """A fault in one story."""

    def __init__(self, source: str, story: str, problem: object) -> None:
        super().__init__(f"{place_of_story(source, story)}: {problem}")


def place_of_story(source: str, story: str) -> str:
    """The story's file, line and name. Rasa keeps no line numbers, so the line is found by the name."""
    first = story.split(" > ")[0]
    lines = Path(source).read_text("utf-8", "replace").splitlines() if Path(source).is_file() else []
    heading = re.compile(rf"""\s*-?\s*(story|rule):\s*['"]?{re.escape(first)}['"]?\s*(#.*)?""")
    line = next((f", line {number}" for number, text in enumerate(lines, 1) if heading.fullmatch(text)), "")
    return f"{source}{line}, story '{story}'"
