"""Keeps the bot from an action that the parsed message does not bear out, whichever policy chose it."""

from collections.abc import Callable, Collection

from rasa_kbmem.dialogue import FALLBACK, LISTEN, OWNING_UP, UserTurn
from rasa_kbmem.nlu.english import has_phrase, split_words, stem
from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.parse import ACCEPT, ASK, COUNT, LIST, NEXT, OTHER, REFUSE, SEARCH, WAIT
from rasa_kbmem.policy.mask import ActionMask
from rasa_kbmem.prediction.predictor import Probabilities
from rasa_kbmem.schema.query import AGGREGATE
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import INTENT
from rasa_kbmem.state.understanding import UNCLEAR, Doubt, Understanding

_SURE_ACT, _SURE_INTENT = 0.7, 0.7


def response_to(doubt: str, responses: Collection[str]) -> str | None:
    """The response for this kind of doubt, or else a general one."""
    return next((each for each in (doubt, doubt.rpartition("_")[0]) if each in responses), None)


class Guard:
    """For the next action in answer to a message."""

    def __init__(
        self, state: DialogueState, meant: Understanding, message: UserTurn, mask: ActionMask, cue: str
    ) -> None:
        """`cue` is the feature of the latest turn: the message's intent, or an action since."""
        self._state, self._meant, self._message, self._mask = state, meant, message, mask
        self._ontology, self._spec = state.ontology, state.ontology.spec_of
        self._is_first, self._may_follow = cue.startswith(INTENT), mask.follows.get(cue, ())

    def instead_of(self, action: str, probabilities: Probabilities) -> str | None:
        """The action to take in its place, or None if it may be taken."""

        def likeliest(is_apt: Callable[[str], object]) -> str:
            return max(filter(is_apt, probabilities), key=probabilities.__getitem__, default=FALLBACK)

        meant, spec = self._meant, self._spec(action)
        if action.startswith(OWNING_UP) or not (spec or (self._is_first and self._is_about_kb())):
            return None
        if meant.doubt and self._is_stopped_by(meant.doubt, spec):
            return response_to(meant.doubt.kind, self._ontology.texts) or FALLBACK
        if meant.act == COUNT and not self._can_count():
            return FALLBACK
        is_premature = spec.needs_rows or spec.says_number or action in (LISTEN, *self._mask.openers)
        if meant.edits and self._state.request.edits and is_premature and not spec.queries:
            return likeliest(lambda each: self._spec(each).queries)
        if meant.act == COUNT and spec.needs_rows and not spec.says_number:
            return likeliest(lambda each: self._spec(each).says_number)
        if self._has_wrong_length(spec):
            other = likeliest(
                lambda each: each in self._may_follow and self._has_right_length(self._spec(each))
            )
            return None if other == FALLBACK else other
        if not spec or not self._is_first:
            return None
        if meant.act == ASK and meant.parse.confidence >= _SURE_ACT and not self._may_answer(action, spec):
            plain = likeliest(lambda each: self._answers(each) and not self._spec(each).offers_rows)
            return likeliest(self._answers) if plain == FALLBACK else plain
        return FALLBACK if self._is_unwanted(action, spec) else None

    def _is_about_kb(self) -> bool:
        """The parser has no say in small talk, or in a question that stories answer with a fixed reply."""
        if self._meant.intent is None:
            return self._meant.act != ASK
        return self._meant.intent not in self._ontology.plain_intents or any(
            map(self._spec, self._may_follow)
        )

    def _is_stopped_by(self, doubt: Doubt, spec: ActionSpec) -> bool:
        if doubt.kind != UNCLEAR:
            return True
        # The stories may know what the parser does not.
        cues = {
            cue for each in self._ontology.constants.values() for constant in each for cue in constant.cues
        }
        is_explained = self._state.latest or not cues.isdisjoint(self._state.request.cues)
        # A first search with no constraint is fine, unless the bot has a reply that asks for one.
        is_pointless = self._state.request.queries or UNCLEAR in self._ontology.texts
        return spec.says_facts or (spec.queries and bool(is_pointless) and not is_explained)

    def _can_count(self) -> bool:
        wanted = [
            clause.operator
            for edit in self._meant.edits
            for clause in edit.clauses
            if edit.column == AGGREGATE
        ]
        taught = {COUNT, *(constant.operator for constant in self._ontology.constants.get(AGGREGATE, ()))}
        return taught.issuperset(wanted) and any(
            self._spec(each).says_number for each in self._ontology.actions
        )

    def _has_wrong_length(self, spec: ActionSpec) -> bool:
        """Whether it offers one row where a list is due, or the reverse."""
        is_known = self._meant.intent == self._meant.act in (SEARCH, LIST, NEXT, REFUSE)
        return is_known and spec.needs_rows and not self._has_right_length(spec)

    def _has_right_length(self, spec: ActionSpec) -> bool:
        act = self._meant.act
        is_list = act == LIST or (act != SEARCH and self._state.results.listed)
        return bool(spec.list_length) if is_list else spec.acts_on_row and spec.offers_rows

    def _answers(self, action: str) -> bool:
        meant, spec = self._meant, self._spec(action)
        columns = {*meant.asked, *(clause.column for clause in meant.checks)}
        tells = any(name in spec.row_columns or self._mask.states(action, name) for name in columns)
        return spec.says_facts or tells

    def _may_answer(self, action: str, spec: ActionSpec) -> bool:
        # What a custom action does is not known, so a sure intent decides, unless it ends the request.
        is_custom = not (action.startswith("utter_") or spec.queries or action in self._ontology.request_ends)
        return self._answers(action) or self._is_named(action) or (is_custom and self._is_sure())

    def _is_unwanted(self, action: str, spec: ActionSpec) -> bool:
        """Whether it would offer or act on a row although the user has not said to."""
        act = self._meant.act
        if act == OTHER:
            return self._ontology.has_text or not self._is_sure()
        commits = not action.startswith("utter_") or action in self._ontology.request_ends
        if not (spec.acts_on_row and commits) or spec.offers_rows or act in (ACCEPT, ASK):
            return False
        if act in (REFUSE, WAIT):
            # 'Cancel it' holds off a booking, but is just what action_cancel is for.
            return not self._is_named(action) or has_phrase(self._message.text or "", "negations")
        return not (self._is_sure() or self._is_named(action))

    def _is_sure(self) -> bool:
        return self._message.confidence >= _SURE_INTENT

    def _is_named(self, action: str) -> bool:
        words = {stem(word) for word in split_words(self._message.text or "")[0] if len(word) > 3}
        return not words.isdisjoint(map(stem, action.split("_")[1:]))
