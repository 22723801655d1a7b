"""Spreads a large run over processes that each have a copy of the rules.

They return nothing: their results go to the cache, where the main process finds them. It does the rest
itself, so a job that fails or is killed changes no verdict.
"""

import contextlib
import functools
import gc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from patsel.cache import Cache
from patsel.gc_pause import paused_gc
from patsel.refine.verdict import Verdict
from patsel.rules.packed import PackedRules, pack, unpack
from patsel.scratch import scratch_directory
from patsel.semantics.target import Target
from patsel.verify.prover import Budget, Prover
from patsel.verify.workers import Workers, solving_here

T = TypeVar("T")

_BATCH = 64  # Neighbouring rules share most of their terms and obligations.
_RULES_PER_COPY = 300  # Fewer don't pay for starting a process that reads the rules again.
_JOB_SECONDS = 600  # A worker that hangs mustn't hang the run.
_MOST_COPIES = 12  # One of AMDGPU's takes most of a gigabyte.


class Prefetcher:
    """Its processes start only for many rules whose verdicts aren't cached, and end with `stack`."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack = stack
        self._pool: Workers | None = None
        self._scratch = Path()
        self._copies: dict[Prover, _Copy] = {}
        self._batches: dict[Prover, dict[Future[None], Sequence[int]]] = {}

    def start_rules(
        self, prover: Prover, indices: Sequence[int], job: Callable[[Prover, Sequence[int]], object]
    ) -> None:
        """`job` proves a batch of the rules. It must be picklable."""
        if min(prover.budget.jobs, len(indices) // _RULES_PER_COPY) < 2 or prover.smt_directory:
            return
        missing = prover.uncached(indices)
        copies = min(prover.budget.jobs, len(missing) // _RULES_PER_COPY, _MOST_COPIES)
        if copies < 2 or not prover.inputs_digest:
            return
        try:
            self._open_pool(prover.cache, copies)
            self._write_copy(prover)
        except OSError:  # There is no room for temporary files.
            return
        batches = _apart(
            [missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)], copies
        )
        self._batches[prover] = {self._start(prover, job, batch): batch for batch in batches}

    def _open_pool(self, cache: Cache, count: int) -> None:
        enter = self._stack.enter_context
        if self._pool is None:
            self._scratch = enter(scratch_directory())
            enter(cache.shared())
            self._pool = enter(contextlib.closing(Workers(count)))

    def _write_copy(self, prover: Prover) -> None:
        if prover not in self._copies:
            # A file is written once, and an argument would be sent with every job.
            file = self._scratch / f"rules {len(self._copies)}"
            file.write_bytes(msgpack.encode(pack(prover.target.rules)))
            self._copies[prover] = _Copy(
                file, type(prover.target), prover.cache.directory, prover.budget, prover.mcpu
            )

    def rules(self, prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
        """`Prover.rules`, after `start_rules`."""
        batches = self._batches.pop(prover, {})
        started = {index for batch in batches.values() for index in batch}
        yield from prover.rules([index for index in indices if index not in started])
        for done in as_completed(batches):
            yield from prover.rules(batches[done])

    def start_each(
        self, prover: Prover, job: Callable[[Prover, T], object], arguments: Sequence[T]
    ) -> list[Future[None]]:
        """Starts jobs only if the processes are running anyway."""
        if self._pool and arguments:
            with contextlib.suppress(OSError):
                self._write_copy(prover)
                return [self._start(prover, job, each) for each in _apart(arguments, 2)]
        return []

    def _start(self, prover: Prover, job: Callable[[Prover, T], object], argument: T) -> Future[None]:
        assert self._pool
        return self._pool.call(_run, self._copies[prover], job, argument, seconds=_JOB_SECONDS)


def _apart(jobs: Sequence[T], count: int) -> list[T]:
    """Takes from `count` stretches in turn. Neighbours that ran at once would solve the same obligations."""
    stride = -(-len(jobs) // count)
    return [each for start in range(stride) for each in jobs[start::stride]]


def prefetched(prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, Verdict]]:
    """`Prover.rules`, for a run that has no other jobs."""
    with contextlib.ExitStack() as stack:
        ahead = Prefetcher(stack)
        ahead.start_rules(prover, indices, _prove)
        yield from ahead.rules(prover, indices)


def _prove(prover: Prover, indices: Sequence[int]) -> object:
    return [*prover.rules(indices)]


@dataclass(frozen=True)
class _Copy:
    rules: Path
    target: type[Target]
    cache: Path | None
    budget: Budget
    mcpu: str | None


@functools.lru_cache(maxsize=2)  # One for each selector.
def _prover(copy: _Copy) -> Prover:
    with paused_gc():
        rules = unpack(msgpack.decode(copy.rules.read_bytes(), type=PackedRules))
        gc.freeze()
    cache = Cache(copy.cache)
    return Prover(copy.target(rules, cache), cache, copy.budget, copy.mcpu)


def _run(copy: _Copy, job: Callable[[Prover, T], object], argument: T) -> None:
    with solving_here():
        job(_prover(copy), argument)
