"""The manual's configs, commands and transcripts are run as they stand."""

import re
import shlex
from dataclasses import fields

import pytest

from rasa_kbmem import cli
from rasa_kbmem.adapters.options import PolicyOptions
from rasa_kbmem.learners.families import GENERATING, SELECTING
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import ANY_SLOT, ROOT, Bot, inside, train, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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


def assert_transcript_is_real(page, bot):
    lines = blocks(page, "text")[0].splitlines()
    assert bot.chat(*(line.removeprefix("> ") for line in lines[::2])) == lines[1::2]


def test_the_readmes_transcript(example):
    assert_transcript_is_real("README.md", example)


def test_a_bot_from_your_own_table(tmp_path):
    init, check = commands_in("docs/your-table.md")
    with inside(write(tmp_path, files_in("docs/your-table.md"))):
        assert cli.main(init) == 0
    with inside(tmp_path / "plant_bot"):
        assert cli.main(check) == 0
    assert_transcript_is_real("docs/your-table.md", Bot(train(tmp_path / "plant_bot")))


@pytest.mark.parametrize("page", ["docs/stories.md", "README.md", "docs/options.md"])
def test_the_whole_bot_with_each_pages_config(tmp_path, page):
    config = read_yaml(write(tmp_path, files_in("docs/stories.md")) / "config.yml")
    write(tmp_path, {"config.yml": config | read_yaml(write(tmp_path, files_in(page)) / "config.yml")})
    domain = read_yaml(tmp_path / "domain.yml")
    domain["slots"]["kbmem_text"], domain["responses"]["utter_kb_text"] = ANY_SLOT, [{"text": "{kbmem_text}"}]
    write(tmp_path, {"domain.yml": domain})
    assert_transcript_is_real("docs/stories.md", Bot(train(tmp_path)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_parses_and_every_link_leads_somewhere(page):
    for arguments in commands_in(page):
        assert cli._parser().parse_args(arguments).run
    links = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_option_and_architecture_is_documented():
    text = (ROOT / "docs" / "options.md").read_text()
    names = [*(field.name for field in fields(PolicyOptions)), *SELECTING, *GENERATING]
    assert [name for name in names if f"`{name}`" not in text] == []
