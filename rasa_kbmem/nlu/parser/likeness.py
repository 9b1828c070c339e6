"""Compares a message's words with headers and values by their meaning."""

from collections.abc import Callable, Sequence

import numpy as np

from rasa_kbmem.nlu.parser.links import SIMILAR, Link
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.values import is_content

LIKENESS_FEATURES = 7
# Values are compared only in columns with no more than these, and up to a total.
_MOST_COMPARED, _MOST_COMPARED_IN_ALL = 250, 600
_LEAST_LIKENESS = 0.3

# Gives phrases their unit vectors: [phrases, width]
Embed = Callable[[Sequence[str]], np.ndarray]


def has_meaning(word: str) -> bool:
    """Whether the word is compared with headers and values by its meaning."""
    return word.isalpha() and is_content(word)


class Likeness:
    def __init__(self, profiles: Sequence[Profile], embed: Embed) -> None:
        self._profiles, self._embed = profiles, embed
        headers, vectors = embed([" ".join(profile.words) for profile in profiles]), {}
        room = _MOST_COMPARED_IN_ALL
        for at, profile in sorted(enumerate(profiles), key=lambda each: len(each[1].values)):
            is_category = not (profile.names_rows or profile.column.identifies or profile.is_prose)
            if is_category and 0 < len(profile.values) <= min(_MOST_COMPARED, room):
                vectors[at], room = embed(profile.values), room - len(profile.values)
        centres = np.zeros_like(headers)
        for at, profile in enumerate(profiles):
            some = profile.values[:: 1 + len(profile.values) // 5]
            if at in vectors or (some and not profile.is_prose):
                centre = (vectors[at] if at in vectors else embed(some)).mean(axis=0)
                centres[at] = centre / np.linalg.norm(centre)
        self._headers, self._centres = headers, centres
        self.column_vectors = np.concatenate([headers, centres], axis=1)

        self._columns = np.array(list(vectors), int)
        # How like its nearest sibling a value is, on average. A synonym must be more alike than that.
        self._cohesion = np.array(
            [np.sort(each @ each.T)[:, -2].mean() if len(each) > 1 else 0.5 for each in vectors.values()]
        )
        self._values = np.concatenate([headers[:0], *vectors.values()])
        # Each column's places among those, padded to one length: [columns, most values]
        sizes = np.array(list(map(len, vectors.values())), int)[:, None]
        places = np.arange(sizes.max(initial=2))
        self._is_value = places < sizes
        self._places = (sizes.cumsum(axis=0) - sizes + places) * self._is_value

    def compare(self, words: Sequence[str]) -> tuple[np.ndarray, list[Link]]:
        """Features [words, columns, LIKENESS_FEATURES], and links to the likest value of each column."""
        features = np.zeros((len(words), len(self._profiles), LIKENESS_FEATURES), np.float32)
        places = [at for at, word in enumerate(words) if has_meaning(word)]
        if not places:
            return features, []
        pairs = [at for at in places if at + 1 in places]
        singles = self._embed([words[at] for at in places])
        # A pair is the sum of its words, which spares the encoder a pass over each message.
        firsts = np.array([places.index(at) for at in pairs], int)
        sums = singles[firsts] + singles[firsts + 1]
        vectors = np.concatenate([singles, sums / np.linalg.norm(sums, axis=1, keepdims=True)])
        # For each word, its own phrase and the pairs that it ends and begins, or else the word again.
        numbers = {at: number for number, at in enumerate(pairs, len(places))}
        phrases = np.array([(n, numbers.get(at - 1, n), numbers.get(at, n)) for n, at in enumerate(places)])

        likeness, to_headers = features[places], _dot(vectors, self._headers)
        likeness[..., 0] = to_headers[: len(places)]
        likeness[..., 1] = to_headers[phrases].max(axis=1)
        likeness[..., 2] = likeness[..., 0] - likeness[:, 1:, 0].max(axis=1, keepdims=True)
        likeness[..., 3] = _dot(singles, self._centres)

        scores = np.where(self._is_value, _dot(vectors, self._values)[:, self._places], -np.inf)
        scores[len(places) :] -= 0.05  # a pair must be clearly better than its words
        chosen = np.take_along_axis(phrases, scores.max(axis=2)[phrases].argmax(axis=1), axis=1)
        scores = scores[chosen, np.arange(len(self._columns))]  # [words, columns, values]
        second, best = np.moveaxis(np.sort(scores, axis=2)[..., -2:], 2, 0)
        second = np.where(self._is_value[:, 1], second, self._cohesion)
        likeness[:, self._columns, 4:] = np.stack([best, best - second, best - self._cohesion], axis=2)
        features[places] = 2 * likeness

        likest, columns, links = scores.argmax(axis=2).tolist(), self._columns.tolist(), []
        for row, at in np.argwhere(best > _LEAST_LIKENESS).tolist():
            value = self._profiles[columns[at]].values[likest[row][at]]
            links.append(Link(places[row], places[row] + 1, columns[at], SIMILAR, (value,)))
        return features, links


def _dot(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`@` would wake a pool of threads, which takes longer than the product."""
    return np.einsum("aw,bw->ab", some, others)
