"""For each refuted rule, builds a module of LLVM IR from which `llc` should select that rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import structs

from patsel.cxx.facts import Fact
from patsel.refine.verdict import Verdict
from patsel.refine.witness import Witness
from patsel.reproduce.function import IrFunction, Parameter
from patsel.reproduce.llc import Closeness, LlcOutcome, options, probe
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.ir import Setup, Unspellable
from patsel.semantics.target import Target
from patsel.terms import evaluate, variables
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks


@dataclass(frozen=True)
class Reproducer:
    verdict: Verdict
    module: str = ""  # Empty if no IR can be written, and then `notes` says why.
    options: Sequence[str] = ()  # For `llc`.
    parameters: Sequence[Parameter] = ()
    notes: Sequence[str] = ()  # Where the module departs from the rule's source and guards.
    is_nondeterministic: bool = False  # The source may yield other values than the counterexample's.
    probe: LlcOutcome | None = None


def reproducers(prover: Prover, refuted: Sequence[tuple[int, Verdict]], llc: str | None) -> list[Reproducer]:
    """A reproducer for each rule, given as its index and its verdict."""
    verifier, verdicts, found = prover.verifier, dict(refuted), {}
    # A cached verdict has no terms, so each rule is verified again. The solver's answers are cached too.
    tasks = (
        (i, verifier.prove_with_witness(v.rule, v.kind, map(verifier.claim, verifier.entries(i))))
        for i, v in refuted
    )
    timeout, jobs = prover.budget.timeout, prover.budget.jobs
    for index, (again, witness) in run_tasks(tasks, cache=prover.cache, timeout=timeout, jobs=jobs):
        if witness is None:
            found[index] = Reproducer(verdicts[index], notes=[f"refuting it again failed: {again.reason}"])
        else:
            verdict = structs.replace(again, hint=verdicts[index].hint)
            found[index] = _reproducer(prover.target, verdict, witness, verifier.alike(witness), llc)
    return [found[index] for index in verdicts]


class _Attempt(NamedTuple):
    function: IrFunction
    setup: Setup
    global_isel: bool


def _reproducer(
    target: Target, verdict: Verdict, witness: Witness, machines: Sequence[Machine], llc: str | None
) -> Reproducer:
    try:
        attempts = _attempts(target, witness, machines)
    except Unspellable as error:
        return Reproducer(verdict, notes=[str(error)])
    best, found = attempts[0], None
    if llc and best.setup.triple:
        best, found = _closest(target, attempts, llc)
    elif llc:
        found = LlcOutcome(Closeness.UNKNOWN, "wasn't run, for want of a triple")
    function, setup, global_isel = best
    notes = [*function.body.notes]
    notes += () if setup.triple else ["patsel knows no triple for this target: add -mtriple."]
    parameters, has_choices = [*function.parameters.values()], bool(witness.case.obligation.choices)
    module, flags = function.module(setup), options(setup, global_isel)
    return Reproducer(verdict, module, flags, parameters, notes, has_choices, found)


def _closest(target: Target, attempts: Sequence[_Attempt], llc: str) -> tuple[_Attempt, LlcOutcome]:
    """The attempt that comes closest. Which rule `llc` picks varies with the processor and the selector."""
    best, closest = attempts[0], probe(llc, target.dialect, *attempts[0])
    for attempt in attempts[1:]:
        if closest.closeness in (Closeness.SELECTED, Closeness.UNKNOWN):
            break
        found = probe(llc, target.dialect, *attempt)
        if found.closeness > closest.closeness:
            best, closest = attempt, found
    return best, closest


def _attempts(target: Target, witness: Witness, machines: Sequence[Machine]) -> list[_Attempt]:
    """Each function, machine and selector to try. The counterexample holds for all of them."""
    functions = [IrFunction(target, witness)]
    functions += [IrFunction(target, witness, uniform=True)] if functions[0].guessed else ()
    kinds: dict[tuple[int, ...], Machine] = {}
    for machine in machines:
        kinds.setdefault(_machine_key(target, machine), machine)
    setups = [_setup(target, witness, machine) for machine in kinds.values()]
    return [_Attempt(each, setup, isel) for isel in (False, True) for setup in setups for each in functions]


def _machine_key(target: Target, machine: Machine) -> tuple[int, ...]:
    """The values of the target's `machine_guards`. Only one machine with the same values is tried."""
    guards = target.machine_guards.values()
    facts = {v.name: ProofContext(machine).fact(Fact.of(v).detail) or 0 for v in variables(*guards)}
    return tuple(evaluate(guard, facts) for guard in guards)


def _setup(target: Target, witness: Witness, machine: Machine) -> Setup:
    case = witness.case
    relevant = {variable.name for variable in (*variables(case.obligation.wrong), *case.forced)}
    values = {label: witness.inputs.get(label, 0) for label in relevant}
    return target.dialect.setup(machine, values.get)
