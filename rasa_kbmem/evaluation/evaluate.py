"""Tests a trained model on stories."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from rasa_kbmem.adapters.live_replay import action_server_in
from rasa_kbmem.adapters.player import Player
from rasa_kbmem.adapters.stories import read_blocks, stories_in
from rasa_kbmem.dialogue import LISTEN
from rasa_kbmem.evaluation.metrics import counts_by_dialogue, figures, share
from rasa_kbmem.evaluation.mistakes import KINDS
from rasa_kbmem.evaluation.outcomes import Outcome, Played, play
from rasa_kbmem.evaluation.page import write_page
from rasa_kbmem.evaluation.states import is_right, states_of
from rasa_kbmem.yaml_files import collector_paused

NO_VALUES = "This model's policies choose actions only, so values, responses and dialogues are not scored."
LIVE = "The bot went on from its own replies, so a mistake may follow from an earlier one."
OTHER_WORDS = "A generated reply in other words than the story's counts as wrong. See entity F1 and BLEU."
_MOST_LINES = 10


def evaluate(
    model: Path,
    stories: Path,
    out: Path,
    results_file: Path | None = None,
    is_live: bool = False,
    endpoints: Path | None = None,
) -> dict[str, Any]:
    """Writes report.json, replies.jsonl, states.jsonl and report.html, and returns the report."""
    with collector_paused():
        told = stories_in(read_blocks(stories, None))
        player = Player(model, action_server_in(endpoints))
        played = play(player, told, is_live)
    states = states_of(played, player)
    report = {"joint_goal_accuracy": share(map(is_right, states)), **report_of(played, player, is_live)}
    out.mkdir(parents=True, exist_ok=True)
    (out / "report.json").write_text(json.dumps(report, indent=1, ensure_ascii=False), "utf-8")
    lines = (
        json.dumps(
            {
                "file": story.story.source,
                "story": story.story.name,
                "expected": r.expected,
                "predicted": r.predicted,
                "predicted_query": r.predicted_query and r.predicted_query.as_mapping(),
            }
        )
        for story in played
        for r in story.replies
    )
    (out / "replies.jsonl").write_text("".join(f"{line}\n" for line in lines), "utf-8")
    (out / "states.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in states), "utf-8")
    write_page(out / "report.html", f"Evaluation of {model.name}", {model.name: report})
    if results_file:
        results_file.write_text(json.dumps(_challenge_results(played)), "utf-8")
    return report


def report_of(played: Sequence[Played], player: Player, is_live: bool) -> dict[str, Any]:
    chooses_values = player.policy is not None
    by_file: dict[str, list[Played]] = defaultdict(list)
    for story in played:
        by_file[story.story.source].append(story)
    stems = Counter(Path(file).stem for file in by_file)
    names = {f: Path(f).stem.removeprefix("test_") if stems[Path(f).stem] == 1 else f for f in by_file}
    outcomes = [outcome for story in played for outcome in story.outcomes]
    confusions = Counter((o.expected_action, o.predicted_action) for o in outcomes if not o.has_right_action)
    times = [outcome.seconds * 1000 for outcome in outcomes if outcome.seconds]
    median, slowest = np.percentile(times or [0], [50, 99])
    mistakes = [
        _mistake(story, at, is_live)
        for story in played
        for at, each in enumerate(story.outcomes)
        if each.mistake
    ]
    overall = figures(played, chooses_values)
    writes = player.policy is not None and player.policy.GENERATES
    notes = {NO_VALUES: overall["response_accuracy"] is None, LIVE: is_live, OTHER_WORDS: writes}
    return {
        **overall,
        "live": is_live,
        "notes": [note for note, holds in notes.items() if holds],
        "load_seconds": player.load_seconds,
        "latency_ms": median,
        "latency_p99_ms": slowest,
        "per_domain": {names[file]: figures(stories, chooses_values) for file, stories in by_file.items()}
        if len(by_file) > 1
        else dict.fromkeys(names.values(), overall),
        "confusions": [{"expected": e, "predicted": p, "count": n} for (e, p), n in confusions.most_common()],
        "mistakes": sorted(
            mistakes, key=lambda each: (list(KINDS).index(each["kind"]), each["follows_another"])
        ),
        "per_dialogue": counts_by_dialogue(played),
    }


def _mistake(story: Played, at: int, is_live: bool) -> dict[str, Any]:
    outcome = story.outcomes[at]
    assert outcome.mistake
    return {
        "file": story.story.source,
        "story": story.story.name,
        "turn": sum(not earlier.is_listening for earlier in story.outcomes[: at + 1]),
        **outcome.mistake._asdict(),
        "follows_another": is_live and any(earlier.mistake for earlier in story.outcomes[:at]),
        "after": _lines(story.outcomes[max(0, at - 2 * _MOST_LINES) : at + 1], is_live)[-_MOST_LINES:],
        "expected": outcome.expected,
        "predicted": outcome.predicted,
        "confidence": outcome.confidence,
        "policy": outcome.policy,
        **({"explanation": asdict(outcome.explanation)} if outcome.explanation else {}),
    }


def _lines(outcomes: Sequence[Outcome], is_live: bool) -> list[str]:
    """The dialogue up to the last of `outcomes`."""
    lines = []
    for outcome in outcomes:
        lines += [f"user: {text}" for text in outcome.heard]
        said = outcome.predicted if is_live else outcome.expected
        if said != LISTEN and outcome is not outcomes[-1]:
            lines.append(f"bot: {said}")
    return lines


def _challenge_results(played: Sequence[Played]) -> list[dict[str, Any]]:
    return [
        {
            "dialog_id": story.story.name,
            "lst_candidate_id": [
                {"candidate_id": name, "rank": at} for at, name in enumerate(outcome.ranking, 1)
            ],
        }
        for story in played
        for outcome in story.outcomes
        if outcome.ranking
    ]
