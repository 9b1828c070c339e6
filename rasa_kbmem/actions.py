"""For an action server: answers the policy's queries from any of rasa_sdk's knowledge bases."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rasa_sdk import Action, Tracker
from rasa_sdk.events import SlotSet
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.knowledge_base import storage
from rasa_sdk.utils import call_potential_coroutine

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.backends.table import PAGE
from rasa_kbmem.dialogue import FOUND, NONE, QUERY_ACTION
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.limits import MAX_FETCHED_ROWS
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.inference import infer_schema
from rasa_kbmem.schema.overrides import parse_overrides
from rasa_kbmem.schema.query import ORDER, TAG_TESTS, Query, Results
from rasa_kbmem.schema.tables import ID
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_number, as_text, as_truth
from rasa_kbmem.story_format import QUERY, RESULTS, STATUS, TABLE

_FEW_OBJECTS = 1_000


class ActionKBQuery(Action, ABC):
    """Subclass it, and pass your knowledge base to `__init__`."""

    @abstractmethod
    def __init__(
        self,
        knowledge_base: storage.KnowledgeBase,
        object_type: str | None = None,
        columns: Mapping[str, Any] | None = None,
    ) -> None:
        """`object_type` is the one asked when the stories set no kbmem_table. By default, the first.

        `columns` overrules the inferred types, as the option `columns:` does.
        """
        self._columns = parse_overrides(columns or {})
        self.knowledge_base = knowledge_base
        self._object_type = object_type

    def name(self) -> str:
        return QUERY_ACTION

    async def run(
        self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: dict[str, Any]
    ) -> list[dict[str, Any]]:
        results = await self.search(Query.parse(tracker.get_slot(QUERY) or {}, tracker.slots.get(TABLE)))
        status = [SlotSet(STATUS, FOUND if results.count else NONE)] if STATUS in tracker.slots else []
        return [SlotSet(RESULTS, results.as_mapping()), *status]

    async def search(self, query: Query) -> Results:
        """The count, and the best rows at each end of each numeric column."""
        kb, kind = self.knowledge_base, await self._type_named(query.table)
        attributes = {
            column_name(name): name
            for name in await call_potential_coroutine(kb.get_attributes_of_object(kind))
        }
        # A knowledge base compares exactly. All but the plainest tests are left to the table.
        filters = [
            {"name": attributes[c.column], "value": c.value}
            for c in query.conditions
            if c.operator == "eq"
            and sum(other.column == c.column for other in query.conditions) == 1
            and c.column in attributes
            and not any(map(str.isdigit, c.value))
            and not as_truth(c.value)
        ]
        # Few objects are all fetched, so that any spelling of a value fits, as it does in a file.
        objects = await self._fetch(kind, [], _FEW_OBJECTS)
        if len(objects) > _FEW_OBJECTS:
            try:
                objects = await self._fetch(kind, filters, MAX_FETCHED_ROWS)
            except KeyError:  # rasa_sdk's own knowledge base cannot filter by what one object lacks
                objects = await self._fetch(kind, [], MAX_FETCHED_ROWS)
        if len(objects) > MAX_FETCHED_ROWS:
            raise KBMemError(
                f"More than {MAX_FETCHED_ROWS:,} objects of '{kind}' fit {filters}, the most that are ranked."
            )
        if not objects:
            return Results((), 0)
        key = await call_potential_coroutine(kb.get_key_attribute_of_object(kind))
        # In the order of their keys, since a knowledge base may shuffle them.
        records = [{**each, ID: each[key]} if key in each else each for each in objects]
        records.sort(key=lambda each: (as_number(as_text(each.get(ID))) or 0, as_text(each.get(ID, each))))
        raw = table_of_records(column_name(kind), records)
        tags = {c.column: {"type": Type.TAGS} for c in query.conditions if c.operator in TAG_TESTS}
        overrides = {name: each for name, each in (tags | self._columns).items() if name in raw.columns}
        table = KnowledgeBase([raw], infer_schema([raw.sample()], overrides)).tables[raw.name]
        rows = table.rows(query, PAGE) if query.modifier(ORDER) else table.rows_at_extremes(query)
        return replace(table.search(query), rows=tuple(dict(row.values) for row in rows))

    async def _fetch(self, kind: str, filters: list[dict[str, str]], most: int) -> list[dict[str, Any]]:
        return await call_potential_coroutine(self.knowledge_base.get_objects(kind, filters, most + 1))

    async def _type_named(self, table: str | None) -> str:
        if self._object_type and table in (None, column_name(self._object_type)):
            return self._object_type
        kinds = {
            column_name(kind): kind
            for kind in await call_potential_coroutine(self.knowledge_base.get_object_types())
        }
        name = table or next(iter(kinds), "")
        if name not in kinds:
            raise KBMemError(f"The knowledge base has no object type '{name}'. {suggest(name, kinds)}")
        return kinds[name]
