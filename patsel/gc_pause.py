"""Spending less time in Python's garbage collector."""

import gc
import itertools
from collections.abc import Iterator
from contextlib import contextmanager

_BULK = 200_000
_MOST_SPARED = 2  # `--changed` loads a commit too. Sparing every load would keep the records of every PATH.


@contextmanager
def paused_gc() -> Iterator[None]:
    """Disables collection. For code that makes millions of objects and no garbage, that halves the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def spare_first_loads() -> None:
    """Never collect what the first large pauses made. For a process that will end soon.

    The first collection after a load would take a quarter as long as the load.
    """
    spared = itertools.count(1)

    def freeze(phase: str, _: object) -> None:
        if phase == "start" and gc.get_count()[0] > _BULK:
            gc.freeze()
            if next(spared) == _MOST_SPARED:
                gc.callbacks.remove(freeze)

    gc.callbacks.append(freeze)


def keep_until_exit(value: object) -> None:
    """Leaves a large value to the collector, which a command turns off as it exits. Freeing it is slow."""
    cycle = [value]
    cycle.append(cycle)
