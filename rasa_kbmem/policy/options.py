"""The clauses that a pointer may give a column: with values that the user said, or that stories supply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from rasa_kbmem.nlu.frame import NUMBER, PRONOUN, UNWANTED, Mention
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.query import ANY, COMPARISONS, ORDER, TAG_TESTS, Clause
from rasa_kbmem.schema.values import as_tags
from rasa_kbmem.state.dialogue_state import DialogueState, Heard

_MOST_MENTIONS = 8
_KEPT = "in latest query"


@dataclass
class Option:
    # A Selection, a table's name, or a tuple of clauses, which is empty for 'any value'.
    outcome: Any
    features: list[str]
    # Added to the network's score. It decides wherever the stories do not.
    prior: float = 0.0
    # The mentions that it takes its values from.
    sources: Sequence[Heard] = ()
    gold: float = 0.0


def mention_options(
    state: DialogueState, column: Column, operators: Sequence[str], may_list: bool, may_name_row: bool
) -> Iterator[Option]:
    """The options whose values the user said. With `may_list`, 'red or blue' is also one option."""
    is_bare = column.type is Type.NUMBER and not state.extractor.is_named(column.name)
    kind = NUMBER if is_bare else column.name
    heard = [
        h
        for h in state.request.heard
        if h.mention.column == kind
        and (may_name_row or not h.mention.names_row)
        and UNWANTED not in h.mention.labels
    ]
    lists = _lists(state, heard) if may_list else []
    for age, last in enumerate(reversed(heard[-_MOST_MENTIONS:])):
        for sources, operator in product([[last], *(each for each in lists if each[-1] is last)], operators):
            values = [column.value_of(each.mention.value, each.mention.unit) or "" for each in sources]
            if operator == ANY or not all(values) or (operator in COMPARISONS and len(sources) > 1):
                continue
            values = [tag for value in values for tag in as_tags(value)] if operator in TAG_TESTS else values
            clauses = tuple(Clause(column.name, operator, value) for value in values)
            if is_bare:
                options = _number_options(state, column, clauses, sources, age)
            else:
                # A later value corrects an earlier one, but the two ends of a range stand side by side.
                later = {each.step for each in heard if each.step > last.step}
                options = _value_options(
                    state, column, clauses, sources, age if operator in ("eq", "ne") else len(later)
                )
            is_part = (
                len(sources) == 1 and operator not in COMPARISONS and any(last in each for each in lists)
            )
            yield from (replace(each, prior=each.prior - 3.0) for each in options) if is_part else options


def constant_options(state: DialogueState, column: str, operators: Sequence[str] | None) -> Iterator[Option]:
    """The options that stories supply and the user's words call for, with one of `operators` if given."""
    for constant in state.ontology.constants.get(column, ()):
        clauses = (Clause(column, constant.operator, constant.value),)
        # A count or an offset is for one query. All else stays until the request ends.
        kept = [_KEPT] if (operators or column == ORDER) and _is_kept(state, clauses, exactly=False) else []
        heard = state.request.cues.intersection(constant.cues)
        is_called_for = kept or heard or not constant.cues
        if is_called_for and (operators is None or constant.operator in operators):
            features = ["constant", f"constant:{column}:{constant.operator}:{constant.value}", *kept]
            yield Option(
                clauses, features, 4.0 + 4.0 * len(heard) / len(constant.cues) if constant.cues else 0.0
            )


def _lists(state: DialogueState, heard: Sequence[Heard]) -> list[list[Heard]]:
    lists: list[list[Heard]] = []
    for each in heard:
        if lists and _continues_list(state, each.mention):
            lists[-1].append(each)
        else:
            lists.append([each])
    return [each for each in lists if len(each) > 1]


def _continues_list(state: DialogueState, mention: Mention) -> bool:
    if mention.gap is None:
        return False
    words = [word for word in mention.gap.split() if word not in ENGLISH["fillers"]]
    is_conjunction = len(words) == 1 and words[0] in ENGLISH["conjunctions"]
    return not mention.gap or is_conjunction or mention.gap in state.ontology.conjunctions


def _value_options(
    state: DialogueState, column: Column, clauses: tuple[Clause, ...], sources: Sequence[Heard], age: int
) -> Iterator[Option]:
    """The prior favours the latest value, with the plainest test or the one that it was queried with."""
    features, operator = _features(state, clauses, sources, age), clauses[0].operator
    old = [c for query in state.request.queries.values() for c in query.conditions if c.column == column.name]
    is_plain = operator == ("has" if column.type is Type.TAGS else "eq")
    prior = (
        (4.0 if is_plain else 2.0 if (operator, len(clauses)) == ("ne", 1) else 0.0) - min(age, 2) - 0.5 * age
    )
    same_test = tuple(clause for clause in old if clause.operator == operator)
    if state.is_queried(sources[0]) and clauses[0].value in (clause.value for clause in old):
        # Where the test has not changed, it has the whole of the earlier query's values.
        if clauses[0] in same_test:
            kept = dict.fromkeys([*features, _KEPT])
            yield Option(same_test, list(kept), 4.0 - min(age, 2) - 0.5 * age, sources)
        return
    yield Option(clauses, features, prior, sources)
    if operator in TAG_TESTS and not set(same_test) <= set(clauses):
        # Another tag adds to the earlier ones.
        yield Option(tuple(dict.fromkeys(same_test + clauses)), [*features, "added"], prior + 2, sources)


def _number_options(
    state: DialogueState, column: Column, clauses: tuple[Clause, ...], sources: Sequence[Heard], age: int
) -> Iterator[Option]:
    """A number has no column of its own, so its size, its unit and the words beside it must tell."""
    heard = sources[-1]
    mention, words = heard.mention, [*column.name.split("_"), *column.words]
    is_named = any(word[:3] == part[:3].lower() for word in mention.nearby for part in words)
    is_named |= bool(mention.unit and column.unit)
    if PRONOUN in mention.labels and not is_named:
        return
    in_range = column.name in _holders(state, mention)
    # A new number that only this column can hold replaces the one that was queried.
    new = (each for each in state.heard_since_query() if each.mention.column == NUMBER)
    claimed = [each for each in new if _holders(state, each.mention) == {column.name}]
    features = [*_features(state, clauses, sources, age), f"in range:{in_range}", f"named:{is_named}"]
    prior = 8.0 * (in_range + is_named / 2 - 1) - 0.5 * age + 2.0 * (heard in claimed)
    if state.is_queried(heard):
        prior += 8.0 * (_KEPT in features) - 4 - 8.0 * bool(claimed)
    yield Option(clauses, features, prior, sources)


def _features(
    state: DialogueState, clauses: Sequence[Clause], sources: Sequence[Heard], age: int
) -> list[str]:
    heard, column, operator = sources[0], clauses[0].column, clauses[0].operator
    mention = heard.mention
    features = [f"age:{min(age, 3)}", f"answered:{heard.answered_by}", f"queried:{state.is_queried(heard)}"]
    features += [f"operator:{operator}", *(f"label:{label}:{column}" for label in mention.labels)]
    is_double = any(
        other.step == heard.step and other.index != heard.index and other.mention.first == mention.first >= 0
        for other in state.request.heard
    )
    flags = {
        "in latest message": heard in state.latest,
        f"double:{column}": is_double,
        "several": len(sources) > 1,
        _KEPT: _is_kept(state, clauses, exactly=True),
    }
    features += [name for name, holds in flags.items() if holds]
    for word in filter(str.isalpha, mention.nearby):
        features += [f"beside:{word}:{operator}", f"beside:{word}:{column}"]
    # Where stories only ever test for equality, the words before a value have nothing to decide.
    has_other_tests = state.ontology.has_other_tests
    for distance, word in enumerate(mention.before):
        features += [f"before:{word}:{operator}", f"before {distance}:{word}:{operator}"] * has_other_tests
        features += [f"before {distance}:{word}:{column}"] * is_double
    return features


def _is_kept(state: DialogueState, clauses: Sequence[Clause], exactly: bool) -> bool:
    """Whether an open query has these clauses, and with `exactly` no more of the same test."""
    test, keys = (clauses[0].column, clauses[0].operator), {clause.key for clause in clauses}
    for query in state.request.queries.values():
        old = {clause.key for clause in query.clauses if (clause.column, clause.operator) == test}
        if keys == old or (keys < old and not exactly):
            return True
    return False


def _holders(state: DialogueState, number: Mention) -> set[str]:
    """The numeric columns that stories query, and whose range has the number."""
    holders = set()
    for table in state.kb.tables.values():
        for name in table.ranges.keys() & state.ontology.operators:
            column, (low, high) = table.schema.columns[name], table.ranges[name]
            bounds = column.type is Type.NUMBER and column.bounds(
                column.value_of(number.value, number.unit) or ""
            )
            if bounds and low <= bounds[0] <= high:
                holders.add(name)
    return holders
