"""Scores replies against the references that the published figures use, in their tokenisation."""

import ast
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher

from rasa_kbmem.backends.sources.facts import parse_fact
from rasa_kbmem.evaluation.entities import Entities
from rasa_kbmem.evaluation.metrics import bleu, entity_f1
from rasa_kbmem.nlu.words import name_of

_LONGEST_ENTITY = 7


@dataclass(frozen=True)
class Scored:
    domain: str
    predicted: str
    reference: str
    entities: Entities


def figures(scored):
    def of(part):
        return {"bleu": bleu([s.predicted for s in part], [s.reference for s in part])} | entity_f1(
            [s.entities for s in part]
        )

    domains = sorted({s.domain for s in scored} - {""})
    return of(scored) | {"per_domain": {d: of([s for s in scored if s.domain == d]) for d in domains}}


def score_kvret(replies, folder, part):
    """`replies` are the lines of replies.jsonl. A story's name ends with its number in the corpus."""
    listed = json.loads((folder / "kvret_entities.json").read_text())
    values = (
        v
        for each in listed.values()
        for item in each
        for v in (item.values() if isinstance(item, dict) else [item])
    )
    everywhere = {value.lower().replace(" ", "_") for value in values}
    by_story = defaultdict(list)
    for reply in replies:
        by_story[int(reply["story"].split()[-1])].append(reply)
    blocks = re.split(r"^#(\w+)#\n", (folder / f"{part}.txt").read_text(), flags=re.M)[1:]
    scored = []
    for number, (domain, block) in enumerate(zip(blocks[::2], blocks[1::2], strict=True), 1):
        if number > max(by_story):
            break  # only the first dialogues were played
        lines = [line.split(" ", 1)[1] for line in block.splitlines() if line.strip()]
        entities = everywhere | {line.split()[-1] for line in lines if "\t" not in line}
        for _, reference, gold in (line.split("\t") for line in lines if "\t" in line):
            # The references drop a few turns, so each is paired with the turn that reads most like it.
            likeness = [
                SequenceMatcher(None, reference, reply["expected"].lower()).ratio()
                for reply in by_story[number]
            ]
            reply = by_story[number].pop(likeness.index(max(likeness))) if likeness else {"predicted": ""}
            gold = frozenset(ast.literal_eval(gold))
            tokens = _kvret_tokens(reply["predicted"], entities)
            said = frozenset(tokens).intersection(entities | gold)
            scored.append(Scored(domain, " ".join(tokens), reference, Entities(said, gold)))
    return figures(scored)


def score_babi_format(replies, corpus, entities, call_fields=()):
    """`call_fields` gives each field of an api_call as its column and its word for 'any'."""
    lines = corpus.read_text().splitlines()
    entities = entities | {
        part
        for fact in filter(None, map(parse_fact, (x for x in lines if "\t" not in x)))
        for part in fact[::2]
    }
    references = [line.split("\t")[1].strip() for line in lines if "\t" in line]
    scored = []
    for reply, reference in zip(replies, references, strict=True):
        predicted = reply["predicted"]
        if reply["predicted_query"] is not None:
            fields = (str(reply["predicted_query"].get(column, anything)) for column, anything in call_fields)
            predicted = " ".join(["api_call", *fields])
        said, gold = (frozenset(text.split()) & entities for text in (predicted, reference))
        scored.append(Scored("", predicted, reference, Entities(said, gold)))
    return figures(scored)


def _kvret_tokens(text, entities):
    """As the references are written: no full stops or apostrophes, and underscores within an entity."""
    by_name = {name_of(entity): entity for entity in sorted(entities)}
    words = re.findall(r"[^\W_]+|[^\w\s.']", text.lower().replace("'re", " are"))
    tokens = []
    while words:
        lengths = range(min(_LONGEST_ENTITY, len(words)), 0, -1)
        length = next((n for n in lengths if "".join(words[:n]) in by_name), 0)
        tokens.append(by_name["".join(words[:length])] if length else words[0])
        words = words[max(length, 1) :]
    return tokens
