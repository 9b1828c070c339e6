"""Finds numbers, places in a list, dates and times in a message."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.nlu.frame import NUMBER, ORDINAL, PRONOUN, Mention
from rasa_kbmem.nlu.language import Language
from rasa_kbmem.nlu.matcher import Matched
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.dates import DATE_PATTERN, TIME_PATTERN, date_text
from rasa_kbmem.schema.numbers import as_amount, is_unit
from rasa_kbmem.schema.values import as_text

_PATTERNS = {
    kind: re.compile(rf"(?<![\w:/.-])(?:{pattern})(?!\w)", re.I)
    for kind, pattern in ((Type.DATE, DATE_PATTERN), (Type.TIME, TIME_PATTERN))
}


def dates_and_times(
    text: str, matched: Matched, columns: Sequence[Column], kb: KnowledgeBase
) -> Iterator[Mention]:
    """Each is a mention of all the `columns` of its type."""
    for column in columns:
        for found in _PATTERNS[column.type].finditer(text) if column.type in _PATTERNS else ():
            value = (
                column.canonical(found[0]) if column.bounds(found[0]) else _with_year(found[0], column, kb)
            )
            if value and (inside := matched.tokens_in(*found.span())):
                yield _with_nearby(Mention(column.name, value, first=inside[0], stop=inside[-1] + 1), matched)


def _with_year(day: str, column: Column, kb: KnowledgeBase) -> str | None:
    """For '3 March': the one year that puts it among the column's dates, or else the nearest to them."""
    ranges = [table.ranges[column.name] for table in kb.tables.values() if column.name in table.ranges]
    low, high = ranges[0] if ranges and ranges[0][0] <= ranges[0][1] else (date.today().toordinal(),) * 2
    years = range(date.fromordinal(int(low)).year, date.fromordinal(int(high)).year + 1)
    days = [measure for year in years if (measure := column.measure(f"{day} {year}"))]
    # Where several years fit, the latest is the likeliest.
    nearest = min(reversed(days), key=lambda each: max(int(low) - each, each - high, 0), default=None)
    return date_text(nearest) if nearest else None


def numbers(matched: Matched, others: Sequence[Mention], language: Language, as_words: bool) -> list[Mention]:
    """Those that are not part of the `others`. With `as_words`, 'twenty' counts as well as '20'."""
    tokens = matched.tokens
    found: list[Mention] = []
    for first, token in enumerate(tokens):
        pair = " ".join(tokens[first : first + 2])
        phrase, stop = (pair, first + 2) if " " in pair and pair in language.cardinals else (token, first + 1)
        if token in language.ordinals:
            mention = Mention(ORDINAL, str(language.ordinals[token]), first=first, stop=first + 1)
        elif as_words and phrase in language.cardinals:
            labels = (PRONOUN,) if language.cardinals[phrase] == 1 else ()
            mention = Mention(NUMBER, str(language.cardinals[phrase]), False, labels, first, stop)
        elif (
            not token.isalpha() and (amount := as_amount(token)) and (not amount.unit or is_unit(amount.unit))
        ):
            mention = Mention(NUMBER, as_text(amount.number), first=first, stop=first + 1, unit=amount.unit)
        else:
            continue
        clashes = [other for other in (*others, *found) if other.overlaps(mention)]
        if all((other.first, other.stop) == (first, mention.stop) and not mention.unit for other in clashes):
            beside = [
                *tokens[mention.stop : mention.stop + 1],
                *(t for t in tokens[:first][-1:] if not t.isalnum()),
            ]
            unit = mention.unit or next(filter(is_unit, beside), "")
            found.append(_with_nearby(replace(mention, unit=unit), matched))
    return found


def _with_nearby(mention: Mention, matched: Matched) -> Mention:
    return replace(mention, nearby=tuple(matched.tokens[max(0, mention.first - 3) : mention.stop + 1]))
