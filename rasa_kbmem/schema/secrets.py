"""Recognises the columns that no user should be told, such as a password's hash."""

import re
from collections.abc import Sequence

from rasa_kbmem.schema.english import ENGLISH

# A password's hash, a private key, or a signed token.
_SECRET_CELL = re.compile(
    r"\$(2[abxy]|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*)\$|pbkdf2[_:]|-----BEGIN |eyJ[\w-]+\.eyJ"
)
_CELLS_LOOKED_AT = 100


def looks_secret(column: str, cells: Sequence[str]) -> bool:
    headers = ENGLISH["headers"]
    return (
        column in headers["whole_secret"]
        or any(f"_{word}_" in f"_{column}_" for word in headers["secret"])
        or column.endswith(tuple(headers["secret_endings"]))
        or any(map(_SECRET_CELL.match, cells[:_CELLS_LOOKED_AT]))
    )


def note_on_secrets(table: str, columns: Sequence[str]) -> str:
    return (
        f"Not read, since it looks like a secret: {', '.join(columns)} of '{table}'. To read such a column, "
        f"add `columns: {{{table}.{columns[0]}: {{read: true}}}}` to config.yml."
    )
