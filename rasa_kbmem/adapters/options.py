"""The options in config.yml."""

from argparse import ArgumentParser
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from rasa.engine.graph import ExecutionContext
from rasa.shared.exceptions import InvalidConfigException

from rasa_kbmem.backends.database.connection import QUERY_SECONDS
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.parse import ENCODER
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.yaml_files import read_yaml

if TYPE_CHECKING:  # it would bring TensorFlow
    from rasa_kbmem.prediction.model import Model

Options = TypeVar("Options", bound="KnowledgeOptions")


@dataclass(frozen=True)
class KnowledgeOptions:
    knowledge_base: str | None = None
    tables: list | None = None
    columns: dict | None = None
    scope: dict | None = None
    query_timeout: float | int = QUERY_SECONDS
    embed_knowledge_base: bool = False
    encoder: str | None = ENCODER


@dataclass(frozen=True)
class FeaturizerOptions(KnowledgeOptions):
    intents: bool = False


@dataclass(frozen=True)
class PolicyOptions(KnowledgeOptions):
    dialogues: str | None = None
    architecture: str = "kbmem"
    match_type: bool = False
    width: int = 0
    hops: int = 0
    epochs: int = 0
    peak_learning_rate: float | int = 0.0
    random_seed: int | None = 0
    use_gpu: bool = True
    priority: int = 1

    def settings(self, generates: bool) -> Settings:
        return Settings(
            self.architecture,
            generates,
            self.match_type,
            self.width,
            self.hops,
            self.epochs,
            self.peak_learning_rate,
            self.random_seed or 0,
        )

    def refuse_idle(self, family: type["Model"]) -> None:
        """Refuse an option that would do nothing beside the others, or that the network cannot have."""
        problems = {
            "tables": not self.knowledge_base and "needs `knowledge_base:`",
            "columns": not self.knowledge_base and "needs `knowledge_base:`",
            "scope": not self.knowledge_base and "needs `knowledge_base:`",
            "embed_knowledge_base": not self.knowledge_base and "needs `knowledge_base:`",
            "match_type": not family.HAS_MATCH_TYPES and "is for kb_memn2n and memn2n",
            "hops": not family.DEFAULTS.hops and f"means nothing to {self.architecture}, which has no memory",
            "width": family.HALVES_WIDTH and self.width % 2 and f"must be even for {self.architecture}",
        }
        for name, problem in problems.items():
            if problem and getattr(self, name):
                raise KBMemError(f"config.yml: `{name}:` {problem}. Change it, or remove it.")

    def refuse_scope(self, family: type["Model"], schema: Schema) -> None:
        if schema.owner_slots and not family.KEEPS_NO_ROWS:
            raise KBMemError(
                "config.yml: `scope:` needs KBMemPolicy with its default architecture. HMNPolicy and the "
                "others remember rows from training, and could say them to any user."
            )


def parse_options(
    kind: type[Options], component: str, config: Mapping[str, Any], ignored: Collection[str]
) -> Options:
    types = {field.name: get_args(field.type) or (field.type,) for field in fields(kind)}
    for name, value in config.items():
        if name not in types and name not in ignored:
            raise KBMemError(f"config.yml: {component} has no option '{name}'. {suggest(name, types)}")
        if name in types and (
            type(value) not in types[name] or (isinstance(value, int | float) and value < 0)
        ):
            wanted = {
                str: "text",
                bool: "true or false",
                int: "a whole number, 0 or more",
                list: "a list",
                dict: "a mapping, such as "
                + ("{orders.customer: sender_id}" if name == "scope" else "{price: {type: number}}"),
            }
            raise KBMemError(
                f"config.yml: `{name}: {value}` of {component} is not valid. "
                f"It must be {wanted.get(types[name][0], 'a number, 0 or more')}."
            )
    if config.get("query_timeout") == 0:
        raise KBMemError(f"config.yml: `query_timeout:` of {component} is in seconds, and must be above 0.")
    return kind(**{name: value for name, value in config.items() if name in types})


def language_of(context: ExecutionContext) -> str:
    """config.yml's `language:`. Rasa gives it only to the NLU side, which `rasa train core` lacks."""
    if provider := context.graph_schema.nodes.get("nlu_training_data_provider"):
        return language_in(provider.config)
    return language_in(read_yaml(path) or {} if (path := config_path()).is_file() else {})


def config_path() -> Path:
    """The config file that Rasa's command was given."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("-c", "--config", nargs="*", type=Path)
    return (parser.parse_known_args()[0].config or [Path("config.yml")])[0]


def is_training(context: ExecutionContext) -> bool:
    return any(node.fn in ("train", "process_training_data") for node in context.graph_schema.nodes.values())


def configs_in(context: ExecutionContext) -> list[Mapping[str, Any]]:
    return [node.config for node in context.graph_schema.nodes.values()]


def language_in(config: Mapping[str, Any]) -> str:
    return config.get("language") or Lexicon.language


@contextmanager
def clear_errors() -> Iterator[None]:
    """Rasa prints its own kinds of error as one message, and any other as a traceback."""
    try:
        yield
    except KBMemError as error:
        raise InvalidConfigException(str(error)) from None
