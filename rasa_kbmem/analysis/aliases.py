"""Learns other words for a value, from queries whose value the user never typed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import Dialogue, UserTurn
from rasa_kbmem.nlu.language import GRAMMATICAL
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.schema.text import key_of

_FEWEST_CASES = 3
_LEAST_PRECISION = 0.75


def learn_aliases(dialogues: Sequence[Dialogue], kb: KnowledgeBase, lexicon: Lexicon) -> dict[str, str]:
    """A word is an alias if, whenever it is said, the next query nearly always has the value."""
    matcher = Matcher(kb, lexicon)

    @cache
    def parts_of(text: str) -> tuple[set[str], set[str]]:
        matched = matcher.match(text, typos=False)
        words = {word for word in matched.plain_words() if matcher.language.zipf(word) < GRAMMATICAL}
        return words, {key_of(link.value) for match in matched.matches for link in match.links}

    said: Counter[str] = Counter()
    asked: Counter[tuple[str, str]] = Counter()
    unexplained: dict[str, list[set[str]]] = defaultdict(list)
    for dialogue in dialogues:
        words: set[str] = set()
        known: set[str] = set()
        for turn in (step.turn for step in dialogue.steps):
            if isinstance(turn, UserTurn):
                new_words, values = parts_of(turn.text or "")
                words |= new_words
                known |= values | {key_of(entity.value) for entity in turn.entities}
            elif turn.query:
                wanted = {key_of(c.value) for c in turn.query.conditions if c.operator == "eq"}
                said.update(words)
                asked.update((word, value) for word in words for value in wanted)
                for value in wanted - known:
                    unexplained[value].append(words)
                words, known = set(), known | wanted
    aliases = {}
    for value, cases in sorted(unexplained.items()):
        # The word that explains the most cases goes first, so that those which merely come with it do not.
        while counts := Counter(
            word
            for case in cases
            for word in sorted(case)
            if asked[word, value] >= _LEAST_PRECISION * said[word]
        ):
            word, count = max(counts.items(), key=lambda item: (item[1], item[0][:3] == value[:3]))
            if count < _FEWEST_CASES:
                break
            aliases[word] = value
            cases = [case for case in cases if word not in case]
    return aliases
