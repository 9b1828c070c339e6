"""A chat in the terminal that shows how each message was read, and what the model attends to."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from rasa_kbmem.adapters.player import Player
from rasa_kbmem.dialogue import FALLBACK, OWNING_UP
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.evaluation.judging import Judge
from rasa_kbmem.evaluation.mistakes import why_it_owned_up
from rasa_kbmem.evaluation.outcomes import explain
from rasa_kbmem.evaluation.tables import table_text
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.state.dialogue_state import DialogueState

_BAR = 10
_LEAST_SHOWN = 0.1


def explain_chat(model: Path, typed: TextIO, shown: TextIO, sender: str = "user") -> None:
    player = Player(model)
    if player.policy is None:
        raise KBMemError(f"{model} has no policy of this plugin, so there is no attention to show.")
    print("Type a message, or /stop to end.", file=shown, flush=True)
    for message in filter(None, map(str.strip, typed)):
        if message == "/stop":
            break
        for number, done in enumerate(player.chat(message, sender)):
            predictor = player.predictor(done.before)
            if predictor and number == 0:
                _show_frame(predictor.state, shown)
            print(f"\n{done.action} ({done.policy}, {done.confidence:.2f})", file=shown)
            if predictor:
                _show_reasons(predictor, done.action, shown)
                found = explain(predictor, Judge(player.wordings, predictor.state.extractor))
                _show("Attention over turns", found.turns, found.attention.turns, shown)
                _show(
                    "Attention over entities", found.attention.entity_names, found.attention.entities, shown
                )
            print(*(f"\n>> {text}" for text in done.texts), file=shown, flush=True)


def _show_frame(state: DialogueState, shown: TextIO) -> None:
    parse, meant = state.frame.parse, state.understanding
    if parse is None or meant is None:
        return
    in_context = f", which here is {meant.act}" if meant.act != parse.act else ""
    print(f"\nFrame: the act is {parse.act} ({parse.confidence:.2f}){in_context}.", file=shown)
    if state.frame.is_taught:
        print("The stories have this wording, so they decide what it means.", file=shown)
    rows = [
        [
            span.words if at == 0 else "",
            r.role,
            r.column,
            " | ".join([*r.values, *filter(None, [r.until])]),
            f"{r.probability:.2f}",
        ]
        for span in parse.spans
        for at, r in enumerate(span.readings)
        if at == 0 or r.probability >= _LEAST_SHOWN
    ]
    if rows:
        print(f"\n{table_text([['Words', 'Role', 'Column', 'Value', 'Probability'], *rows])}", file=shown)


def _show_reasons(predictor: Predictor, action: str, shown: TextIO) -> None:
    if (decision := predictor.fill(action)) and (query := decision.turn.query):
        print(f"Query: {json.dumps(query.as_mapping(), ensure_ascii=False)}", file=shown)
    if action.startswith((FALLBACK, *OWNING_UP)):
        print(f"It owned up: {why_it_owned_up(predictor)}.", file=shown)


def _show(title: str, names: Sequence[str], hops: Sequence[Sequence[float]], shown: TextIO) -> None:
    if names and hops:
        header = [title, *(f"hop {number}" for number in range(1, len(hops) + 1))]
        rows = [
            [" ".join(name.split())[:70], *(f"{'█' * round(hop[at] * _BAR)} {hop[at]:.2f}" for hop in hops)]
            for at, name in enumerate(names)
        ]
        print(f"\n{table_text([header, *rows])}", file=shown)
