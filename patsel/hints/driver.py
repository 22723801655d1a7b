"""Runs the search for each refuted rule's hint, and caches the results."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from patsel.cache import digest
from patsel.refine.rule_verifier import RuleVerifier
from patsel.semantics.target import Target
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

if TYPE_CHECKING:
    from patsel.hints.edits import Edits

_SHARE = 0.1  # The solver's work on a query for a hint, as a share of that for a rule.
_BATCH = 200  # How many rules' samples are held at once.


@functools.lru_cache(maxsize=1)  # A worker asks for each batch of rules.
def _with_spares(prover: Prover) -> tuple[Target, RuleVerifier, "Edits"]:
    """The target and verifier, extended with the unused instructions that a hint may propose."""
    from patsel.hints.edits import Edits

    rules = prover.target.rules
    if not rules.unused_instructions:
        return prover.target, prover.verifier, Edits(prover.target)
    instructions = rules.unused_instructions | rules.instructions
    predicates = rules.unused_predicates | rules.predicates
    target = type(prover.target)(replace(rules, instructions=instructions, predicates=predicates))
    return target, RuleVerifier(target, prover.machines), Edits(target)


def hints(prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The hint for each of these refuted rules, or "" if none was proved."""
    timeout, inputs = prover.budget.timeout, prover.inputs_digest
    keys = {i: digest("hint", inputs, repr(timeout), str(i)) for i in indices} if inputs else {}
    stored = prover.cache.get_many([*keys.values()])
    yield from ((index, stored[key].decode()) for index, key in keys.items() if key in stored)
    if not (wanted := [index for index in indices if keys.get(index) not in stored]):
        return
    from patsel.hints.search import RepairSearch

    target, verifier, edits = _with_spares(prover)
    run = functools.partial(run_tasks, cache=prover.cache, timeout=timeout, jobs=prover.budget.jobs)
    for start in range(0, len(wanted), _BATCH):
        searches = {n: RepairSearch(target, verifier, edits, n) for n in wanted[start : start + _BATCH]}
        dict(run((n, each.refute()) for n, each in searches.items()))
        found = dict(run(((n, each.by_edit()) for n, each in searches.items()), share=_SHARE))
        found |= dict(run(((n, searches[n].by_guard()) for n in searches if not found[n]), share=_SHARE))
        final = (n for n, each in searches.items() if keys and not each.was_stopped)
        prover.cache.put_many({keys[n]: found[n].encode() for n in final})
        yield from found.items()
