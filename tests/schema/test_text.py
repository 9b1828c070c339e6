from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.schema.text import keys_of, tokenize


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.text("aB3 -'.éİ\n", max_size=6), max_size=5))
def test_the_keys_of_many_values_are_those_that_a_message_gives(values):
    assert keys_of(values) == [" ".join(tokenize(value)[0]) or value.strip() for value in values]
