"""Python's stack, which evaluation needs far more of than is usual."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from patsel.tablegen import limits

TOO_DEEP = "definitions nest or refer to one another too deeply to be evaluated"


@contextmanager
def deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, limits.STACK_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
