import pytest

from rasa_kbmem.schema.secrets import looks_secret


@pytest.mark.parametrize(
    ("header", "cell", "is_secret"),
    [
        ("password_hash", "abc", True),
        ("userpassword", "hunter2", True),
        ("api_key", "k1", True),
        ("pin", "1234", True),
        ("token", "tok_9f8e7d6c", True),
        ("auth", "$2b$12$abcdefgh", True),
        ("token", "Bitcoin", False),
        ("credentials", "MD, FRCS", False),
        ("salt", "1.2", False),
        ("wage_pw", "20000", False),
        ("pin_code", "560001", False),
        ("password_protected", "yes", False),
    ],
)
def test_a_secret_is_known_by_its_header_or_its_cells(header, cell, is_secret):
    assert looks_secret(header, ["", cell]) == is_secret
