"""Reads all the stories once, checks them against the knowledge base, and fills the inventory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_kbmem.dialogue import LISTEN, BotTurn, Dialogue, UserTurn, Wording
from rasa_kbmem.errors import KBMemError, StoryError, suggest
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.matcher import Lexicon, learn_lexicon
from rasa_kbmem.knowledge.query import COMPARISONS, Condition, Query
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import as_number, as_truth, identity
from rasa_kbmem.memory.aliases import learn_aliases
from rasa_kbmem.memory.closers import Closers
from rasa_kbmem.memory.constants import Constants
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Constant, Inventory, Use
from rasa_kbmem.memory.utterance import Reader


def take_inventory(
    dialogues: Sequence[Dialogue], kb: KnowledgeBase, wordings: Mapping[str, Wording], lexicon: Lexicon
) -> Inventory:
    steps = [step for dialogue in dialogues for step in dialogue.steps]
    heard = [step.turn for step in steps if isinstance(step.turn, UserTurn)]
    done = [step.turn for step in steps if isinstance(step.turn, BotTurn)]
    texts = [turn.text for turn in heard if turn.text]
    tables = tables_in(kb, dialogues)
    lexicon = replace(lexicon, values=_values_beyond_kb(kb, dialogues, tables))
    lexicon = replace(lexicon, synonyms=learn_aliases(dialogues, kb, lexicon))
    on_rows = {turn.action for turn in done if turn.row is not None}
    asking = {turn.action for turn in done if turn.query is not None}
    lengths = {
        turn.action: len(turn.listed) for turn in sorted(done, key=lambda t: len(t.listed)) if turn.listed
    }
    uses = {}
    for action in sorted({*wordings, *(turn.action for turn in done)}):
        wording = wordings.get(action, Wording())
        use = Use.by_default(action, replace(wording, shows_list=wording.shows_list or action in lengths))
        if action in asking:
            use = Use(queries=True, said_columns=wording.columns)
        elif action in lengths:
            use = replace(use, list_length=lengths[action])
        elif action in on_rows:
            use = replace(use, acts_on_row=True)
        if use:
            uses[action] = use
    operators: dict[str, set[str]] = defaultdict(set)
    for condition in (c for turn in done if turn.query for c in turn.query.conditions):
        operators[condition.column].add(condition.operator)
    draft = Inventory(
        tables=tables,
        lexicon=learn_lexicon(kb, lexicon, texts),
        has_text=bool(texts),
        intents=_cues(dialogues),
        vector_width=max((len(turn.vector) for turn in heard if turn.vector is not None), default=0),
        texts={action: wording.text for action, wording in wordings.items()},
        continued=sorted(
            {first.action for first, second in _pairs(dialogues) if isinstance(second, BotTurn)}
        ),
        actions=sorted({LISTEN, *(turn.action for turn in done)}),
        uses=uses,
        operators={column: sorted(used) for column, used in sorted(operators.items())},
    )
    survey = _Survey(Reader(kb, draft), on_rows)
    for dialogue in dialogues:
        try:
            survey.read(dialogue)
        except KBMemError as problem:
            raise StoryError(dialogue.source, dialogue.name, problem) from None
    return replace(draft, uses=survey.uses(), closers=survey.closers(), constants=survey.constants())


class _Survey:
    def __init__(self, reader: Reader, on_rows: set[str]) -> None:
        self._reader = reader
        self._inventory = reader.inventory
        self._on_rows = on_rows
        # For each (action, column), how often the value was a row's, and how often the user's.
        self._from_row: Counter[tuple[str, str]] = Counter()
        self._from_user: Counter[tuple[str, str]] = Counter()
        self._offering: set[str] = set()
        self._constants = Constants()
        self._closers = Closers()

    def read(self, dialogue: Dialogue) -> None:
        conversation = Conversation(self._reader)
        asked_at = None
        for position, step in enumerate(dialogue.steps):
            turn = step.turn
            if isinstance(turn, BotTurn):
                use = self._inventory.uses.get(turn.action, Use())
                if use:
                    self._read_values(conversation, dialogue, turn, use)
                if asked_at is not None:
                    self._closers.note(conversation, dialogue.steps[asked_at:position], turn, use)
                if use.queries:
                    self._read_query(conversation, turn.query or Query())
                    asked_at = position
            conversation.add(step)
            if step.results:
                self._check_rows(
                    conversation, None, (row for row in step.results.rows if isinstance(row, str))
                )

    def uses(self) -> dict[str, Use]:
        uses = {}
        for action, use in self._inventory.uses.items():
            said = [c for c in use.row_columns if self._from_user[action, c] > self._from_row[action, c]]
            of_row = [column for column in use.row_columns if column not in said]
            on_row = bool(of_row) or action in self._on_rows
            use = replace(use, offers_rows=action in self._offering or bool(use.list_length))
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
        tables = self._inventory.tables
        if query.table is not None and query.table not in tables:
            raise KBMemError(f"there is no table '{query.table}'. {suggest(query.table, tables)}")
        if query.table is None and len(tables) > 1:
            raise KBMemError(
                f"a query does not say which table it asks. Set kbmem_table. {suggest('', tables)}"
            )
        columns = tables.get(query.table or next(iter(tables), ""), {})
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
        kept = set(conversation.query.conditions if conversation.query else ()).intersection(query.conditions)
        kept = kept if len(kept) > 1 else set()  # one condition alone does not show that the request goes on
        untyped = [c for c in query.conditions if conversation.mentioned_at(c) is None and c not in kept]
        self._constants.note_query(untyped, conversation.cues)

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
        if row is None or (row != conversation.meant and row in conversation.fresh):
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
            self._from_user[turn.action, column] += is_users or not (is_rows or self._is_of_one_row(column))

    def _is_of_one_row(self, column: str) -> bool:
        return any(column in table.naming for table in self._reader.kb.tables.values())

    def _check_value(
        self, conversation: Conversation, dialogue: Dialogue, turn: BotTurn, column: str
    ) -> None:
        value = turn.values[column]
        if not (
            any(table.rows_with(column, value, 1) for table in self._reader.kb.tables.values())
            or next(conversation.rows_with({column: value}), None)
            or _is_typed(value, dialogue)
            or identity(value) in (identity(c.value) for c in _conditions(dialogue))
        ):
            raise KBMemError(
                f"'{turn.action}' says kb_{column} = '{value}', which is in neither the knowledge base, the "
                "story's rows nor its dialogue. Correct the value, or add its row to the knowledge base "
                "or to the story's kbmem_results."
            )

    def _check_rows(self, conversation: Conversation, table: str | None, names: Iterable[str]) -> None:
        for name in names:
            if conversation.find_row(table, name) is None:
                raise KBMemError(
                    f"'{name}' is not the id or name of a row in the knowledge base or in the story's "
                    "kbmem_results. Correct it, or add the row."
                )


def _pairs(dialogues: Iterable[Dialogue]) -> Iterator[tuple[BotTurn, UserTurn | BotTurn]]:
    """Each bot turn with the turn after it."""
    for dialogue in dialogues:
        for first, second in pairwise(dialogue.steps):
            if isinstance(first.turn, BotTurn):
                yield first.turn, second.turn


def _cues(dialogues: Sequence[Dialogue]) -> dict[str, list[str]]:
    cues: dict[str, set[str]] = defaultdict(set)
    for dialogue in dialogues:
        action = LISTEN
        for turn in (step.turn for step in dialogue.steps):
            if isinstance(turn, BotTurn):
                action = turn.action
            elif turn.intent:
                cues[turn.intent].add(action)
    return {intent: sorted(actions) for intent, actions in sorted(cues.items())}


def _conditions(dialogue: Dialogue) -> Iterator[Condition]:
    for step in dialogue.steps:
        if isinstance(step.turn, BotTurn) and step.turn.query:
            yield from step.turn.query.conditions


def _is_typed(value: str, dialogue: Dialogue) -> bool:
    texts = (step.turn.text for step in dialogue.steps if isinstance(step.turn, UserTurn) and step.turn.text)
    return any(f" {key_of(value)} " in f" {key_of(text)} " for text in texts)


def tables_in(kb: KnowledgeBase, dialogues: Sequence[Dialogue]) -> dict[str, dict[str, Kind]]:
    """The knowledge base's columns, and those that only the rows in stories have."""
    seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for step in (step for dialogue in dialogues for step in dialogue.steps):
        query = step.turn.query if isinstance(step.turn, BotTurn) else None
        table = kb.table_name(query.table if query else None)
        if query and not kb.tables:
            columns = seen[table]
            for condition in query.conditions:
                columns[condition.column].add(condition.value)
        for row in step.results.rows if step.results else ():
            for column, value in () if isinstance(row, str) else row.items():
                seen[table][column].add(value)
    tables = kb.kinds
    for table, columns in seen.items():
        if table or len(seen) == 1:
            for column, values in columns.items():
                tables.setdefault(table, {}).setdefault(column, _kind_of(values))
    return tables


def _kind_of(values: set[str]) -> Kind:
    if all(as_number(value) is not None for value in values):
        return Kind.NUMBER
    return Kind.TRUTH if all(map(as_truth, values)) else Kind.TEXT


def _values_beyond_kb(
    kb: KnowledgeBase, dialogues: Sequence[Dialogue], tables: Mapping[str, Mapping[str, Kind]]
) -> dict[str, list[str]]:
    """Values that users in stories ask for and that no row has, so that they too are recognised."""
    text_columns = {
        name for columns in tables.values() for name, kind in columns.items() if kind is Kind.TEXT
    }
    values = {}
    for dialogue in dialogues:
        for condition in _conditions(dialogue):
            key = key_of(condition.value)
            is_new = condition.column in text_columns and key not in values and not kb.readings(key)
            if is_new and _is_typed(condition.value, dialogue):
                values[key] = [condition.column, condition.value]
    return values
