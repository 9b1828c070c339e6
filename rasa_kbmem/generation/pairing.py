"""Checks that a draft gives each row its own values."""

from collections.abc import Collection, Iterator, Sequence

from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.nlu.words import Word, name_of
from rasa_kbmem.state.script import ACTION, USER, Script


class Pairing:
    def __init__(self, script: Script) -> None:
        self._naming = {table.name_column for table in script.state.schema.tables.values()}
        self._rows = [set(map(name_of, row.values.values())) for row in script.rows]
        heard = (word for line in script.lines if line.speaker == USER for word in line.words)
        self._echoes = {word.name for word in heard if word.columns}
        self._subjects = _latest_names(script, self._naming)

    def holds(self, words: Sequence[Word]) -> bool:
        """Whether each run of a draft's values is in one row. A run with no name is about the latest one."""
        if not words or words[0].name.startswith(ACTION):
            return True
        is_denial = has_phrase(" ".join(word.name for word in words if not word.columns), "negations")
        subjects = self._subjects
        for run in _runs(words):
            own = {word.name for word in run if word.columns[0] in self._naming}
            subjects, values = own or subjects, {word.name for word in run}
            if values <= self._echoes or values == own:
                continue  # it tells nothing of a row, as in 'an Italian one in Rome, then'
            # The user's value may be one that the row lacks, as in 'it is not red, but blue'.
            values -= self._echoes - own if is_denial else set()
            if not any(values <= row and (not subjects or row & subjects) for row in self._rows):
                return False
        return True


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    """The values. A new run begins where a column comes up again with another value."""
    run: list[Word] = []
    for word in (word for word in words if word.columns):
        if any(word.columns == other.columns and word.name != other.name for other in run):
            yield run
            run = []
        run.append(word)
    yield run


def _latest_names(script: Script, naming: Collection[str]) -> set[str]:
    """The rows' names in the latest line that has any, unless the user has since asked for another value."""
    for line in reversed(script.lines):
        values = [word for word in line.words if word.columns]
        names = {word.name for word in values if any(column in naming for column in word.columns)}
        if names or (values and line.speaker == USER):
            return names
    return set()
