"""The errors that a user can fix."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import get_close_matches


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
    heading = re.compile(rf"""\s*-?\s*(story|rule):\s*['"]?{re.escape(first)}['"]?\s*(#.*)?""")
    return f"{_first_line(source, heading.fullmatch)}, story '{story}'"


def place_of_text(source: str, text: str) -> str:
    """The source and, if it is a text file, the first line that has `text`."""
    return _first_line(source, lambda line: text in line)


def _first_line(source: str, is_wanted: Callable[[str], object]) -> str:
    with suppress(OSError, UnicodeDecodeError), open(source, encoding="utf-8") as file:
        for number, line in enumerate(file, 1):
            if is_wanted(line.rstrip("\n")):
                return f"{source}, line {number}"
    return source
