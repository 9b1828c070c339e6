"""Follows each story, checks its values against the knowledge base, and notes how its actions use them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from rasa_kbmem.dialogue import BotTurn, Dialogue
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.query import COMPARISONS, Condition, Query
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Constant, Use
from rasa_kbmem.memory.survey.closers import Closers
from rasa_kbmem.memory.survey.constants import Constants
from rasa_kbmem.memory.utterance import Reader


class Usage:
    def __init__(self, reader: Reader, on_rows: set[str]) -> None:
        self._reader = reader
        self._inventory = reader.inventory
        self._on_rows = on_rows
        # For each (action, column), how often the value was a row's, and how often the user's.
        self._from_row: Counter[tuple[str, str]] = Counter()
        self._from_user: Counter[tuple[str, str]] = Counter()
        self._picking: set[str] = set()
        self._offering: set[str] = set()
        self._constants = Constants()
        self._closers = Closers()

    def read(self, dialogue: Dialogue) -> None:
        conversation = Conversation(self._reader)
        asked_at = None
        for position, step in enumerate(dialogue.steps):
            turn = step.turn
            if isinstance(turn, BotTurn):
                use = self._inventory.use_of(turn.action)
                if use:
                    self._read_values(conversation, dialogue, turn, use)
                if asked_at is not None:
                    self._closers.note(conversation, dialogue.steps[asked_at:position], turn, use)
                if use.queries:
                    self._read_query(conversation, turn.query or Query())
                    asked_at = position
            conversation.add(step)
            if step.results:
                self._check_rows(conversation, None, step.results.ids)

    def uses(self) -> dict[str, Use]:
        uses = {}
        for action, use in self._inventory.uses.items():
            said = [c for c in use.row_columns if self._from_user[action, c] > self._from_row[action, c]]
            of_row = [column for column in use.row_columns if column not in said]
            on_row = bool(of_row) or action in self._on_rows
            use = replace(use, picks_rows=action in self._picking, offers_rows=action in self._offering)
            uses[action] = (
                replace(use, acts_on_row=on_row, row_columns=of_row, said_columns=said) if said else use
            )
        return uses

    def closers(self) -> list[str]:
        searching = {action for action, use in self.uses().items() if use.queries or use.list_length}
        return self._closers.among(set(self._inventory.actions) - searching)

    def constants(self) -> dict[str, list[Constant]]:
        uses = self.uses().items()
        return self._constants.by_column({(action, c) for action, use in uses for c in use.said_columns})

    def _read_query(self, conversation: Conversation, query: Query) -> None:
        self._check_query(query)
        kept = set((conversation.findings.query or Query()).conditions).intersection(query.conditions)
        goes_on = kept if len(kept) > 1 else ()  # one condition alone does not show that the request does
        untyped = [c for c in query.conditions if conversation.mentioned_at(c) is None and c not in goes_on]
        self._constants.note_query(untyped, kept, conversation.cues)

    def _check_query(self, query: Query) -> None:
        tables = self._inventory.tables
        if query.table is not None and query.table not in tables:
            raise KBMemError(f"there is no table '{query.table}'. {suggest(query.table, tables)}")
        if query.table is None and len(tables) > 1:
            raise KBMemError(
                f"a query does not say which table it asks. Set kbmem_table. {suggest('', tables)}"
            )
        columns = self._inventory.columns_of(query.table)
        for condition in query.conditions:
            if condition.column not in columns:
                raise KBMemError(
                    f"its query asks for '{condition.column}', which is not a column. "
                    f"{suggest(condition.column, columns)}"
                )
            if condition.operator in COMPARISONS and columns[condition.column] is not Kind.NUMBER:
                raise KBMemError(
                    f"its query compares '{condition.column}' with '{condition.operator}', but that column "
                    "holds text. Make every cell of it a number, or leave the cell empty."
                )

    def _read_values(self, conversation: Conversation, dialogue: Dialogue, turn: BotTurn, use: Use) -> None:
        self._check_rows(conversation, turn.table, [*turn.listed, *([] if turn.row is None else [turn.row])])
        columns = [*use.row_columns, *use.said_columns]
        given = {column: turn.values[column] for column in columns if column in turn.values}
        typed = {c for c, v in given.items() if conversation.mentioned_at(Condition(c, "eq", v)) is not None}
        names = {cell.mention.column for cell in conversation.cells if cell.mention.names_row}
        # A row is spoken of only if some value points at it, or it is already under discussion.
        anchors = {c: v for c, v in given.items() if c not in typed or c in names}
        if turn.row is not None or not given:
            row = next(iter(conversation.rows_in(turn, use)), None)
        else:
            row = next(conversation.rows_with(anchors, turn.table), None) if anchors else conversation.meant
        if row is None or row != conversation.meant:
            self._picking.add(turn.action)
            if row is None or row in conversation.findings.fresh:
                self._offering.add(turn.action)
        for column in columns:
            value = given.get(column)
            if value is None:
                is_rows, is_users = row is not None, column in conversation.wishes()
                if not is_rows and not is_users:
                    raise KBMemError(
                        f"'{turn.action}' says {{kb_{column}}}, but no row is under discussion yet. "
                        f"Set kb_{column} or kbmem_row in a slot_was_set step just before the action."
                    )
            else:
                is_rows, is_users = row is not None and row.has(column, value), column in typed
                if not is_users:
                    self._constants.note_reply(turn.action, Condition(column, "eq", value))
                if not is_rows and not is_users:
                    self._check_value(conversation, dialogue, turn, column)
            self._from_row[turn.action, column] += is_rows
            self._from_user[turn.action, column] += is_users or not (
                is_rows or self._reader.kb.is_naming(column)
            )

    def _check_value(
        self, conversation: Conversation, dialogue: Dialogue, turn: BotTurn, column: str
    ) -> None:
        value = turn.values[column]
        if not (
            self._reader.kb.has(column, value)
            or next(conversation.rows_with({column: value}), None)
            or dialogue.has_typed(value)
            or identity(value) in (identity(c.value) for c in dialogue.conditions)
        ):
            raise KBMemError(
                f"'{turn.action}' says kb_{column} = '{value}', which is in neither the knowledge base, the "
                "story's rows nor its dialogue. Correct the value, or add its row to the knowledge base "
                "or to the story's kbmem_results."
            )

    def _check_rows(self, conversation: Conversation, table: str | None, names: Iterable[str]) -> None:
        for name in names:
            if conversation.findings.find_row(table, name) is None:
                raise KBMemError(
                    f"'{name}' is not the id or name of a row in the knowledge base or in the story's "
                    "kbmem_results. Correct it, or add the row."
                )
