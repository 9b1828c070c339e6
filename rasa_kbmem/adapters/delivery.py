"""Puts a turn's values into the tracker's slots."""

from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.core.events import SlotSet
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem import story_format
from rasa_kbmem.adapters.conditions import TestedCell, with_tested_cells
from rasa_kbmem.adapters.transcript import RECORD
from rasa_kbmem.dialogue import LIST_ITEM_RESPONSE, BotTurn
from rasa_kbmem.prediction.predictor import Decision
from rasa_kbmem.schema.tables import Row, Schema
from rasa_kbmem.story_format import COLUMN_PREFIX, render, slots_of_turn, wording_of


class Verbatim(str):
    """A generated reply that hides '0[' from Rasa, which drops any filled response that contains it."""

    def __format__(self, specification: str) -> str:
        return self

    def __contains__(self, part: Any) -> bool:
        return part != "0[" and super().__contains__(part)


def deliver(decision: Decision, schema: Schema, tracker: DialogueStateTracker, domain: Domain) -> None:
    """Write the turn's slots straight into the tracker.

    A prediction's own events are lost between /predict and /execute.
    """
    record = slots_of_turn(decision.turn)
    if decision.results is not None:
        record[story_format.RESULTS] = decision.results.as_mapping()
    if not (record or decision.focus):
        return
    slots = record | ({story_format.QUERY: decision.query.as_mapping()} if decision.query else {})
    turn, row = decision.turn, decision.rows[0] if decision.turn.row is not None else decision.focus
    if turn.listed:
        items = (f"{number}. {_item(each, schema, domain)}" for number, each in enumerate(decision.rows, 1))
        slots[story_format.LIST] = "\n".join(items)
    if row or turn.query is not None or turn.listed:
        # Nothing of an earlier row stays, and a custom action can read all of this one.
        values = row.values if row else {}
        columns = (name for name in tracker.slots if name.startswith(COLUMN_PREFIX))
        cells = {name: values.get(name.removeprefix(COLUMN_PREFIX)) for name in columns}
        slots = {story_format.ROW: row.id if row and not row.is_gone else None, **cells} | slots
    slots = {name: _speakable(name, value) for name, value in slots.items() if name in tracker.slots}
    slots = with_tested_cells(slots, schema.columns, turn.action, domain)
    changed = [name for name, value in slots.items() if not _is_same(tracker.get_slot(name), value)]
    marks = [{"action": turn.action, "slots": record}] if record else []
    if changed or (marks and marks[0] != latest_record(tracker)):
        for name in changed or list(slots)[-1:]:
            tracker.update(SlotSet(name, slots[name], metadata={RECORD: marks.pop() if marks else None}))


def _is_same(old: Any, new: Any) -> bool:
    return isinstance(old, TestedCell) == isinstance(new, TestedCell) and old == new


def latest_record(tracker: DialogueStateTracker) -> dict[str, Any] | None:
    """The action and slots that `deliver` has written since the latest turn, if any."""
    for event in reversed(tracker.events):
        if event.type_name != SlotSet.type_name or event.metadata.get(RECORD):
            return event.metadata.get(RECORD)
    return None


def _item(row: Row, schema: Schema, domain: Domain) -> str:
    """The first wording of a list's item that the row can fill, or else its name."""
    for variation in domain.responses.get(LIST_ITEM_RESPONSE, ()):
        wording = wording_of([variation])
        if all(column in row.values for column in wording.columns):
            return render(wording.text, BotTurn(LIST_ITEM_RESPONSE, row.values))
    return schema.name_of(row)[1]


def _speakable(slot: str, value: Any) -> Any:
    if not isinstance(value, str) or "0[" not in value or slot == story_format.ROW:
        return value
    # Inside a longer response, only an invisible word joiner gets '0[' past Rasa.
    return Verbatim(value) if slot == story_format.TEXT else value.replace("0[", "0\u2060[")
