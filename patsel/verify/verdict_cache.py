"""Keeps whole verdicts, so that a second run of the same files needn't even pose their obligations."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import msgspec

from patsel.cache import Cache, digest
from patsel.refine.verdict import Verdict

_SAVE_SECONDS = 5

Prove: TypeAlias = Callable[[Sequence[int]], Iterator[tuple[int, Verdict]]]


def through(cache: Cache, world: str, indices: Sequence[int], prove: Prove) -> Iterator[tuple[int, Verdict]]:
    """`world` is a digest of all that the verdicts depend on."""
    keys = {index: digest("verdict", world, str(index)) for index in indices}
    stored = cache.get_many([*keys.values()])
    decoder = msgspec.msgpack.Decoder(Verdict)
    yield from ((index, decoder.decode(stored[key])) for index, key in keys.items() if key in stored)
    unsaved: dict[str, bytes] = {}
    due = time.monotonic() + _SAVE_SECONDS
    try:
        for index, verdict in prove([index for index, key in keys.items() if key not in stored]):
            if not verdict.undecided:
                unsaved[keys[index]] = msgspec.msgpack.encode(verdict)
            if time.monotonic() > due:
                cache.put_many(unsaved)
                unsaved, due = {}, time.monotonic() + _SAVE_SECONDS
            yield index, verdict
    finally:
        cache.put_many(unsaved)
