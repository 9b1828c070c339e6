"""The rasa-kbmem command. Each command imports what it needs, so that only some wait for TensorFlow."""

import logging
import os
import re
import sys
import warnings
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from rasa_kbmem.errors import KBMemError


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("RASA_TELEMETRY_ENABLED", "false")
    try:
        with warnings.catch_warnings(record=True):  # Rasa's dependencies are full of deprecations
            return given.run(given) or 0
    except (KBMemError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="rasa-kbmem", description="Make, check and test Rasa bots that use a knowledge base."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: object, name: str) -> ArgumentParser:
        added = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
        added.set_defaults(run=run)
        return added

    init = command(_init, "init")
    init.add_argument(
        "--kb", required=True, metavar="FILE", help="CSV, TSV, XLSX, JSON, SQLite, or a database's URL"
    )
    init.add_argument(
        "--scope",
        nargs="+",
        action="extend",
        default=[],
        metavar="TABLE.COLUMN[=SLOT]",
        help="show each user only the rows with their sender_id, or the slot's value, in this column",
    )
    init.add_argument("--tables", nargs="+", default=[], metavar="NAME", help="those that the bot may read")
    init.add_argument("--columns", default="{}", metavar="YAML", help="as `columns:` in config.yml")
    init.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new project's folder")

    check = command(_check, "check")
    check.add_argument("project", type=Path, nargs="?", default=Path(), help="its folder (default: this one)")

    convert = command(_convert, "convert")
    convert.add_argument("format", choices=["babi", "dstc6", "kvret", "multiwoz", "woz"])
    for name, meaning in {
        "kb": "fact files, multiwoz's databases, or woz's ontology; kvret needs none",
        "train": "training dialogues",
        "dev": "dialogues for tuning, written to DIR/dev/",
        "test": "test dialogues, written to DIR/tests/",
    }.items():
        files = {"type": Path, "nargs": "+", "action": "extend", "default": [], "metavar": "FILE"}
        convert.add_argument(f"--{name}", required=name == "train", help=meaning, **files)  # type: ignore[arg-type]
    convert.add_argument("--language", default="en", metavar="CODE", help="of a woz corpus (default: en)")
    convert.add_argument("--out", type=Path, required=True, metavar="DIR", help="the new project's folder")

    evaluate, compare, explain = (command(run, run.__name__[1:]) for run in (_evaluate, _compare, _explain))
    for each in (evaluate, explain):
        each.add_argument(
            "--model", type=Path, default=Path("models"), help="an archive, or a folder's newest"
        )
    explain.add_argument("--sender", default="user", metavar="ID", help="the user, for a bot with `scope:`")
    for each in (evaluate, compare):
        each.add_argument(
            "--stories", type=Path, default=Path("tests"), help="test stories: a file or a folder"
        )
        each.add_argument("--out", type=Path, default=Path("results"), metavar="DIR", help="for the report")
    evaluate.add_argument(
        "--results-file", type=Path, metavar="FILE", help="write the ranked candidates, as in DSTC6"
    )
    evaluate.add_argument(
        "--live", action="store_true", help="let the whole bot go on from its own replies, not the story's"
    )
    evaluate.add_argument(
        "--endpoints", type=Path, metavar="FILE", help="with --live: run custom actions on this file's server"
    )
    evaluate.add_argument(
        "--fail-under",
        type=_share,
        default=0.0,
        metavar="N",
        help="exit with 1 if fewer responses are right: a percentage, or a share up to 1",
    )
    compare.add_argument("configs", type=Path, nargs="+", metavar="CONFIG", help="Rasa config files")
    compare.add_argument("--domain", type=Path, help="default: the project's domain.yml")
    compare.add_argument("--data", type=Path, help="default: the project's data/")
    compare.add_argument(
        "--seeds", type=_count, default=3, metavar="N", help="runs of each config (default: 3)"
    )
    compare.add_argument(
        "--sizes", type=_count, nargs="+", default=[], metavar="N", help="numbers of training stories"
    )
    compare.add_argument("--augmentation", type=int, metavar="N", help="for rasa train (default: Rasa's own)")
    return parser


def _count(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _share(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+%?", text):
        raise ArgumentTypeError(f"'{text}' is not a percentage such as 95, or a share such as 0.95")
    number = float(text.removesuffix("%"))
    return number / 100 if number > 1 or text.endswith("%") else number


def _init(given: Namespace) -> None:
    """Make a bot that trains and chats at once, from a table."""
    from rasa_kbmem.project.starter import make_project
    from rasa_kbmem.schema.tables import SENDER
    from rasa_kbmem.yaml_files import parse_yaml

    scope = {column: slot or SENDER for column, _, slot in (each.partition("=") for each in given.scope)}
    notes = make_project(given.kb, given.out, given.tables, parse_yaml(given.columns, "--columns"), scope)
    shell = "rasa shell --conversation-id USER" if SENDER in scope.values() else "rasa shell"
    print(*notes, f"Wrote {given.out}. Next: cd {given.out} && rasa train && {shell}", sep="\n")


def _check(given: Namespace) -> int:
    """Report what would go wrong in a project, and how to fix it."""
    quiet_rasa()
    from rasa_kbmem.project.check import check_project

    findings = check_project(given.project)
    lines = [f"{finding.level}: {finding.text}" for finding in findings]
    print(
        *lines, *(["No problems found."] if all(each.level == "table" for each in findings) else []), sep="\n"
    )
    return int(any(finding.level == "error" for finding in findings))


def _convert(given: Namespace) -> None:
    """Turn a dialogue corpus into a Rasa project."""
    from rasa_kbmem_converters import babi, dstc6, kvret, multiwoz, project, woz

    if given.language != "en" and given.format != "woz":
        raise KBMemError(f"--language is for woz. For {given.format}, change `language:` in config.yml.")
    converters: dict[str, Callable[..., None]] = {
        "babi": partial(project.convert, babi.read_babi),
        "dstc6": partial(project.convert, dstc6.read_dstc6),
        "kvret": kvret.convert_kvret,
        "multiwoz": multiwoz.convert_multiwoz,
        "woz": partial(woz.convert_woz, language=given.language),
    }
    converters[given.format](given.kb, given.train, given.dev, given.test, given.out)
    print(f"Wrote {given.out}. Next: cd {given.out} && rasa train && rasa-kbmem evaluate")


def _evaluate(given: Namespace) -> int:
    """Test a trained model on stories: its values as well as its actions."""
    if given.endpoints and not given.live:
        raise KBMemError("--endpoints is for --live. Without that, no action is run.")
    quiet_rasa()
    from rasa_kbmem.evaluation.evaluate import evaluate
    from rasa_kbmem.evaluation.tables import mistakes_text, report_table, table_text

    report = evaluate(given.model, given.stories, given.out, given.results_file, given.live, given.endpoints)
    print(table_text(report_table(report)), *report["notes"], mistakes_text(report), sep="\n")
    print(f"\nMistakes: {len(report['mistakes'])}. See {given.out / 'report.html'} and report.json.")
    scored = "action" if report["response_accuracy"] is None else "response"
    if is_failure := (right := report[f"{scored}_accuracy"] or 0.0) < given.fail_under - 1e-12:
        print(f"Failed: {right:.2%} of {scored}s are right, under {given.fail_under:.2%}.", file=sys.stderr)
    return int(is_failure)


def _compare(given: Namespace) -> None:
    """Train and test several Rasa configs on the same data."""
    from rasa_kbmem.evaluation.compare import compare
    from rasa_kbmem.evaluation.tables import comparison_tables, table_text

    quiet_rasa()
    inputs = given.seeds, given.sizes, given.domain, given.data, given.augmentation
    report = compare(given.configs, given.stories, given.out, *inputs)
    for name, text in report["settings"].items():
        print(f"\nSettings of {name}\n\n{text}")
    for title, rows in comparison_tables(report["runs"]).items():
        print(f"\n{title}\n\n{table_text(rows)}")
    print(f"\nSee {given.out / 'report.html'} and report.json.")


def _explain(given: Namespace) -> None:
    """Chat with a model, and see how it reads each message and why it replies as it does."""
    quiet_rasa()
    from rasa_kbmem.evaluation.explain import explain_chat

    explain_chat(given.model, sys.stdin, sys.stdout, given.sender)


def quiet_rasa() -> None:
    import structlog

    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING))
    sys.path.insert(0, os.getcwd())  # as Rasa's command does, for a project's own components
