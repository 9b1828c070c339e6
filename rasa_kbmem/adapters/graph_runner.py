"""Runs a loaded model's graph with no scheduler. Rasa's takes longer than most of the nodes do."""

from graphlib import TopologicalSorter
from typing import Any

from rasa.engine.runner.dask import DaskGraphRunner


class NodeSequence:
    """The nodes that one target needs, in an order in which they can run."""

    def __init__(self, runner: DaskGraphRunner, target: str) -> None:
        nodes = runner._graph_schema.minimal_graph_schema([target]).nodes
        needs = {name: list(node.needs.values()) for name, node in nodes.items()}
        order = (name for name in TopologicalSorter(needs).static_order() if name in nodes)
        self._steps = [(runner._instantiated_nodes[name], needs[name]) for name in order]
        self._target = target

    def run(self, inputs: dict[str, Any]) -> Any:
        outputs = dict(inputs)
        for node, needs in self._steps:
            outputs.update([node(*((name, outputs[name]) for name in needs))])
        return outputs[self._target]
