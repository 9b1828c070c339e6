"""A project that trains and chats at once, from any table."""

from collections.abc import Mapping, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.live import is_database, read_tables
from rasa_kbmem.backends.location import located
from rasa_kbmem.backends.raw_table import several_tables
from rasa_kbmem.dialogue import FALLBACK, GONE_RESPONSE, NLU_FALLBACK, QUERY_RESPONSE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.parse import ACTS, GOODBYE, GREET, HELP, NUMBER_ENTITY, OTHER, THANK, WAIT
from rasa_kbmem.project.layout import (
    DIALOGUES,
    STORIES,
    config_text,
    domain_text,
    stories_text,
    write_project,
)
from rasa_kbmem.project.starter_stories import TableStories
from rasa_kbmem.schema.inference import infer_schema, secrets_left_out
from rasa_kbmem.schema.overrides import parse_overrides, parse_scope
from rasa_kbmem.schema.secrets import note_on_secrets
from rasa_kbmem.schema.tables import SENDER, Schema
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.state.understanding import ASK_WHICH, CANNOT_FIND, CANNOT_TELL, CANNOT_USE, UNCLEAR
from rasa_kbmem.state.wording import listed
from rasa_kbmem.yaml_files import Block, yaml_text

_MOST_TABLES = 10
# Each slot is an event at each offer, and Rasa replays all events several times a turn.
_MOST_SLOTS = 15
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


def make_project(
    kb: str, out: Path, wanted: Sequence[str], overrides: Mapping[str, Any], scope: Mapping[str, str]
) -> list[str]:
    """`wanted`, `overrides` and `scope` become options in config.yml. Returns notes for the developer."""
    if not isinstance(overrides, Mapping):
        raise KBMemError(f"--columns is {overrides!r}. Write it as '{{price: {{type: number}}}}'.")
    written, target, notes = located(kb)
    raw = read_tables(target, dict.fromkeys(map(column_name, wanted), ()))
    if len(raw) > 1 and not wanted:
        raise KBMemError(several_tables(written, [table.name for table in raw]))
    if len(raw) > _MOST_TABLES:
        raise KBMemError(f"init takes {_MOST_TABLES} tables, and --tables names {len(raw)}. Choose fewer.")
    samples, settings = [table.sample() for table in raw], parse_overrides(overrides)
    schema = infer_schema(samples, settings, parse_scope(scope))
    for sample in samples:
        if not any(map(any, sample.cells.values())):
            raise KBMemError(
                f"'{sample.name}' in {written} has no rows to tell its columns' types by. Add a few."
            )
    notes += starmap(note_on_secrets, secrets_left_out(samples, schema, settings).items())
    notes += _notes_on_scope(schema)
    tables = list(schema.tables.values())
    files: dict[str, str | bytes] = {}
    columns = list(schema.columns)
    labels = list(dict.fromkeys(column.label for column in schema.columns.values() if not column.is_joined))
    named = labels[:_MOST_NAMED_IN_HELP] + ["more"] * (len(labels) > _MOST_NAMED_IN_HELP)
    help_ = f"I can search, list and count by {listed(named, 'and')}."
    responses = _RESPONSES | {"utter_help": [help_], UNCLEAR: [f"I'm not sure what you are after. {help_}"]}
    for table in tables:
        writer = TableStories(table, schema)
        first, *others = ((f"{table.name}: {title}", steps) for title, steps in writer.stories())
        # Rasa would join the stories in data/ into hundreds, and take longer over that than over all else.
        files.setdefault(STORIES, stories_text([first]))
        files[f"{DIALOGUES}/{table.name}.yml"] = stories_text([first] * (table is not tables[0]) + others)
        tests = ((f"{table.name}: {title}", steps) for title, steps in writer.test_stories())
        files[f"tests/test_stories_{table.name}.yml"] = stories_text(tests)
        responses |= writer.responses
    rules = [{"rule": i, "steps": [{"intent": i}, {"action": action}]} for i, action in _RULES.items()]
    files["data/rules.yml"] = yaml_text({"version": "3.1", "rules": rules})
    files["data/nlu.yml"] = _nlu_text(_EXAMPLES)
    own_slots = [story_format.QUERY, story_format.RESULTS, story_format.ROW, story_format.LIST]
    own_slots += [story_format.NUMBER, *story_format.PHRASE_SLOTS, *[story_format.TABLE] * (len(tables) > 1)]
    intents = [*(act for act in ACTS if act != OTHER), NLU_FALLBACK]
    own_slots += [slot for slot in schema.owner_slots if slot != SENDER]
    own = [name for name, column in schema.columns.items() if not column.is_joined]
    with_slots = dict.fromkeys([*own[:_MOST_SLOTS], *(table.name_column for table in tables)])
    entities = list(dict.fromkeys([*columns, *schema.unstored, NUMBER_ENTITY]))
    files["domain.yml"] = domain_text(responses, with_slots, entities, own_slots, intents)
    knowledge: dict[str, object] = {"knowledge_base": written}
    knowledge |= {"tables": list(schema.tables)} if wanted or is_database(target) else {}
    knowledge |= {name: given for name, given in (("columns", overrides), ("scope", scope)) if given}
    pipeline = [{"name": "rasa_kbmem.KBEntityFeaturizer", **knowledge, "intents": True}]
    policies: list[dict[str, object]] = [
        {"name": "RulePolicy"},
        {"name": "rasa_kbmem.KBMemPolicy", **knowledge, "dialogues": DIALOGUES},
    ]
    files["config.yml"] = config_text(f"{tables[0].name}_bot", pipeline, policies)
    write_project(out, files)
    return notes


def _notes_on_scope(schema: Schema) -> list[str]:
    if not schema.owner_slots:
        return []
    own, shared = ([t.name for t in schema.tables.values() if t.is_scoped == each] for each in (True, False))
    notes = [f"Each user sees only their own rows of {listed(own, 'and')}."]
    notes += [f"Every user sees all of {listed(shared, 'and')}."] if shared else []
    return notes + [
        "Rasa's REST channel believes any sender, so serve the bot behind something that authenticates users."
        if slot == SENDER
        else f"Set the slot {slot} in a custom action once you know the user. Until then they have no rows."
        for slot in schema.owner_slots
    ]


def _nlu_text(examples: Mapping[str, Sequence[str]]) -> str:
    intents = [
        {"intent": intent, "examples": Block("".join(f"- {text}\n" for text in dict.fromkeys(texts)))}
        for intent, texts in examples.items()
    ]
    return yaml_text({"version": "3.1", "nlu": intents})
