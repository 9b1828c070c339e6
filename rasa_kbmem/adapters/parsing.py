"""Runs the request parser for the featurizer or the policy, and puts its result in Rasa's terms."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any

from rasa.engine.graph import ExecutionContext
from rasa.shared.core.events import UserUttered

from rasa_kbmem.adapters.options import KnowledgeOptions, language_of
from rasa_kbmem.adapters.transcript import PARSED
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.caching import per_knowledge_base
from rasa_kbmem.dialogue import NLU_FALLBACK
from rasa_kbmem.nlu.language import base_code
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.nlu.parser.parser import Networks, Parser
from rasa_kbmem.parse import CONTEXT, NUMBER_ENTITY, OTHER, UNCOVERED_ROLES, Parse, Span
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.state.readings import THRESHOLDS

# The key of the parse in a message's parse data.
PARSE = "kbmem_parse"
_LEAST_CONFIDENCE, _SURE_COLUMN = 0.4, 0.8

Entity = dict[str, Any]


class Parsing:
    def __init__(self, networks: Networks, matcher_of: Callable[[KnowledgeBase], Matcher]) -> None:
        self._parser = per_knowledge_base(lambda kb: Parser(networks, matcher_of(kb)))

    def warm_up(self, kb: KnowledgeBase) -> None:
        self.parse(kb, ["hello"], date.today())

    def parse(self, kb: KnowledgeBase, texts: Sequence[str], today: date) -> list[Parse]:
        return self._parser(kb).parse_all(texts, today)

    def of_event(self, kb: KnowledgeBase, event: UserUttered) -> Parse:
        """The parse that the event holds. One that has none gets it now, so a message is parsed once."""
        day, record = date.fromtimestamp(event.timestamp), event.parse_data.get(PARSE)
        if not record or record["day"] != day.isoformat():
            record = event.parse_data[PARSE] = record_of(self.parse(kb, [event.text or ""], day)[0], day)
        return Parse.from_json(record)


def record_of(parse: Parse, day: date) -> dict[str, Any]:
    return {**parse.as_json(), "day": day.isoformat()}


def encoder_for(options: KnowledgeOptions, context: ExecutionContext) -> str | None:
    """None where the parser is not used: it reads English, about a knowledge base."""
    is_english = base_code(language_of(context)) == "en"
    return options.encoder if is_english and options.knowledge_base else None


def featurizer_with_parser(options: KnowledgeOptions, context: ExecutionContext) -> str | None:
    """The name under which such a featurizer is stored, so that a model holds the encoder once."""
    for name, node in context.graph_schema.nodes.items():
        config = node.uses.get_default_config() | node.config if node.fn == "train" else {}
        is_featurizer = "intents" in config and config.get("knowledge_base") == options.knowledge_base
        if is_featurizer and config.get("encoder"):
            return name
    return None


def intent_of(parse: Parse) -> tuple[str, float]:
    # Where the words say what is wanted, the state can tell a search from a list or a question.
    is_clear = parse.act != OTHER and (parse.confidence >= _LEAST_CONFIDENCE or parse.spans)
    return (parse.act, parse.confidence) if is_clear else (NLU_FALLBACK, 1.0)


def with_roles(matched: Iterable[Entity], parse: Parse) -> list[Entity]:
    """The parser's entities, and those of the `matched` values that it has not read otherwise."""
    parsed = [entity for span in parse.spans if (entity := _entity_of(span))]
    entities = []
    for entity in matched:
        others = [each for each in parsed if each["start"] < entity["end"] and entity["start"] < each["end"]]
        same = next(
            (e for e in others if (e["entity"], e["value"]) == (entity["entity"], entity["value"])), None
        )
        if same:
            parsed.remove(same)
            parsed.append(entity | ({"role": same["role"]} if "role" in same else {}))
        elif all(each["confidence_entity"] < _SURE_COLUMN for each in others):
            entities.append(entity)
    return sorted([*entities, *parsed], key=lambda entity: entity["start"])


def _entity_of(span: Span) -> Entity | None:
    best = span.best
    if (
        not best.column
        or best.role in UNCOVERED_ROLES
        or best.probability < THRESHOLDS.meant
        or len(best.values) > 1
    ):
        return None
    if best.column == CONTEXT and not best.values:
        return None
    is_flag = best.role in ("yes", "no")
    entity = {
        "entity": NUMBER_ENTITY if best.column == CONTEXT else best.column,
        "value": as_text(best.role == "yes") if is_flag else best.value or span.words,
        "start": span.start,
        "end": span.end,
        "confidence_entity": best.probability,
        PARSED: True,
    }
    # A plain value has no role, so that it fills a slot whose mapping names none. A period is no one value.
    role = "during" if best.role == "eq" and best.until else best.role
    return entity if is_flag or role == "eq" else entity | {"role": role}
