"""Gives every policy in a comparison the same stories, entities, request slots and knowledge of results."""

import random
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from rasa_kbmem.adapters.consistency import wordings_of
from rasa_kbmem.adapters.knowledge import open_for_training
from rasa_kbmem.adapters.options import KnowledgeOptions, language_in
from rasa_kbmem.adapters.project_files import FEATURIZER, POLICIES, Domain, components, read_domain
from rasa_kbmem.adapters.result_slots import ResultSlots
from rasa_kbmem.adapters.stories import Story, read_blocks, stories_in
from rasa_kbmem.adapters.story_steps import steps_of
from rasa_kbmem.analysis.stories import analyse
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.project.layout import (
    DIALOGUES,
    STORIES,
    StoryStep,
    stories_file,
    story_text,
    training_files,
)
from rasa_kbmem.story_format import QUERY
from rasa_kbmem.yaml_files import read_yaml, yaml_files_in, yaml_text

TESTS = "tests"
_SEEDED = ("TEDPolicy", "UnexpecTEDIntentPolicy", "DIETClassifier", "ResponseSelector", *POLICIES)
# Rasa's CountVectorsFeaturizer fails on stories of text alone unless some message has an intent.
_ONE_INTENT = 'version: "3.1"\nnlu:\n- intent: restart\n  examples: |\n    - start over\n    - start afresh\n'


class _Annotated(NamedTuple):
    text: str
    # With the slots that tell what was found.
    told_text: str
    steps: list[StoryStep]
    entities: int


class LevelField:
    def __init__(self, configs: Sequence[Mapping[str, Any]], domain_path: Path | None, data: Path) -> None:
        domain = read_domain(Path(), domain_path)
        own = [component for config in configs for component in components(config, *POLICIES, FEATURIZER)]
        folders = dict.fromkeys(Path(c["dialogues"]) for c in own if c.get("dialogues"))
        blocks = [b for path in (data, *folders) for b in read_blocks(path, domain, may_be_empty=True)]
        source = next((component for component in own if component.get("knowledge_base")), {})
        self._knowledge: dict[str, Any] = {
            name: source[name] for name in ("knowledge_base", "tables", "columns", "scope") if name in source
        }
        kb = open_for_training(KnowledgeOptions(**self._knowledge), own)
        self._matcher = Matcher(kb, Lexicon(language_in(configs[0])))
        self._types: dict[str, None] = {}
        if not (stories := stories_in(blocks)):
            raise KBMemError(f"{data} has no stories to train on. Give --data the folder that has them.")
        self._results: ResultSlots | None = None
        if own and not all(components(config, *POLICIES) for config in configs):
            dialogues, wordings = (
                [each.dialogue(domain) for each in stories],
                wordings_of(domain.responses, domain),
            )
            self._results = ResultSlots(analyse(dialogues, kb, wordings, language_in(configs[0])), domain)
        self._stories = [self._annotated(number, story) for number, story in enumerate(stories, 1)]
        self._result_slots = self._results.declarations() if self._results else {}
        self._domain, self._request_slots = self._with_requests(domain)
        contents = (each for each in map(read_yaml, yaml_files_in(data)) if isinstance(each, dict))
        self._others = [{k: v for k, v in each.items() if k != "stories"} for each in contents]
        has_intent = any("intent" in step for story in self._stories for step in story.steps)
        self._has_intents = has_intent or any(each.get("nlu") for each in self._others)

    @property
    def size(self) -> int:
        return len(self._stories)

    def project(
        self, config: Mapping[str, Any], size: int, seed: int, folder: Path
    ) -> tuple[dict[str, str], dict[str, int]]:
        """The files of one run, which will lie in `folder`, and what they hold, in counts."""
        sample = random.Random(seed).sample(self._stories, self.size)[:size]
        config = deepcopy(dict(config))
        for component in components(config, *_SEEDED):
            component["random_seed"] = seed
        if self._knowledge and config.get("pipeline") and not components(config, FEATURIZER):
            config["pipeline"].insert(1, {"name": f"rasa_kbmem.{FEATURIZER}", **self._knowledge})
        told = self._result_slots if self.tells(config) else {}
        texts = [story.told_text if told else story.text for story in sample]
        files = {STORIES: stories_file(texts)}
        # A policy may read stories from its own folder only if no other policy needs them.
        for policy in (policy for policy in components(config, *POLICIES) if policy.pop("dialogues", None)):
            if size > 1 and len(components(config, *POLICIES, "RulePolicy")) == len(config["policies"]):
                policy["dialogues"] = str(folder / DIALOGUES)
                files = training_files(texts)
        files |= {
            f"data/other_{n}.yml": yaml_text(each)
            for n, each in enumerate(self._others)
            if set(each) - {"version"}
        }
        if components(config, "CountVectorsFeaturizer") and not self._has_intents:
            files["data/intent.yml"] = _ONE_INTENT
        domain = self._domain | {"slots": told | self._domain["slots"]}
        files |= {"config.yml": yaml_text(config), "domain.yml": yaml_text(domain)}
        counts = {"training_stories": len(sample), "training_entities": sum(s.entities for s in sample)}
        return files, counts | {"request_slots": self._request_slots, "result_slots": len(told)}

    def tells(self, config: Mapping[str, Any]) -> bool:
        """Whether the config needs slots for what was found, as it cannot read the knowledge base."""
        return bool(self._result_slots) and not components(config, *POLICIES)

    def told_tests(self, stories: Sequence[Story]) -> dict[str, str]:
        """The files of these test stories, with those slots. The domain has only those of training."""
        assert self._results is not None
        files: dict[str, list[str]] = {}
        for story in map(self._results.added_to, stories):
            steps = steps_of(story, lambda _, marked: marked)
            files.setdefault(story.source, []).append(story_text(story.name, steps))
        return {
            f"{TESTS}/{number}/{Path(source).name}": stories_file(texts)
            for number, (source, texts) in enumerate(files.items())
        }

    def _with_requests(self, domain: Domain) -> tuple[dict[str, Any], int]:
        """The domain with the entities found and a slot for each one queried; and how many slots steer."""
        asked = {column for story in self._stories for query in _queries(story.steps) for column in query}
        filled = {mapping.get("entity") for slot in domain.slots for mapping in slot.mappings}
        slots = {
            f"requested_{column}": {"type": "text", "mappings": [{"type": "from_entity", "entity": column}]}
            for column in self._types
            if column in asked and column not in filled
        }
        own = sum(s.influence_conversation and any("entity" in m for m in s.mappings) for s in domain.slots)
        content = domain.as_dict()
        entities = [*content.get("entities", ()), *(t for t in self._types if t not in domain.entities)]
        return content | {"entities": entities, "slots": content.get("slots", {}) | slots}, own + len(slots)

    def _annotated(self, number: int, story: Story) -> _Annotated:
        count = 0

        def entities_in(text: str, marked: list[dict[str, Any]]) -> list[dict[str, Any]]:
            nonlocal count
            matched = self._matcher.match(text)
            for match in matched.matches:
                (start, end), link = matched.span_of(match), match.links[0]
                if not any(start < other.get("end", 0) and other.get("start", 0) < end for other in marked):
                    marked = [
                        *marked,
                        {"entity": link.column, "value": link.value, "start": start, "end": end},
                    ]
                    self._types[link.column] = None
            count += len(marked)
            return marked

        steps = steps_of(story, entities_in)
        name, entities = f"{number} {story.name}", count
        told = story_text(name, steps_of(self._results.added_to(story), entities_in)) if self._results else ""
        return _Annotated(story_text(name, steps), told, steps, entities)


def _queries(steps: Sequence[StoryStep]) -> Iterator[Mapping[str, Any]]:
    return (slot[QUERY] for step in steps for slot in step.get("slot_was_set", ()) if slot.get(QUERY))
