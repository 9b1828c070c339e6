"""Parses messages against a knowledge base, and stores what it needs for that in a model."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

import numpy as np
from cachetools import LRUCache
from safetensors.numpy import load_file, save_file

from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS, MAX_PARSED_WORDS
from rasa_kbmem.nlu.english import split_words
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.nlu.parser.decoding import decode
from rasa_kbmem.nlu.parser.encoder import (
    MOST_PIECES,
    Pieces,
    fetch_encoder,
    frozen_weights,
    with_adapters_merged,
)
from rasa_kbmem.nlu.parser.inputs import inputs_of
from rasa_kbmem.nlu.parser.linker import Linker
from rasa_kbmem.nlu.parser.network import WEIGHTS, Tagger
from rasa_kbmem.nlu.parser.phrases import COMMON_WORDS, PhraseVectors, known_in
from rasa_kbmem.nlu.parser.priors import with_priors
from rasa_kbmem.nlu.parser.profiles import profiles_of
from rasa_kbmem.parse import ACTS, Parse
from rasa_kbmem.training.graph import Compiled, Session
from rasa_kbmem.training.weight_files import read_weights

_ENCODER = "encoder.safetensors"


class Networks:
    """The encoder and the tagger. They know no table, so all the parsers in a process share them."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        weights = {name: value.astype(np.float32) for name, value in load_file(WEIGHTS).items()}
        session = Session(with_adapters_merged(weights, frozen_weights(arrays)))
        self.pieces = Pieces(arrays)
        self.embed = PhraseVectors(self.pieces, session, known_in(load_file(COMMON_WORDS)))
        self._tag = Compiled(Tagger().predict, session)

    def parse(self, linker: Linker, text: str, today: date) -> Parse:
        linked = linker.link(text, today)
        if linked.is_foreign():
            return Parse()
        inputs = inputs_of(linked, linker, self.pieces)
        if not 2 < len(inputs["pieces"]) < MOST_PIECES:  # its end was cut off, and may hold a constraint
            return Parse()
        outputs = self._tag({name: array[None] for name, array in inputs.items()})
        labels = with_priors(
            linked, linker.profiles, outputs["labels"][0, 1:], ACTS[outputs["acts"].argmax()]
        )
        return decode(linked, linker.profiles, outputs["acts"][0], labels)


_shared: list[Networks] = []


def store_encoder(name: str, folder: Path) -> None:
    """So that the model serves with no network."""
    save_file(fetch_encoder(name), folder / _ENCODER)


def load_networks(folder: Path) -> Networks | None:
    """None if the folder has no encoder."""
    if not (folder / _ENCODER).exists():
        return None
    # `fetch_encoder` takes only one encoder, so every model has the same.
    _shared[:] = _shared or [Networks(read_weights(folder / _ENCODER))]
    return _shared[0]


class Parser:
    """For one version of the knowledge base."""

    def __init__(self, networks: Networks, matcher: Matcher) -> None:
        self._networks, self._is_live = networks, matcher.kb.is_live
        self._linker = Linker(profiles_of(matcher.kb), networks.embed, matcher)
        self._parses: LRUCache[tuple[str, date], Parse] = LRUCache(5_000)

    def parse(self, text: str, today: date) -> Parse:
        """A message that is empty or too long gets the act `other`."""
        if len(text) > MAX_MESSAGE_CHARACTERS or not 0 < len(split_words(text)[0]) <= MAX_PARSED_WORDS:
            return Parse()
        if self._is_live:  # what is looked up may differ from turn to turn
            return self._networks.parse(self._linker, text, today)
        if (text, today) not in self._parses:
            self._parses[text, today] = self._networks.parse(self._linker, text, today)
        return self._parses[text, today]
