"""Recognises the columns that no user should be told, such as a password's hash."""

import re
from collections.abc import Sequence
from itertools import islice

from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.values import as_truth

# A password's hash, a private key, or a signed token.
_SECRET_CELL = re.compile(
    r"\$(2[abxy]|[156y]|argon2\w*|scrypt|pbkdf2[\w-]*)\$|pbkdf2[_:]|-----BEGIN |eyJ[\w-]+\.eyJ"
)
# One long word with a digit or an underscore.
_KEY = re.compile(r"(?=.*[\d_])(?=.*[a-zA-Z])\S{8,}")
_CELLS_LOOKED_AT = 100


def looks_secret(column: str, cells: Sequence[str]) -> bool:
    headers, some = ENGLISH["headers"], list(islice(filter(None, cells), _CELLS_LOOKED_AT))
    if some and all(map(as_truth, some)):
        return False  # such as `password_protected`
    return (
        column in headers["whole_secret"]
        or any(f"_{word}_" in f"_{column}_" for word in headers["secret"])
        or column.endswith(tuple(headers["secret_endings"]))
        or any(map(_SECRET_CELL.match, some))
        or (any(word in column for word in headers["perhaps_secret"]) and all(map(_KEY.fullmatch, some)))
    )


def note_on_secrets(table: str, columns: Sequence[str]) -> str:
    return (
        f"Not read, since it looks like a secret: {', '.join(columns)} of '{table}'. To read such a column, "
        f"add `columns: {{{table}.{columns[0]}: {{read: true}}}}` to config.yml."
    )
