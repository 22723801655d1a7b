"""Caches findings as verdicts are cached, so that a second run on the same files skips the checks."""

from collections.abc import Sequence

from msgspec import msgpack

from patsel.cache import digest
from patsel.gc_pause import paused_gc
from patsel.legality import CHECKS
from patsel.verify.finding import Finding
from patsel.verify.prover import Prover


def find_illegal(prover: Prover, indices: Sequence[int]) -> list[Finding]:
    """The findings of the rules with these indices, from the cache if it has them."""
    if not indices:
        return []
    key = prover.inputs_digest and digest("findings", prover.inputs_digest, repr(list(indices)))
    if key and (stored := prover.cache.get(key)):
        return msgpack.decode(stored, type=list[Finding])
    from patsel.legality.checker import Checker  # A cached run doesn't pay for the matcher.

    # Under GlobalISel, register banks keep divergent values from scalar instructions.
    lints = [each for each in CHECKS if each != "divergent-scalar" or not prover.target.rules.is_global_isel]
    checker = Checker(prover.target, prover.machines, lints)
    with paused_gc():
        found = [finding for index in indices for finding in checker.findings(index)]
    if key and not checker.gave_up:
        prover.cache.put(key, msgpack.encode(found))
    return found
