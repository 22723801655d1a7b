"""Decides whether a DAG is legalized before it is selected, and holds the rewrites to the rules' checks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import msgspec

from patsel.dag.inputs import Input
from patsel.dag.model import CONSTANT, Dag, FloatMode
from patsel.dag.parts import Parts
from patsel.diagnostics import InternalError
from patsel.proof_gate import Checks, ProofGate, Refused
from patsel.refine.verdict import Status, Verdict

if TYPE_CHECKING:
    from patsel.legalize.driver import Legalizer
    from patsel.matcher import Matcher

_Result = TypeVar("_Result")
_DIVISIONS = frozenset(("ISD::UDIV", "ISD::UREM", "ISD::SDIV", "ISD::SREM"))


class WrongRewrite(Refused, InternalError):
    """One of the legalizer's rewrites is refuted. They are patsel's, not the user's."""


class LegalForm(NamedTuple, Generic[_Result]):
    dag: Dag
    parts: Parts
    unproved: list[Verdict]
    result: _Result


def _gains(dag: Dag) -> bool:
    """Whether it divides by a constant, which a rule would do the long way, or has one too wide to match."""
    nodes = dag.nodes
    for node in nodes:
        if (opcode := node.opcode) in _DIVISIONS:
            divisor = node.operands[1]
            if not isinstance(divisor, str) and nodes[divisor.node].opcode == CONSTANT:
                return True
        elif opcode == CONSTANT and int(node.types[0][1:]) > 64:
            return True
    return False


def with_rewrites(checked: Verdict, unproved: Sequence[Verdict]) -> Verdict:
    """The verdict on the code for the given DAG, from that for its legal form."""
    for each in unproved:
        if checked.acceptable:
            status = each.status if each.acceptable else Status.UNKNOWN
            reason = "; ".join(filter(None, [checked.reason, f"{each.rule.name} is {each.status}"]))
            checked = msgspec.structs.replace(checked, status=status, reason=reason)
    return checked


class LegalForms:
    def __init__(self, gate: ProofGate) -> None:
        self._gate = gate
        self._legalizers: dict[object, Legalizer | None] = {}

    def select(
        self, given: Input, mcpu: str, wave_size: int | None, checks: Checks, run: Callable[[Dag], _Result]
    ) -> LegalForm[_Result]:
        """Calls `run` on the legal DAG. One that isn't from IR and that `run` selects is legal already."""
        from patsel.matcher import CannotSelect

        dag, failure = given.dag, None
        if not given.function and not _gains(dag):
            try:
                return LegalForm(dag, Parts(), [], run(dag))
            except CannotSelect as error:
                failure = error
        legalizer = self._legalizer(mcpu, wave_size, dag.mode)
        if legalizer is None or any(node.glue is not None for node in dag.nodes):
            if failure:
                raise failure
            return LegalForm(dag, Parts(), [], run(dag))
        legal = legalizer.run(dag, given.function)
        try:
            if legal.stuck:
                run(legal.stuck)
            result = run(legal.dag)
        except CannotSelect as error:
            # The user knows the node as it was given.
            raise failure if failure and f"{error.node}.".startswith(f"{failure.node}.") else error from None
        unproved = legalizer.unproved(legal.instances, self._gate.prover(checks)) if checks.verify else []
        if refused := [*filter(checks.refuses, unproved)]:
            is_wrong = any(each.status is Status.REFUTED for each in refused)
            raise (WrongRewrite if is_wrong else Refused)(refused)
        return LegalForm(legal.dag, legal.parts, unproved, result)

    def matched(
        self, given: Input, mcpu: str, wave_size: int | None, matcher: Callable[[Dag], Matcher]
    ) -> Dag:
        """The DAG that `select` gives the code of, or whose node its error names."""
        from patsel.matcher import CannotSelect

        def run(dag: Dag) -> None:
            try:
                matcher(dag).select(dag, mcpu or None, wave_size)
            except CannotSelect as error:
                failed[error] = dag
                raise

        failed: dict[CannotSelect, Dag] = {}
        try:
            return self.select(given, mcpu, wave_size, Checks(verify=False), run).dag
        except CannotSelect as error:
            return failed[error]

    def _legalizer(self, mcpu: str, wave_size: int | None, mode: FloatMode) -> Legalizer | None:
        from patsel.legalize.driver import Legalizer
        from patsel.targets import legalization_for

        if (key := (mcpu, wave_size, mode)) not in self._legalizers:
            target, matcher = self._gate.target, self._gate.matcher()
            profile = legalization_for(target)
            self._legalizers[key] = Legalizer(target, profile, matcher, *key) if profile else None
        return self._legalizers[key]
