"""What a model knows apart from its weights: the schema, and what the stories do with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from rasa_kbmem.dialogue import QUERY_ACTION, QUERY_RESPONSE, Wording
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.story_format import FACTS


@dataclass(frozen=True)
class Lexicon:
    """The words of the training messages, for finding values in new ones."""

    language: str = "en"
    # A phrase's key, and the value that it stands for.
    synonyms: Mapping[str, str] = field(default_factory=dict)
    # The key of a value that only stories know, and its column and spelling.
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Training words outside values, with their counts. They are never taken for typos.
    words: Mapping[str, int] = field(default_factory=dict)
    # How often each neighbour, as 'word _' or '_ word', stood beside a value of each column.
    neighbours: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # Each two words that stood side by side, with a value's columns in its place.
    pairs: Sequence[str] = ()

    @cached_property
    def size(self) -> int:
        """The number of words in all the different messages."""
        return sum(self.words.values())

    @cached_property
    def pair_set(self) -> frozenset[str]:
        return frozenset(self.pairs)


@dataclass(frozen=True)
class ActionSpec:
    """What an action needs from the knowledge base. It is false if the action needs nothing."""

    queries: bool = False
    acts_on_row: bool = False
    # Placeholders that are filled from that row, and those that repeat a value which the user gave.
    row_columns: Sequence[str] = ()
    said_columns: Sequence[str] = ()
    list_length: int = 0
    says_number: bool = False
    # Whether it ever turns to another row than the one in focus, and to one that has not been shown.
    picks_rows: bool = True
    offers_rows: bool = True
    # The slots that it needs filled with words, such as kbmem_facts.
    phrases: Sequence[str] = ()

    @classmethod
    def by_default(cls, action: str, wording: Wording) -> "ActionSpec":
        """All that the action's name and its response's placeholders tell."""
        columns, spec = wording.columns, cls(says_number=wording.says_number, phrases=wording.phrases)
        if action in (QUERY_RESPONSE, QUERY_ACTION):
            return replace(spec, queries=True, said_columns=columns)
        if wording.shows_list:
            return replace(spec, said_columns=columns, list_length=3)
        return replace(
            spec, acts_on_row=bool(columns or wording.optional) or spec.says_facts, row_columns=columns
        )

    @property
    def says_facts(self) -> bool:
        return FACTS in self.phrases

    @property
    def needs_rows(self) -> bool:
        return self.acts_on_row or self.list_length > 0

    def __bool__(self) -> bool:
        return bool(self.queries or self.needs_rows or self.said_columns or self.says_number or self.phrases)


_NEEDS_NOTHING = ActionSpec()


@dataclass(frozen=True)
class Constant:
    """A clause that stories add without the user typing its value, as `size: large` for 'a roomy one'."""

    operator: str
    value: str
    # The words or intents that call for it. With none, it is always an option.
    cues: Sequence[str] = ()


@dataclass(frozen=True)
class Ontology:
    # The knowledge base's tables, and the columns that only the rows in stories have.
    schema: Schema = field(default_factory=Schema)
    lexicon: Lexicon = field(default_factory=Lexicon)
    # Whether stories have text. A signal that training lacked is not used in serving.
    has_text: bool = True
    # For each intent, the actions that it follows in stories.
    intents: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Those that never come with a constraint, as 'yes' and 'thanks' do not.
    plain_intents: Sequence[str] = ()
    vector_width: int = 0
    # The actions that stories have. `specs` also covers responses that only rules utter.
    actions: Sequence[str] = ()
    specs: Mapping[str, ActionSpec] = field(default_factory=dict)
    # The first text of each response.
    texts: Mapping[str, str] = field(default_factory=dict)
    # Actions after which some story goes on without listening.
    continued: Sequence[str] = ()
    # Actions that end a request: no story carries a constraint across one.
    request_ends: Sequence[str] = ()
    # For each column, the operators that stories query it with.
    operators: Mapping[str, Sequence[str]] = field(default_factory=dict)
    constants: Mapping[str, Sequence[Constant]] = field(default_factory=dict)
    # For each table, the clauses that take a slot's value in all its queries, as column, operator and value.
    required: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    # The columns to which a story's query gives several values, and what users say between those.
    listed_columns: Sequence[str] = ()
    conjunctions: Sequence[str] = ()
    # For a word that always comes before numbers of one column and operator, those two, as in 'for 4'.
    number_cues: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def spoken_columns(self) -> list[str]:
        return sorted({column for spec in self.specs.values() for column in spec.row_columns})

    @cached_property
    def longest_list(self) -> int:
        return max((spec.list_length for spec in self.specs.values()), default=0)

    @cached_property
    def speaks_from_parses(self) -> bool:
        """Whether some reply has the facts that a message asks for, or as many rows."""
        return any(spec.says_facts or spec.list_length for spec in self.specs.values())

    @cached_property
    def has_other_tests(self) -> bool:
        """Whether any story tests a column for more than equality."""
        return any(operator != "eq" for used in self.operators.values() for operator in used)

    def spec_of(self, action: str) -> ActionSpec:
        return self.specs.get(action, _NEEDS_NOTHING)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Ontology":
        """The reverse of dataclasses.asdict."""
        rebuilt = {
            "schema": Schema.from_json(stored["schema"]),
            "lexicon": Lexicon(**stored["lexicon"]),
            "specs": {action: ActionSpec(**spec) for action, spec in stored["specs"].items()},
            "constants": {name: [Constant(**c) for c in each] for name, each in stored["constants"].items()},
        }
        return cls(**{**stored, **rebuilt})
