"""Gathers what a policy learns from, and refuses what it could not serve."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.core.training_data.structures import StoryStep

from rasa_kbmem.adapters.consistency import (
    slot_problems,
    unknown_actions,
    unknown_columns,
    unknown_slots,
    wordings_of,
)
from rasa_kbmem.adapters.options import PolicyOptions
from rasa_kbmem.adapters.scope import scope_problems
from rasa_kbmem.adapters.stories import as_written, read_blocks, stories_in
from rasa_kbmem.analysis.slot_clauses import with_slot_clauses
from rasa_kbmem.analysis.stories import analyse, schema_in
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import START, Dialogue, Step, Wording
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.nlu.extractor import MentionExtractor


@dataclass
class TrainingData:
    dialogues: Sequence[Dialogue]
    wordings: Mapping[str, Wording]
    kb: KnowledgeBase
    domain: Domain

    @classmethod
    def gather(
        cls,
        options: PolicyOptions,
        blocks: Sequence[StoryStep],
        domain: Domain,
        responses: Mapping[str, Any],
        kb: KnowledgeBase,
    ) -> "TrainingData":
        blocks = as_written(blocks, domain)
        if options.dialogues:
            blocks = [*blocks, *read_blocks(Path(options.dialogues), domain)]
        dialogues = with_slot_clauses([story.dialogue(domain) for story in stories_in(blocks)])
        # A bot of rules alone still has the policy fill in its values.
        return cls(dialogues or [Dialogue((Step(START),))], wordings_of(responses, domain), kb, domain)

    def problems(self, generates: bool) -> Iterator[str]:
        """Those that must be fixed before the stories can be analysed."""
        yield from scope_problems(self.kb.schema, self.domain)
        yield from unknown_slots(self.dialogues, self.domain)
        yield from unknown_actions(self.dialogues, self.domain, generates)
        yield from unknown_columns(self.wordings, schema_in(self.kb, self.dialogues))

    def extractor(self, language: str, generates: bool) -> MentionExtractor:
        """Analyse the stories. The extractor holds the resulting ontology."""
        _refuse(self.problems(generates))
        extractor = analyse(self.dialogues, self.kb, self.wordings, language)
        _refuse(slot_problems(extractor.ontology, self.kb, self.domain, generates))
        return extractor


def _refuse(problems: Iterator[str]) -> None:
    if problem := next(problems, None):
        raise KBMemError(problem)
