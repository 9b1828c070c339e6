"""Trains and tests several Rasa configs on the same data."""

import hashlib
import json
import sys
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from rasa_kbmem.adapters.fingerprint import knowledge_fingerprint, package_fingerprint
from rasa_kbmem.adapters.project_files import FEATURIZER, POLICIES, components, read_config
from rasa_kbmem.adapters.stories import read_blocks, stories_in
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.evaluation.level_field import TESTS, LevelField
from rasa_kbmem.evaluation.measuring import run_module
from rasa_kbmem.evaluation.page import write_page
from rasa_kbmem.files import read_json
from rasa_kbmem.project.layout import write_project
from rasa_kbmem.yaml_files import collector_paused, yaml_files_in

_DETAILS = ("mistakes", "confusions", "per_domain")


def compare(
    configs: Sequence[Path],
    stories: Path,
    out: Path,
    seeds: int = 3,
    sizes: Sequence[int] = (),
    domain: Path | None = None,
    data: Path | None = None,
    augmentation: int | None = None,
) -> dict[str, Any]:
    """Writes report.json and report.html. A run that `out` holds from the same input is not repeated."""
    stems = [path.stem for path in configs]
    named = {path.stem if stems.count(path.stem) == 1 else str(path): read_config(path) for path in configs}
    with collector_paused():
        tests = stories_in(read_blocks(stories, None))
        field = LevelField(list(named.values()), domain, data or Path("data"))
    if max(sizes, default=0) > field.size:
        raise KBMemError(f"--sizes asks for {max(sizes)} stories, but there are {field.size}.")
    told_tests = field.told_tests(tests) if any(map(field.tells, named.values())) else {}
    flags = [] if augmentation is None else ["--augmentation", str(augmentation)]
    inputs = [package_fingerprint(), *flags, *(path.read_text("utf-8") for path in yaml_files_in(stories))]
    inputs += [
        knowledge_fingerprint(c, "")
        for each in named.values()
        for c in components(each, *POLICIES, FEATURIZER)
    ][:1]
    runs, reports, settings = [], {}, {}
    for size, seed, name in product(sorted(set(sizes)) or [field.size], range(1, seeds + 1), named):
        digest = hashlib.sha256(repr([field.project(named[name], size, seed, Path())[0], inputs]).encode())
        folder = out.absolute() / "runs" / f"{Path(name).stem}-{size}-{seed}-{digest.hexdigest()[:10]}"
        files, counts = field.project(named[name], size, seed, folder)
        print(f"{name}, {size} stories, seed {seed}", file=sys.stderr)
        if field.tells(named[name]):
            report = _run(folder, files | told_tests, folder / TESTS, flags)
        else:
            report = _run(folder, files, stories, flags)
        runs.append(
            {"config": name, "seed": seed, **counts, **{k: v for k, v in report.items() if k not in _DETAILS}}
        )
        if seed == 1:
            reports[name], settings[name] = report, _settings(folder, flags, seeds)
    report = {"settings": settings, "runs": runs}
    (out / "report.json").write_text(json.dumps(report, indent=1), "utf-8")
    write_page(out / "report.html", "Comparison of " + ", ".join(named), reports, runs, settings)
    return report


def _settings(folder: Path, flags: Sequence[str], seeds: int) -> str:
    """The first run's command and config, with any component that Rasa or the comparison has added."""
    augmentation = "" if flags else ", with Rasa's default augmentation"
    command = f"# {' '.join(['rasa train', *flags])}{augmentation}; no cache; seeds 1 to {seeds}"
    config = (folder / "config.yml").read_text("utf-8").replace(f"{folder}/", "")
    return f"{command}\n{config.strip()}"


def _run(folder: Path, files: Mapping[str, str], stories: Path, flags: Sequence[str]) -> dict[str, Any]:
    costs = folder / "costs.json"  # written last, so it marks a finished run
    if not costs.exists():
        (folder / "config.yml").unlink(missing_ok=True)  # Rasa may have added to it
        write_project(folder, files)
        paths = {"config": "config.yml", "domain": "domain.yml", "data": "data", "out": ""}
        train = ["rasa", "train", *(f"--{flag}={folder / name}" for flag, name in paths.items()), *flags]
        training = run_module(
            [*train, "--fixed-model-name=model"],
            folder / "train.log",
            environment={"RASA_MAX_CACHE_SIZE": "0"},
        )
        test = [f"--model={folder / 'model.tar.gz'}", f"--stories={stories}", f"--out={folder}"]
        serving = run_module(["rasa_kbmem", "evaluate", *test], folder / "evaluate.log")
        measured = {
            "training_seconds": training.seconds,
            "training_memory_mb": round(training.memory_mb),
            "serving_memory_mb": round(serving.memory_mb),
        }
        costs.write_text(json.dumps(measured), "utf-8")
    return read_json(folder / "report.json") | read_json(costs)
