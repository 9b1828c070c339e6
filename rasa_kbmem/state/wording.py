"""Puts queries and readings into English words."""

from collections import defaultdict
from collections.abc import Sequence

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.nlu.english import PHRASES
from rasa_kbmem.parse import Reading
from rasa_kbmem.schema.column import TEXTUAL, Column, Type
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import is_currency, written_like
from rasa_kbmem.schema.query import ALTERNATIVES, ORDER, Clause, Query
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.state.edits import clauses_of

_TIMES = (Type.DATE, Type.TIME, Type.WEEKDAY)


def listed(items: Sequence[str], conjunction: str) -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def query_in_words(query: Query, kb: KnowledgeBase) -> str:
    """As in 'Thai or Indian, under £30'."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for clause in query.conditions:
        groups[clause.column, clause.operator].append(clause.value)
    columns = kb.schema.columns
    parts = [
        _test_in_words(columns.get(name, Column(name)), operator, values, kb)
        for (name, operator), values in groups.items()
    ] or [PHRASES["everything"]]
    if (order := query.modifier(ORDER)) and order.value in columns:
        wording = PHRASES["orders_of_time" if columns[order.value].type in _TIMES else "orders"]
        parts.append(wording[order.operator].format(columns[order.value].label))
    return ", ".join(parts)


def reading_in_words(reading: Reading, kb: KnowledgeBase) -> str:
    if reading.role in PHRASES["roles"]:
        return PHRASES["roles"][reading.role].format(
            kb.schema.columns.get(reading.column, Column(reading.column)).label
        )
    column = kb.schema.columns.get(reading.column) or kb.schema.unstored[reading.column]
    clauses = clauses_of(reading, column) or [Clause(column.name, "ne", reading.value)]
    return query_in_words(Query(tuple(clauses)), kb)


def _test_in_words(column: Column, operator: str, values: Sequence[str], kb: KnowledgeBase) -> str:
    if column.type is Type.YES_OR_NO:
        is_wanted = (column.canonical(values[0]) == "true") == (operator == "eq")
        return f"{column.label}: {'yes' if is_wanted else 'no'}"
    wording = PHRASES["tests"] | (PHRASES["tests_of_time"] if column.type in _TIMES else {})
    conjunction = "or" if operator in (*ALTERNATIVES, "ne", "lacks") else "and"
    test = wording[operator].format(listed([_as_written(value, column, kb) for value in values], conjunction))
    # The column goes without saying where no other could hold the value.
    if column.type in TEXTUAL:
        is_plain = all(len(kb.links(key_of(value))) <= 1 for value in values)
    else:
        is_plain = [each for each in kb.schema.columns.values() if is_currency(each.unit)] == [column]
    return test if is_plain else f"{column.label} {test}"


def _as_written(value: str, column: Column, kb: KnowledgeBase) -> str:
    number = as_number(value)
    if column.type is not Type.NUMBER or number is None or not column.unit or round(number, 2) != number:
        return value
    rows = (row for table in kb.tables.values() for row in table.rows(Query(), 3, (column.name,)))
    text = written_like(number, column.unit, column.decimal_mark, (row.values[column.name] for row in rows))
    digits, _, code = text.rpartition(" ")
    # Where the cells are bare numbers, and config.yml or the header gives the currency.
    signs = ENGLISH["currencies"].get(code.lower())
    return signs[0] + digits if signs and not signs[0].isalpha() else text
