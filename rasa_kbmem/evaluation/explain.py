"""A chat in the terminal that shows what the model attends to."""

from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from rasa_kbmem.adapters.player import Player
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.evaluation.judging import Judge
from rasa_kbmem.evaluation.outcomes import explain
from rasa_kbmem.evaluation.tables import table_text

_BAR = 10


def explain_chat(model: Path, typed: TextIO, shown: TextIO) -> None:
    player = Player(model)
    if player.policy is None:
        raise KBMemError(f"{model} has no policy of this plugin, so there is no attention to show.")
    print("Type a message, or /stop to end.", file=shown, flush=True)
    for message in filter(None, map(str.strip, typed)):
        if message == "/stop":
            break
        for done in player.chat(message):
            print(f"\n{done.action} ({done.policy}, {done.confidence:.2f})", file=shown)
            if predictor := player.predictor(done.before):
                found = explain(predictor, Judge(player.wordings, predictor.state.extractor))
                _show("Attention over turns", found.turns, found.attention.turns, shown)
                _show(
                    "Attention over entities", found.attention.entity_names, found.attention.entities, shown
                )
            print(*(f"\n>> {text}" for text in done.texts), file=shown, flush=True)


def _show(title: str, names: Sequence[str], hops: Sequence[Sequence[float]], shown: TextIO) -> None:
    if names and hops:
        header = [title, *(f"hop {number}" for number in range(1, len(hops) + 1))]
        rows = [
            [" ".join(name.split())[:70], *(f"{'█' * round(hop[at] * _BAR)} {hop[at]:.2f}" for hop in hops)]
            for at, name in enumerate(names)
        ]
        print(f"\n{table_text([header, *rows])}", file=shown)
