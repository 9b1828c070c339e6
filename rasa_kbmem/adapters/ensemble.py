"""Predicts which of the bot's policies wins a turn.

Rasa applies only the winner's events, and gives no component the result. So the other policies are run here
too, and the values are filled in for whichever action will be carried out.
"""

from typing import Any

from rasa.core.policies.ensemble import DefaultPolicyPredictionEnsemble
from rasa.core.policies.policy import Policy, PolicyPrediction
from rasa.engine.constants import PLACEHOLDER_TRACKER
from rasa.engine.graph import ExecutionContext, GraphNode, SchemaNode
from rasa.engine.storage.storage import ModelStorage
from rasa.shared.core.domain import Domain
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.errors import KBMemError


class Ensemble:
    def __init__(self, storage: ModelStorage, context: ExecutionContext) -> None:
        nodes = _policy_nodes(context)
        self._place = list(nodes).index(context.node_name) if context.node_name in nodes else 0
        self._nodes = [
            GraphNode.from_schema_node(name, node, storage, context)
            for name, node in nodes.items()
            if name != context.node_name
        ]

    def winner(
        self, own: PolicyPrediction, tracker: DialogueStateTracker, domain: Domain, rule_only_data: Any
    ) -> PolicyPrediction:
        if not self._nodes:
            return own
        inputs = {
            PLACEHOLDER_TRACKER: tracker,
            "domain_provider": domain,
            "rule_only_data_provider": rule_only_data,
        }
        predictions = [node(*inputs.items())[1] for node in self._nodes]
        predictions.insert(self._place, own)
        return DefaultPolicyPredictionEnsemble().combine_predictions(predictions, tracker, domain)


def check_ensemble(context: ExecutionContext, own_kind: type[Policy]) -> None:
    """Refuse the set-ups in which the winner cannot be foreseen."""
    for name, node in _policy_nodes(context).items():
        if name != context.node_name and (issubclass(node.uses, own_kind) or "precomputations" in node.needs):
            raise KBMemError(
                f"config.yml: the values of a reply cannot be filled in when {node.uses.__name__} chooses it "
                "from text. Remove that policy. RulePolicy and MemoizationPolicy may stay."
            )


def _policy_nodes(context: ExecutionContext) -> dict[str, SchemaNode]:
    return {
        name: node
        for name, node in context.graph_schema.nodes.items()
        # UnexpecTEDIntentPolicy predicts one action, which needs no value.
        if issubclass(node.uses, Policy) and node.uses.__name__ != "UnexpecTEDIntentPolicy"
    }
