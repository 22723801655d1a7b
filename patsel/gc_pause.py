"""Pausing Python's garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_BULK = 1_000_000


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


def spare_first_load() -> None:
    """The objects of the first pause that makes millions are never collected. For a process that will end."""

    def freeze(phase: str, _: object) -> None:
        if phase == "start" and gc.get_count()[0] > _BULK:
            gc.callbacks.remove(freeze)
            gc.freeze()

    gc.callbacks.append(freeze)
