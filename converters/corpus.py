"""A corpus as its files give it, before replies become templates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rasa_kbmem.backends.sources.facts import Fact, records_of

CALL = "api_call"
NO_RESULT = "api_call no result"
SILENCE = "<silence>"

Record = dict[str, str]


@dataclass(frozen=True)
class Said:
    """By the user."""

    text: str


@dataclass(frozen=True)
class Answer:
    """By the bot."""

    text: str
    place: str
    also_right: tuple[str, ...] = ()
    # The (id, text) pairs among which the answer is to be ranked.
    candidates: tuple[tuple[str, str], ...] = ()

    @property
    def is_call(self) -> bool:
        return self.text.split()[:1] == [CALL]


@dataclass
class Listing:
    """Rows, as facts. With none, it says that nothing was found."""

    facts: list[Fact] = field(default_factory=list)

    @property
    def records(self) -> dict[str, Record]:
        return records_of(self.facts)


Line = Said | Answer | Listing


@dataclass
class Transcript:
    name: str
    lines: list[Line] = field(default_factory=list)

    def add_fact(self, fact: Fact) -> None:
        if not self.lines or not isinstance(self.lines[-1], Listing):
            self.lines.append(Listing())
        self.lines[-1].facts.append(fact)  # type: ignore[union-attr]


def records_in(transcripts: Iterable[Transcript]) -> dict[str, Record]:
    """The first listing of a row stands."""
    records: dict[str, Record] = {}
    for line in (line for transcript in transcripts for line in transcript.lines):
        for name, record in line.records.items() if isinstance(line, Listing) else ():
            records.setdefault(name, record)
    return records


def answers_in(transcripts: Sequence[Transcript]) -> list[Answer]:
    return [line for transcript in transcripts for line in transcript.lines if isinstance(line, Answer)]
