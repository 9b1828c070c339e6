"""One HTML page that needs no other file and runs no script."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, FileSystemLoader

from rasa_kbmem.evaluation.tables import TITLES, columns_of, table_of

_MOST_DIALOGUES = 200
_MOST_CONFUSIONS = 15
_CURVES = ("action_accuracy", "response_accuracy", "dialogue_accuracy")

Report = Mapping[str, Any]


def write_page(path: Path, title: str, reports: Mapping[str, Report], runs: Sequence[Report] = ()) -> None:
    """`reports` are shown with their mistakes. `runs`, each with a config and a size, make the comparison."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    page = environment.get_template("page.html.j2").render(
        title=title,
        tables=comparison_tables(runs)
        if runs
        else {"Figures": table_of(columns_of(next(iter(reports.values()))))},
        curves={TITLES[name]: lines for name in _CURVES if (lines := _curve(runs, name))},
        sizes=sorted({run["training_stories"] for run in runs}),
        configs=list(dict.fromkeys(run["config"] for run in runs)),
        details=[_details(name, report) for name, report in reports.items()],
    )
    path.write_text(page, "utf-8")


def comparison_tables(runs: Sequence[Report]) -> dict[str, list[list[str]]]:
    tables = {}
    for size in sorted({run["training_stories"] for run in runs}, reverse=True):
        columns: dict[str, list[Report]] = {}
        for run in (run for run in runs if run["training_stories"] == size):
            columns.setdefault(run["config"], []).append(run)
        tables[f"Trained on {size} stories"] = table_of(columns)
    return tables


def _curve(runs: Sequence[Report], figure: str) -> dict[str, list[tuple[int, float]]]:
    """For each config, the figure's mean at each size."""
    values: dict[str, dict[int, list[float]]] = {}
    for run in (run for run in runs if run.get(figure) is not None):
        values.setdefault(run["config"], {}).setdefault(run["training_stories"], []).append(run[figure])
    return {
        config: [(size, fmean(each)) for size, each in sorted(sizes.items())]
        for config, sizes in values.items()
    }


def _details(name: str, report: Report) -> dict[str, Any]:
    failed = [
        (story, list(each))
        for (_, story), each in groupby(report["mistakes"], lambda m: (m["file"], m["story"]))
    ]
    return {
        "name": name,
        "notes": report["notes"],
        "confusions": report["confusions"][:_MOST_CONFUSIONS],
        "failed_count": len(failed),
        "failed": failed[:_MOST_DIALOGUES],
    }
