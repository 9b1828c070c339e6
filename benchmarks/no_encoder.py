"""What the pretrained encoder adds: the parser beside one that learns all its English from our messages."""

import zlib

import numpy as np
import tensorflow as tf

from benchmarks import harness
from benchmarks.parser import held_out_cases, shares, shipped_networks
from rasa_kbmem.nlu.parser.encoder import WIDTH, Pieces, fetch_encoder
from rasa_kbmem.nlu.parser.network import Tagger
from rasa_kbmem.nlu.parser.parser import Networks
from rasa_kbmem.parse import ENCODER
from rasa_kbmem.training.graph import Compiled
from rasa_kbmem.training.layers import dense, dense_over, dense_weights, layer_norm, masking, norm_weights
from rasa_kbmem.training.layers import self_attention as attention
from rasa_kbmem.training.loop import Trainer
from rasa_kbmem.training.plan import Plan
from rasa_kbmem_converters.pretraining.corpus import split_tables
from rasa_kbmem_converters.pretraining.examples import Examples
from rasa_kbmem_converters.pretraining.sgd import read_services

_LAYERS, _INNER, _UPDATES = 2, 128, 6_000


class PlainTagger(Tagger):
    """A small transformer, trained from nothing, stands in the encoder's place."""

    def weights(self):
        weights = {name: each for name, each in super().weights().items() if not name[0].isdigit()}
        weights |= dense_weights("in", WIDTH, _INNER) | dense_weights("out", _INNER, WIDTH)
        for at in range(_LAYERS):
            weights |= dense_weights(f"{at}/attend", _INNER, 3 * _INNER)
            weights |= dense_weights(f"{at}/widen", _INNER, 2 * _INNER)
            weights |= dense_weights(f"{at}/narrow", 2 * _INNER, _INNER)
            weights |= norm_weights(f"{at}/first", _INNER) | norm_weights(f"{at}/second", _INNER)
        return weights

    def _encode(self, w, batch):
        hints = dense_over(w, "hints", tf.reduce_max(batch["pair_features"], axis=2), batch["word_features"])
        inputs = batch["pieces"] + tf.gather(hints, batch["piece_words"], batch_dims=1)
        size, bias = tf.shape(inputs)[0], masking(batch["is_piece"] > 0)[:, None, None]
        x = dense(w, "in", tf.reshape(inputs, [-1, WIDTH]))
        for at in range(_LAYERS):
            x = layer_norm(w, f"{at}/first", x + attention(dense(w, f"{at}/attend", x), size, 4, bias))
            wide = tf.nn.relu(dense(w, f"{at}/widen", x))
            x = layer_norm(w, f"{at}/second", x + dense(w, f"{at}/narrow", wide))
        states = tf.reshape(dense(w, "out", x), [size, -1, WIDTH])
        return tf.gather(states, batch["word_pieces"], batch_dims=1)


class PlainNetworks(Networks):
    """Word pieces and phrases have random vectors, which tell them apart and mean nothing."""

    def __init__(self):
        arrays, random = fetch_encoder(ENCODER), np.random.default_rng(0)
        arrays["pieces"] = random.integers(-127, 128, arrays["pieces"].shape, np.int8)
        arrays["pieces/steps"] = np.full_like(arrays["pieces/steps"], 1 / 127)
        angles = np.arange(len(arrays["positions"]))[:, None] / 100 ** np.linspace(0, 1, WIDTH // 2)
        arrays["positions"] = np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32) / 2
        self.pieces = Pieces(arrays)
        vectors = random.normal(0, WIDTH**-0.5, (100_003, WIDTH)).astype(np.float32)
        self.embed = lambda phrases: vectors[[zlib.crc32(p.lower().encode()) % len(vectors) for p in phrases]]

        network, services = PlainTagger(), list(read_services(harness.DATA / "sgd"))
        examples = Examples(split_tables()[0], services, self.pieces, self.embed, seed=0)
        weights = network.initial_weights(random)
        trainer = Trainer(network, weights, Plan(_UPDATES, 1.5e-3, _UPDATES // 3), ["/device:CPU:0"])
        self._tag = Compiled(network.predict, trainer.fit(examples.batches(32)))


def held_out():
    yield ["Messages of the held-out tables", "Right, %", "Owned up, %", "Wrong, %"]
    yield ["With the encoder", *shares(held_out_cases(shipped_networks()))]
    yield [f"Without, after {_UPDATES:,} updates", *shares(held_out_cases(PlainNetworks()))]


if __name__ == "__main__":
    harness.run_parts(__doc__, [held_out])
