"""Plays stories, and notes how each prediction turned out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm

from rasa_kbmem.adapters.player import Player, Question
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.dialogue import LISTEN, BotTurn, UserTurn
from rasa_kbmem.errors import KBMemError, StoryError
from rasa_kbmem.evaluation.entities import Entities, entities_of
from rasa_kbmem.evaluation.judging import Judge
from rasa_kbmem.evaluation.ranking import rank, turn_of_entry
from rasa_kbmem.learners.follower import Attention, Follower
from rasa_kbmem.story_format import ALSO_RIGHT, CANDIDATES, turn_from_slots

_STORIES_AT_ONCE = 32
# Attention is kept for the first mistake of this many stories.
_MOST_EXPLAINED = 200


@dataclass(frozen=True)
class Explanation:
    attention: Attention
    turns: Sequence[str]  # the text of each step that the attention is over


@dataclass
class Outcome:
    heard: Sequence[str]
    expected_action: str
    predicted_action: str
    expected: str
    predicted: str
    has_right_action: bool
    needs_values: bool
    is_right: bool
    confidence: float
    policy: str
    seconds: float
    predicted_query: dict[str, Any] | None = None
    entities: Entities | None = None
    # The candidates' ids, best first, and the place of the right one, counted from 1.
    ranking: Sequence[str] = ()
    rank: int | None = None
    explanation: Explanation | None = None

    @property
    def is_listening(self) -> bool:
        return self.expected_action == LISTEN


@dataclass
class Played:
    story: Story
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def replies(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_listening]


def play(player: Player, stories: Sequence[Story]) -> list[Played]:
    """Several stories advance together, so that a generator can write their replies in one batch."""
    played = [Played(story) for story in stories]
    explained: set[int] = set()
    with tqdm(total=len(stories), desc="Stories", disable=None) as progress:
        for start in range(0, len(stories), _STORIES_AT_ONCE):
            numbers = range(start, min(start + _STORIES_AT_ONCE, len(stories)))
            for questions in _in_step({n: player.questions(stories[n], f"story {n}") for n in numbers}):
                player.foresee(list(questions.values()))
                for number, question in questions.items():
                    try:
                        outcome = _outcome(
                            player, question, number not in explained and len(explained) < _MOST_EXPLAINED
                        )
                    except KBMemError as problem:
                        raise StoryError(stories[number].source, stories[number].name, problem) from None
                    if outcome.explanation:
                        explained.add(number)
                    played[number].outcomes.append(outcome)
            progress.update(len(numbers))
    return played


def explain(follower: Follower, judge: Judge) -> Explanation:
    attention = follower.attention()
    turns = [follower.steps[position].turn for position in attention.steps]
    texts = [
        f"user: {turn.text or f'/{turn.intent}'}"
        if isinstance(turn, UserTurn)
        else f"bot: {judge.text_of(turn)}"
        for turn in turns
    ]
    return Explanation(attention, ["(start)" if text == f"bot: {LISTEN}" else text for text in texts])


def _in_step(plays: dict[int, Iterator[Question]]) -> Iterator[dict[int, Question]]:
    while questions := {number: question for number, each in plays.items() if (question := next(each, None))}:
        yield questions


def _outcome(player: Player, question: Question, may_explain: bool) -> Outcome:
    answer = player.answer(question)
    predicted = answer.turn
    is_trivial = question.action == predicted.action == LISTEN
    follower = None if is_trivial else player.follower(question.tracker)
    judge = Judge(player.wordings, follower.conversation if follower else None)
    expected = judge.complete(turn_from_slots(question.action, question.slots))
    accepted = [expected, *(judge.complete(turn_of_entry(e)) for e in question.slots.get(ALSO_RIGHT) or ())]
    outcome = Outcome(
        question.heard,
        expected.action,
        predicted.action,
        judge.text_of(expected),
        judge.text_of(predicted),
        any(judge.has_right_action(predicted, turn) for turn in accepted),
        judge.needs_values(expected),
        any(judge.is_right(predicted, turn) for turn in accepted),
        answer.chances[predicted.action],
        answer.policy,
        answer.seconds,
        predicted.query.as_mapping() if predicted.query else None,
    )
    if follower and not outcome.is_listening:
        outcome.entities = entities_of(follower, _spoken(predicted, judge), _spoken(expected, judge))
    if entries := question.slots.get(CANDIDATES):
        turns = [judge.complete(turn_of_entry(entry)) for entry in entries]
        order = rank(turns, answer.chances, player.wordings, follower)
        outcome.ranking = [str(entries[at].get("id", at)) for at in order]
        places = (place for place, at in enumerate(order, 1) if judge.text_of(turns[at]) == outcome.expected)
        outcome.rank = next(places, len(order) + 1)
    if follower and may_explain and not outcome.is_right:
        outcome.explanation = explain(follower, judge)
    return outcome


def _spoken(turn: BotTurn, judge: Judge) -> str:
    return " , ".join(c.value for c in turn.query.conditions) if turn.query else judge.text_of(turn)
