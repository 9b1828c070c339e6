"""A report's figures as rows of text, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence
from textwrap import fill
from typing import Any

from tabulate import tabulate

from rasa_kbmem.errors import place_of_story
from rasa_kbmem.evaluation.intervals import Runs, estimate
from rasa_kbmem.evaluation.mistakes import KINDS

_PERCENTAGES = {
    "response_accuracy": "Responses right, %",
    "owned_up_rate": "Owned up, %",
    "wrong_rate": "Confidently wrong, %",
    "action_accuracy": "Actions right, %",
    "value_accuracy": "Values right, %",
    "dialogue_accuracy": "Dialogues right, %",
    "dialogue_action_accuracy": "Dialogues with every action right, %",
    "joint_goal_accuracy": "Turns with the whole state right, %",
    "precision_at_1": "Precision at 1, %",
    "precision_at_2": "Precision at 2, %",
    "precision_at_5": "Precision at 5, %",
    "entity_f1": "Entity F1 (mean per reply), %",
    "entity_f1_micro": "Entity F1 (micro), %",
    "invented_value_rate": "Replies with an invented value, %",
}
_INPUTS = {
    "training_stories": "Training stories",
    "training_entities": "Entities in them",
    "request_slots": "Request slots",
    "result_slots": "Slots that tell what was found",
    "dialogues": "Test dialogues",
    "responses": "Test responses",
}
TITLES = {
    **_INPUTS,
    **_PERCENTAGES,
    "bleu": "BLEU",
    "open_values": "Values left open, not scored",
    "listening_errors": "Listening errors",
    "training_seconds": "Training, s",
    "load_seconds": "Load, s",
    "latency_ms": "Prediction, median ms",
    "latency_p99_ms": "Prediction, 99th percentile ms",
    "training_memory_mb": "Peak training memory, MB",
    "serving_memory_mb": "Peak serving memory, MB",
}
_NEED_VALUES = ("response_accuracy", "wrong_rate", "dialogue_accuracy", "value_accuracy")
_HEADER_WIDTH = 24

Rows = list[list[str]]


def report_table(report: Mapping[str, Any]) -> Rows:
    """One evaluation, with a column for each story file if it has several."""
    parts = report["per_domain"] if len(report["per_domain"]) > 1 else {}
    whole = {name: value for name, value in report.items() if name != "per_dialogue"}
    return _figures({name: [part] for name, part in {"all": whole, **parts}.items()})


def comparison_tables(runs: Runs) -> dict[str, Rows]:
    tables = {}
    for size in sorted({run["training_stories"] for run in runs}, reverse=True):
        columns: dict[str, list[Mapping[str, Any]]] = {}
        for run in (run for run in runs if run["training_stories"] == size):
            columns.setdefault(run["config"], []).append(run)
        tables[f"Trained on {size} stories, with 95% intervals"] = _figures(columns)
        if len(columns) > 1:
            tables[f"Differences from {next(iter(columns))}, on {size} stories"] = _differences(columns)
    return tables


def mistakes_by_kind(report: Mapping[str, Any]) -> dict[str, list[Mapping[str, Any]]]:
    """By each kind's title, the worst kind first."""
    kinds: dict[str, list[Mapping[str, Any]]] = {}
    for mistake in report["mistakes"]:
        kinds.setdefault(KINDS[mistake["kind"]], []).append(mistake)
    return kinds


def mistakes_text(report: Mapping[str, Any]) -> str:
    """Each kind of mistake, with its first example."""
    lines = []
    for title, (first, *others) in mistakes_by_kind(report).items():
        lines += ["", f"{title}: {1 + len(others)}", f"  {place_of_story(first['file'], first['story'])}"]
        lines += [f"    {line}" for line in first["after"][-3:]]
        lines += [f"    {name}: {first[name]}" for name in ("expected", "predicted", "reason")]
    return "\n".join(lines)


def table_text(rows: Sequence[Sequence[str]]) -> str:
    header = [fill(name, _HEADER_WIDTH) for name in rows[0]]
    aligned = ["left"] + ["right"] * (len(header) - 1)
    return tabulate(rows[1:], header, disable_numparse=True, colalign=aligned)


def _figures(columns: Mapping[str, Runs]) -> Rows:
    rows = ([title, *(_cell(name, runs) for runs in columns.values())] for name, title in TITLES.items())
    return [["", *columns], *(row for row in rows if any(row[1:]))]


def _cell(name: str, runs: Runs) -> str:
    if (found := estimate(name, runs)) is None:
        return "cannot choose values" * (name in _NEED_VALUES and runs[0].get("response_accuracy", 0) is None)
    if all(isinstance(run[name], int) and run[name] == found.mean for run in runs):
        return str(runs[0][name])
    scale, highest = (100, 1.0) if name in _PERCENTAGES else (1, float("inf"))
    if not found.margin:
        return f"{scale * found.mean:.2f}"
    low, high = max(0.0, found.mean - found.margin), min(highest, found.mean + found.margin)
    return f"{scale * found.mean:.2f} ({scale * low:.1f} to {scale * high:.1f})"


def _differences(columns: Mapping[str, Runs]) -> Rows:
    (_, baseline), *others = columns.items()
    rows = [
        [TITLES[name], *(_difference(name, runs, baseline) for _, runs in others)]
        for name in TITLES
        if name not in _INPUTS
    ]
    return [["", *(name for name, _ in others)], *(row for row in rows if any(row[1:]))]


def _difference(name: str, runs: Runs, baseline: Runs) -> str:
    if (found := estimate(name, runs, baseline)) is None:
        return ""
    scale = 100 if name in _PERCENTAGES else 1
    if found.margin is None:
        return f"{scale * found.mean:+.2f}: one run, so no interval"
    verdict = (
        "within the interval" if abs(found.mean) <= found.margin else "higher" if found.mean > 0 else "lower"
    )
    return f"{scale * found.mean:+.2f} ± {scale * found.margin:.2f}: {verdict}"
