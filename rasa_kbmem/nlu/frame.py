"""What is understood of one message."""

from dataclasses import dataclass

from rasa_kbmem.parse import Parse

# In the place of a column, for a bare number and for a place in a list.
NUMBER, ORDINAL = "#number", "#ordinal"
# The label of the number word for 1, which is more often a pronoun.
PRONOUN = "pronoun"
# The label of a column that is spoken of, but not given this value: 'anything but red', 'any colour'.
UNWANTED = "unwanted"


@dataclass(frozen=True)
class Mention:
    """A value in a message. Words that several columns hold give a mention for each."""

    column: str
    value: str
    names_row: bool = False
    labels: tuple[str, ...] = ()
    first: int = -1  # its tokens, where the message has text
    stop: int = -1
    # For a number, a date or a time: the words around it, and a number's unit.
    nearby: tuple[str, ...] = ()
    unit: str = ""
    # Up to three words before it, nearest first, as far as the previous value and without articles.
    before: tuple[str, ...] = ()
    # The words since the message's previous value of the same column, if it has one.
    gap: str | None = None

    @property
    def is_constraint(self) -> bool:
        """Whether it describes the rows that the user wants, as 'red' does."""
        return self.column not in (NUMBER, ORDINAL) and not self.names_row

    def overlaps(self, other: "Mention") -> bool:
        return self.first < other.stop and other.first < self.stop


@dataclass(frozen=True)
class Frame:
    # For each token, the features of its word, or for a value its types. A value is one token.
    tokens: tuple[tuple[str, ...], ...] = ()
    # Each mention's `first` is an index into `tokens`.
    mentions: tuple[Mention, ...] = ()
    # Whether enough of its content words were seen in training.
    is_familiar: bool = False
    # Its content words and its intent.
    cues: frozenset[str] = frozenset()
    # Its pairs of other words, such as 'how many'.
    pairs: frozenset[str] = frozenset()
    # What the request parser made of it, less what the stories overrule.
    parse: Parse | None = None
    # Whether stories have its wording. They then decide what it means, and not the parser.
    is_taught: bool = True
