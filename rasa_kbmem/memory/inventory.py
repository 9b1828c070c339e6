"""What is counted from the stories before any weight is trained. It is stored with the model."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from rasa_kbmem.dialogue import QUERY_ACTION, QUERY_RESPONSE, Wording
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.matcher import Lexicon


@dataclass(frozen=True)
class Use:
    """How an action uses the knowledge base."""

    queries: bool = False
    acts_on_row: bool = False
    # Placeholders that are filled from that row, and those that repeat a value of the dialogue.
    row_columns: Sequence[str] = ()
    said_columns: Sequence[str] = ()
    list_length: int = 0
    # Whether it ever turns to another row than the one meant, and to one that has not been shown.
    picks_rows: bool = True
    offers_rows: bool = True

    @classmethod
    def by_default(cls, action: str, wording: Wording) -> "Use":
        """For an action that no story has, such as one that only a rule utters."""
        if action in (QUERY_RESPONSE, QUERY_ACTION):
            return cls(queries=True, said_columns=wording.columns)
        if wording.shows_list:
            return cls(said_columns=wording.columns, list_length=3)
        return cls(acts_on_row=bool(wording.columns), row_columns=wording.columns)

    def __bool__(self) -> bool:
        return bool(self.queries or self.acts_on_row or self.said_columns or self.list_length)


_NO_USE = Use()


@dataclass(frozen=True)
class Constant:
    operator: str
    value: str
    # The words or intents that call for it. With none, it is always on offer.
    cues: Sequence[str] = ()


@dataclass(frozen=True)
class Inventory:
    tables: Mapping[str, Mapping[str, Kind]] = field(default_factory=dict)
    lexicon: Lexicon = field(default_factory=Lexicon)
    # A signal that training lacked is not used in serving.
    has_text: bool = True
    # For each intent, the actions that it follows in stories.
    intents: Mapping[str, Sequence[str]] = field(default_factory=dict)
    vector_width: int = 0
    actions: Sequence[str] = ()
    uses: Mapping[str, Use] = field(default_factory=dict)
    # The first text of each response.
    texts: Mapping[str, str] = field(default_factory=dict)
    # Actions after which some story goes on without listening.
    continued: Sequence[str] = ()
    # Actions that end a request: no story carries a wish across one.
    closers: Sequence[str] = ()
    # For each column, the operators that stories query it with.
    operators: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For each column, the values that stories use without the user typing them.
    constants: Mapping[str, Sequence[Constant]] = field(default_factory=dict)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return {name: kind for columns in self.tables.values() for name, kind in columns.items()}

    @cached_property
    def numeric_columns(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind is Kind.NUMBER]

    @cached_property
    def spoken_columns(self) -> list[str]:
        return sorted({column for use in self.uses.values() for column in use.row_columns})

    def use_of(self, action: str) -> Use:
        return self.uses.get(action, _NO_USE)

    def columns_of(self, table: str | None) -> Mapping[str, Kind]:
        """Those of `table`, or of the first when none is given."""
        return self.tables.get(table or next(iter(self.tables), ""), {})

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Inventory":
        rebuilt = {
            "tables": {
                t: {c: Kind(k) for c, k in columns.items()} for t, columns in stored["tables"].items()
            },
            "lexicon": Lexicon(**stored["lexicon"]),
            "uses": {action: Use(**use) for action, use in stored["uses"].items()},
            "constants": {name: [Constant(**c) for c in each] for name, each in stored["constants"].items()},
        }
        return cls(**{**stored, **rebuilt})
