"""Builds, trains and talks to real Rasa bots."""

import asyncio
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent
from uuid import uuid4

import pytest

from rasa_kbmem.parse import ENCODER
from rasa_kbmem.project.layout import config_text, stories_text
from rasa_kbmem.yaml_files import Inline, read_yaml, yaml_text

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("KBMEM_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="needs the public data sets: set KBMEM_DATA")
ANY_SLOT = {"type": "any", "mappings": [{"type": "custom"}]}


@contextmanager
def inside(folder):
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(content) if isinstance(content, str) else yaml_text(content))
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def configure(project, policies=None, **options):
    """Replace the policies, or give the last one more options."""
    config = read_yaml(project / "config.yml")
    config["policies"] = policies or config["policies"]
    config["policies"][-1].update(options)
    write(project, {"config.yml": config})
    return project


def copy_of(project, target):
    return Path(shutil.copytree(project, target, ignore=shutil.ignore_patterns("models", ".rasa", "results")))


def story(*turns):
    """'/x' is an intent, 'utter_x' an action, a dict slots or a whole step, and other text the user's."""

    def step(turn):
        if isinstance(turn, dict):
            is_slots = all(name.startswith("kb") for name in turn)
            return {"slot_was_set": [{name: value} for name, value in turn.items()]} if is_slots else turn
        if turn.startswith("/"):
            return {"intent": turn[1:]}
        return {"action": turn} if turn.startswith(("utter_", "action_")) else {"user": turn}

    return list(map(step, turns))


def stories_file(*stories):
    return stories_text((f"story {number}", steps) for number, steps in enumerate(stories, 1))


def small_bot(
    folder,
    stories,
    responses=None,
    kb=None,
    policies=None,
    pipeline=None,
    domain=None,
    files=None,
    parses=False,
):
    """A project whose domain has whatever the stories and responses name. The parser costs a few seconds."""
    steps = [option for each in stories for step in each for option in step.get("or", [step])]
    actions = dict.fromkeys(step["action"] for step in steps if "action" in step)
    texts = {name: "" if name == "utter_kb_query" else name for name in actions if name.startswith("utter_")}
    texts |= responses or {}
    columns = kb.strip().splitlines()[0].split(",") if kb else []
    own = [f"kbmem_{name}" for name in ("query", "results", "row", "list", "table", "text")]
    content = {
        "version": "3.1",
        "intents": list(dict.fromkeys(step["intent"] for step in steps if "intent" in step)),
        "actions": [name for name in actions if name.startswith("action_")],
        "responses": {name: [{"text": t}] if isinstance(t, str) else t for name, t in texts.items()},
        "slots": {name: Inline(ANY_SLOT) for name in (*(f"kb_{column}" for column in columns), *own)},
    }
    for key, more in (domain or {}).items():
        content[key] = (
            {**content.get(key, {}), **more} if isinstance(more, dict) else [*content.get(key, []), *more]
        )
    policies = [dict(policy) for policy in policies or [{"name": "rasa_kbmem.KBMemPolicy"}]]
    if kb:
        policies[-1].setdefault("knowledge_base", "kb.csv")
        policies[-1].setdefault("encoder", ENCODER if parses else None)
    pipeline = [
        {"encoder": ENCODER if parses else None, **each} if "knowledge_base" in each else each
        for each in pipeline or ()
    ]
    config = config_text("test", pipeline or [{"name": "WhitespaceTokenizer"}], policies)
    own_files = {"config.yml": config, "domain.yml": content, "data/stories.yml": stories_file(*stories)}
    return write(folder, own_files | ({"kb.csv": dedent(kb).lstrip()} if kb else {}) | (files or {}))


def train(project, **options):
    from rasa.model_training import train as rasa_train

    with inside(project):
        result = rasa_train("domain.yml", "config.yml", "data", fixed_model_name=uuid4().hex, **options)
    return project / result.model


def training_error(project, **options):
    """The message that `rasa train` prints, with no traceback."""
    from rasa.shared.exceptions import RasaException

    with pytest.raises(RasaException) as raised:
        train(project, **options)
    return str(raised.value)


def stored(model, name):
    """The bytes of the policy's file in a model archive."""
    import tarfile

    with tarfile.open(model) as archive:
        return archive.extractfile(
            next(m for m in archive if m.name.endswith(name) and "Policy" in m.name)
        ).read()


class Bot:
    def __init__(self, model, **options):
        from rasa.core.agent import Agent

        self.model, self.project = model, model.parents[1]
        self.agent = Agent.load(str(model), **options)
        self.run = asyncio.new_event_loop().run_until_complete

    def chat(self, *messages, sender=None):
        """The replies to each message, in a new conversation unless `sender` is given."""
        self.sender = sender or uuid4().hex
        replies = (self.run(self.agent.handle_text(text, sender_id=self.sender)) for text in messages)
        return [" | ".join(part["text"] for part in each if part.get("text")) for each in replies]

    def last(self, *messages, sender=None):
        return self.chat(*messages, sender=sender)[-1]

    def tracker(self):
        return self.run(self.agent.processor.get_tracker(self.sender))

    def entities(self, text):
        return self.run(self.agent.parse_message(text))["entities"]
