"""Words the facts that a message asks for, for the slot kbmem_facts."""

from collections.abc import Sequence

from rasa_kbmem.dialogue import FACT_RESPONSE, BotTurn
from rasa_kbmem.nlu.english import PHRASES
from rasa_kbmem.parse import ASK, PICK
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.naming import noun_of
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import ID, Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.story_format import render, wording_of

_WORDING = PHRASES["facts"]
_MOST_DESCRIBED = 15


def facts_of(state: DialogueState, rows: Sequence[Row]) -> str | None:
    """Those that were asked for, or all for a row that was picked. None if a question's are not known."""
    meant = state.understanding
    if meant is None or (meant.act == PICK and not meant.asked):
        return _description(state, rows[-1])
    columns = list(dict.fromkeys([*(clause.column for clause in meant.checks), *meant.asked]))
    flags = [name for name in meant.asked if state.schema.columns[name].type is Type.YES_OR_NO]
    # 'Does it have a terrace?' and 'terrace?' are one question.
    checks = Query(meant.checks or tuple(Clause(name, "eq", "true") for name in flags if columns == [name]))
    sentences = []
    for row in rows:
        facts = [_fact(state, row, name, at == 0 and meant.act == ASK) for at, name in enumerate(columns)]
        if (
            checks.clauses
            and meant.act == ASK
            and all(clause.column in row.values for clause in checks.clauses)
        ):
            is_name = facts[0].startswith(state.schema.name_of(row)[1])
            verdict = _WORDING["true" if state.kb.fits(row, checks) else "false"]
            facts[0] = verdict.format(facts[0] if is_name else facts[0][0].lower() + facts[0][1:])
        sentences += facts
    return " ".join(sentences) if sentences or meant.act != ASK else None


def _fact(state: DialogueState, row: Row, name: str, names_row: bool) -> str:
    """In the domain's own words for the column, if it has any that the row can fill."""
    column, value = state.schema.columns[name], row.values.get(name)
    is_flag = column.type is Type.YES_OR_NO
    case = "unknown" if value is None else column.canonical(value) if is_flag else ""
    for response in (f"{FACT_RESPONSE}_{name}_{case}", f"{FACT_RESPONSE}_{name}"):
        text = state.ontology.texts.get(response)
        if text and all(each in row.values for each in wording_of([{"text": text}]).columns):
            return render(text, BotTurn(response, row.values))
    form = "unknown" if value is None else "flag" if is_flag else "first" if names_row else "further"
    label = state.schema.name_of(row)[1]
    if label.isdecimal() and row.table in state.schema.tables and state.schema.tables[row.table].is_scoped:
        label = f"{noun_of(row.table)} {label}"
    return _WORDING[form].format(column=column.label, name=label, value=(value or "").removesuffix("."))


def _description(state: DialogueState, row: Row) -> str:
    name = state.schema.name_of(row)[0]
    hidden = (ID, name, *(state.schema.columns[name].parts if name in state.schema.columns else ()))
    columns = (state.schema.columns_of(row.table).get(each, Column(each)) for each in row.values)
    lines = [
        f"- {c.label}: {row.values[c.name]}" for c in columns if c.name not in hidden and not c.is_joined
    ]
    return "\n".join(lines[:_MOST_DESCRIBED])
