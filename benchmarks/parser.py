"""The request parser: its thresholds, its speed, and a bot from `init` beside Rasa's default pipeline."""

import csv
import json
import random
import shutil
import tempfile
from collections import Counter
from datetime import date
from itertools import product
from pathlib import Path
from statistics import median
from time import perf_counter

import requests

from benchmarks import harness
from benchmarks.against_ted import copy_with
from benchmarks.harness import WORK, command
from benchmarks.scale import resident_mb, timed
from rasa_kbmem.state.readings import THRESHOLDS, Thresholds, settled
from rasa_kbmem.yaml_files import read_yaml, yaml_text
from tests.servers import rasa_server

_CATEGORIES = {
    "colour": ["red", "blue", "green", "black", "white"],
    "material": ["oak", "steel", "glass", "linen"],
    "city": ["Leeds", "Lyon", "Porto", "Graz", "Ghent", "Turku"],
}
_MESSAGES = (
    "something {colour} under {number}",
    "I'm after a {material} one in {city}, but not {colour}",
    "what is the price of it?",
    "how many in {city} cost over {number}",
    "my sister moves house on Friday, so I need the cheapest {colour} or {material} one",
    "show me another",
)


def write_table(path, columns, rows):
    """A name, three categories and a price, and then numbers, codes and yes-or-no columns in turn."""
    rng, syllables = random.Random(0), [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    makers = (
        lambda: rng.randrange(500),
        lambda: rng.choice(syllables[:9]) + "x",
        lambda: rng.choice(["yes", "no"]),
    )
    more = {
        f"{syllables[at]}{('size', 'type', 'ready')[at % 3]}": makers[at % 3] for at in range(columns - 5)
    }
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["name", *_CATEGORIES, "price", *more])
        for _ in range(rows):
            name = " ".join("".join(rng.choices(syllables, k=3)).title() for _ in range(2))
            cells = [name, *map(rng.choice, _CATEGORIES.values()), f"£{rng.randrange(5, 900)}"]
            writer.writerow([*cells, *(make() for make in more.values())])


def messages(count):
    rng = random.Random(1)
    for at in range(count):
        values = {name: rng.choice(each) for name, each in _CATEGORIES.items()}
        # Spaces at the end keep a message from being answered by the cache.
        text = _MESSAGES[at % len(_MESSAGES)]
        yield text.format(number=10 + at, **values) + " " * (at // len(_MESSAGES))


def held_out_cases(networks):
    """Each message of the tables that training leaves out, with its parse."""
    from rasa_kbmem.nlu.parser.linker import Linker
    from rasa_kbmem_converters.pretraining.corpus import split_tables
    from rasa_kbmem_converters.pretraining.examples import TODAY

    return [
        (message, networks.parse(linker, [message.text], TODAY)[0])
        for table in split_tables()[1]
        for linker in [Linker(table.profiles, networks.embed)]
        for message in table.messages
        if all(piece.column != "*" for piece in message.pieces)
    ]


def shares(cases, least=THRESHOLDS):
    """Right, owned up and wrong. A message is right if its act and all its roles and columns are."""
    from rasa_kbmem.backends.knowledge_base import KnowledgeBase
    from rasa_kbmem.nlu.extractor import MentionExtractor
    from rasa_kbmem.ontology import Ontology
    from rasa_kbmem.state.dialogue_state import DialogueState

    state = DialogueState(MentionExtractor(KnowledgeBase(), Ontology()))

    def gists(readings):
        alike = {"also": "eq", "low": "min", "high": "max"}
        return {
            ("wish", "") if r.role in ("wish", "unknown") else (alike.get(r.role, r.role), r.column)
            for r in readings
        }

    def verdict(message, parse):
        found = [settled(state, span, least) for span in parse.spans]
        wanted, got = gists(p for p in message.pieces if p.role), gists(r for each, _ in found for r in each)
        if parse.act == "other" or ("wish", "") in got or not all(is_sure for _, is_sure in found):
            return "right" if message.act == "other" or ("wish", "") in wanted else "owned up"
        return "right" if (parse.act, got) == (message.act, wanted) else "wrong"

    counts = Counter(verdict(*case) for case in cases)
    return [f"{100 * counts[name] / len(cases):.1f}" for name in ("right", "owned up", "wrong")]


def thresholds():
    cases = held_out_cases(shipped_networks())
    yield [f"Thresholds, on {len(cases)} messages", "Right, %", "Owned up, %", "Wrong, %"]
    others = (Thresholds(*each) for each in product((0.3, 0.5), (0.35, 0.5, 0.7), (0.5, 0.62, 0.75)))
    for least in (THRESHOLDS, *others):
        yield [str(tuple(least)), *shares(cases, least)]


def shipped_networks():
    from rasa_kbmem.nlu.parser.parser import load_networks, store_encoder
    from rasa_kbmem.parse import ENCODER

    with tempfile.TemporaryDirectory() as folder:
        store_encoder(ENCODER, Path(folder))
        return load_networks(Path(folder))


def parsing():
    """No message is parsed twice. The parser runs on one thread."""
    from rasa_kbmem.backends.knowledge_base import KnowledgeBase
    from rasa_kbmem.backends.sources.file import read_file
    from rasa_kbmem.nlu.matcher import Matcher
    from rasa_kbmem.nlu.parser.parser import Parser
    from rasa_kbmem.ontology import Lexicon

    yield ["Columns; rows", "Set-up, s", "Memory added, MB", "p50, ms", "p99, ms"]
    for columns, rows in ((50, 1_000), (8, 1_000), (8, 1_000_000)):
        write_table(WORK / "parsing.csv", columns, rows)
        matcher = Matcher(KnowledgeBase(read_file(WORK / "parsing.csv", {})), Lexicon())
        memory, started = resident_mb(), perf_counter()
        parser = Parser(shipped_networks(), matcher)
        parser.parse("hello", date.today())
        set_up, times = perf_counter() - started, []
        for text in messages(600):
            started = perf_counter()
            parser.parse(text, date.today())
            times.append(1000 * (perf_counter() - started))
        added = resident_mb() - memory
        yield [
            f"{columns}; {rows:,}",
            f"{set_up:.1f}",
            f"{added:.0f}",
            f"{median(times):.1f}",
            f"{sorted(times)[-6]:.1f}",
        ]


def _with_diet_and_ted(source):
    """Rasa's default config, on the same stories. Its classifier gets 20 examples of each intent."""
    from rasa_kbmem.yaml_files import Block
    from rasa_kbmem_converters.pretraining.corpus import split_tables

    project = copy_with(source, "parser/default", None)
    (project / "config.yml").write_text(yaml_text(read_yaml(project / "config.yml") | {"pipeline": None}))
    texts = {}
    for message in (message for table in split_tables()[1] for message in table.messages):
        texts.setdefault(message.act, []).append(message.text)
    del texts["other"]
    nlu = [
        {"intent": act, "examples": Block("".join(f"- {text}\n" for text in each[:20]))}
        for act, each in texts.items()
    ]
    (project / "data" / "nlu.yml").write_text(yaml_text({"version": "3.1", "nlu": nlu}))
    return project


def _turn(project):
    first, *bodies = ({"sender": str(at // 6), "message": text} for at, text in enumerate(messages(181)))
    with rasa_server(project / "models", project) as server, requests.Session() as session:
        url = f"{server.wait().url}/webhooks/rest/webhook"

        def say(body):
            session.post(url, json=body, timeout=120).raise_for_status()

        say(first)
        return timed(say, bodies)


def beside_diet_and_ted():
    """A table of 50 columns and 100,000 rows. DIET and TED never read it, and fill in no value."""
    folder = WORK / "parser"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_table(folder / "things.csv", 50, 100_000)
    init = command(folder, "rasa_kbmem", "init", "--kb", "things.csv", "--out", "bot").seconds
    yield ["", "`init`, s", "`rasa train`, s", "Load to first reply, s", "A turn over REST, median ms"]
    for label, project in (
        ("A bot from `init`", folder / "bot"),
        ("DIET and TED", _with_diet_and_ted(folder / "bot")),
    ):
        seconds = command(project, "rasa", "train").seconds
        command(project, "benchmarks.probe", "load")
        load = json.loads((project / "probe.json").read_text())["load"]
        yield [
            label,
            f"{init:.1f}" if project.name == "bot" else "",
            f"{seconds:.1f}",
            f"{load:.1f}",
            f"{_turn(project):.1f}",
        ]


if __name__ == "__main__":
    harness.run_parts(__doc__, [thresholds, parsing, beside_diet_and_ted])
