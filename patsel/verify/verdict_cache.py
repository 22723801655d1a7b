"""Caches whole verdicts, so that a second run on the same files builds no obligation."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import msgspec

from patsel.cache import Cache, digest
from patsel.refine.verdict import Verdict

_SAVE_SECONDS = 5

Key = TypeVar("Key", int, str)  # A rule's index, or a form's id.


def _keys(inputs_digest: str, indices: Sequence[Key]) -> dict[Key, str]:
    return {index: digest("verdict", inputs_digest, repr(index)) for index in indices}


def missing(cache: Cache, inputs_digest: str, indices: Sequence[int]) -> list[int]:
    keys = _keys(inputs_digest, indices)
    stored = cache.get_many([*keys.values()])
    return [index for index, key in keys.items() if key not in stored]


def cached(
    cache: Cache,
    inputs_digest: str,
    indices: Sequence[Key],
    prove: Callable[[Sequence[Key]], Iterator[tuple[Key, Verdict]]],
    is_lasting: Callable[[Verdict], bool],
) -> Iterator[tuple[Key, Verdict]]:
    """Yields the stored verdicts, and calls `prove` for the rest. The digest covers all their inputs."""
    keys: dict[Key, str] = _keys(inputs_digest, indices)
    stored = cache.get_many([*keys.values()])
    decoder = msgspec.msgpack.Decoder(Verdict)
    yield from ((index, decoder.decode(stored[key])) for index, key in keys.items() if key in stored)
    unsaved: dict[str, bytes] = {}
    due = time.monotonic() + _SAVE_SECONDS
    try:
        for index, verdict in prove([index for index, key in keys.items() if key not in stored]):
            if is_lasting(verdict):
                unsaved[keys[index]] = msgspec.msgpack.encode(verdict)
            if time.monotonic() > due:
                cache.put_many(unsaved)
                unsaved, due = {}, time.monotonic() + _SAVE_SECONDS
            yield index, verdict
    finally:
        cache.put_many(unsaved)
