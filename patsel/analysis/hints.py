"""Repair hints: for a refuted rule, a small change with which it is proved."""

from collections.abc import Iterator, Sequence

from patsel.cache import digest
from patsel.verify.prover import Prover
from patsel.verify.run import run_trials

_SHARE = 0.1  # Of a rule's time-out, how much the solver has for its hint.


def hints(prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The hint for each of these refuted rules, or "" if none was proved in time."""
    seconds = prover.budget.timeout * _SHARE
    keys = {i: digest("hint", prover.world, repr(seconds), str(i)) for i in indices} if prover.world else {}
    stored = prover.cache.get_many([*keys.values()])
    yield from ((index, stored[key].decode()) for index, key in keys.items() if key in stored)
    if not (wanted := [index for index in indices if keys.get(index) not in stored]):
        return
    from patsel.analysis.hint_edits import Edits
    from patsel.analysis.hint_search import Search

    edits = Edits(prover.target)
    unsaved: dict[str, bytes] = {}
    searches = ((index, Search(prover.target, prover.judge, edits, index).run()) for index in wanted)
    try:
        for index, hint in run_trials(searches, cache=prover.cache, timeout=seconds, jobs=prover.budget.jobs):
            # Running out of time is kept too, or each run would spend it again. The key has the time.
            unsaved |= {keys[index]: hint.encode()} if keys else {}
            yield index, hint
    finally:
        prover.cache.put_many(unsaved)
