"""A report's figures as rows of text, for the terminal and the page alike."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from tabulate import tabulate

_PERCENTAGES = {
    "action_accuracy": "Actions right, %",
    "value_accuracy": "Values right, %",
    "response_accuracy": "Responses right, %",
    "dialogue_accuracy": "Dialogues right, %",
    "dialogue_action_accuracy": "Dialogues with every action right, %",
    "precision_at_1": "Precision at 1, %",
    "precision_at_2": "Precision at 2, %",
    "precision_at_5": "Precision at 5, %",
    "entity_f1": "Entity F1 (mean per reply), %",
    "entity_f1_micro": "Entity F1 (micro), %",
    "invented_value_rate": "Replies with an invented value, %",
}
TITLES = {
    "training_stories": "Training stories",
    "training_entities": "Entities in them",
    "request_slots": "Request slots",
    "dialogues": "Test dialogues",
    "responses": "Test responses",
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
_NEED_VALUES = ("response_accuracy", "dialogue_accuracy", "value_accuracy")


def table_of(columns: Mapping[str, Sequence[Mapping[str, Any]]]) -> list[list[str]]:
    """A header and a row for each figure. Several runs show as their mean and standard deviation."""
    rows = [["", *columns]]
    for name, title in TITLES.items():
        if any(name in run for runs in columns.values() for run in runs):
            rows.append([title, *(_cell(name, runs) for runs in columns.values())])
    return rows


def columns_of(report: Mapping[str, Any]) -> dict[str, list[Mapping[str, Any]]]:
    parts = report["per_domain"] if len(report["per_domain"]) > 1 else {}
    return {"all": [report], **{name: [part] for name, part in parts.items()}}


def _cell(name: str, runs: Sequence[Mapping[str, Any]]) -> str:
    values = [run[name] * (100 if name in _PERCENTAGES else 1) for run in runs if run.get(name) is not None]
    if not values:
        return (
            "cannot choose values"
            if name in _NEED_VALUES and runs[0].get("response_accuracy") is None
            else ""
        )
    if all(isinstance(value, int) for value in values) and len(set(values)) == 1:
        return str(values[0])
    return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")


def table_text(rows: Sequence[Sequence[str]]) -> str:
    return tabulate(
        rows, "firstrow", disable_numparse=True, colalign=["left"] + ["right"] * (len(rows[0]) - 1)
    )
