"""Plays stories, and notes how each prediction turned out."""

import gc
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil

from tqdm import tqdm

from rasa_kbmem.adapters.live_replay import LiveReplay
from rasa_kbmem.adapters.player import Player
from rasa_kbmem.adapters.replay import Question, Replay
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import LISTEN, BotTurn, UserTurn
from rasa_kbmem.errors import KBMemError, StoryError
from rasa_kbmem.evaluation.entities import Entities, entities_of
from rasa_kbmem.evaluation.judging import Judge
from rasa_kbmem.evaluation.mistakes import Mistake, cause_of, mistake_in, owns_up
from rasa_kbmem.evaluation.ranking import rank, turn_of_entry
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Splitter, values_of_rows
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.prediction.predictor import Attention, Predictor
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.story_format import ALSO_RIGHT, CANDIDATES, PHRASE_SLOTS, RESULTS, turn_from_slots

_STORIES_AT_ONCE = 64
# Predictions are timed, and so made one at a time, for this many stories.
_TIMED_STORIES = 32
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
    seconds: float | None
    expected_query: Query | None = None
    predicted_query: Query | None = None
    entities: Entities | None = None
    # The candidates' ids, best first, and the place of the right one, counted from 1.
    ranking: Sequence[str] = ()
    rank: int | None = None
    mistake: Mistake | None = None
    explanation: Explanation | None = None

    @property
    def is_listening(self) -> bool:
        return self.expected_action == LISTEN

    @property
    def is_settled(self) -> bool:
        """Whether the story gives the whole of the reply's text."""
        return not self.open_values and not any(f"{{{slot}}}" in self.expected for slot in PHRASE_SLOTS)


@dataclass
class Played:
    story: Story
    judge: Judge
    # All that the story's user and bot have said so far.
    history: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    # The latest message, as the story labels it, and whether the bot has owned up since.
    message: UserTurn | None = None
    has_owned_up: bool = False

    @property
    def replies(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.is_listening]


def play(player: Player, stories: Sequence[Story], is_live: bool = False) -> list[Played]:
    """Several stories advance together, so that the network runs once for all of them."""
    extractor = MentionExtractor(player.kb, Ontology())
    splitter = Splitter(extractor.matcher, values_of_rows(_whole_rows(player.kb, stories)))
    played = [Played(story, Judge(player.wordings, extractor)) for story in stories]
    explained: set[int] = set()
    if player.has_nlu and not is_live:
        messages = (event for story in stories for event in story.events if event.type_name == "user")
        player.parse_ahead(message.text for message in messages if message.text)
    with tqdm(total=len(stories), desc="Stories", disable=None) as progress:
        for numbers, is_timed in _groups(stories):
            replays = {
                n: (LiveReplay if is_live else Replay)(player, stories[n], f"story {n}") for n in numbers
            }
            for questions in _in_step({number: each.questions() for number, each in replays.items()}):
                player.predict_ahead([] if is_timed or is_live else [replays[n].tracker for n in questions])
                for number, question in questions.items():
                    story, replay = played[number], replays[number]
                    try:
                        story.outcomes.append(
                            outcome := _outcome(replay, question, story, splitter, is_timed)
                        )
                    except KBMemError as problem:
                        raise StoryError(story.story.source, story.story.name, problem) from None
                    if outcome.mistake and number not in explained and len(explained) < _MOST_EXPLAINED:
                        explained.add(number)
                        predictor = player.predictor(replay.tracker)
                        outcome.explanation = explain(predictor, story.judge) if predictor else None
            progress.update(len(numbers))
            gc.collect(1)  # the young objects only: a full collection would go through all the outcomes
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


def _groups(stories: Sequence[Story]) -> Iterator[tuple[Sequence[int], bool]]:
    """The stories' numbers, and whether they are timed. Those are spread evenly; the rest go by length."""
    timed = range(0, len(stories), ceil(len(stories) / _TIMED_STORIES) or 1)
    yield timed, True
    rest = sorted((n for n in range(len(stories)) if n not in timed), key=lambda n: len(stories[n].events))
    for start in range(0, len(rest), _STORIES_AT_ONCE):
        yield rest[start : start + _STORIES_AT_ONCE], False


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
    replay: Replay, question: Question, story: Played, splitter: Splitter, is_timed: bool
) -> Outcome:
    player, answer, judge, heard = replay.player, replay.answer(is_timed), story.judge, []
    for each in question.since:
        if isinstance(each, UserTurn):
            judge.hear(each)
            heard.append(each.text or f"/{each.intent}")
            story.message, story.has_owned_up = each, False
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
        max(answer.probabilities.values()),
        answer.policy,
        answer.seconds,
        expected.turn.query,
        predicted.query,
    )
    story.history += heard
    if player.policy and not outcome.is_listening and outcome.is_settled:
        texts = _spoken(predicted, judge), _spoken(expected.turn, judge)
        rows = [*judge.rows.values(), *expected.rows]
        outcome.entities = entities_of(splitter, rows, story.history, *texts)
        story.history.append(texts[1])
    if entries := question.slots.get(CANDIDATES):
        turns = [judge.expect(turn_of_entry(entry)).turn for entry in entries]
        order = rank(turns, answer.probabilities, player.wordings, player.predictor(replay.tracker))
        outcome.ranking = [str(entries[at].get("id", at)) for at in order]
        places = (place for place, at in enumerate(order, 1) if judge.text_of(turns[at]) == outcome.expected)
        outcome.rank = next(places, len(order) + 1)
    intent = replay.tracker.latest_message.intent_name if replay.tracker.latest_message else None
    # A bot that has owned up then listens, whatever else the story has it say.
    story.has_owned_up = owns_up(predicted, intent) or (story.has_owned_up and predicted.action == LISTEN)
    if not (outcome.is_right if player.policy else outcome.has_right_action):
        found = mistake_in(predicted, expected, judge, player.custom_actions, story.has_owned_up)
        cause = cause_of(found, story.message, intent, player.predictor(replay.tracker))
        outcome.mistake = found._replace(reason=f"{found.reason} {cause}".strip())
    judge.take_turn(expected)
    return outcome


def _spoken(turn: BotTurn, judge: Judge) -> str:
    return " , ".join(c.value for c in turn.query.conditions) if turn.query else judge.text_of(turn)
