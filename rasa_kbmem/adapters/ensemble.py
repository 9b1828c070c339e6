"""Finds which of the bot's policies wins a turn, so that the values are filled in for the action that runs.

Rasa tells no component who won. So this policy's node also takes the other policies' predictions as inputs.
"""

from collections.abc import Mapping
from typing import Any

from rasa.core.policies.ensemble import DefaultPolicyPredictionEnsemble
from rasa.core.policies.policy import Policy, PolicyPrediction
from rasa.engine.graph import ExecutionContext, SchemaNode
from rasa.shared.core.domain import Domain
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.errors import KBMemError

SEVERAL_POLICIES = "config.yml has two policies of this plugin, and each would fill in the values. Keep one."


class Ensemble:
    def __init__(self, context: ExecutionContext) -> None:
        nodes = _policy_nodes(context)
        self._names = list(nodes)
        if own := nodes.pop(context.node_name, None):
            own.needs.update({name: name for name in nodes})

    def winner(
        self, own: PolicyPrediction, inputs: Mapping[str, Any], tracker: DialogueStateTracker, domain: Domain
    ) -> PolicyPrediction:
        """`inputs` are the node's, which hold the others' predictions. Their order breaks a tie."""
        if len(self._names) < 2:
            return own
        predictions = [inputs.get(name, own) for name in self._names]
        return DefaultPolicyPredictionEnsemble().combine_predictions(predictions, tracker, domain)


def check_ensemble(context: ExecutionContext, own_kind: type[Policy]) -> None:
    if sum(issubclass(node.uses, own_kind) for node in _policy_nodes(context).values()) > 1:
        raise KBMemError(SEVERAL_POLICIES)


def _policy_nodes(context: ExecutionContext) -> dict[str, SchemaNode]:
    return {name: node for name, node in context.graph_schema.nodes.items() if issubclass(node.uses, Policy)}
