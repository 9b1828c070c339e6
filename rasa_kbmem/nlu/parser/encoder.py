"""The pretrained text encoder, all-MiniLM-L6-v2 (Wang et al. 2020; Reimers and Gurevych 2019), in TensorFlow.

Its weights never change. They are kept as 8-bit integers, which makes a trained model a quarter of the size.
"""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.training.layers import layer_norm, masking, self_attention
from rasa_kbmem.training.network import Tensors, Weight

WIDTH, LAYERS, HEADS = 384, 6, 12
MOST_PIECES = 160
# Of the embeddings. The parser's weights fit this encoder and no other.
_DIGEST = "2342f5a25a57ebbe"
_FILES = ("model.safetensors", "tokenizer.json")
_DENSE = {
    "attend": (WIDTH, 3 * WIDTH),
    "join": (WIDTH, WIDTH),
    "widen": (WIDTH, 4 * WIDTH),
    "narrow": (4 * WIDTH, WIDTH),
}
_ORIGINALS = {
    "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "join": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "first_norm": ["attention.output.LayerNorm"],
    "second_norm": ["output.LayerNorm"],
}

Arrays = Mapping[str, np.ndarray]


def fetch_encoder(name: str) -> dict[str, np.ndarray]:
    """From a folder, or else from the Hugging Face hub or its cache."""
    weights_file, tokenizer_file = (_file(name, each) for each in _FILES)
    original = load_file(weights_file)
    pieces = original.get("embeddings.word_embeddings.weight", np.zeros(0))
    if hashlib.sha256(pieces[::100].tobytes()).hexdigest()[:16] != _DIGEST:
        raise KBMemError(f"`encoder: {name}` is not all-MiniLM-L6-v2, which the parser was trained with.")
    arrays = {
        "tokenizer": np.frombuffer(tokenizer_file.read_bytes(), np.uint8),
        "positions": original["embeddings.position_embeddings.weight"][:MOST_PIECES]
        + original["embeddings.token_type_embeddings.weight"][0],
        "norm/scale": original["embeddings.LayerNorm.weight"],
        "norm/bias": original["embeddings.LayerNorm.bias"],
        **_quantised("pieces", pieces),
    }
    for layer in range(LAYERS):
        for own, parts in _ORIGINALS.items():
            weight, arrays[f"{layer}/{own}/bias"] = (
                np.concatenate([original[f"encoder.layer.{layer}.{part}.{kind}"] for part in parts])
                for kind in ("weight", "bias")
            )
            arrays |= (
                _quantised(f"{layer}/{own}/kernel", weight)
                if own in _DENSE
                else {f"{layer}/{own}/scale": weight}
            )
    return arrays


def _file(name: str, file: str) -> Path:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise KBMemError(f"`encoder: {name}` has no {file}. The folder needs {' and '.join(_FILES)}.")
        return Path(name) / file
    import huggingface_hub  # only training needs it

    try:
        cached = huggingface_hub.try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(name, file))
    except Exception as error:  # the hub's client has errors of many kinds, with no common base
        raise KBMemError(
            f"The parser's encoder, {name}, is no folder and cannot be downloaded ({type(error).__name__}). "
            f"Put its {' and '.join(_FILES)} in a folder, and name that as `encoder:` in config.yml. "
            "`encoder: null` trains without the parser."
        ) from None


def _quantised(name: str, matrix: np.ndarray) -> dict[str, np.ndarray]:
    steps = np.abs(matrix).max(axis=1, keepdims=True) / 127
    return {name: np.round(matrix / steps).astype(np.int8), f"{name}/steps": steps}


def adapter_weights(layers: int, rank: int) -> dict[str, Weight]:
    """Low-rank changes to the first layers (Hu et al. 2021). They start as no change."""
    weights = {}
    for layer in range(layers):
        for name, (inputs, outputs) in _DENSE.items():
            weights[f"{layer}/{name}/down"] = Weight((inputs, rank))
            weights[f"{layer}/{name}/up"] = Weight((rank, outputs), 0.0)
    return weights


def frozen_weights(arrays: Arrays) -> dict[str, np.ndarray]:
    """The layers' weights, as `encode` takes them."""
    return {
        f"encoder/{name}": (array * arrays[f"{name}/steps"]).T.copy() if name.endswith("kernel") else array
        for name, array in arrays.items()
        if name.endswith(("kernel", "scale", "bias"))
    }


def with_adapters_merged(weights: Arrays, frozen: Arrays) -> dict[str, np.ndarray]:
    """All the weights for serving. Each adapter is added to its kernel, which is then called `merged`."""
    merged = {**frozen, **weights}
    for name in (name.removesuffix("/down") for name in weights if name.endswith("/down")):
        change = weights[f"{name}/down"] @ weights[f"{name}/up"]
        merged[f"{name}/merged"] = merged.pop(f"encoder/{name}/kernel") + change
    return merged


class Pieces:
    """Splits text into word pieces, and looks up their embeddings."""

    def __init__(self, arrays: Arrays) -> None:
        self._tokenizer = Tokenizer.from_str(arrays["tokenizer"].tobytes().decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_PIECES)
        self._pieces, self._steps, self._positions = (
            arrays[n] for n in ("pieces", "pieces/steps", "positions")
        )

    def split(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids of the text's word pieces, between a start and an end mark, and the span of each."""
        encoded = self._tokenizer.encode(text.encode(errors="replace").decode())
        return encoded.ids, encoded.offsets

    def inputs(self, ids: Sequence[int] | np.ndarray, positions: Sequence[int] | np.ndarray) -> np.ndarray:
        return self._pieces[ids] * self._steps[ids] + self._positions[positions]


def encode(
    w: Tensors, x: tf.Tensor, sees: tf.Tensor, layers: int = LAYERS, adapts: bool = False
) -> tf.Tensor:
    """[B, T, WIDTH] -> the same. `sees` tells which pieces each may attend to: [B, T or 1, T]."""
    shape, bias = tf.shape(x), masking(sees)[:, None]

    def adapted(name: str, x: tf.Tensor) -> tf.Tensor:
        is_merged = f"{name}/merged" in w
        kernel = w[f"{name}/merged" if is_merged else f"encoder/{name}/kernel"]
        y = tf.nn.bias_add(tf.matmul(x, kernel), w[f"encoder/{name}/bias"])
        if adapts == is_merged:
            return y
        change = tf.matmul(tf.matmul(x, w[f"{name}/down"]), w[f"{name}/up"])
        return y + change if adapts else y - change

    x = layer_norm(w, "encoder/norm", tf.reshape(x, [-1, WIDTH]))
    for layer in range(layers):
        attended = self_attention(adapted(f"{layer}/attend", x), shape[0], HEADS, bias)
        x = layer_norm(w, f"encoder/{layer}/first_norm", x + adapted(f"{layer}/join", attended))
        wide = adapted(f"{layer}/widen", x)
        wide *= tf.sigmoid(1.702 * wide)  # GELU, to within 0.02, in a third of the time
        x = layer_norm(w, f"encoder/{layer}/second_norm", x + adapted(f"{layer}/narrow", wide))
    return tf.reshape(x, [shape[0], shape[1], WIDTH])
