"""A user's message with type tokens in place of its values."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache

from rasa_kbmem.dialogue import Entity, UserTurn
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.language import GRAMMATICAL
from rasa_kbmem.knowledge.matcher import Matched, Matcher, neighbours_of
from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import as_number, as_text, identity
from rasa_kbmem.memory.inventory import Inventory

NUMBER, ORDINAL = "#number", "#ordinal"
# The label of the number word for 1, which is more often a pronoun.
PRONOUN = "pronoun"
# A word more frequent than this is not taken for a value that the knowledge base lacks.
_RAREST_PLAIN_WORD = 5.0


@dataclass(frozen=True)
class Mention:
    """A value in a message. `column` may also be NUMBER or ORDINAL."""

    column: str
    value: str
    names_row: bool = False
    labels: tuple[str, ...] = ()
    first: int = -1  # its tokens, where the message has text
    stop: int = -1
    # For a number: the words around it.
    nearby: tuple[str, ...] = ()

    @property
    def is_wish(self) -> bool:
        return self.column not in (NUMBER, ORDINAL) and not self.names_row


@dataclass(frozen=True, eq=False)
class Utterance:
    # For each token, its word or its types.
    tokens: tuple[tuple[str, ...], ...]
    # Each mention's `first` is an index into `tokens`.
    mentions: tuple[Mention, ...]
    # Whether enough of its telling words were seen in training.
    familiar: bool
    # Its telling words and its intent.
    cues: frozenset[str]


class Reader:
    def __init__(self, kb: KnowledgeBase, inventory: Inventory) -> None:
        self.kb = kb
        self.inventory = inventory
        self.matcher = Matcher(kb, inventory.lexicon)
        self.read = lru_cache(maxsize=50_000)(self._read)
        self._reads_cardinals = any(column in inventory.operators for column in inventory.numeric_columns)

    def with_inventory(self, inventory: Inventory) -> "Reader":
        """For one with the same lexicon, columns and operators. What has been read is not read again."""
        reader = copy(self)
        reader.inventory = inventory
        return reader

    def _read(self, turn: UserTurn, new_names: tuple[tuple[str, str], ...] = ()) -> Utterance:
        """`new_names` are the (column, value) names of rows that the knowledge base does not hold."""
        matched = self.matcher.match(turn.text or "")
        mentions = [
            Mention(
                reading.column, reading.value, reading.names_row, () if exact else ("inexact",), first, stop
            )
            for first, stop, readings, exact in matched.matches
            for reading in readings
        ]
        for name in _find_names(matched.tokens, new_names):
            mentions = [m for m in mentions if not _overlap(m, name)] + [name]
        mentions += self._numbers(matched.tokens, mentions)
        for entity in turn.entities:
            mentions = self._with_entity(mentions, entity, matched)
        mentions += self._unknown_values(matched.tokens, mentions)
        mentions.sort(key=lambda mention: mention.first)
        return self._typed(matched.tokens, mentions, turn.intent)

    def name_of(self, row: Row) -> tuple[str, str]:
        """The column and value that the row is called by."""
        table = self.kb.tables.get(row.table)
        if table and table.label in row.values:
            return table.label, row.values[table.label]
        names = ((column, value) for column, value in row.values.items() if as_number(value) is None)
        return next(names, next(iter(row.values.items())))

    def _numbers(self, tokens: Sequence[str], mentions: Sequence[Mention]) -> list[Mention]:
        language = self.matcher.language
        found: list[Mention] = []
        for first, token in enumerate(tokens):
            pair = " ".join(tokens[first : first + 2])
            phrase, stop = (
                (pair, first + 2) if " " in pair and pair in language.cardinals else (token, first + 1)
            )
            if token in language.ordinals:
                mention = Mention(ORDINAL, str(language.ordinals[token]), first=first, stop=first + 1)
            elif self._reads_cardinals and phrase in language.cardinals:
                labels = (PRONOUN,) if language.cardinals[phrase] == 1 else ()
                mention = Mention(NUMBER, str(language.cardinals[phrase]), False, labels, first, stop)
            elif (number := _typed_number(token)) is not None:
                mention = Mention(NUMBER, as_text(number), first=first, stop=first + 1)
            else:
                continue
            clashes = [other for other in (*mentions, *found) if _overlap(other, mention)]
            if all((other.first, other.stop) == (first, mention.stop) for other in clashes):
                found.append(replace(mention, nearby=tuple(tokens[max(0, first - 3) : mention.stop + 1])))
        return found

    def _with_entity(self, mentions: list[Mention], entity: Entity, matched: Matched) -> list[Mention]:
        """Add what the story's annotation, or another extractor, knows and the matcher does not."""
        kind = self.inventory.kinds.get(entity.type)
        if kind is Kind.NUMBER or (kind is None and as_number(entity.value) is not None):
            mention = Mention(NUMBER, entity.value, labels=(entity.type, *entity.labels))
        elif kind is not None and entity.value:
            known = [r for r in self.kb.readings(key_of(entity.value)) if r.column == entity.type]
            value, names_row = (known[0].value, known[0].names_row) if known else (entity.value, False)
            mention = Mention(entity.type, value, names_row, entity.labels)
        else:
            return mentions
        if entity.span:
            inside = [
                at for at, (a, b) in enumerate(matched.spans) if a < entity.span[1] and entity.span[0] < b
            ]
            mention = replace(mention, first=inside[0], stop=inside[-1] + 1) if inside else mention
        for other in mentions:
            same = other.column == mention.column and identity(other.value) == identity(mention.value)
            if same and (mention.first < 0 or _overlap(other, mention)):
                return [replace(m, labels=m.labels + mention.labels) if m is other else m for m in mentions]
        clashes = [other for other in mentions if _overlap(other, mention)]
        if any(other.column in self.inventory.kinds for other in clashes):
            return mentions
        return [*(other for other in mentions if other not in clashes), mention]

    def _unknown_values(self, tokens: Sequence[str], mentions: Sequence[Mention]) -> list[Mention]:
        """New words that stand where stories have a value. The bot must not answer as if none was given."""
        lexicon, language = self.inventory.lexicon, self.matcher.language
        taken = {at for mention in mentions for at in range(mention.first, mention.stop)}
        new = [
            at not in taken and token not in lexicon.words and language.zipf(token) < _RAREST_PLAIN_WORD
            for at, token in enumerate(tokens)
        ]
        columns = {mention.column for mention in mentions}
        found: list[Mention] = []
        for first in (at for at in range(len(tokens)) if new[at] and not (at and new[at - 1])):
            stop = next((at for at in range(first, len(tokens)) if not new[at]), len(tokens))
            for neighbour in neighbours_of(tokens, first, stop):
                for column, count in lexicon.neighbours.get(neighbour, {}).items():
                    is_sure = count >= 2 and count >= 0.7 * lexicon.words.get(neighbour.strip("_ "), 10**9)
                    if is_sure and column not in columns and (first, stop) not in map(_span, found):
                        columns.add(column)
                        value = " ".join(tokens[first:stop])
                        found.append(Mention(column, value, self.kb.is_naming(column), (), first, stop))
        return found

    def _typed(self, words: Sequence[str], mentions: Sequence[Mention], intent: str | None) -> Utterance:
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
                known += weight * (word in self.inventory.lexicon.words)
                unknown += weight * (word not in self.inventory.lexicon.words)
            at = here[0].stop if here else at + 1
        familiar = known * 1.5 > unknown or bool(mentions) > unknown
        return Utterance(tuple(tokens), tuple(placed), familiar, frozenset(cues))


def _span(mention: Mention) -> tuple[int, int]:
    return mention.first, mention.stop


def _overlap(one: Mention, other: Mention) -> bool:
    return one.first < other.stop and other.first < one.stop


def _typed_number(token: str) -> float | None:
    if not token[-1].isdigit():
        return None
    number = as_number(token)
    return as_number(token.replace(",", ".")) if number is None else number


def _find_names(tokens: Sequence[str], names: Sequence[tuple[str, str]]) -> Iterator[Mention]:
    for column, value in sorted(names, key=lambda name: len(name[1])):
        wanted = key_of(value).split(" ")
        for first, token in enumerate(tokens):
            if token == wanted[0] and tokens[first : first + len(wanted)] == wanted:
                yield Mention(column, value, True, (), first, first + len(wanted))
