"""KBMemPolicy beside TEDPolicy, and beside a policy that does nothing."""

import json
import os
import shutil
from statistics import median

from benchmarks import harness
from benchmarks.corpora import convert, files, first_dialogues
from benchmarks.harness import IS_QUICK, POLICY, WORK, command
from rasa_kbmem.adapters.stories import read_blocks, stories_in
from rasa_kbmem.evaluation.level_field import LevelField
from rasa_kbmem.project.layout import write_project
from rasa_kbmem.yaml_files import read_yaml, yaml_text

TED = {"name": "TEDPolicy", "max_history": 5, "constrain_similarities": True, "entity_recognition": False}
# TED needs no augmented stories to get these corpora right, and trains faster without them.
NO_AUGMENTATION = ("--augmentation", "0")
FLOOR = {"name": "benchmarks.floor.FloorPolicy"}
HEADER = ["rasa train, s", "Policy's training, s", "Peak memory, MB", "Model, MB"]
SERVING = {
    "load": "Load to first reply, s",
    "p50": "p50, ms",
    "p99": "p99, ms",
    "p50 at 500": "p50 at 500 turns, ms",
}
_RUNS = 3


def probe(project, *arguments):
    cost = command(project, "benchmarks.probe", *arguments)
    return json.loads((project / "probe.json").read_text()) | cost._asdict()


def percentage(report, figure):
    return f"{100 * json.loads(report.read_text())[figure]:.2f}"


def actions_right(project):
    command(project, "rasa_kbmem", "evaluate")
    return percentage(project / "results" / "report.json", "action_accuracy")


def one_training(project, *arguments):
    for made in ("models", ".rasa"):
        shutil.rmtree(project / made, ignore_errors=True)
    return probe(project, "train", *arguments)


def training(project, *arguments, runs=()):
    """The median of several runs with no cache, and their range. `runs` are those already made."""
    runs = [*runs, *(one_training(project, *arguments) for _ in range(_RUNS - len(runs)))]
    times = sorted(run["seconds"] for run in runs)
    seconds, fit, memory = (median(run[name] for run in runs) for name in ("seconds", "fit", "memory_mb"))
    size = next((project / "models").glob("*.tar.gz")).stat().st_size / 1e6
    return [
        f"{seconds:.1f} ({times[0]:.1f} to {times[-1]:.1f})",
        f"{fit:.1f}",
        f"{memory:.0f}",
        f"{size:.2f}",
    ]


def copy_with(source, name, policies):
    project = WORK / name
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(
        source,
        project,
        ignore=shutil.ignore_patterns("models", ".rasa", "results*"),
        copy_function=shutil.copyfile,
    )
    (project / "config.yml").write_text(yaml_text(read_yaml(project / "config.yml") | {"policies": policies}))
    return project


def in_data(source, name, policy, *featurizers):
    """A copy of a converted project with all its stories in data/, annotated as `compare` does it."""
    os.chdir(source)
    own, project = read_yaml(source / "config.yml"), copy_with(source, name, [])
    config = own | {"pipeline": [*own["pipeline"], *featurizers], "policies": [policy]}
    field = LevelField([own, config], None, source / "data")
    contents, _ = field.project(config, field.size, 1, project)
    if field.tells(config):
        shutil.rmtree(project / "tests")
        contents |= field.told_tests(stories_in(read_blocks(source / "tests", None)))
    for path in contents:
        (project / path).unlink(missing_ok=True)
    write_project(project, contents)
    return project


def with_ted(source, name, epochs):
    return in_data(source, name, TED | {"epochs": epochs}, {"name": "CountVectorsFeaturizer"})


def babi():
    """Task 5's 1,000 dialogues. TED gets the fewest epochs from 3 on that get every action right."""
    dev = first_dialogues(files("babi/*task5*dev.txt")[0], 200)
    source = convert("babi5-speed", "babi", files("babi/*task5*trn.txt"), [dev], files("babi/*kb-all.txt"))
    (own,) = read_yaml(source / "config.yml")["policies"]

    def row(label, project, accuracy=None, *flags, runs=()):
        trained, served = training(project, *flags, runs=runs), probe(project, "serve", "tests")
        return [
            label,
            *trained,
            *(f"{served[name]:.2f}" for name in SERVING),
            accuracy or actions_right(project),
        ]

    yield ["", *HEADER, *SERVING.values(), "Actions right, %"]
    yield row("KBMemPolicy, dialogues/", copy_with(source, "speed-own", [own]))
    yield row("A policy that does nothing, one story", copy_with(source, "speed-floor", [FLOOR]), "-")
    without_folder = {name: value for name, value in own.items() if name != "dialogues"}
    yield row("KBMemPolicy, data/", in_data(source, "speed-data", without_folder))
    for epochs in range(3, 9):
        project = with_ted(source, "speed-ted", epochs)
        first, accuracy = one_training(project, *NO_AUGMENTATION), actions_right(project)
        if float(accuracy) == 100:
            yield row(f"TEDPolicy, epochs: {epochs}", project, accuracy, *NO_AUGMENTATION, runs=[first])
            break
        yield [f"TEDPolicy, epochs: {epochs}", *["-"] * (len(HEADER) + len(SERVING)), accuracy]


def _financial_demo(name, seed):
    """The bot's own policies, with Memoization last, so that leaving it out reuses the cached rest."""
    source = files("bots/financial-demo")[0]
    memoization, ted, rules = read_yaml(source / "config.yml")["policies"]
    policies = [ted | {"name": name, "random_seed": seed}, rules, memoization]
    return copy_with(source, f"financial-{name}", policies), policies


def financial_demo():
    yield ["rasa test core, actions right, %", "Seed", "As it is", "Without Memoization"]
    for name in (POLICY, "TEDPolicy"):
        for seed in (1, 2, 3):
            project, policies = _financial_demo(name, seed)
            scores = []
            for used in (policies, policies[:2]):
                (project / "config.yml").write_text(
                    yaml_text(read_yaml(project / "config.yml") | {"policies": used})
                )
                command(project, "rasa", "train", "core")
                command(project, "rasa", "test", "core", "--stories", "tests", "--no-plot")
                scores.append(percentage(project / "results" / "story_report.json", "accuracy"))
            yield [name, seed, *scores]


def financial_demo_held_out():
    """Both get all of the bot's own test stories right, so a quarter of its training stories is held out."""
    yield ["Without Memoization", "Held-out actions right, %", "rasa train core, s"]
    for name in [POLICY] if IS_QUICK else (POLICY, "TEDPolicy"):
        project, policies = _financial_demo(name, 1)
        (project / "config.yml").write_text(
            yaml_text(read_yaml(project / "config.yml") | {"policies": policies[:2]})
        )
        held_out = []
        for path in sorted((project / "data" / "stories").iterdir()):
            content = read_yaml(path)
            held_out += content["stories"][3::4]
            del content["stories"][3::4]
            path.write_text(yaml_text(content))
        (project / "held_out.yml").write_text(yaml_text({"version": "3.1", "stories": held_out}))
        cost = command(project, "rasa", "train", "core")
        command(project, "rasa", "test", "core", "--stories", "held_out.yml", "--no-plot")
        yield [name, percentage(project / "results" / "story_report.json", "accuracy"), f"{cost.seconds:.1f}"]


def financial_demo_speed():
    yield ["", "rasa train core, s", *HEADER[1:]]
    for name in (POLICY, "TEDPolicy"):
        yield [name, *training(_financial_demo(name, 1)[0], "core")]


PARTS = [babi, financial_demo_speed]

if __name__ == "__main__":
    harness.run_parts(__doc__, [*PARTS, financial_demo, financial_demo_held_out])
