"""A project that trains and chats at once, from any table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.file import read_file
from rasa_kbmem.dialogue import FALLBACK, GONE_RESPONSE, NLU_FALLBACK, QUERY_RESPONSE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.parse import ACTS, GOODBYE, GREET, HELP, NUMBER_ENTITY, OTHER, THANK, WAIT
from rasa_kbmem.project.layout import config_text, domain_text, stories_text, write_project
from rasa_kbmem.project.starter_stories import TableStories
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.overrides import parse_overrides
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.state.understanding import ASK_WHICH, CANNOT_FIND, CANNOT_TELL, CANNOT_USE, UNCLEAR
from rasa_kbmem.state.wording import listed, spoken
from rasa_kbmem.yaml_files import Block, yaml_text

_MOST_TABLES = 10
# The parser knows these and many more. Rasa needs some NLU data, or it would not run the pipeline.
_EXAMPLES = {GREET: ["hi", "hello"], THANK: ["thanks", "cheers"], GOODBYE: ["bye", "goodbye"]}
_RULES = {
    GREET: "utter_greet",
    THANK: "utter_welcome",
    GOODBYE: "utter_goodbye",
    HELP: "utter_help",
    WAIT: "utter_wait",
    NLU_FALLBACK: FALLBACK,
}
_RESPONSES = {
    QUERY_RESPONSE: [""],
    "utter_greet": ["Hello! What are you looking for?"],
    "utter_welcome": ["You're welcome."],
    "utter_goodbye": ["Goodbye."],
    "utter_wait": ["All right. Tell me how to go on."],
    "utter_tell": ["{kbmem_facts}"],
    "utter_list": ["I found {kbmem_number} in all ({kbmem_filter}):\n{kbmem_list}"],
    "utter_count": ["I count {kbmem_number} ({kbmem_filter})."],
    "utter_sum": ["The total is {kbmem_number} ({kbmem_filter})."],
    "utter_mean": ["The average is {kbmem_number} ({kbmem_filter})."],
    "utter_nothing_found": ["I found nothing for that ({kbmem_filter})."],
    "utter_no_more": ["That was the last one."],
    "utter_which_one": ["Which one do you mean?"],
    ASK_WHICH: ["By {kbmem_words}, do you mean {kbmem_choices}?"],
    CANNOT_USE: ["I can't search by {kbmem_words}. Shall I go on without that?"],
    CANNOT_TELL: ["I can't tell you about {kbmem_words}."],
    CANNOT_FIND: ["I have nothing that matches {kbmem_words}."],
    GONE_RESPONSE: ["Sorry, that one is no longer there."],
    "utter_default": ["Sorry, I didn't follow that."],
}
_MOST_NAMED_IN_HELP = 12


def make_project(kb: Path, out: Path, wanted: Sequence[str], overrides: Mapping[str, Any]) -> None:
    """`wanted` and `overrides` become the options `tables:` and `columns:`."""
    if not isinstance(overrides, Mapping):
        raise KBMemError(f"--columns is {overrides!r}. Write it as '{{price: {{type: number}}}}'.")
    raw = read_file(kb, dict.fromkeys(map(column_name, wanted), ()))
    loaded = KnowledgeBase(raw, infer_schema([table.sample() for table in raw], parse_overrides(overrides)))
    tables = [
        table for table in loaded.tables.values() if table.rows(Query(), 1, (table.schema.name_column,))
    ]
    if not tables:
        raise KBMemError(f"{kb} has no rows. Stories are made from rows, so add a few.")
    if len(tables) > _MOST_TABLES:
        raise KBMemError(
            f"{kb} has {len(tables)} tables, and init takes {_MOST_TABLES}. Choose with --tables."
        )
    files: dict[str, str | bytes] = {f"kb/{kb.name}": kb.read_bytes()}
    columns = [
        name for name in loaded.schema.columns if any(name in table.schema.columns for table in tables)
    ]
    named = list(map(spoken, columns[:_MOST_NAMED_IN_HELP])) + ["more"] * (len(columns) > _MOST_NAMED_IN_HELP)
    help_ = f"I can search, list and count by {listed(named, 'and')}."
    responses = _RESPONSES | {"utter_help": [help_], UNCLEAR: [f"I'm not sure what you are after. {help_}"]}
    for writer in (TableStories(table, tables) for table in tables):
        name = writer.table.name
        for path, stories in (
            ("data/stories", writer.stories()),
            ("tests/test_stories", writer.test_stories()),
        ):
            files[f"{path}_{name}.yml"] = stories_text(
                (f"{name}: {title}", steps) for title, steps in stories
            )
        responses |= writer.responses
    rules = [{"rule": i, "steps": [{"intent": i}, {"action": action}]} for i, action in _RULES.items()]
    files["data/rules.yml"] = yaml_text({"version": "3.1", "rules": rules})
    files["data/nlu.yml"] = _nlu_text(_EXAMPLES)
    own_slots = [story_format.QUERY, story_format.RESULTS, story_format.ROW, story_format.LIST]
    own_slots += [story_format.NUMBER, *story_format.PHRASE_SLOTS, *[story_format.TABLE] * (len(tables) > 1)]
    intents = [*(act for act in ACTS if act != OTHER), NLU_FALLBACK]
    entities = list(dict.fromkeys([*columns, *loaded.schema.unstored, NUMBER_ENTITY]))
    files["domain.yml"] = domain_text(responses, columns, entities, own_slots, intents)
    knowledge: dict[str, object] = {"knowledge_base": f"kb/{kb.name}"}
    knowledge |= {"tables": [table.name for table in tables]} if wanted or len(tables) < len(raw) else {}
    knowledge |= {"columns": overrides} if overrides else {}
    pipeline = [{"name": "rasa_kbmem.KBEntityFeaturizer", **knowledge, "intents": True}]
    policies: list[dict[str, object]] = [
        {"name": "RulePolicy"},
        {"name": "rasa_kbmem.KBMemPolicy", **knowledge},
    ]
    files["config.yml"] = config_text(f"{tables[0].name}_bot", pipeline, policies)
    write_project(out, files)


def _nlu_text(examples: Mapping[str, Sequence[str]]) -> str:
    intents = [
        {"intent": intent, "examples": Block("".join(f"- {text}\n" for text in dict.fromkeys(texts)))}
        for intent, texts in examples.items()
    ]
    return yaml_text({"version": "3.1", "nlu": intents})
