"""Finds stories that no model can follow both of."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from rasa_kbmem.dialogue import Dialogue, UserTurn
from rasa_kbmem.errors import place_of_story
from rasa_kbmem.limits import MAX_REPORTED
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import state_features, turn_features
from rasa_kbmem.state.update import update


def contradictions(extractor: MentionExtractor, dialogues: Sequence[Dialogue]) -> list[str]:
    return list(islice(_contradictions(extractor, dialogues), MAX_REPORTED))


def _contradictions(extractor: MentionExtractor, dialogues: Sequence[Dialogue]) -> Iterator[str]:
    """Two stories that are the same up to a point, as the model sees them, and then act differently."""
    first: dict[int, tuple[str, Dialogue]] = {}
    for dialogue in dialogues:
        state, past = DialogueState(extractor), 0
        for position, step in enumerate(dialogue.steps):
            state = update(state, step)
            words: Hashable = state.frame_of(step.turn).tokens if isinstance(step.turn, UserTurn) else ()
            seen = (*turn_features(step.turn, state), *state_features(state))
            past = hash((past, words, frozenset(seen), state.focus.row and state.focus.row.table))
            if (action := dialogue.next_action(position)) is None:
                continue
            other_action, other = first.setdefault(past, (action, dialogue))
            if other_action != action:
                yield (
                    f"{place_of_story(dialogue.source, dialogue.name)}: after {position} turns it goes on "
                    f"with '{action}', but {place_of_story(other.source, other.name)} is the same up to "
                    f"there and goes on with '{other_action}'. Change one, or add the slot or message that "
                    "tells them apart."
                )
                break
