"""Where a bot's own stories and examples overrule the parser."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rasa_kbmem.dialogue import UserTurn
from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.nlu.frame import Mention
from rasa_kbmem.nlu.language import language
from rasa_kbmem.nlu.matcher import Matched
from rasa_kbmem.nlu.parser.values import is_content
from rasa_kbmem.ontology import Constant, Lexicon, Ontology
from rasa_kbmem.parse import (
    CONTEXT,
    PLACE_ROLES,
    RANKING_ROLES,
    SEARCHING,
    UNCOVERED_ROLES,
    VALUE_ROLES,
    WAIT,
    Parse,
    Reading,
    Span,
)
from rasa_kbmem.schema.query import AGGREGATE, ORDER
from rasa_kbmem.schema.text import key_of, tokenize
from rasa_kbmem.schema.values import as_number, as_text

_NEGATION_REACH = 12  # characters
_MANY_WORDS, _BEYOND_DOUBT = 1_000, 0.9


def is_covered(matched: Matched, lexicon: Lexicon) -> bool:
    """Whether the stories are many and have each of the message's words, so that the parser has no say."""
    is_known = (word in lexicon.words or word[0].isdigit() for word in matched.plain_words())
    return lexicon.size >= _MANY_WORDS and all(is_known)


def is_taught(matched: Matched, parse: Parse, lexicon: Lexicon) -> bool:
    """Whether the stories can be trusted with the message. The more of them there are, the more they can."""
    if is_covered(matched, lexicon):
        return True
    if parse.spans and len(parse.having(*PLACE_ROLES)) == len(parse.spans):
        return False  # 'the previous one' means the same in every bot, and a few stories teach it less surely
    if lexicon.size < _MANY_WORDS:
        return matched.pairs() <= lexicon.pair_set
    sure = (span for span in parse.spans if span.best.probability >= _BEYOND_DOUBT)
    is_plain = not any(span.follows_or or span.best.role not in ("eq", "ask") for span in sure)
    # The latest value wins in any bot, so it copes with 'red, no sorry, blue'.
    return (is_plain and parse.act != WAIT) or has_phrase(" ".join(matched.tokens), "corrections")


def without_known_wishes(parse: Parse, text: str, lexicon: Lexicon) -> Parse:
    """Words that the bot was trained on are no wish that it cannot meet, unless they are negated."""

    def is_known(span: Span) -> bool:
        words = [word for word in tokenize(span.words)[0] if is_content(word)]
        return (
            all(word in lexicon.words and word.isalpha() for word in words)
            and bool(words)
            and not _is_negated(span, text)
        )

    return _without(parse, [span for span in parse.having(*UNCOVERED_ROLES) if is_known(span)])


def overruled(
    parse: Parse, turn: UserTurn, ontology: Ontology, cues: Collection[str]
) -> tuple[Parse, set[str]]:
    """The parse without the spans that stories or entities explain, and the `cues` that it disproves."""
    text, disproved, explained = turn.text or "", set[str](), []
    spans = sorted([*parse.spans, *_passed_over(parse, text, ontology)], key=lambda span: span.start)
    parse = replace(parse, spans=tuple(_with_taught_test(span, text, ontology) for span in spans))
    for column, constant in _cued(ontology, cues):
        # In a few stories, every word of a request looks like a cue. The rarest is the one that means it.
        cue = min(constant.cues, key=lambda each: (each[0] == "/", " " in each, language("en").zipf(each)))
        spans = [span for span in parse.spans if cue in tokenize(span.words)[0]]
        is_vague = all(
            s.best.role in (*UNCOVERED_ROLES, "low", "high") and not _is_negated(s, text) for s in spans
        )
        is_parsed = any(_is_about(span, column) for span in parse.spans if span not in spans)
        is_heard = cue in cues or any(each[0] == "/" for each in constant.cues if each in cues)
        if is_heard and is_vague and not is_parsed and column != AGGREGATE:
            explained += spans
        else:
            disproved.update(constant.cues)
    taken = [
        entity.span for entity in turn.entities if entity.span and entity.type not in ontology.schema.columns
    ]
    explained += [
        s for s in parse.having(*UNCOVERED_ROLES) if any(a < s.end and s.start < b for a, b in taken)
    ]
    return without_known_wishes(_without(parse, explained), text, ontology.lexicon), disproved


def with_unknown_values(parse: Parse, guessed: Sequence[Mention]) -> Parse:
    """A new word that stands where stories have a column's values is looked for there, and is not found."""
    readings = {m.value: Reading("eq", m.column, (m.value,)) for m in guessed if not m.names_row}
    spans = (
        replace(span, readings=(readings[key_of(span.words)],))
        if span.best.role == "unknown" and key_of(span.words) in readings
        else span
        for span in parse.spans
    )
    return replace(parse, spans=tuple(spans))


def _passed_over(parse: Parse, text: str, ontology: Ontology) -> Iterator[Span]:
    """The numbers in a search that the parser took for no constraint, though they follow a story's cue."""
    tokens, places = tokenize(text if parse.act in SEARCHING else "")
    for before, token, (start, end) in zip(tokens, tokens[1:], places[1:], strict=False):
        is_cued = token.isdigit() and ontology.number_cues.get(before, ("", ""))[1] in VALUE_ROLES
        if is_cued and not any(span.start < end and start < span.end for span in parse.spans):
            yield Span(token, start, end, (Reading("eq", CONTEXT, (token,)),))


def _with_taught_test(span: Span, text: str, ontology: Ontology) -> Span:
    """Where stories show that 'for 4' means at least four seats, a number after 'for' does."""
    before = tokenize(text[: span.start])[0][-1:]
    column, operator = ontology.number_cues.get(before[0], ("", "")) if before else ("", "")
    best, number = span.best, as_number(span.words)
    is_open = best.role in UNCOVERED_ROLES or (best.role == "eq" and best.column in (column, CONTEXT))
    value = best.value or (as_text(number) if number is not None else "")
    if not (is_open and value and operator in VALUE_ROLES):
        return span
    return replace(span, readings=(Reading(operator, column, (value,)),))


def _cued(ontology: Ontology, cues: Collection[str]) -> Iterator[tuple[str, Constant]]:
    for column, constants in ontology.constants.items():
        yield from ((column, each) for each in constants if any(cue in cues for cue in each.cues))


def _is_about(span: Span, column: str) -> bool:
    if span.best.role in UNCOVERED_ROLES:
        return False
    return span.best.role in RANKING_ROLES if column == ORDER else span.best.column == column


def _is_negated(span: Span, text: str) -> bool:
    return has_phrase(text[max(0, span.start - _NEGATION_REACH) : span.start], "negations")


def _without(parse: Parse, spans: Sequence[Span]) -> Parse:
    return replace(parse, spans=tuple(span for span in parse.spans if span not in spans))
