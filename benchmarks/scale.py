"""How time and memory grow with the rows of a knowledge base, and with the turns that a server has taken."""

import json
import random
import sys
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from time import perf_counter

from benchmarks import harness
from benchmarks.harness import WORK, command
from rasa_kbmem.cli import quiet_rasa
from tests import ferries
from tests.bots import Bot
from tests.shop import KB, shop


def write_rows(path, count):
    """The lamp shop's own rows, and made-up ones. One in ten is white."""
    chance, syllables = random.Random(count), [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
    names = [
        " ".join("".join(chance.choices(syllables, k=3)) for _ in range(2)).title() for _ in range(count - 7)
    ]
    lines = (
        f"{name},{'white' if n % 10 == 0 else f'shade{n % 500}'},{chance.randrange(100, 99_999)},K-{n}"
        for n, name in enumerate(names)
    )
    path.write_text("\n".join([*KB.split(), *lines, ""]))
    return names


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def timed(function, inputs):
    times = []
    for each in inputs:
        started = perf_counter()
        function(each)
        times.append(1000 * (perf_counter() - started))
    return median(times)


def _regex_extractor(names):
    from rasa.nlu.extractors.regex_entity_extractor import RegexEntityExtractor
    from rasa.nlu.utils.pattern_utils import extract_patterns
    from rasa.shared.nlu.training_data.message import Message
    from rasa.shared.nlu.training_data.training_data import TrainingData

    example = Message(
        {"text": "x", "intent": "i", "entities": [{"entity": "name", "value": "x", "start": 0, "end": 1}]}
    )
    patterns = extract_patterns(
        TrainingData([example], lookup_tables=[{"name": "name", "elements": names}]), use_only_entities=True
    )
    return RegexEntityExtractor(RegexEntityExtractor.get_default_config(), None, None, patterns)


def _measure_rows():
    from rasa.shared.nlu.training_data.message import Message

    import rasa_kbmem.adapters.policy  # noqa: F401

    with Path("kb.csv").open() as file:
        names = [line.split(",")[0] for line, _ in zip(file, range(100_001), strict=False)][8:]
    texts = [f"what is the code of {name.lower()} please" for name in random.Random(0).sample(names, 300)]
    before, started = resident_mb(), perf_counter()
    bot = Bot(next(Path("models").absolute().glob("*.tar.gz")))
    found = {"Load, s": perf_counter() - started, "Memory added, MB": resident_mb() - before}
    nodes = bot.agent.processor.graph_runner._instantiated_nodes
    featurizer = next(node._component for name, node in nodes.items() if "KBEntityFeaturizer" in name)
    found["Typing a message, ms"] = timed(lambda text: featurizer.process([Message({"text": text})]), texts)
    found["A turn with a new query, ms"] = timed(
        bot.chat, [f"a shade{n} lamp" for n in range(1, 300) if n % 10]
    )
    if featurizer._source.current().tables["kb"].size <= 100_000:
        extractor = _regex_extractor(names)
        found["RegexEntityExtractor, ms"] = timed(
            lambda text: extractor.process([Message({"text": text})]), texts[:50]
        )
    return found


def write_ferries(path, count):
    chance = random.Random(count)
    first = date(2025, 1, 1)
    with path.open("w") as file:
        file.write(ferries.KB.split()[0] + "\n")
        for n in range(count):
            cells = (
                f"Vessel {n:x}",
                f"port{n % 200}",
                f"{chance.randrange(24):02}:{chance.randrange(60):02}",
                f"{first + timedelta(chance.randrange(700)):%d %b %Y}",
                f"€{chance.randrange(500, 20_000) / 100:.2f}",
                f"{chance.randrange(1, 30)} h",
                "; ".join(f"extra{each}" for each in chance.sample(range(40), 2)),
            )
            file.write(",".join(cells) + "\n")


def _measure_conditions():
    import rasa_kbmem.adapters.policy  # noqa: F401

    started = perf_counter()
    bot = Bot(next(Path("models").absolute().glob("*.tar.gz")))
    found = {"Load, s": perf_counter() - started}
    for kind, wording in {
        "One value": "a ferry from port{n}",
        "Any of two": "a ferry from port{n} or port1{n}",
        "Not a value": "any port but port{n}",
        "A range": "a fare between {n} and 1{n}",
        "A time": "a ferry after 07:{n}",
        "A date": "a ferry on {n} March 2025",
        "A tag": "a ferry with a extra{n}",
        "No such tag": "one without a extra{n}",
        "An order": "the cheapest from port{n}",
        "A count": "how many from port{n}",
        "A mean": "the average fare from port{n}",
    }.items():
        found[f"{kind}, ms"] = timed(bot.chat, [wording.format(n=n) for n in range(10, 31)])
        if not bot.tracker().get_slot("kbmem_results")["count"]:
            raise SystemExit(f"'{wording}' found nothing, so its time says nothing.")
    return found


def _measure_turns():
    import rasa_kbmem.adapters.policy  # noqa: F401

    bot, found = Bot(next(Path("models").absolute().glob("*.tar.gz"))), {}
    for number in range(1, 5_001):
        bot.chat(f"a shade{number % 500} lamp", "another one", f"what is its code {number}", "i will buy it")
        bot.agent.tracker_store._tracker_store.store.clear()  # in production, trackers are in Redis
        if number % 1_000 == 0:
            found[f"{4 * number:,} turns"] = resident_mb()
    return found


def _project():
    pipeline = [
        {"name": "WhitespaceTokenizer"},
        {"name": "rasa_kbmem.KBEntityFeaturizer", "knowledge_base": "kb.csv"},
    ]
    project = shop(WORK / "scale", pipeline=pipeline, domain={"entities": ["name", "colour", "code"]})
    harness.trained(project)
    return project


def _measured(project, what):
    command(project, "benchmarks.scale", "--measure", what)
    return json.loads((project / "measured.json").read_text())


def rows():
    project = _project()
    for number, count in enumerate((1_000, 100_000, 1_000_000)):
        write_rows(project / "kb.csv", count)
        found = _measured(project, "rows")
        yield from [] if number else [["Rows", *found]]
        yield [f"{count:,}", *(f"{value:.3g}" for value in found.values())]


def conditions():
    """A whole turn with a new query of each kind, on a million rows with a column of each type."""
    project = ferries.ferries(WORK / "conditions")
    harness.trained(project)
    write_ferries(project / "kb.csv", 1_000_000)
    return [["", "1,000,000 rows"], *([k, f"{v:.1f}"] for k, v in _measured(project, "conditions").items())]


def turns():
    write_rows((project := _project()) / "kb.csv", 10_000)
    found = _measured(project, "turns")
    return [["", *found], ["Resident memory, MB", *(f"{value:.0f}" for value in found.values())]]


PARTS = [rows, conditions, turns]

if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        quiet_rasa()
        Path("measured.json").write_text(
            json.dumps(
                {"rows": _measure_rows, "conditions": _measure_conditions, "turns": _measure_turns}[
                    sys.argv[2]
                ]()
            )
        )
    else:
        harness.run_parts(__doc__, PARTS)
