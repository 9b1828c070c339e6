"""Gives messages the vectors of the pipeline's dense featurizers.

Rasa computes pipeline features only for the stories in data/, and computes them again for the whole
conversation at each prediction. So the policy runs these components itself, once for each text.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
from cachetools import LRUCache
from rasa.engine.graph import ExecutionContext, GraphNode, GraphSchema
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.featurizers.dense_featurizer.dense_featurizer import DenseFeaturizer
from rasa.nlu.featurizers.sparse_featurizer.sparse_featurizer import SparseFeaturizer
from rasa.shared.nlu.constants import TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_kbmem.dialogue import Step, UserTurn


def dense_pipeline(schema: GraphSchema) -> dict[str, Any]:
    """The nodes of a training graph that need no training and lead to dense features, as JSON."""
    nodes = {
        name: node
        for name, node in schema.nodes.items()
        if name.startswith(("run_", "provide_"))
        and "resource" not in node.needs
        and not issubclass(node.uses, SparseFeaturizer)
    }
    has_dense = any(issubclass(node.uses, DenseFeaturizer) for node in nodes.values())
    return GraphSchema(nodes if has_dense else {}).as_dict()


class DenseFeatures:
    def __init__(self, pipeline: Mapping[str, Any], storage: ModelStorage, context: ExecutionContext) -> None:
        self._nodes = [
            GraphNode.from_schema_node(
                name, replace(node, eager=True, needs=_rewired(node.needs)), storage, context
            )
            for name, node in GraphSchema.from_dict(deepcopy(pipeline)).nodes.items()
        ]
        self._vectors: LRUCache[str, np.ndarray | None] = LRUCache(2_000)

    def enrich(self, step: Step) -> Step:
        text = step.turn.text if self._nodes and isinstance(step.turn, UserTurn) else None
        if text and text not in self._vectors:
            self._vectors.update(self.vectors_of([text]))
        return with_vector(step, self._vectors) if text else step

    def vectors_of(self, texts: Iterable[str]) -> dict[str, np.ndarray | None]:
        if not self._nodes:
            return {}
        messages = {text: Message({TEXT: text}) for text in texts}
        outputs = {"texts": TrainingData(list(messages.values()))}
        for node in self._nodes:
            outputs.update([node(*outputs.items())])
        return {text: _unit_vector(message.get_dense_features(TEXT)) for text, message in messages.items()}


def with_vector(step: Step, vectors: Mapping[str, np.ndarray | None]) -> Step:
    if isinstance(step.turn, UserTurn) and step.turn.text in vectors:
        return replace(step, turn=replace(step.turn, vector=vectors[step.turn.text or ""]))
    return step


def _rewired(needs: Mapping[str, str]) -> dict[str, str]:
    return {name: "texts" if name == "training_data" else provider for name, provider in needs.items()}


def _unit_vector(features: Sequence[Any]) -> np.ndarray | None:
    """A message's dense features as one vector of length 1. The sentence's are used, or else the tokens'."""
    found = next((each for each in reversed(features) if each is not None), None)
    if found is None:
        return None
    vector = found.features.mean(axis=0).astype(np.float32)
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
