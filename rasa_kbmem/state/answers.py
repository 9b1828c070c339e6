"""Takes a message as the answer to the bot's question about the one before it."""

from collections.abc import Sequence
from dataclasses import replace

from rasa_kbmem.nlu.english import split_words, stem
from rasa_kbmem.nlu.parser.values import is_content
from rasa_kbmem.parse import ACCEPT, NEXT, REFUSE, WAIT, Parse
from rasa_kbmem.state.understanding import CANNOT_USE, Choice, Understanding

_MOST_OTHER_WORDS = 1


def completed(earlier: Understanding, parse: Parse, text: str) -> Parse | None:
    """The earlier message's parse with its doubt removed, or None if this message is no answer."""
    doubt, spans = earlier.doubt, earlier.parse.spans
    if doubt is None:
        return None
    if choice := _chosen(doubt.choices, parse, text):
        chosen = (
            replace(s, readings=(choice.reading,)) if at in doubt.spans else s for at, s in enumerate(spans)
        )
        return replace(earlier.parse, spans=tuple(chosen))
    if parse.act in (REFUSE, WAIT) and not parse.spans:
        return Parse(WAIT)
    lifts = bool(parse.spans) and len(parse.having("any")) == len(parse.spans)
    if doubt.kind == CANNOT_USE and ((parse.act in (ACCEPT, NEXT) and not parse.spans) or lifts):
        return replace(earlier.parse, spans=tuple(s for at, s in enumerate(spans) if at not in doubt.spans))
    return None


def _chosen(choices: Sequence[Choice], parse: Parse, text: str) -> Choice | None:
    """By a yes, by its place, or by words or a column that only it has."""
    if not choices:
        return None
    if len(choices) == 1 and parse.act == ACCEPT and not parse.spans:
        return choices[0]
    words = split_words(text)[0]
    stems, labels = set(map(stem, words)), [set(map(stem, split_words(each.label)[0])) for each in choices]
    others = [word for word in words if is_content(word) and stem(word) not in set().union(*labels)]
    if len(others) > _MOST_OTHER_WORDS or parse.act in (REFUSE, WAIT) or any(map(str.isdigit, others)):
        return None
    shared = set.intersection(*labels) if len(labels) > 1 else set()
    scores = [len(stems & label - shared) for label in labels]
    if not any(scores) and len(parse.spans) == 1:
        best = parse.spans[0].best
        place = len(choices) if best.role == "last" else int(best.value or 0) if best.role == "place" else 0
        is_column = best.role in ("ask", "any") and best.column
        scores = [at == place or (is_column == each.reading.column) for at, each in enumerate(choices, 1)]
    elif others and len(choices) == 1:
        return None
    return choices[scores.index(max(scores))] if max(scores) and scores.count(max(scores)) == 1 else None
