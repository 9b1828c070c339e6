"""A model's hyperparameters."""

from dataclasses import dataclass, fields, replace


@dataclass(frozen=True)
class Settings:
    """A zero leaves the value to the architecture."""

    architecture: str = "kbmem"
    generates: bool = False
    match_type: bool = False
    width: int = 0
    hops: int = 0
    epochs: int = 0
    learning_rate: float = 0.0
    random_seed: int = 0

    def with_defaults(self, defaults: "Settings") -> "Settings":
        unset = (field.name for field in fields(self) if not getattr(self, field.name))
        return replace(self, **{name: getattr(defaults, name) for name in unset})
