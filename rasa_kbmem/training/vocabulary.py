"""Numbers for the names of words and features."""

from collections.abc import Collection, Iterable

PADDING, UNKNOWN = 0, 1
RETIRED = "retired:"


class Vocabulary:
    """It grows while the training data is encoded, and is then frozen."""

    def __init__(self, names: Iterable[str] = ("<padding>", "<unknown>"), frozen: bool = False) -> None:
        self._ids = {name: number for number, name in enumerate(names)}
        self.frozen = frozen

    def __len__(self) -> int:
        return len(self._ids)

    @property
    def names(self) -> list[str]:
        return list(self._ids)

    def retire(self, names: Collection[str]) -> None:
        """Forget `names`. The other ids stay as they are."""
        self._ids = {f"{RETIRED}{at}" if name in names else name: at for name, at in self._ids.items()}

    def known_id(self, name: str) -> int:
        """It adds no name."""
        return self._ids.get(name, UNKNOWN)

    def ids(self, names: Iterable[str]) -> list[int]:
        """The ids of `names`. Once frozen, it leaves out those that it does not know."""
        ids = self._ids
        if self.frozen:
            return [ids[name] for name in names if name in ids]
        return [ids.get(name) or ids.setdefault(name, len(ids)) for name in names]
