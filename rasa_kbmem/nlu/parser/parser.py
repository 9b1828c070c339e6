"""Parses messages against a knowledge base, and stores what it needs for that in a model."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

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
from rasa_kbmem.nlu.parser.linker import Linked, Linker
from rasa_kbmem.nlu.parser.network import WEIGHTS, Tagger
from rasa_kbmem.nlu.parser.phrases import COMMON_WORDS, PhraseVectors, known_in
from rasa_kbmem.nlu.parser.priors import with_priors
from rasa_kbmem.nlu.parser.profiles import profiles_of
from rasa_kbmem.parse import ACTS, Parse
from rasa_kbmem.training.arrays import Arrays, Batch, stack
from rasa_kbmem.training.graph import Compiled, Session
from rasa_kbmem.training.weight_files import read_weights

_ENCODER = "encoder.safetensors"
_BATCH_SIZE = 16


class _Message(NamedTuple):
    place: int
    linked: Linked
    inputs: Arrays


class Networks:
    """The encoder and the tagger. They know no table, so all the parsers in a process share them."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        weights = {name: value.astype(np.float32) for name, value in load_file(WEIGHTS).items()}
        session = Session(with_adapters_merged(weights, frozen_weights(arrays)))
        self.pieces = Pieces(arrays)
        self.embed = PhraseVectors(self.pieces, session, known_in(load_file(COMMON_WORDS)))
        self._tag = Compiled(Tagger().predict, session)

    def parse(self, linker: Linker, texts: Sequence[str], today: date) -> list[Parse]:
        """Several messages are tagged in batches, each while the next is linked."""
        parses = [Parse()] * len(texts)
        messages = (self._prepared(linker, at, texts[at], today) for at in _shortest_first(texts))
        prepared = filter(None, messages)
        batches = iter(lambda: list(islice(prepared, _BATCH_SIZE)), [])
        with ThreadPoolExecutor(1) as runner:
            run = runner.map if len(texts) > _BATCH_SIZE else map
            for batch, outputs in run(lambda batch: (batch, self._tagged(batch)), batches):
                for (at, linked, _), acts, labels in zip(
                    batch, outputs["acts"], outputs["labels"], strict=True
                ):
                    labels = labels[1 : 1 + len(linked.words)]
                    labels = with_priors(linked, linker.profiles, labels, ACTS[acts.argmax()])
                    parses[at] = decode(linked, linker.profiles, acts, labels)
        return parses

    def _prepared(self, linker: Linker, at: int, text: str, today: date) -> _Message | None:
        if len(text) > MAX_MESSAGE_CHARACTERS or not 0 < len(split_words(text)[0]) <= MAX_PARSED_WORDS:
            return None
        linked = linker.link(text, today)
        if linked.is_foreign():
            return None
        inputs = inputs_of(linked, linker, self.pieces)
        # With the most pieces, its end was cut off, and may hold a constraint.
        return _Message(at, linked, Arrays(inputs, 0)) if 2 < len(inputs["pieces"]) < MOST_PIECES else None

    def _tagged(self, batch: Sequence[_Message]) -> Batch:
        return self._tag(stack([message.inputs for message in batch]))


def _shortest_first(texts: Sequence[str]) -> list[int]:
    return sorted(range(len(texts)), key=lambda at: len(texts[at]))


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
        return self.parse_all([text], today)[0]

    def parse_all(self, texts: Sequence[str], today: date) -> list[Parse]:
        known = {text: self._parses[text, today] for text in texts if (text, today) in self._parses}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        known.update(zip(new, self._networks.parse(self._linker, new, today), strict=True))
        if not self._is_live:  # or what is looked up may differ from turn to turn
            self._parses.update(((text, today), known[text]) for text in new)
        return [known[text] for text in texts]
