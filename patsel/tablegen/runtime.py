"""Settings of the Python interpreter that evaluation changes for a while."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from patsel.tablegen import limits

TOO_DEEP = "definitions nest or refer to one another too deeply to be evaluated"


@contextmanager
def paused_gc() -> Iterator[None]:
    """Loading makes millions of objects and no garbage, so collecting would only double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def deep_stack() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, limits.STACK_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
