"""What is known of a language without any story: its everyday words and its number words."""

import math
from functools import cache, cached_property

import Stemmer
import wordfreq
from num2words import CONVERTER_CLASSES, num2words

from rasa_kbmem.schema.text import keys_of

# On the Zipf scale, where 3 is once in a million words and 6 is once in a thousand.
COMMON = 4.0
GRAMMATICAL = 5.8


def base_code(code: str) -> str:
    """'en' for 'en_GB'."""
    return code.lower().replace("_", "-").split("-")[0]


class Language:
    """A language that the libraries do not cover simply has no such words."""

    def __init__(self, code: str) -> None:
        code = base_code(code)
        covered = code in wordfreq.available_languages("small")
        frequencies = wordfreq.get_frequency_dict(code, "small") if covered else {}
        # Rarest first, so that of two words with one key the commoner one counts.
        words = list(reversed(frequencies))
        self._frequencies = dict(zip(keys_of(words), map(frequencies.__getitem__, words), strict=True))
        try:
            # English is left to the parser, which can tell 'book it' from a row called Books.
            self._stemmer = None if code == "en" else Stemmer.Stemmer(code)
        except KeyError:
            self._stemmer = None
        self.cardinals = _spelled(code, "cardinal", range(101))
        self.ordinals = _spelled(code, "ordinal", range(1, 21)) | _spelled(code, "ordinal_num", range(1, 21))

    @property
    def words(self) -> list[str]:
        return list(self._frequencies)

    @cached_property
    def letters(self) -> list[str]:
        """Those that end its commonest words."""
        return sorted({word[-1] for word in self.words[-2_000:] if word.isalpha()})

    def stem(self, token: str) -> str | None:
        """None where the language's inflections are not known."""
        return self._stemmer.stemWord(token) if self._stemmer else None

    def is_word(self, token: str) -> bool:
        return token in self._frequencies

    def zipf(self, token: str) -> float:
        return math.log10(self._frequencies[token]) + 9 if token in self._frequencies else 0.0


def _spelled(code: str, form: str, numbers: range) -> dict[str, int]:
    if code not in CONVERTER_CLASSES:
        return {}
    try:
        keys = keys_of([str(num2words(number, lang=code, to=form)) for number in numbers])
    except (NotImplementedError, AttributeError):
        return {}
    return {key: number for key, number in zip(keys, numbers, strict=True) if not key.isdigit()}


@cache
def language(code: str) -> Language:
    return Language(code)
