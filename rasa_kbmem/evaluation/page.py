"""One HTML page that needs no other file and runs no script."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, FileSystemLoader

from rasa_kbmem.evaluation.tables import TITLES, comparison_tables, mistakes_by_kind, report_table

_MOST_OF_A_KIND = 50
_MOST_CONFUSIONS = 15
_CURVES = ("action_accuracy", "response_accuracy", "dialogue_accuracy")
_SHARES = {"right": "response_accuracy", "owned up": "owned_up_rate", "confidently wrong": "wrong_rate"}

Report = Mapping[str, Any]


def write_page(
    path: Path,
    title: str,
    reports: Mapping[str, Report],
    runs: Sequence[Report] = (),
    settings: Mapping[str, str] | None = None,
) -> None:
    """`reports` are shown with their mistakes. `runs`, each with a config and a size, make the comparison."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    has_sizes = len({run["training_stories"] for run in runs}) > 1
    page = environment.get_template("page.html.j2").render(
        title=title,
        tables=comparison_tables(runs) if runs else {"Figures": report_table(next(iter(reports.values())))},
        curves={TITLES[name]: lines for name in _CURVES if has_sizes and (lines := _curve(runs, name))},
        sizes=sorted({run["training_stories"] for run in runs}),
        settings=settings or {},
        most=_MOST_OF_A_KIND,
        configs=list(dict.fromkeys(run["config"] for run in runs)),
        details=[_details(name, report) for name, report in reports.items()],
    )
    path.write_text(page, "utf-8")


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
    return {
        "name": name,
        "notes": report["notes"],
        "shares": {css: report[figure] for css, figure in _SHARES.items()},
        "confusions": report["confusions"][:_MOST_CONFUSIONS],
        "kinds": mistakes_by_kind(report),
    }
