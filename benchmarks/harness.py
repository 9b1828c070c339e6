"""What the benchmarks share: their arguments, and the product's commands, run as users run them."""

import hashlib
import json
import os
import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path

from tabulate import tabulate

from rasa_kbmem.evaluation.measuring import run_module
from rasa_kbmem.yaml_files import read_yaml, yaml_text

ROOT = Path(__file__).parents[1]
_SOURCES = ("rasa_kbmem", "converters", "benchmarks", "example_bot/data", "example_bot/kb")


def code_version(root=ROOT):
    """Differs after any change to the code or to a library's version."""
    files = [root / "constraints.txt", *(path for name in _SOURCES for path in (root / name).rglob("*"))]
    kept = sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)
    contents = [(str(path.relative_to(root)), path.read_bytes()) for path in kept]
    return hashlib.sha256(repr(contents).encode()).hexdigest()[:12]


# What accuracy is scored on: the test sets, the dev sets, or a part of the dev sets after a short training.
SET = os.environ.get("KBMEM_SET", "test")
if SET not in ("test", "dev", "quick"):
    raise SystemExit(f"KBMEM_SET is '{SET}'. It must be test, dev or quick.")
IS_DEV, IS_QUICK = SET != "test", SET == "quick"
DATA = Path(os.environ.get("KBMEM_DATA", ROOT.parent / "shared" / "data"))
RESULTS = Path(os.environ.get("KBMEM_WORK", ROOT / "results")).absolute()
# An interrupted run resumes from this folder, but only with the code that began it.
WORK = RESULTS / code_version() / SET
POLICY, GENERATOR = "rasa_kbmem.KBMemPolicy", "rasa_kbmem.HMNPolicy"
# The commands run in other folders, and import the probes and the floor from here.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
os.environ.update(RASA_TELEMETRY_ENABLED="false", TF_CPP_MIN_LOG_LEVEL="2")


def run_parts(description, parts):
    """Run the parts named on the command line, or all. Each returns a table's rows, the header first."""
    parser = ArgumentParser(description=description)
    names = {part.__name__: part for part in parts}
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of: {', '.join(names)}")
    chosen = parser.parse_args().parts or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no part {', '.join(unknown)}")
    WORK.mkdir(parents=True, exist_ok=True)
    for name in chosen:
        rows = []
        for row in names[name]():
            print(*row, sep=" | ", file=sys.stderr, flush=True)  # a part may take an hour
            rows.append(row)
        print(f"\n{name}\n\n{tabulate(rows, 'firstrow', 'github', disable_numparse=True)}", flush=True)


def command(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    return run_module(arguments, folder / "output.log", folder)


def variant(project, label, **policy):
    """A copy of the project, whose policy has other options."""
    copy = project.with_name(f"{project.name}-{label}")
    if not copy.exists():
        shutil.copytree(
            project, copy, ignore=shutil.ignore_patterns("models", ".rasa", "results*", "cost.json")
        )
        config = read_yaml(copy / "config.yml")
        config["policies"][-1].update(policy)
        (copy / "config.yml").write_text(yaml_text(config))
    return copy


def trained(project, *arguments):
    """The seconds that `rasa train` took. A finished step is not repeated, so an interrupted run resumes."""
    if not (project / "cost.json").exists():
        (project / "cost.json").write_text(json.dumps(command(project, "rasa", "train", *arguments).seconds))
    return json.loads((project / "cost.json").read_text())


def report(project, stories="tests"):
    trained(project)
    out = project / f"results-{Path(stories).parent.name}-{Path(stories).stem}"
    if not (out / "report.html").exists():
        command(project, "rasa_kbmem", "evaluate", "--stories", stories, "--out", out)
    replies = [json.loads(line) for line in (out / "replies.jsonl").read_text().splitlines()]
    return json.loads((out / "report.json").read_text()) | {"replies": replies}


def oov_file(project):
    """The dev sets have no such part, so there it is the only file."""
    return next((project / "tests").glob("*" if IS_DEV else "*OOV*"))


def accuracy(figures):
    """Per response, and per dialogue in brackets."""
    return f"{100 * figures['response_accuracy']:.1f} ({100 * figures['dialogue_accuracy']:.1f})"


def plain_and_oov(project):
    parts = report(project)["per_domain"]
    return [*(accuracy(parts[name]) for name in sorted(parts, key=lambda name: "OOV" in name)), ""][:2]


def precisions(figures):
    return [f"{100 * part['precision_at_1']:.1f}" for _, part in sorted(figures["per_domain"].items())]
