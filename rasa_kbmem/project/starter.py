"""A project that trains and chats at once, from any table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.file import read_file
from rasa_kbmem.dialogue import GONE_RESPONSE, QUERY_RESPONSE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.project.layout import (
    DIALOGUES,
    config_text,
    dialogues_option,
    domain_text,
    stories_text,
    write_project,
)
from rasa_kbmem.project.starter_stories import TableStories
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.overrides import parse_overrides
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.yaml_files import Block, yaml_text

_MOST_TABLES = 10
_EXAMPLES = {
    "greet": ["hi", "hello", "hey", "good morning", "good evening", "hello there"],
    "thank": ["thanks", "thank you", "many thanks", "cheers", "thanks a lot"],
    "goodbye": ["bye", "goodbye", "see you later", "that's all", "bye bye"],
    "accept": ["yes", "yes please", "ok", "sounds good", "perfect", "I'll take it", "great", "sure"],
    "reject": ["no", "no thanks", "something else", "another one", "next", "not that one", "anything else?"],
    "choose": ["the first one", "the second one", "the third", "the last one", "the fifth one", "the last"],
}
_SMALL_TALK = {"greet": "utter_greet", "thank": "utter_welcome", "goodbye": "utter_goodbye"}
_RESPONSES = {
    QUERY_RESPONSE: [""],
    "utter_greet": ["Hello! What are you looking for?"],
    "utter_welcome": ["You're welcome."],
    "utter_goodbye": ["Goodbye."],
    "utter_list": [f"I found:\n{{{story_format.LIST}}}"],
    "utter_nothing_found": ["I found nothing like that."],
    "utter_no_more": ["That was the last one."],
    "utter_which_one": ["Which one do you mean?"],
    GONE_RESPONSE: ["Sorry, that one is no longer there."],
    "utter_default": ["Sorry, I didn't follow that."],
}


def make_project(kb: Path, out: Path, wanted: Sequence[str], overrides: Mapping[str, Any]) -> None:
    """`wanted` and `overrides` become the options `tables:` and `columns:`."""
    if not isinstance(overrides, Mapping):
        raise KBMemError(f"--columns is {overrides!r}. Write it as '{{price: {{type: number}}}}'.")
    raw = read_file(kb, dict.fromkeys(map(column_name, wanted), ()))
    loaded = KnowledgeBase(raw, infer_schema([table.sample() for table in raw], parse_overrides(overrides)))
    tables = [table for table in loaded.tables.values() if table.size]
    if not tables:
        raise KBMemError(f"{kb} has no rows. Stories are made from rows, so add a few.")
    if len(tables) > _MOST_TABLES:
        raise KBMemError(
            f"{kb} has {len(tables)} tables, and init takes {_MOST_TABLES}. Choose with --tables."
        )
    writers = [TableStories(table, len(tables) == 1) for table in tables]
    files: dict[str, str | bytes] = {f"kb/{kb.name}": kb.read_bytes()}
    responses, examples = dict(_RESPONSES), {intent: list(texts) for intent, texts in _EXAMPLES.items()}
    for writer in writers:
        stories = ((f"{writer.table.name}: {name}", steps) for name, steps in writer.stories())
        files[f"data/stories_{writer.table.name}.yml"] = stories_text(stories)
        if rewordings := list(writer.rewordings()):
            files[f"{DIALOGUES}/wordings_{writer.table.name}.yml"] = stories_text(rewordings)
        responses |= writer.responses
        for intent, texts in writer.examples.items():
            examples.setdefault(intent, []).extend(texts)
    rules = [{"rule": i, "steps": [{"intent": i}, {"action": action}]} for i, action in _SMALL_TALK.items()]
    files["data/rules.yml"] = yaml_text({"version": "3.1", "rules": rules})
    files["data/nlu.yml"] = _nlu_text(examples)
    columns = [
        name for name in loaded.schema.columns if any(name in table.schema.columns for table in tables)
    ]
    own_slots = [story_format.QUERY, story_format.RESULTS, story_format.ROW, story_format.LIST]
    own_slots += [story_format.TABLE] if len(tables) > 1 else []
    entities = [name for name in columns if loaded.schema.columns[name].is_indexed]
    files["domain.yml"] = domain_text(responses, columns, entities, own_slots, list(examples))
    knowledge: dict[str, object] = {"knowledge_base": f"kb/{kb.name}"}
    knowledge |= {"tables": [table.name for table in tables]} if wanted or len(tables) < len(raw) else {}
    knowledge |= {"columns": overrides} if overrides else {}
    pipeline: list[dict[str, object]] = [
        {"name": "WhitespaceTokenizer"},
        {"name": "rasa_kbmem.KBEntityFeaturizer", **knowledge},
        {"name": "CountVectorsFeaturizer"},
        {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 3, "max_ngram": 4},
        {"name": "LogisticRegressionClassifier", "max_iter": 500},
        {"name": "FallbackClassifier", "threshold": 0.3, "ambiguity_threshold": 0.0},
    ]
    policies: list[dict[str, object]] = [
        {"name": "RulePolicy"},
        {"name": "rasa_kbmem.KBMemPolicy", **knowledge, **dialogues_option(files)},
    ]
    files["config.yml"] = config_text(f"{tables[0].name}_bot", pipeline, policies)
    write_project(out, files)


def _nlu_text(examples: Mapping[str, Sequence[str]]) -> str:
    intents = [
        {"intent": intent, "examples": Block("".join(f"- {text}\n" for text in dict.fromkeys(texts)))}
        for intent, texts in examples.items()
    ]
    return yaml_text({"version": "3.1", "nlu": intents})
