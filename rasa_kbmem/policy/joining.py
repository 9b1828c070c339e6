"""Joins stories end to end, since people go on where a story stops."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from rasa_kbmem.dialogue import Dialogue, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.update import update

_MOST_JOINED = 100
_LONGEST_JOINED = 80


def joined_dialogues(
    extractor: MentionExtractor, dialogues: Sequence[Dialogue], random: np.random.Generator
) -> list[Dialogue]:
    """Pairs that contradict no story: the first leaves no request open, and the second needs no past."""
    answers: dict[Hashable, set[str | None]] = defaultdict(set)
    firsts = []
    for dialogue in dialogues:
        state = DialogueState(extractor)
        for position, step in enumerate(dialogue.steps):
            state = update(state, step)
            if isinstance(step.turn, UserTurn):
                answers[_gist(extractor, step.turn)].add(dialogue.next_action(position))
        is_open = any(not mention.names_row for mention in state.request.constraints.values())
        if not (dialogue.open_ended or is_open or len(dialogue.steps) > _LONGEST_JOINED):
            firsts.append(dialogue)
    seconds = [
        dialogue
        for dialogue in dialogues
        if 1 < len(dialogue.steps) <= _LONGEST_JOINED
        and dialogue.steps[0].results is None
        and isinstance(opening := dialogue.steps[1].turn, UserTurn)
        and len(answers[_gist(extractor, opening)]) == 1
    ]
    count = min(_MOST_JOINED, 3 * len(firsts), len(firsts) * len(seconds))
    pairs = (
        (firsts[random.integers(len(firsts))], seconds[random.integers(len(seconds))]) for _ in range(count)
    )
    return [Dialogue(one.steps + other.steps[1:], open_ended=other.open_ended) for one, other in pairs]


def _gist(extractor: MentionExtractor, turn: UserTurn) -> Hashable:
    frame = extractor.extract(turn)
    return turn.intent or frame.tokens, frozenset(mention.column for mention in frame.mentions)
