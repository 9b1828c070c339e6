"""Caching a method's results without keeping its object alive."""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, TypeVar

Result = TypeVar("Result")


def cached(method: Callable[..., Result], size: int) -> Callable[..., Result]:
    """A plain lru_cache would make a reference cycle, and an outdated table would linger in memory."""
    bound: Any = method
    return lru_cache(size)(partial(bound.__func__, weakref.proxy(bound.__self__)))
