"""Runs the search for each refuted rule's hint, and caches the results."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from patsel.cache import digest
from patsel.refine.rule_verifier import RuleVerifier
from patsel.semantics.target import Target
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

_SHARE = 0.1  # The solver's time for a hint, as a share of a rule's time-out.


def _with_spares(prover: Prover) -> tuple[Target, RuleVerifier]:
    """The target and verifier, extended with the unused instructions that a hint may propose."""
    rules = prover.target.rules
    if not rules.unused_instructions:
        return prover.target, prover.verifier
    instructions = rules.unused_instructions | rules.instructions
    predicates = rules.unused_predicates | rules.predicates
    target = type(prover.target)(replace(rules, instructions=instructions, predicates=predicates))
    return target, RuleVerifier(target, prover.machines)


def hints(prover: Prover, indices: Sequence[int]) -> Iterator[tuple[int, str]]:
    """The hint for each of these refuted rules, or "" if none was proved in time."""
    seconds, inputs = prover.budget.timeout * _SHARE, prover.inputs_digest
    keys = {i: digest("hint", inputs, repr(seconds), str(i)) for i in indices} if inputs else {}
    stored = prover.cache.get_many([*keys.values()])
    yield from ((index, stored[key].decode()) for index, key in keys.items() if key in stored)
    if not (wanted := [index for index in indices if keys.get(index) not in stored]):
        return
    from patsel.hints.edits import Edits
    from patsel.hints.search import RepairSearch

    target, verifier = _with_spares(prover)
    edits = Edits(target)
    unsaved: dict[str, bytes] = {}
    searches = ((index, RepairSearch(target, verifier, edits, index).run(seconds)) for index in wanted)
    try:
        for index, hint in run_tasks(searches, cache=prover.cache, timeout=seconds, jobs=prover.budget.jobs):
            # Cache a time-out too, or every run would repeat it. The key includes the time limit.
            unsaved |= {keys[index]: hint.encode()} if keys else {}
            yield index, hint
    finally:
        prover.cache.put_many(unsaved)
