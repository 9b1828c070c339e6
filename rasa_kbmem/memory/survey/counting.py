"""Fills the inventory from the stories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_kbmem.dialogue import LISTEN, BotTurn, Dialogue, Wording
from rasa_kbmem.errors import KBMemError, StoryError
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.matcher import Lexicon, learn_lexicon
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import as_number, as_truth
from rasa_kbmem.memory.inventory import Inventory, Use
from rasa_kbmem.memory.survey.aliases import learn_aliases
from rasa_kbmem.memory.survey.usage import Usage
from rasa_kbmem.memory.utterance import Reader


def survey(
    dialogues: Sequence[Dialogue], kb: KnowledgeBase, wordings: Mapping[str, Wording], lexicon: Lexicon
) -> Reader:
    """A reader that holds the stories' inventory, and has their messages read."""
    reader = Reader(kb, _draft(dialogues, kb, wordings, lexicon))
    usage = Usage(
        reader, {t.action for dialogue in dialogues for t in dialogue.bot_turns if t.row is not None}
    )
    for dialogue in dialogues:
        try:
            usage.read(dialogue)
        except KBMemError as problem:
            raise StoryError(dialogue.source, dialogue.name, problem) from None
    return reader.with_inventory(
        replace(reader.inventory, uses=usage.uses(), closers=usage.closers(), constants=usage.constants())
    )


def _draft(
    dialogues: Sequence[Dialogue], kb: KnowledgeBase, wordings: Mapping[str, Wording], lexicon: Lexicon
) -> Inventory:
    """All that can be told without following a conversation."""
    heard = [turn for dialogue in dialogues for turn in dialogue.user_turns]
    done = [turn for dialogue in dialogues for turn in dialogue.bot_turns]
    texts = [turn.text for turn in heard if turn.text]
    tables = tables_in(kb, dialogues)
    lexicon = replace(lexicon, values=_values_beyond_kb(kb, dialogues, tables))
    lexicon = replace(lexicon, synonyms=learn_aliases(dialogues, kb, lexicon))
    operators: dict[str, set[str]] = defaultdict(set)
    for condition in (c for turn in done if turn.query for c in turn.query.conditions):
        operators[condition.column].add(condition.operator)
    return Inventory(
        tables=tables,
        lexicon=learn_lexicon(kb, lexicon, texts),
        has_text=bool(texts),
        intents=_cues(dialogues),
        vector_width=max((len(turn.vector) for turn in heard if turn.vector is not None), default=0),
        texts={action: wording.text for action, wording in wordings.items()},
        continued=sorted(set(_continued(dialogues))),
        actions=sorted({LISTEN, *(turn.action for turn in done)}),
        uses=_uses(done, wordings),
        operators={column: sorted(used) for column, used in sorted(operators.items())},
    )


def _uses(done: Sequence[BotTurn], wordings: Mapping[str, Wording]) -> dict[str, Use]:
    on_rows = {turn.action for turn in done if turn.row is not None}
    asking = {turn.action for turn in done if turn.query is not None}
    lists = sorted((turn for turn in done if turn.listed), key=lambda turn: len(turn.listed))
    lengths = {turn.action: len(turn.listed) for turn in lists}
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
    return uses


def _continued(dialogues: Iterable[Dialogue]) -> Iterator[str]:
    for dialogue in dialogues:
        for first, second in pairwise(dialogue.steps):
            if isinstance(first.turn, BotTurn) and isinstance(second.turn, BotTurn):
                yield first.turn.action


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


def tables_in(kb: KnowledgeBase, dialogues: Sequence[Dialogue]) -> dict[str, dict[str, Kind]]:
    """The knowledge base's columns, and those that only the rows in stories have."""
    seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for step in (step for dialogue in dialogues for step in dialogue.steps):
        query = step.turn.query if isinstance(step.turn, BotTurn) else None
        if not query and not step.results:
            continue
        table = kb.table_name(query.table if query else None)
        if query and not kb.tables:
            columns = seen[table]
            for condition in query.conditions:
                columns[condition.column].add(condition.value)
        for row in step.results.whole_rows if step.results else ():
            for column, value in row.items():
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
        for condition in dialogue.conditions:
            key = key_of(condition.value)
            is_new = condition.column in text_columns and key not in values and not kb.readings(key)
            if is_new and dialogue.has_typed(condition.value):
                values[key] = [condition.column, condition.value]
    return values
