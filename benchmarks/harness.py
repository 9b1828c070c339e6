"""What the benchmarks share: their arguments, and the product's commands, run as users run them."""

import json
import os
import shutil
from argparse import ArgumentParser
from pathlib import Path

from tabulate import tabulate
from tqdm import tqdm

from rasa_kbmem.evaluation.measuring import run_module
from rasa_kbmem.yaml_files import read_yaml, yaml_text

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("KBMEM_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("KBMEM_WORK", ROOT / "results")).absolute()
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
        rows = list(tqdm(names[name](), name, unit="row", disable=None))
        print(f"\n{name}\n\n{tabulate(rows, 'firstrow', 'github', disable_numparse=True)}", flush=True)


def command(folder, *arguments):
    folder.mkdir(parents=True, exist_ok=True)
    return run_module(arguments, folder / "output.log", folder)


def files(pattern):
    found = sorted(DATA.glob(pattern))
    if not found:
        raise SystemExit(f"{DATA / pattern} does not exist. See docs/datasets.md, and set KBMEM_DATA.")
    return found


def convert(name, kind, train, test, kb=()):
    project = WORK / name
    if not (project / "config.yml").exists():
        sources = [*(["--kb", *kb] if kb else []), "--train", *train, *(["--test", *test] if test else [])]
        command(project, "rasa_kbmem", "convert", kind, *sources, "--out", project)
    return project


def babi(task, most=None):
    """With `most`, each test file is cut to its first dialogues."""
    kb, tests = (
        files("babi/*task6*kb.txt" if task == 6 else "babi/*kb-all.txt"),
        files(f"babi/*task{task}*tst*.txt"),
    )
    if most:
        tests = [first_dialogues(path, most) for path in tests]
    return convert(
        f"babi{task}{f'-first{most}' if most else ''}", "babi", files(f"babi/*task{task}*trn.txt"), tests, kb
    )


def first_dialogues(path, count):
    cut = WORK / f"first{count}" / path.name
    cut.parent.mkdir(parents=True, exist_ok=True)
    cut.write_text("\n\n".join(path.read_text().split("\n\n")[:count]))
    return cut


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
    return next((project / "tests").glob("*OOV*"))


def accuracy(figures):
    """Per response, and per dialogue in brackets."""
    return f"{100 * figures['response_accuracy']:.1f} ({100 * figures['dialogue_accuracy']:.1f})"


def plain_and_oov(project):
    parts = report(project)["per_domain"]
    return [accuracy(parts[name]) for name in sorted(parts, key=lambda name: "OOV" in name)]


def dstc6_part(folder, target, items):
    """Copies of a test set's files, with only a slice of each one's items."""
    target.mkdir(parents=True, exist_ok=True)
    for path in files(f"dstc6/{folder}/*.json"):
        content = json.loads(path.read_text())
        (target / path.name).write_text(json.dumps(content if "answers" in path.name else content[items]))
    return sorted(target.glob("*.json"))


def precisions(figures):
    return [f"{100 * part['precision_at_1']:.1f}" for _, part in sorted(figures["per_domain"].items())]
