"""Reads a project, and reports what would go wrong in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rasa_kbmem.adapters.consistency import slot_problems
from rasa_kbmem.adapters.ensemble import SEVERAL_POLICIES
from rasa_kbmem.adapters.knowledge import open_for_training
from rasa_kbmem.adapters.options import PolicyOptions, language_in, parse_options
from rasa_kbmem.adapters.project_files import (
    FEATURIZER,
    POLICIES,
    actions_of_newest_model,
    class_of,
    components,
    import_project,
    read_config,
)
from rasa_kbmem.adapters.ted_options import TED_ONLY
from rasa_kbmem.adapters.training_data import TrainingData
from rasa_kbmem.analysis.contradictions import contradictions
from rasa_kbmem.analysis.stories import analyse
from rasa_kbmem.architectures import model_class
from rasa_kbmem.backends.database.advice import advice_on
from rasa_kbmem.backends.database.table import DatabaseTable
from rasa_kbmem.backends.database.values import LARGE
from rasa_kbmem.backends.table import DataTable
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.project.risks import everyday_words, missing_branches
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.yaml_files import collector_paused

SCHEMA, ERROR, WARNING = LEVELS = ("table", "error", "warning")


@dataclass(frozen=True)
class Finding:
    """An error stops training or gives wrong replies. A warning may do so in some conversations.

    The level `table` is no problem: it shows what was inferred of one.
    """

    level: str
    text: str


def check_project(project: Path) -> list[Finding]:
    findings: list[Finding] = []
    try:
        with collector_paused():
            findings.extend(_findings(project))
    except KBMemError as error:
        findings.append(Finding(ERROR, str(error)))
    return sorted(findings, key=lambda finding: LEVELS.index(finding.level))


def _findings(project: Path) -> Iterator[Finding]:
    config = read_config(project / "config.yml")
    policy = next(iter(components(config, *POLICIES)), None)
    if policy is None:
        raise KBMemError("config.yml has no policy of this plugin. Add `- name: rasa_kbmem.KBMemPolicy`.")
    generates = class_of(policy) == "HMNPolicy"
    options = parse_options(PolicyOptions, class_of(policy), policy, {"name", *TED_ONLY})
    options.refuse_idle(family := model_class(options.settings(generates)))
    options = replace(options, dialogues=options.dialogues and str(project / options.dialogues))
    kb = open_for_training(options, components(config, FEATURIZER), str(project))
    options.refuse_scope(family, kb.schema)
    yield from (Finding(SCHEMA, _described(table)) for table in kb.tables.values())
    for table in kb.tables.values():
        if isinstance(table, DatabaseTable):
            yield from (Finding(WARNING, text) for text in advice_on(table))
    domain, blocks = import_project(project)
    data = TrainingData.gather(options, blocks, domain, domain.responses, kb)
    if problems := list(data.problems(generates)):
        yield from (Finding(ERROR, text) for text in problems)
        return
    extractor = analyse(data.dialogues, kb, data.wordings, language_in(config))
    ontology = extractor.ontology
    yield from (Finding(ERROR, text) for text in slot_problems(ontology, kb, domain, generates))
    yield from _config_findings(config, options, bool(ontology.specs) or generates)
    trained = actions_of_newest_model(project) or domain.action_names_or_texts
    if new := [action for action in domain.action_names_or_texts if action not in trained]:
        yield Finding(
            WARNING,
            f"The newest model lacks {', '.join(new)}, so it cannot be finetuned. Train without --finetune.",
        )
    risks = everyday_words(extractor)
    if not generates:  # people's own replies differ as a matter of course
        risks = [
            *contradictions(extractor, data.dialogues),
            *missing_branches(extractor, data.dialogues),
            *risks,
        ]
    yield from (Finding(WARNING, text) for text in risks)


def _described(table: DataTable) -> str:
    """What was inferred, in the words of the option that overrules it."""
    schema, lines = table.schema, []
    for name, column in schema.columns.items():
        settings = {"type": column.type.value, "unit": column.unit or None, "day_first": column.day_first}
        settings |= {"references": ".".join(schema.references[name])} if name in schema.references else {}
        given = (f"{key}: {as_text(value)}" for key, value in settings.items() if value is not None)
        lines.append(f"\n  {name}: {{{', '.join(given)}}}")
    is_uncounted = isinstance(table, DatabaseTable) and table.size > LARGE
    size = f"more than {LARGE:,}" if is_uncounted else f"{table.size:,}"
    scope = (
        f", and seen only by the user whom its {' and '.join([*schema.scope, *schema.scoped_by])} leads to"
    )
    heading = f"{schema.name}, {size} rows, each called by its {schema.name_column}"
    return heading + scope * schema.is_scoped + "".join(lines)


def _config_findings(
    config: Mapping[str, Any], options: PolicyOptions, fills_values: bool
) -> Iterator[Finding]:
    if fills_values and len(components(config, *POLICIES)) > 1:
        yield Finding(ERROR, SEVERAL_POLICIES)
    for featurizer in components(config, FEATURIZER):
        if featurizer.get("knowledge_base") != options.knowledge_base:
            yield Finding(
                WARNING,
                f"config.yml gives {FEATURIZER} another `knowledge_base:` than the policy's. Use one.",
            )
