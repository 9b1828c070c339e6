"""The sizes past which input is refused."""

MAX_MESSAGE_CHARACTERS = 2_000
MAX_PARSED_WORDS = 100
MAX_ROWS = 2_000_000
MAX_FILE_BYTES = 500_000_000
# JSON is parsed whole, at several times its size in memory.
MAX_JSON_BYTES = 250_000_000
# A workbook is compressed, and is parsed whole too.
MAX_WORKBOOK_BYTES = 50_000_000
# Of one column in a database. Where there are more, a message's words are looked up there.
MAX_HELD_VALUES = 20_000
# A longer cell is prose: it can be spoken and filtered on, but is not looked for in messages.
MAX_VALUE_TOKENS = 12
# How many objects action_kb_query takes from a knowledge base behind an API, to rank them.
MAX_FETCHED_ROWS = 20_000
# How many findings of one kind training and `check` list.
MAX_REPORTED = 10
