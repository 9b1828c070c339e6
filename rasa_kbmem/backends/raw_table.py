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
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.yaml_files import collector_paused

# Few enough to stay in the processor's cache.
CHUNK_ROWS = 2_000
_SAMPLE_ROWS, _SAMPLE_CELLS = 50_000, 500_000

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
    # For each foreign key, 'table.column'.
    references: Mapping[str, str] = field(default_factory=dict)
    # Where reading all the rows would take too long: some of them.
    some_rows: Callable[[], Iterable[Sequence[str]]] | None = None

    @property
    def columns(self) -> list[str]:
        return [name for name in map(column_name, self.header) if name]

    def chunks(self, columns: Sequence[str]) -> Iterator[Chunk]:
        """These columns' cells, CHUNK_ROWS at a time. An empty table gives one empty chunk."""
        places = {name: self._place_of(name) for name in columns}
        return (self._chunk(rows, places) for rows in self._batches(self.rows()))

    def sample(self, columns: Sequence[str] = ()) -> Sample:
        """Rows from all over the table, since a sorted one's first rows are alike."""
        places = {name: self._place_of(name) for name in columns or self.columns}
        most = min(_SAMPLE_ROWS, max(CHUNK_ROWS, _SAMPLE_CELLS // len(places)))
        chance, share, kept = random.Random(0), 1.0, []
        with collector_paused():
            for rows in self._batches((self.some_rows or self.rows)()):
                kept += [
                    rows[at] for at in sorted(chance.sample(range(len(rows)), math.ceil(share * len(rows))))
                ]
                if (size := len(kept)) > most:
                    kept, share = (
                        [kept[at] for at in sorted(chance.sample(range(size), size // 2))],
                        share / 2,
                    )
            return self.as_sample(self._chunk(kept, places))

    def _batches(self, rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
        rows, size = iter(rows), 0
        while (some := list(islice(rows, CHUNK_ROWS))) or not size:
            size += len(some) or 1
            check_size(self.name, size)
            yield some

    def _chunk(self, rows: Sequence[Sequence[str]], places: Mapping[str, int]) -> Chunk:
        cells = list(zip(*rows, strict=True)) or [()] * len(self.header)
        return {name: list(map(str.strip, cells[at])) for name, at in places.items()}

    def as_sample(self, cells: Chunk) -> Sample:
        return Sample(
            self.name, cells, self.source, self.key, self.types, self.may_have_commas, self.references
        )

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


def wanted_by(schema: Schema) -> Wanted:
    return {name: table.source_columns for name, table in schema.tables.items()}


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
        raise KBMemError(several_tables(source, titles))
    for name in wanted:
        if not named(titles, name):
            raise KBMemError(f"{source} has no table '{name}'. {suggest(name, titles)}")
    return {name: named(titles, name)[0] for name in wanted or map(column_name, titles)}


def several_tables(source: str, titles: Sequence[str]) -> str:
    return (
        f"{source} has several tables: {', '.join(titles)}. The bot can tell users anything in those "
        "that it reads, so name them. In config.yml, add a line such as "
        f"`tables: [{titles[0]}]` below `knowledge_base:`. For init, add `--tables {titles[0]}`."
    )


def check_size(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise KBMemError(
            f"'{name}' has more than {MAX_ROWS:,} rows, the most that a table in memory may have. "
            "Put it in a database, which is asked and not copied."
        )
