"""Finds the table that a message is about, and gives its words that table's columns.

The parser knows only each table's own columns. In 'doctors on floor 2', `floor` becomes department_floor.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rasa_kbmem.nlu.english import has_phrase, split_words, stem
from rasa_kbmem.parse import (
    ASK,
    COUNT,
    LIST,
    PICK,
    SEARCHING,
    UNCOVERED_ROLES,
    Parse,
    Reading,
    Span,
)
from rasa_kbmem.schema.column import TEXTUAL, without_key_word
from rasa_kbmem.schema.tables import Table
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.own_rows import with_numbered_rows, with_own_rows

# How many words may lie between a foreign key's word and a column's, as in 'the phone of her department'.
_REACH = 3


def with_subject(state: DialogueState, parse: Parse, text: str) -> tuple[Parse, str | None]:
    """The parse for the table that it is about, and that table. Among plain ones, the policy chooses."""
    if not any(table.references or table.is_scoped for table in state.kb.schema.tables.values()):
        return parse, None
    subject = _Subject(state, with_numbered_rows(state, parse, text), text)
    return subject.parse(), subject.table.name if subject.table else None


class _Subject:
    def __init__(self, state: DialogueState, parse: Parse, text: str) -> None:
        self._state, self._schema, self._text, self._act = state, state.kb.schema, text, parse.act
        self._given, self._spans = parse, parse.spans
        words, self._places = split_words(text)
        in_values = [span for span in parse.spans if span.best.values]
        self._stems = [
            "" if any(span.start <= start < span.end for span in in_values) else stem(word)
            for word, (start, _) in zip(words, self._places, strict=True)
        ]
        tables = self._schema.tables.values()
        self._named = [table for at in range(len(words)) for table in tables if self._is_noun(at, table.name)]
        self._find_count()
        self.table = self._having_the_named_row()
        if self.table is None:
            self.table = self._searched() if self._act in SEARCHING else self._asked_about()

    def parse(self) -> Parse:
        if (table := self.table) is None:
            return self._given
        spans = [self._in_table(span, table) for span in self._spans if not self._only_names(span, table)]
        parse = replace(self._given, act=self._act, spans=tuple(spans))
        return with_own_rows(self._state, parse, self._text, table) if table.is_scoped else parse

    def _find_count(self) -> None:
        """In 'how many doctors does Dermatology have?', the parser may take the doctors for a fact."""
        for table in self._named:
            if has_phrase(self._text[: self._places[self._place_of(table)][0]][-10:], "counts"):
                self._act, self._named = COUNT, [table, *self._named]

    def _having_the_named_row(self) -> Table | None:
        """'Which doctors does Dermatology have?' asks for a list, and not for a fact of Dermatology."""
        named = list(self._tables_of_named_rows())
        if self._act not in (ASK, PICK) or len(named) != 1:
            return None
        children = [
            t for t in self._schema.tables.values() if t is not named[0] and self._reaches(t, named[0])
        ]
        asked = [span for span in self._spans if not span.best.values]
        # 'Who works there?' asks for a name, which the message has already given for that row.
        is_who = asked and all(self._state.kb.identifies(span.best.column) for span in asked)
        wanted = [table for table in children if table in self._named] or (children if is_who else [])
        if len(wanted) != 1 or not (is_who or all(self._only_names(span, wanted[0]) for span in asked)):
            return None
        self._act, self._spans = LIST, tuple(span for span in self._spans if span not in asked)
        return wanted[0]

    def _searched(self) -> Table | None:
        if self._named:
            first, lowest = self._named[0], self._lowest(self._named)
            if lowest is first or any(
                self._is_beside(s, first.name, 1) for s in self._spans if self._is_name(s)
            ):
                return lowest
            # Keys are followed one way, so no query finds 'departments with five doctors'.
            start, end = self._places[self._place_of(lowest)]
            self._spans = (*self._spans, Span(self._text[start:end], start, end, (Reading("wish"),)))
            return first
        own = [table for table in self._tables_of_named_rows() if table.is_scoped]
        if own and len(self._spans) == 1:
            return own[0]  # an order's number alone means the order, and not its items

        def merit(table: Table) -> tuple[int, bool, int]:
            readings = [(span, span.best) for span in self._spans if span.best.column in self._schema.columns]
            columns = [self._columns_for(reading, span, table) for span, reading in readings]
            own = sum([reading.column] == each for (_, reading), each in zip(readings, columns, strict=True))
            return sum(map(bool, columns)), table.name == self._state.results.table, own

        return max(self._schema.tables.values(), key=merit)

    def _asked_about(self) -> Table | None:
        tables, focus = list(self._tables_of_named_rows()), self._state.focus.row
        in_focus = self._schema.tables.get(focus.table) if focus else None
        if in_focus and (not tables or has_phrase(self._text, "pronouns")):
            is_other = any(t.is_scoped and not self._reaches(in_focus, t) for t in self._named)
            tables = tables if is_other else [in_focus, *tables]
        if tables:
            return self._lowest(tables)
        table = self._searched()
        return table if table and table.is_scoped else None

    def _lowest(self, tables: Sequence[Table]) -> Table:
        """The one that points to the others, or else the first."""
        return next((t for t in tables if all(self._reaches(t, other) for other in tables)), tables[0])

    def _reaches(self, table: Table, other: Table) -> bool:
        origins = (self._schema.origin_of(table.name, name)[0] for name in table.columns)
        return table is other or other.name in origins

    def _tables_of_named_rows(self) -> Iterator[Table]:
        for reading in (span.best for span in self._spans if span.best.role == "eq"):
            for table, column in self._origins(reading):
                if column in self._schema.tables[table].identifying:
                    yield self._schema.tables[table]

    def _origins(self, reading: Reading) -> list[tuple[str, str]]:
        """The tables and columns that the reading could be about."""
        having = (t for t in self._schema.tables.values() if reading.column in t.columns)
        origins = list(dict.fromkeys(self._schema.origin_of(table.name, reading.column) for table in having))
        if len(origins) < 2 or not reading.values or self._schema.columns[reading.column].type not in TEXTUAL:
            return origins
        tables = self._state.kb.tables
        return [(t, c) for t, c in origins if tables[t].rows_with(c, reading.value, 1)] or origins

    def _columns_for(self, reading: Reading, span: Span, table: Table) -> list[str]:
        """Several, where two foreign keys lead to the reading's table."""
        origins = self._origins(reading)
        columns = [c for c in table.columns.values() if self._schema.origin_of(table.name, c.name) in origins]
        own = next((column for column in columns if column.name == reading.column), None)
        if own and own.path:
            return [own.source if self._names_the_subject(reading, table) else own.name]
        beside = [c for c in columns if c.path and self._is_beside(span, without_key_word(c.path[-1]))]
        columns = beside or ([own] if own else columns)
        return [c.name for c in columns if len(c.path) == min(len(each.path) for each in columns)]

    def _in_table(self, span: Span, table: Table) -> Span:
        readings = []
        for reading in span.readings:
            if reading.role == "unknown" and (behind := self._behind_key(reading, span, table)):
                readings.append(behind)
            elif reading.column not in self._schema.columns or reading.role in UNCOVERED_ROLES:
                readings.append(reading)
            elif columns := self._columns_for(reading, span, table):
                share = reading.probability / len(columns)
                readings += [replace(reading, column=name, probability=share) for name in columns]
            elif self._act in SEARCHING:
                readings.append(Reading("wish", probability=reading.probability))
            else:
                readings.append(reading)
        return replace(span, readings=tuple(readings))

    def _names_the_subject(self, reading: Reading, table: Table) -> bool:
        """Where a table points to itself, 'the manager of Ann' asks about Ann, and not about her staff."""
        is_alone = sum(bool(span.best.values) for span in self._spans) == 1
        asks = self._act in (ASK, PICK) or any(span.best.role == "ask" for span in self._spans)
        is_question = asks and not has_phrase(self._text, "pronouns")
        is_own = self._schema.origin_of(table.name, reading.column)[0] == table.name
        return bool(reading.values) and is_alone and is_question and is_own

    def _behind_key(self, reading: Reading, span: Span, table: Table) -> Reading | None:
        """In 'a flight to France', no destination is called that, but it is a destination's country."""
        for link in self._state.kb.links(key_of(span.words)):
            if link.column in table.columns and table.columns[link.column].path[:1] == (reading.column,):
                return Reading("eq", link.column, (link.value,), probability=reading.probability)
        return None

    def _only_names(self, span: Span, table: Table) -> bool:
        words = [at for at, (start, _) in enumerate(self._places) if span.start <= start < span.end]
        return bool(words) and all(self._is_noun(at, table.name) for at in words)

    def _is_beside(self, span: Span, name: str, reach: int = _REACH) -> bool:
        inside = [at for at, (start, _) in enumerate(self._places) if span.start <= start < span.end] or [0]
        near = range(max(0, inside[0] - reach), min(len(self._stems), inside[-1] + 1 + reach))
        return any(self._is_noun(at, name) for at in near)

    def _is_name(self, span: Span) -> bool:
        column = self._schema.columns.get(span.best.column)
        return bool(span.best.values and column and column.type in TEXTUAL)

    def _place_of(self, table: Table) -> int:
        return next(at for at in range(len(self._stems)) if self._is_noun(at, table.name))

    def _is_noun(self, at: int, name: str) -> bool:
        """Whether the word is the last of a table's or a foreign key's name, as 'item' is of order_items."""
        return self._stems[at] == stem(name.rpartition("_")[2])
