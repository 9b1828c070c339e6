"""Plays stories, and notes how each prediction turned out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from tqdm import tqdm

from rasa_kbmem.adapters.player import Player, Question
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import LISTEN, BotTurn, UserTurn
from rasa_kbmem.errors import KBMemError, StoryError
from rasa_kbmem.evaluation.entities import Entities, entities_of
from rasa_kbmem.evaluation.judging import Judge
from rasa_kbmem.evaluation.ranking import rank, turn_of_entry
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Splitter, values_of_rows
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.prediction.predictor import Attention, Predictor
from rasa_kbmem.schema.query import Results
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.story_format import ALSO_RIGHT, CANDIDATES, RESULTS, turn_from_slots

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
    open_values: int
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
    judge: Judge
    # All that the story's user and bot have said so far.
    history: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    @property
    def replies(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_listening]


def play(player: Player, stories: Sequence[Story]) -> list[Played]:
    """Several stories advance together, so that a generator can write their replies in one batch."""
    extractor = MentionExtractor(player.kb, Ontology())
    splitter = Splitter(extractor.matcher, values_of_rows(_whole_rows(player.kb, stories)))
    played = [Played(story, Judge(player.wordings, extractor)) for story in stories]
    explained: set[int] = set()
    with tqdm(total=len(stories), desc="Stories", disable=None) as progress:
        for start in range(0, len(stories), _STORIES_AT_ONCE):
            numbers = range(start, min(start + _STORIES_AT_ONCE, len(stories)))
            for questions in _in_step({n: player.questions(stories[n], f"story {n}") for n in numbers}):
                player.prefetch(list(questions.values()))
                for number, question in questions.items():
                    try:
                        may_explain = number not in explained and len(explained) < _MOST_EXPLAINED
                        outcome = _outcome(player, question, played[number], splitter, may_explain)
                    except KBMemError as problem:
                        raise StoryError(stories[number].source, stories[number].name, problem) from None
                    if outcome.explanation:
                        explained.add(number)
                    played[number].outcomes.append(outcome)
            progress.update(len(numbers))
    return played


def explain(predictor: Predictor, judge: Judge) -> Explanation:
    attention = predictor.attention()
    turns = [predictor.steps[position].turn for position in attention.steps]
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


def _whole_rows(kb: KnowledgeBase, stories: Sequence[Story]) -> Iterator[Row]:
    for event in (event for story in stories for event in story.events):
        found = event.value if getattr(event, "key", None) == RESULTS else None
        for values in found if isinstance(found, list) else ():
            if isinstance(values, dict) and values:
                yield kb.schema.row_from("", Results.parse([values]).whole_rows[0])


def _outcome(
    player: Player, question: Question, story: Played, splitter: Splitter, may_explain: bool
) -> Outcome:
    answer, judge, heard = player.answer(question), story.judge, []
    for each in question.since:
        if isinstance(each, UserTurn):
            judge.hear(each)
            heard.append(each.text or f"/{each.intent}")
        else:
            judge.take_results(each)
    predicted, expected = answer.turn, judge.expect(turn_from_slots(question.action, question.slots))
    accepted = [expected, *(judge.expect(turn_of_entry(e)) for e in question.slots.get(ALSO_RIGHT) or ())]
    outcome = Outcome(
        heard,
        question.action,
        predicted.action,
        judge.text_of(expected.turn),
        judge.text_of(predicted),
        any(judge.has_right_action(predicted, each) for each in accepted),
        judge.needs_values(expected.turn),
        any(judge.is_right(predicted, each) for each in accepted),
        expected.open_values,
        answer.probabilities[predicted.action],
        answer.policy,
        answer.seconds,
        predicted.query.as_mapping() if predicted.query else None,
    )
    story.history += heard
    if player.policy and not outcome.is_listening and not expected.open_values:
        texts = _spoken(predicted, judge), _spoken(expected.turn, judge)
        rows = [*judge.rows.values(), *expected.rows]
        outcome.entities = entities_of(splitter, rows, story.history, *texts)
        story.history.append(texts[1])
    if entries := question.slots.get(CANDIDATES):
        turns = [judge.expect(turn_of_entry(entry)).turn for entry in entries]
        order = rank(turns, answer.probabilities, player.wordings, player.predictor(question.tracker))
        outcome.ranking = [str(entries[at].get("id", at)) for at in order]
        places = (place for place, at in enumerate(order, 1) if judge.text_of(turns[at]) == outcome.expected)
        outcome.rank = next(places, len(order) + 1)
    if may_explain and not outcome.is_right and (predictor := player.predictor(question.tracker)):
        outcome.explanation = explain(predictor, judge)
    judge.take_turn(expected)
    return outcome


def _spoken(turn: BotTurn, judge: Judge) -> str:
    return " , ".join(c.value for c in turn.query.conditions) if turn.query else judge.text_of(turn)
