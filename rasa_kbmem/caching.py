"""Caches that keep no outdated table alive."""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

Result = TypeVar("Result")
# For how many users at once the values of a scoped table are kept.
MOST_USERS = 100


def cached(method: Callable[..., Result], size: int) -> Callable[..., Result]:
    """A plain lru_cache would make a reference cycle, and an outdated table would linger in memory."""
    bound: Any = method
    return lru_cache(size)(partial(bound.__func__, weakref.proxy(bound.__self__)))


def per_knowledge_base(make: Callable[[Any], Result]) -> Callable[[Any], Result]:
    """Keeps what `make` gives for each user's view of a knowledge base, until that has a new version."""
    of_version = lru_cache(maxsize=1)(lambda _: lru_cache(MOST_USERS)(make))
    return lambda kb: of_version(kb.version)(kb)
