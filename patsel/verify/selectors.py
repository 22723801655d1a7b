"""One verdict for a rule that both SelectionDAG and GlobalISel select with."""

import functools
from collections.abc import Sequence

from msgspec import msgpack
from msgspec.structs import replace

from patsel.cache import digest
from patsel.cxx.facts import Opaque, Translation
from patsel.refine.case import Claim
from patsel.refine.cases import residues
from patsel.refine.rule_verifier import WORST_FIRST
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.global_isel import GLOBAL_ISEL, SELECTION_DAG
from patsel.rules.model import Entry
from patsel.semantics.target import Target
from patsel.verify.prover import Prover


def proved_alike(dag: Prover, global_isel: Prover, indices: Sequence[int]) -> list[int]:
    """The rules for which GlobalISel imports every entry, and tests and renders what SelectionDAG does."""
    if not indices:
        return []
    digests = dag.inputs_digest, global_isel.inputs_digest
    key = digest("alike", repr((digests, list(indices)))) if all(digests) else ""
    if key and (stored := dag.cache.get(key)):
        return msgpack.decode(stored, type=list[int])
    comparison = _Comparison(dag, global_isel)
    found = [index for index in indices if comparison.is_alike(index)]
    if key:
        dag.cache.put(key, msgpack.encode(found))
    return found


def is_unused(dag: Prover, index: int, verdict: Verdict | None) -> bool:
    """Whether SelectionDAG never selects with the rule. `--changed` may have had no cause to prove it."""
    if verdict:
        return verdict.status is Status.VACUOUS
    conditions = map(dag.verifier.guards.conditions, dag.verifier.entries(index))
    return all(any(condition.never for condition in each) for each in conditions)


class _Comparison:
    def __init__(self, dag: Prover, global_isel: Prover) -> None:
        from patsel.semantics.forms.feasibility import Feasibility  # It imports the solver, which is slow.

        self._provers = dag, global_isel
        self._feasibility = Feasibility()
        self._renders_alike = functools.cache(self._same_immediate)

    def is_alike(self, index: int) -> bool:
        ours, theirs = (prover.verifier.entries(index) for prover in self._provers)
        return {*ours} == {*theirs} and all(self._same_claims(each) for each in theirs)

    def _same_claims(self, entry: Entry) -> bool:
        claims = [prover.verifier.claim(entry) for prover in self._provers]
        ours, theirs = (
            _tests(prover.target, claim) for prover, claim in zip(self._provers, claims, strict=True)
        )
        pairs = zip(*(claim[2].values() for claim in claims), strict=True)
        return ours == theirs and all(self._renders_alike(a.meaning, b.meaning) for a, b in pairs)

    def _same_immediate(self, made: Translation | Opaque, rendered: Translation | Opaque) -> bool:
        """LLVM sign-extends a target constant into its operand."""
        if isinstance(made, Opaque) or isinstance(rendered, Opaque) or not made.target_constant:
            return False
        differs = made.defined & (~rendered.defined | made.value.sext(64).ne(rendered.value))
        return not any(map(self._feasibility.closely, residues(differs, self._provers[0].machines)))


def _tests(target: Target, claim: Claim) -> list[object]:
    entry, conditions, _ = claim
    assumed = *target.reach_conditions(entry), *target.selection.preconditions_of(entry)
    return [(each.path, each.meaning) for each in (*conditions, *assumed)]


def merged(dag: Verdict | None, global_isel: Verdict | None) -> Verdict:
    """The worse of the two. One that is new since a baseline or a commit comes before any that is known."""
    if dag and (not global_isel or global_isel.status is Status.VACUOUS):
        return dag
    assert global_isel
    if not dag or dag.status is Status.VACUOUS:
        return _under(global_isel, GLOBAL_ISEL, "")

    def rank(verdict: Verdict) -> tuple[bool, int]:
        return verdict.acceptable or verdict.change is Change.KNOWN, WORST_FIRST.index(verdict.status)

    worse, other = sorted((dag, global_isel), key=rank)
    worse = replace(worse, assumptions=tuple(dict.fromkeys(dag.assumptions + global_isel.assumptions)))
    if dag.status is global_isel.status:
        return worse
    own, others = (SELECTION_DAG, GLOBAL_ISEL) if other is global_isel else (GLOBAL_ISEL, SELECTION_DAG)
    return _under(worse, own, f"; {other.status} under {others}")


def _under(verdict: Verdict, selector: str, rest: str) -> Verdict:
    return replace(
        verdict, selector=selector, reason=verdict.reason and f"{verdict.reason} (under {selector}{rest})"
    )
