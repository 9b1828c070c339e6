"""A dense featurizer that knows which words mean the same, as a pretrained one does."""

import numpy as np
from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.featurizers.dense_featurizer.dense_featurizer import DenseFeaturizer
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

MEANINGS = [{"buy", "purchase", "acquire"}, {"return", "refund", "reimburse"}]


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.MESSAGE_FEATURIZER, is_trainable=False)
class MeaningFeaturizer(DenseFeaturizer, GraphComponent):
    @classmethod
    def create(
        cls,
        config: dict,
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> GraphComponent:
        return cls(execution_context.node_name, config)

    @classmethod
    def validate_config(cls, config):
        pass

    def process(self, messages: list[Message]) -> list[Message]:
        for message in (message for message in messages if message.get("text")):
            words = np.array(
                [[word in each for each in MEANINGS] for word in message.get("text").split()], float
            )
            self.add_features_to_message(words, words.sum(axis=0, keepdims=True), "text", message)
        return messages

    def process_training_data(self, training_data: TrainingData) -> TrainingData:
        self.process(training_data.training_examples)
        return training_data
