"""Trains the request parser, and writes its weights into the package. `make parser` runs this."""

import argparse
from pathlib import Path

import numpy as np
import tensorflow as tf
from safetensors.numpy import load_file, save_file

from rasa_kbmem.nlu.language import language
from rasa_kbmem.nlu.parser.encoder import Pieces, fetch_encoder, frozen_weights
from rasa_kbmem.nlu.parser.likeness import has_meaning
from rasa_kbmem.nlu.parser.network import WEIGHTS, Tagger
from rasa_kbmem.nlu.parser.phrases import COMMON_WORDS, PhraseVectors
from rasa_kbmem.parse import ENCODER
from rasa_kbmem.training.graph import Session
from rasa_kbmem.training.loop import Trainer
from rasa_kbmem.training.plan import Plan
from rasa_kbmem_converters.pretraining.corpus import split_tables
from rasa_kbmem_converters.pretraining.examples import Examples
from rasa_kbmem_converters.pretraining.sgd import read_services

_BATCH = 32
_COMMON_WORDS = 16_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sgd", type=Path, required=True, help="the training split of Schema-Guided Dialogue"
    )
    parser.add_argument("--updates", type=int, default=32_000)
    parser.add_argument("--rate", type=float, default=1.5e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    args = parser.parse_args()

    arrays = fetch_encoder(ENCODER)
    pieces, frozen = Pieces(arrays), frozen_weights(arrays)
    embed = PhraseVectors(pieces, Session(frozen), {}, most=200_000)
    common = [word for word in reversed(language("en").words) if has_meaning(word)][:_COMMON_WORDS]
    save_file(embed.as_arrays(common), args.out.with_name(COMMON_WORDS.name))
    examples = Examples(split_tables()[0], list(read_services(args.sgd)), pieces, embed, args.seed)
    network, random = Tagger(tf.nest.map_structure(tf.constant, frozen)), np.random.default_rng(args.seed)
    weights = network.initial_weights(random)
    if args.start:
        weights |= {name: value.astype(np.float32) for name, value in load_file(args.start).items()}
    plan = Plan(args.updates, args.rate, steady=args.updates // 3)
    weights = Trainer(network, weights, plan, ["/device:CPU:0"]).fit(examples.batches(_BATCH))
    save_file({name: value.astype(np.float16) for name, value in weights.items()}, args.out)


main()
