"""Takes files and commands from the manual's pages."""

import re
import shlex

from tests.bots import ROOT


def blocks(page, language=r"\w+"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def files_in(page):
    """A block that starts with a file's name, as a comment, is that file."""
    found = (re.fullmatch(r"# (\S+\.\w+)\n(.*)", block, re.S) for block in blocks(page))
    return dict(each.groups() for each in found if each)


def commands_in(page):
    return [
        shlex.split(line)[1:]
        for block in blocks(page, "sh")
        for line in block.splitlines()
        if line.startswith("rasa-kbmem")
    ]


def transcript_in(page):
    """The user's messages, and the bot's replies."""
    turns = blocks(page, "text")[0].strip().removeprefix("> ").split("\n> ")
    return tuple(map(list, zip(*(turn.split("\n", 1) for turn in turns), strict=True)))
