"""Turns and dialogues as plain data, with nothing of Rasa."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from rasa_kbmem.parse import Parse
from rasa_kbmem.schema.query import Clause, Query, Results
from rasa_kbmem.schema.tables import Fingerprint
from rasa_kbmem.schema.text import key_of

LISTEN = "action_listen"
FALLBACK = "action_default_fallback"
QUERY_RESPONSE = "utter_kb_query"
QUERY_ACTION = "action_kb_query"
TEXT_RESPONSE = "utter_kb_text"
# Optional: how one row of a list is worded.
LIST_ITEM_RESPONSE = "utter_kb_list_item"
# Optional: says that the row under discussion has left the knowledge base.
GONE_RESPONSE = "utter_kb_gone"
# Optional: utter_kb_fact_price is how kbmem_facts words the column `price`.
FACT_RESPONSE = "utter_kb_fact"
# Optional: the value that states.jsonl gives a column which does not matter to the user.
ANY_RESPONSE = "utter_kb_any"
# Responses whose names start with one of these ask what was meant, or say what could not be done.
OWNING_UP = ("utter_kb_ask", "utter_kb_cannot")
NLU_FALLBACK = "nlu_fallback"

FOUND, NONE, EXHAUSTED = STATUSES = ("found", "none", "exhausted")


@dataclass(frozen=True)
class Entity:
    type: str
    value: str
    # Its role and group, and whether they and the type may steer the conversation.
    labels: tuple[str, ...] = ()
    influences: bool = True
    span: tuple[int, int] | None = None


@dataclass(frozen=True)
class UserTurn:
    text: str | None = None
    intent: str | None = None
    entities: tuple[Entity, ...] = ()
    confidence: float = field(default=1.0, compare=False)
    # The message as the pipeline's dense featurizers see it.
    vector: np.ndarray | None = field(default=None, compare=False)
    # What the request parser made of it. Stories have none.
    parse: Parse | None = None


@dataclass(frozen=True)
class BotTurn:
    action: str
    values: Mapping[str, str] = field(default_factory=dict)  # by column
    table: str | None = None
    row: str | None = None  # an id, or in a story a name
    listed: tuple[str, ...] = ()
    query: Query | None = None
    text: str | None = None  # a reply that no template holds
    number: str | None = None  # a count, sum or mean
    # Of its row or its list, where the policy took the turn.
    fingerprints: tuple[Fingerprint, ...] = ()
    # By slot: the facts, the filter or the doubt in words. They follow from the rest of the turn.
    phrases: Mapping[str, str] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Step:
    """A turn, and what is known between it and the next."""

    turn: UserTurn | BotTurn
    results: Results | None = None
    status: str | None = None
    # The featurized slots and the active form, as feature names.
    facts: tuple[str, ...] = ()
    # What a form collected. The messages that gave it are not part of the dialogue.
    collected: tuple[Entity, ...] = ()
    # The values of the bot's own slots, which a query may take.
    slots: Mapping[str, str] = field(default_factory=dict)


START = BotTurn(LISTEN)


@dataclass(frozen=True)
class Dialogue:
    """One story as steps. The first step's turn is START, and listening is implied before each user turn."""

    steps: tuple[Step, ...]
    name: str = ""
    source: str = ""
    # Cut off in the middle, so that what the bot does next is unknown.
    open_ended: bool = False

    @property
    def user_turns(self) -> list[UserTurn]:
        return [step.turn for step in self.steps if isinstance(step.turn, UserTurn)]

    @property
    def bot_turns(self) -> list[BotTurn]:
        return [step.turn for step in self.steps if isinstance(step.turn, BotTurn)]

    @property
    def conditions(self) -> list[Clause]:
        """The conditions of all its queries."""
        return [condition for turn in self.bot_turns if turn.query for condition in turn.query.conditions]

    def has_typed(self, value: str) -> bool:
        """Whether the user ever writes the value."""
        return any(f" {key_of(value)} " in f" {key_of(turn.text)} " for turn in self.user_turns if turn.text)

    def next_action(self, position: int) -> str | None:
        if position + 1 == len(self.steps):
            return None if self.open_ended else LISTEN
        turn = self.steps[position + 1].turn
        return turn.action if isinstance(turn, BotTurn) else LISTEN


@dataclass(frozen=True)
class Wording:
    """A response's first text, and what its variations need filled."""

    text: str = ""
    columns: tuple[str, ...] = ()
    shows_list: bool = False
    says_number: bool = False
    # Those of story_format.PHRASE_SLOTS that it has.
    phrases: tuple[str, ...] = ()
    # `columns` also has those that a condition only tests, and lacks those with a variation for no value.
    spoken: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
