"""A table as its source has it: named columns of untyped cells."""

import math
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.limits import MAX_ROWS
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.inference import Sample
from rasa_kbmem.schema.text import column_name

# Few enough to stay in the processor's cache.
CHUNK_ROWS = 2_000
_SAMPLE_ROWS = 50_000

# The tables to read, each with its columns. No table means all tables, and no column all columns.
Wanted = Mapping[str, Sequence[str]]
Chunk = dict[str, list[str]]


@dataclass(frozen=True)
class RawTable:
    name: str
    # The file or database, for error messages.
    source: str
    header: Sequence[str]
    # Reads the source from its start at each call.
    rows: Callable[[], Iterable[Sequence[str]]]
    # What the source itself declares.
    key: tuple[str, ...] = ()
    types: Mapping[str, Type] = field(default_factory=dict)
    may_have_commas: bool = False

    @property
    def columns(self) -> list[str]:
        return [name for name in map(column_name, self.header) if name]

    def chunks(self, columns: Sequence[str]) -> Iterator[Chunk]:
        """These columns' cells, CHUNK_ROWS at a time. An empty table gives one empty chunk."""
        places = {name: self._place_of(name) for name in columns}
        rows, size = iter(self.rows()), 0
        while (some := list(islice(rows, CHUNK_ROWS))) or not size:
            size += len(some) or 1
            check_size(self.name, size)
            cells = list(zip(*some, strict=True)) or [()] * len(self.header)
            yield {name: list(map(str.strip, cells[at])) for name, at in places.items()}

    def sample(self, columns: Sequence[str] = ()) -> Sample:
        """Rows from all over the table, since a sorted one's first rows are alike."""
        kept: Chunk = {name: [] for name in columns or self.columns}
        chance, share = random.Random(0), 1.0
        for chunk in self.chunks(list(kept)):
            size = len(next(iter(chunk.values())))
            rows = sorted(chance.sample(range(size), math.ceil(share * size)))
            for name, cells in kept.items():
                cells.extend(map(chunk[name].__getitem__, rows))
            if (size := len(cells)) > _SAMPLE_ROWS:
                rows, share = sorted(chance.sample(range(size), size // 2)), share / 2
                kept = {name: [cells[at] for at in rows] for name, cells in kept.items()}
        return self.as_sample(kept)

    def as_sample(self, cells: Chunk) -> Sample:
        return Sample(self.name, cells, self.source, self.key, self.types, self.may_have_commas)

    def _place_of(self, column: str) -> int:
        titles = named(self.header, column)
        if len(titles) > 1:
            raise KBMemError(
                f"{self.source}: the columns {titles} of '{self.name}' would share one slot. Rename one."
            )
        if not titles:
            raise KBMemError(
                f"{self.source} no longer has the column '{column}' of '{self.name}', which the model was "
                "trained with. Put it back, or update the stories and retrain."
            )
        return self.header.index(titles[0])


def named(titles: Iterable[str], name: str) -> list[str]:
    """The titles that give `name`, or else those that have its letters and digits."""
    titles, letters = list(titles), re.sub(r"[\W_]", "", name)
    exact = [title for title in titles if column_name(title) == name]
    return exact or [title for title in titles if re.sub(r"[\W_]", "", column_name(title)) == letters]


def select_tables(source: str, titles: Sequence[str], wanted: Wanted, needs_choice: bool) -> dict[str, str]:
    """The title of each table to read, by its name."""
    if not titles:
        raise KBMemError(f"{source} has no tables. Check that it is the right one.")
    if needs_choice and not wanted and len(titles) > 1:
        raise KBMemError(
            f"{source} has several tables: {', '.join(titles)}. The bot can tell users anything in those "
            "that it reads, so name them. In config.yml, add a line such as "
            f"`tables: [{titles[0]}]` below `knowledge_base:`. For init, add `--tables {titles[0]}`."
        )
    for name in wanted:
        if not named(titles, name):
            raise KBMemError(f"{source} has no table '{name}'. {suggest(name, titles)}")
    return {name: named(titles, name)[0] for name in wanted or map(column_name, titles)}


def check_size(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise KBMemError(
            f"'{name}' has more than {MAX_ROWS:,} rows, the most that a table in memory may have. "
            "Keep only the rows that the bot needs, or serve them with action_kb_query."
        )
