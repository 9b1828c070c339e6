"""Builds the ontology from the stories."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_kbmem.analysis.actions import ActionAnalysis
from rasa_kbmem.analysis.aliases import learn_aliases
from rasa_kbmem.analysis.slot_clauses import required_clauses
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import GONE_RESPONSE, LISTEN, QUERY_RESPONSE, BotTurn, Dialogue, Wording
from rasa_kbmem.errors import KBMemError, StoryError
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.matcher import learn_lexicon
from rasa_kbmem.ontology import ActionSpec, Lexicon, Ontology
from rasa_kbmem.schema.column import NAMED, Type
from rasa_kbmem.schema.inference import infer_column
from rasa_kbmem.schema.query import ANY, MODIFIERS, TAG_TESTS
from rasa_kbmem.schema.tables import Schema, Table
from rasa_kbmem.schema.text import key_of


def analyse(
    dialogues: Sequence[Dialogue], kb: KnowledgeBase, wordings: Mapping[str, Wording], language: str
) -> MentionExtractor:
    """An extractor that holds the stories' ontology, and has already extracted their messages."""
    extractor = MentionExtractor(kb, _draft(dialogues, kb, wordings, language))
    analysis = ActionAnalysis(extractor)
    for dialogue in dialogues:
        try:
            analysis.follow(dialogue)
        except KBMemError as problem:
            raise StoryError(dialogue.source, dialogue.name, problem) from None
    return extractor.with_ontology(analysis.ontology())


def _draft(
    dialogues: Sequence[Dialogue], kb: KnowledgeBase, wordings: Mapping[str, Wording], language: str
) -> Ontology:
    """The part of the ontology that needs no state tracking."""
    messages = [turn for dialogue in dialogues for turn in dialogue.user_turns]
    turns = [turn for dialogue in dialogues for turn in dialogue.bot_turns]
    texts = [turn.text for turn in messages if turn.text]
    schema = schema_in(kb, dialogues)
    lexicon = Lexicon(language, values=_values_beyond_kb(kb, dialogues, schema))
    lexicon = replace(lexicon, synonyms=learn_aliases(dialogues, kb, lexicon))
    operators: dict[str, set[str]] = defaultdict(set)
    listed: set[str] = set()
    for query in map(schema.canonical, {turn.query for turn in turns if turn.query}):
        tests = Counter((c.column, c.operator) for c in query.clauses if c.column not in MODIFIERS)
        for (column, operator), count in tests.items():
            operators[column].add(operator)
            listed.update([column] if count > 1 else [])
    pairs = ((one.turn, other.turn) for dialogue in dialogues for one, other in pairwise(dialogue.steps))
    return Ontology(
        schema=schema,
        lexicon=learn_lexicon(kb, lexicon, texts),
        has_text=bool(texts),
        intents=_actions_before_intents(dialogues),
        vector_width=max((len(turn.vector) for turn in messages if turn.vector is not None), default=0),
        texts={action: wording.text for action, wording in wordings.items()},
        continued=sorted({a.action for a, b in pairs if isinstance(a, BotTurn) and isinstance(b, BotTurn)}),
        actions=sorted({LISTEN, *(turn.action for turn in turns)}),
        specs=_specs(turns, wordings),
        operators={column: sorted(used) for column, used in sorted(operators.items())},
        listed_columns=sorted(listed),
        required=required_clauses(dialogues, schema),
    )


def _specs(turns: Sequence[BotTurn], wordings: Mapping[str, Wording]) -> dict[str, ActionSpec]:
    on_rows = {turn.action for turn in turns if turn.row is not None}
    asking = {turn.action for turn in turns if turn.query is not None}
    lists = sorted((turn for turn in turns if turn.listed), key=lambda turn: len(turn.listed))
    lengths = {turn.action: len(turn.listed) for turn in lists}
    specs = {}
    for action in sorted({*wordings, *(turn.action for turn in turns)} - {GONE_RESPONSE}):
        wording = wordings.get(action, Wording())
        spec = ActionSpec.by_default(
            action, replace(wording, shows_list=wording.shows_list or action in lengths)
        )
        if action in asking:
            spec = ActionSpec.by_default(QUERY_RESPONSE, wording)
        elif action in lengths:
            spec = replace(spec, list_length=lengths[action])
        elif action in on_rows:
            spec = replace(spec, acts_on_row=True)
        if spec:
            specs[action] = spec
    return specs


def _actions_before_intents(dialogues: Sequence[Dialogue]) -> dict[str, list[str]]:
    before: dict[str, set[str]] = defaultdict(set)
    for dialogue in dialogues:
        action = LISTEN
        for turn in (step.turn for step in dialogue.steps):
            if isinstance(turn, BotTurn):
                action = turn.action
            elif turn.intent:
                before[turn.intent].add(action)
    return {intent: sorted(actions) for intent, actions in sorted(before.items())}


def schema_in(kb: KnowledgeBase, dialogues: Sequence[Dialogue]) -> Schema:
    """The knowledge base's schema, with the columns that only the rows and queries in stories have."""
    cells: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    tags = set()
    for dialogue in dialogues:
        table = kb.schema.table_name(None)
        for step in dialogue.steps:
            if query := isinstance(step.turn, BotTurn) and step.turn.query:
                table = kb.schema.table_name(query.table)
                for clause in (c for c in query.clauses if c.column not in MODIFIERS and not kb.tables):
                    cells[table][clause.column].update(
                        [] if clause.operator == ANY or clause.slot else [clause.value]
                    )
                    tags.update([clause.column] if clause.operator in TAG_TESTS else [])
            for row in step.results.whole_rows if step.results else ():
                for column, value in row.items():
                    cells[table][column].add(value)
    tables = {
        table: Table(
            table, {c: infer_column(c, sorted(v), Type.TAGS if c in tags else None) for c, v in each.items()}
        )
        for table, each in cells.items()
        if table or len(cells) == 1
    }
    return kb.schema.extended(Schema(tables))


def _values_beyond_kb(
    kb: KnowledgeBase, dialogues: Sequence[Dialogue], schema: Schema
) -> dict[str, list[str]]:
    """Values that users in stories ask for and that no row has, so that they too are recognised."""
    named = {name for name, column in schema.columns.items() if column.type in NAMED}
    # A user may lack the rows that have them.
    scoped = {name for table in kb.schema.tables.values() if table.is_scoped for name in table.columns}
    values = {}
    for dialogue in dialogues:
        for clause in dialogue.conditions:
            key = key_of(clause.value)
            is_new = (
                clause.column in named
                and key not in values
                and (clause.column in scoped or not kb.links(key))
            )
            if is_new and not clause.slot and dialogue.has_typed(clause.value):
                values[key] = [clause.column, clause.value]
    return values
