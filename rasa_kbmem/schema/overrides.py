"""The `columns:` option, which overrules what is inferred."""

from collections.abc import Mapping
from typing import Any

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.numbers import unit_named
from rasa_kbmem.schema.text import column_name

# For 'column' or 'table.column': the fields of its Column that the user has set.
Overrides = Mapping[str, Mapping[str, Any]]

_SETTINGS: dict[str, tuple[Any, str]] = {
    "type": (str, "a type"),
    "unit": (str, "text, such as kg or GBP"),
    "day_first": (bool, "true or false"),
    "decimal_mark": (str, '"." or ","'),
    "words": (list, "a list of words"),
    "stored": (bool, "true or false"),
    "read": (bool, "true or false"),
    "references": (str | None, "table.column, or null"),
}


def parse_overrides(columns: Mapping[Any, Any]) -> dict[str, dict[str, Any]]:
    return {qualified(name): _parse(f"`columns:` {name}", settings) for name, settings in columns.items()}


def parse_scope(scope: Mapping[Any, Any]) -> dict[str, str]:
    for name, slot in scope.items():
        if not isinstance(slot, str) or not slot:
            raise KBMemError(f"`scope:` has `{name}: {slot}`. Write sender_id, or the name of a slot.")
    return {qualified(name): slot for name, slot in scope.items()}


def qualified(name: Any) -> str:
    """'Order Items.Unit Price' becomes 'order_items.unit_price'."""
    return ".".join(map(column_name, str(name).rsplit(".", 1)))


def _parse(place: str, settings: Any) -> dict[str, Any]:
    if not isinstance(settings, Mapping):
        raise KBMemError(f"{place} is {settings!r}. Write it as {{type: number}}.")
    for name, value in settings.items():
        if name not in _SETTINGS:
            raise KBMemError(f"{place} has no setting '{name}'. {suggest(str(name), _SETTINGS)}")
        kind, wanted = _SETTINGS[name]
        if not isinstance(value, kind) or (name == "decimal_mark" and value not in (".", ",")):
            raise KBMemError(f"{place} has `{name}: {value}`. It must be {wanted}.")
    parsed = {name: value for name, value in settings.items() if (name, value) != ("stored", True)}
    if "stored" in parsed and "type" not in parsed:
        raise KBMemError(f"{place} has `stored: false`, so it needs `type:`, such as number, date or time.")
    if "type" in parsed:
        types = {each.value: each for each in Type}
        if (name := column_name(parsed["type"]).replace("_", "-")) not in types:
            raise KBMemError(f"{place} has the unknown type '{parsed['type']}'. {suggest(name, types)}")
        parsed["type"] = types[name]
    if "unit" in parsed:
        parsed["unit"] = unit_named(parsed["unit"])
    if parsed.get("references"):
        parsed["references"] = qualified(parsed["references"])
    if "words" in parsed:
        parsed["words"] = tuple(map(str, parsed["words"]))
    return parsed
