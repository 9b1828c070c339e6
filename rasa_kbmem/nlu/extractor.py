"""Turns a message into a Frame: finds its values, and puts their types in their place."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise, takewhile

from cachetools import LRUCache

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import Entity, UserTurn
from rasa_kbmem.nlu.frame import NUMBER, ORDINAL, UNWANTED, Frame, Mention
from rasa_kbmem.nlu.language import GRAMMATICAL
from rasa_kbmem.nlu.matcher import Matched, Matcher, neighbours_of
from rasa_kbmem.nlu.overruling import is_covered, is_taught, overruled, with_unknown_values
from rasa_kbmem.nlu.quantities import dates_and_times, numbers
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.parse import OTHER, VALUE_ROLES, Parse
from rasa_kbmem.schema.column import NAMED, Type
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_number, identity

# A word more frequent than this is not taken for a value that the knowledge base lacks.
_RAREST_PLAIN_WORD = 5.0

# The (column, value) names of rows that a story or an action gave, and the knowledge base lacks.
Names = tuple[tuple[str, str], ...]


class MentionExtractor:
    """For one version of the knowledge base."""

    def __init__(self, kb: KnowledgeBase, ontology: Ontology) -> None:
        self.kb = kb
        self.ontology = ontology
        self.schema = kb.schema.extended(ontology.schema)
        self.matcher = Matcher(kb, ontology.lexicon)
        self._queried = [column for name, column in self.schema.columns.items() if name in ontology.operators]
        self._reads_number_words = any(column.type is Type.NUMBER for column in self._queried)
        self._frames: LRUCache[tuple[UserTurn, Names], Frame] = LRUCache(50_000)
        self._covered: LRUCache[tuple[str, object], bool] = LRUCache(10_000)
        self._turn = kb.turn

    def with_ontology(self, ontology: Ontology) -> "MentionExtractor":
        """For one with the same lexicon, schema and operators. Messages are not extracted again."""
        extractor = copy(self)
        extractor.ontology = ontology
        return extractor

    def extract(self, turn: UserTurn, names: Names = ()) -> Frame:
        if self._turn != self.kb.turn:
            self._frames, self._turn = LRUCache(self._frames.maxsize), self.kb.turn
        frame = self._frames.get((turn, names))
        if frame is None:
            frame = self._frames[turn, names] = self._extract(turn, names)
        return frame

    def needs_parse(self, text: str) -> bool:
        """Whether the parser could change what the bot makes of the message, or what it says in reply."""
        if (text, self.kb.turn) not in self._covered:
            self._covered[text, self.kb.turn] = is_covered(self.matcher.match(text), self.ontology.lexicon)
        return self.ontology.speaks_from_parses or not self._covered[text, self.kb.turn]

    def _extract(self, turn: UserTurn, names: Names) -> Frame:
        matched = self.matcher.match(turn.text or "")
        mentions = self._matched_mentions(turn, matched, names)
        guessed = self._unknown_values(matched.tokens, mentions)
        frame = self._frame(matched.tokens, mentions + guessed, turn.intent)
        if turn.parse is None:
            return frame
        is_about_given_row = any(_find_names(matched.tokens, names))  # which the parser cannot know
        if is_about_given_row or is_taught(matched, turn.parse, self.ontology.lexicon):
            return replace(frame, parse=turn.parse)
        if turn.parse.act == OTHER:
            # The parser makes nothing of it. Stories may, if they have enough of its words.
            is_known = self._frame(matched.plain_words(), (), None).is_familiar
            return replace(frame, parse=turn.parse, is_taught=is_known)
        parse, disproved = overruled(turn.parse, turn, self.ontology, frame.cues | frame.pairs)
        parse = with_unknown_values(parse, guessed)
        mentions = list(self._parsed_mentions(parse, matched))
        for entity in turn.entities:
            mentions = self._with_entity(mentions, entity, matched)
        frame = self._frame(matched.tokens, mentions, turn.intent)
        return replace(
            frame,
            is_familiar=frame.is_familiar or bool(parse.spans),
            cues=frame.cues - disproved,
            pairs=frame.pairs - disproved,
            parse=parse,
            is_taught=False,
        )

    def _parsed_mentions(self, parse: Parse, matched: Matched) -> Iterator[Mention]:
        for span in parse.spans:
            best, inside = span.best, matched.tokens_in(span.start, span.end)
            column = self.schema.columns.get(best.column)
            if not inside:
                continue
            mention = Mention(best.column, best.value, first=inside[0], stop=inside[-1] + 1)
            if best.role == "place" and best.value:
                yield replace(mention, column=ORDINAL)
            elif (
                column
                and best.role in VALUE_ROLES
                and column.type is Type.NUMBER
                and not self.is_named(column.name)
            ):
                yield replace(mention, column=NUMBER)
            elif column and best.role in ("eq", "also"):
                yield replace(mention, names_row=self.kb.identifies(column.name))
            elif column and best.role in (*VALUE_ROLES, "any"):
                yield replace(mention, labels=(UNWANTED,))

    def _matched_mentions(self, turn: UserTurn, matched: Matched, names: Names) -> list[Mention]:
        mentions = [
            Mention(link.column, link.value, link.names_row, () if exact else ("inexact",), first, stop)
            for first, stop, links, exact in matched.matches
            for link in links
            if self.is_named(link.column)
        ]
        for name in _find_names(matched.tokens, names):
            mentions = [m for m in mentions if not m.overlaps(name)] + [name]
        text = turn.text if turn.text and matched.tokens else ""
        for when in dates_and_times(text, matched, self._queried, self.kb):
            # Of two that overlap, the longer stays: '3 March' does not mention the town of March.
            if not any(m.overlaps(when) and _length(m) > _length(when) for m in mentions):
                mentions = [m for m in mentions if not m.overlaps(when) or _length(m) == _length(when)] + [
                    when
                ]
        mentions += numbers(matched, mentions, self.matcher.language, self._reads_number_words)
        for entity in turn.entities:
            mentions = self._with_entity(mentions, entity, matched)
        return mentions

    def is_named(self, name: str) -> bool:
        """Whether users give the column's values by naming a cell. Those that stories query are parsed."""
        column = self.schema.columns.get(name)
        is_parsed = name in self.ontology.operators or not (column and column.is_indexed)
        return bool(column and (column.type in NAMED or not is_parsed))

    def _with_entity(self, mentions: list[Mention], entity: Entity, matched: Matched) -> list[Mention]:
        """Add what the story's annotation, or another extractor, knows and the matcher does not."""
        column = self.schema.columns.get(entity.type)
        is_number = column.type is Type.NUMBER if column else as_number(entity.value) is not None
        if is_number and not self.is_named(entity.type):
            value = column.canonical(entity.value) if column else entity.value
            mention = Mention(NUMBER, value, labels=(entity.type, *entity.labels))
        elif column and entity.value:
            known = [link for link in self.kb.links(key_of(entity.value)) if link.column == entity.type]
            value = known[0].value if known else column.canonical(entity.value)
            mention = Mention(entity.type, value, bool(known) and known[0].names_row, entity.labels)
        else:
            return mentions
        if inside := entity.span and matched.tokens_in(*entity.span):
            mention = replace(mention, first=inside[0], stop=inside[-1] + 1)
        for other in mentions:
            value = (column and column.value_of(other.value, other.unit)) or other.value
            same = other.column == mention.column and identity(mention.value) in map(
                identity, (value, other.value)
            )
            if same and (mention.first < 0 or other.overlaps(mention)):
                return [replace(m, labels=m.labels + mention.labels) if m is other else m for m in mentions]
        clashes = [other for other in mentions if other.overlaps(mention)]
        if any(other.column in self.schema.columns for other in clashes):
            return mentions
        return [*(other for other in mentions if other not in clashes), mention]

    def _unknown_values(self, tokens: Sequence[str], mentions: Sequence[Mention]) -> list[Mention]:
        """New words that stand where stories have a value. The bot must not answer as if none was given."""
        lexicon, language = self.ontology.lexicon, self.matcher.language
        taken = {at for mention in mentions for at in range(mention.first, mention.stop)}
        new = [
            at not in taken and token not in lexicon.words and language.zipf(token) < _RAREST_PLAIN_WORD
            for at, token in enumerate(tokens)
        ]
        columns = {mention.column for mention in mentions}
        found: dict[int, Mention] = {}
        for first in (at for at in range(len(tokens)) if new[at] and not (at and new[at - 1])):
            stop = next((at for at in range(first, len(tokens)) if not new[at]), len(tokens))
            for neighbour in neighbours_of(tokens, first, stop):
                for column, count in lexicon.neighbours.get(neighbour, {}).items():
                    is_sure = count >= 2 and count >= 0.7 * lexicon.words.get(neighbour.strip("_ "), 10**9)
                    if is_sure and self.is_named(column) and column not in columns and first not in found:
                        columns.add(column)
                        value = " ".join(tokens[first:stop])
                        found[first] = Mention(column, value, self.kb.identifies(column), (), first, stop)
        return list(found.values())

    def _frame(self, words: Sequence[str], mentions: Sequence[Mention], intent: str | None) -> Frame:
        mentions = list(_in_context(words, sorted(mentions, key=lambda mention: mention.first)))
        cues = {f"/{intent}"} if intent else set()
        tokens: list[tuple[str, ...]] = []
        placed = [mention for mention in mentions if mention.first < 0]
        known, unknown, at = 0.0, 0.0, 0
        while at < len(words):
            here = [mention for mention in mentions if mention.first == at]
            placed += [replace(mention, first=len(tokens), stop=len(tokens) + 1) for mention in here]
            word = words[at]
            if here:
                types = [f"type:{mention.column}" for mention in here]
                is_one = self.matcher.language.cardinals.get(word) == 1
                tokens.append(tuple(dict.fromkeys([f"word:{word}", *types] if is_one else types)))
                known += 2 * any(mention.column != NUMBER for mention in here)
            else:
                tokens.append((f"word:{word}", f"stem:{word[:4]}"))
                weight = 1 if self.matcher.language.zipf(word) < GRAMMATICAL else 0.25
                cues.update([word] if weight == 1 else [])
                is_known = word in self.ontology.lexicon.words or any(m.unit == word for m in mentions)
                known, unknown = known + weight * is_known, unknown + weight * (not is_known)
            at = here[0].stop if here else at + 1
        is_familiar = known * 1.5 > unknown or bool(mentions) > unknown
        plain = [names[0].removeprefix("word:") if names[-1].startswith("stem:") else "" for names in tokens]
        pairs = (" ".join(pair) for pair in pairwise(plain) if all(pair) and cues.isdisjoint(pair))
        return Frame(tuple(tokens), tuple(placed), is_familiar, frozenset(cues), frozenset(pairs))


def _length(mention: Mention) -> int:
    return mention.stop - mention.first


def _in_context(tokens: Sequence[str], mentions: Sequence[Mention]) -> Iterator[Mention]:
    """The mentions, in the order of the text, with `before` and `gap`."""
    inside = {at for mention in mentions for at in range(mention.first, mention.stop)}
    words = ["#value" if at in inside else token for at, token in enumerate(tokens)]
    ends: dict[str, int] = {}
    for mention in mentions:
        first = max(0, mention.first)
        gap = " ".join(words[ends[mention.column] : first]) if mention.column in ends else None
        ends[mention.column] = max(0, mention.stop)
        before = takewhile("#value".__ne__, reversed(words[:first][-3:]))
        yield replace(
            mention, before=tuple(word for word in before if word not in ENGLISH["articles"]), gap=gap
        )


def _find_names(tokens: Sequence[str], names: Names) -> Iterator[Mention]:
    for column, value in sorted(names, key=lambda name: len(name[1])):
        wanted = key_of(value).split(" ")
        for first, token in enumerate(tokens):
            if token == wanted[0] and tokens[first : first + len(wanted)] == wanted:
                yield Mention(column, value, True, (), first, first + len(wanted))
