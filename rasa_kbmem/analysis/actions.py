"""Tracks each story, and notes where its actions take their values from."""

from collections import Counter, defaultdict
from dataclasses import replace

from rasa_kbmem.analysis.constants import Constants
from rasa_kbmem.analysis.request_ends import RequestEnds
from rasa_kbmem.analysis.validation import check_query, check_rows, check_value
from rasa_kbmem.dialogue import BotTurn, Dialogue, UserTurn
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.frame import NUMBER
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import rows_in, rows_with
from rasa_kbmem.state.update import update


class ActionAnalysis:
    def __init__(self, extractor: MentionExtractor) -> None:
        self._extractor, self._draft = extractor, extractor.ontology
        # For each (action, column), how often the value was a row's, and how often the user's.
        self._from_row: Counter[tuple[str, str]] = Counter()
        self._from_user: Counter[tuple[str, str]] = Counter()
        # The actions that ever set kbmem_row, turn to another row, and offer a new one.
        self._on_rows: set[str] = set()
        self._picking: set[str] = set()
        self._offering: set[str] = set()
        self._conjunctions: set[str] = set()
        self._number_cues: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self._constraining_intents: set[str | None] = set()
        self._constants = Constants()
        self._ends = RequestEnds()

    def follow(self, dialogue: Dialogue) -> None:
        state, asked_at = DialogueState(self._extractor), None
        for position, step in enumerate(dialogue.steps):
            turn = step.turn
            if isinstance(turn, BotTurn):
                spec = self._draft.spec_of(turn.action)
                if spec:
                    self._note_values(state, dialogue, turn, spec)
                if asked_at is not None:
                    self._ends.note(state, dialogue.steps[asked_at:position], turn, spec)
                if spec.queries:
                    self._note_query(state, turn.query or Query())
                    asked_at = position
            state = update(state, step)
            if isinstance(turn, UserTurn) and any(mention.is_constraint for mention in state.frame.mentions):
                self._constraining_intents.add(turn.intent)
            if step.results:
                check_rows(state, None, step.results.ids)

    def ontology(self) -> Ontology:
        specs = {action: self._spec(action, spec) for action, spec in self._draft.specs.items()}
        searching = {action for action, spec in specs.items() if spec.queries or spec.list_length}
        repeated = {(action, column) for action, spec in specs.items() for column in spec.said_columns}
        return replace(
            self._draft,
            specs=specs,
            plain_intents=[
                intent for intent in self._draft.intents if intent not in self._constraining_intents
            ],
            request_ends=self._ends.among(set(self._draft.actions) - searching),
            constants=self._constants.by_column(repeated),
            conjunctions=sorted(self._conjunctions),
            number_cues={word: min(tests) for word, tests in self._number_cues.items() if len(tests) == 1},
        )

    def _spec(self, action: str, spec: ActionSpec) -> ActionSpec:
        spec = replace(spec, picks_rows=action in self._picking, offers_rows=action in self._offering)
        said = [c for c in spec.row_columns if self._from_user[action, c] > self._from_row[action, c]]
        of_row = [column for column in spec.row_columns if column not in said]
        on_row = bool(of_row) or action in self._on_rows or spec.says_facts
        return replace(spec, acts_on_row=on_row, row_columns=of_row, said_columns=said) if said else spec

    def _note_query(self, state: DialogueState, query: Query) -> None:
        check_query(state.schema, query)
        query = state.schema.canonical(query)
        kept = set((state.results.query or Query()).clauses).intersection(query.clauses)
        goes_on = kept if len(kept) > 1 else ()  # one clause alone does not show that the request does
        sources = {clause: state.source_of(clause) for clause in query.clauses}
        untyped = [clause for clause, heard in sources.items() if heard is None and clause not in goes_on]
        self._constants.note_query(untyped, kept, state.request.cues)
        lists = Counter((clause.column, clause.operator) for clause in query.conditions)
        for clause, heard in sources.items():
            if heard and heard.mention.column == NUMBER and heard.mention.before:
                self._number_cues[heard.mention.before[0]].add((clause.column, clause.operator))
            if heard and heard.mention.gap and lists[clause.column, clause.operator] > 1:
                self._conjunctions.add(heard.mention.gap)

    def _note_values(self, state: DialogueState, dialogue: Dialogue, turn: BotTurn, spec: ActionSpec) -> None:
        check_rows(state, turn.table, [*turn.listed, *([] if turn.row is None else [turn.row])])
        self._on_rows.update([] if turn.row is None else [turn.action])
        columns = [*spec.row_columns, *spec.said_columns]
        given = {column: turn.values[column] for column in columns if column in turn.values}
        typed = {column for column, value in given.items() if state.source_of(Clause(column, "eq", value))}
        names = {heard.mention.column for heard in state.history.heard if heard.mention.names_row}
        # A row is spoken of only if some value points at it, or it is already in focus.
        anchors = {column: value for column, value in given.items() if column not in typed or column in names}
        if turn.row is not None or not given:
            row = next(iter(rows_in(state, turn)), None)
        else:
            row = next(rows_with(state, anchors, turn.table), None) if anchors else state.focus.row
        if row is None or row != state.focus.row:
            self._picking.add(turn.action)
            if row is None or state.results.is_fresh(row):
                self._offering.add(turn.action)
        for column in columns:
            value = given.get(column)
            if value is None:
                is_rows, is_users = row is not None, column in state.request.constraints
                if not is_rows and not is_users:
                    raise KBMemError(
                        f"'{turn.action}' says {{kb_{column}}}, but no row is under discussion yet. "
                        f"Set kb_{column} or kbmem_row in a slot_was_set step just before the action."
                    )
            else:
                is_rows, is_users = row is not None and row.has(column, value), column in typed
                if not is_users:
                    self._constants.note_reply(turn.action, Clause(column, "eq", value))
                if not is_rows and not is_users:
                    check_value(state, dialogue, turn, column)
            self._from_row[turn.action, column] += is_rows
            self._from_user[turn.action, column] += is_users or not (is_rows or state.kb.identifies(column))
