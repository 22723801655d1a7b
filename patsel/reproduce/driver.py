"""For each refuted rule, builds a module of LLVM IR from which `llc` should select that rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from patsel.cxx.facts import Fact
from patsel.refine.case import Premise
from patsel.refine.source import SourceValues
from patsel.refine.verdict import Verdict
from patsel.refine.witness import Witness
from patsel.reproduce.function import IrFunction, Parameter
from patsel.reproduce.listing import Listing, listing
from patsel.reproduce.llc import NO_TRIPLE, Closeness, LlcOutcome, opcodes_of, options, probe, selection_pass
from patsel.reproduce.scene import Scene
from patsel.rules.model import Kind
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.ir import Setup, Unspellable
from patsel.semantics.target import Target
from patsel.terms import Term, all_of, evaluate, variables
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

NO_TRIPLE_NOTE = "patsel knows no triple for this target: add -mtriple."


@dataclass(frozen=True)
class Reproducer:
    verdict: Verdict
    module: str = ""  # Empty if no IR can be written, and then `notes` says why.
    options: Sequence[str] = ()  # For `llc`.
    parameters: Sequence[Parameter] = ()
    notes: Sequence[str] = ()  # Where the module departs from the rule's source and guards.
    is_nondeterministic: bool = False  # The source may yield other values than the counterexample's.
    probe: LlcOutcome | None = None
    is_form: bool = False  # A form of a ComplexPattern is refuted, which the module has inside a rule.
    listing: Listing | None = None  # The assembly, if an `llc` was run.
    opcodes: Sequence[str] = ()  # Of the rule's result, but for copies and moves. None for a form.
    selection_pass: str = ""  # For `llc -stop-after`.
    is_mir: bool = False  # The module is generic MIR, for a combine.

    @property
    def is_confirmed(self) -> bool:
        """Whether `llc` selected the refuted code, and nothing that might mend it."""
        return self.probe is not None and self.probe.closeness is Closeness.SELECTED


def reproducers(prover: Prover, refuted: Sequence[tuple[int, Verdict]], llc: str | None) -> list[Reproducer]:
    """A reproducer for each rule, given as its index and its verdict."""
    found = dict(_reproducers(prover, refuted, llc, None))
    # LLVM may fold a counterexample's modifiers and offsets in another way, so try one that has none.
    missed = [(index, verdict) for index, verdict in refuted if _may_improve(found[index])]
    for index, plain in _reproducers(prover, missed, llc, _plain_outputs):
        if plain.probe and (first := found[index].probe) and plain.probe.closeness > first.closeness:
            found[index] = plain
    return [found[index] for index, _ in refuted]


def _may_improve(reproducer: Reproducer) -> bool:
    return reproducer.probe is not None and reproducer.probe.closeness is Closeness.OTHER_OPERANDS


def _plain_outputs(source: SourceValues) -> Term:
    """That each immediate which a ComplexPattern yields is 0."""
    outputs = (each for node in source.nodes if node.tree.kind is Kind.COMPLEX for each in node.operands)
    return all_of(each.value.bits.eq(0) for each in outputs if each.constant)


def _reproducers(
    prover: Prover, refuted: Sequence[tuple[int, Verdict]], llc: str | None, premise: Premise | None
) -> Iterator[tuple[int, Reproducer]]:
    verifier, verdicts = prover.verifier, dict(refuted)
    # A cached verdict has no terms, so each rule is verified again. The solver's answers are cached too.
    tasks = (
        (i, verifier.prove_with_witness(v.rule, v.kind, map(verifier.claim, verifier.entries(i)), premise))
        for i, v in refuted
    )
    timeout, jobs = prover.budget.timeout, prover.budget.jobs
    for index, (again, witness) in run_tasks(tasks, cache=prover.cache, timeout=timeout, jobs=jobs):
        first = verdicts[index]
        if witness is None:
            yield index, Reproducer(first, notes=[f"refuting it again failed: {again.reason}"])
        else:
            verdict = structs.replace(again, hint=first.hint, selector=first.selector)
            yield index, _reproducer(prover.target, verdict, witness, verifier.alike(witness), llc)


class Attempt(NamedTuple):
    function: IrFunction
    setup: Setup
    global_isel: bool


def _reproducer(
    target: Target, verdict: Verdict, witness: Witness, machines: Sequence[Machine], llc: str | None
) -> Reproducer:
    try:
        attempts = _attempts(target, witness, machines, selectors(verdict))
    except Unspellable as error:
        return Reproducer(verdict, notes=[str(error)])
    best, found = attempts[0], None
    if llc and best.setup.triple:
        best, found = _closest(target, witness, attempts, llc)
        # If the hint mends one of several instructions, that one is the wrong one.
        mended = [each for each in found.made if f"`{each.opcode}`" in verdict.hint.partition(": ")[0]]
        found = replace(found, made=mended or found.made)
    elif llc:
        found = NO_TRIPLE
    made = reproducer_of(target, verdict, witness, best, found, llc)
    return replace(made, opcodes=opcodes_of(target.dialect, witness.claim[0].result))


def selectors(verdict: Verdict) -> Sequence[bool]:
    """Whether to pass `-global-isel`, for each selector that is at fault. SelectionDAG is tried first."""
    return {"SelectionDAG": [False], "GlobalISel": [True]}.get(verdict.selector, [False, True])


def reproducer_of(
    target: Target,
    verdict: Verdict,
    witness: Witness,
    attempt: Attempt,
    found: LlcOutcome | None,
    llc: str | None,
) -> Reproducer:
    function, setup, global_isel = attempt
    module, flags = function.module(setup), options(setup, global_isel)
    no_triple = [NO_TRIPLE_NOTE] * (not setup.triple)
    return Reproducer(
        verdict,
        module,
        flags,
        [*function.parameters.values()],
        [*function.body.notes, *no_triple],
        is_nondeterministic=bool(witness.case.obligation.choices),
        probe=found,
        listing=listing(llc, target.dialect, flags, module, found)
        if llc and found and setup.triple
        else None,
        selection_pass=selection_pass(target.dialect, global_isel),
    )


def _closest(
    target: Target, witness: Witness, attempts: Sequence[Attempt], llc: str
) -> tuple[Attempt, LlcOutcome]:
    """The attempt that comes closest. Which rule `llc` picks varies with the processor and the selector."""
    best, closest = attempts[0], probe(llc, target.dialect, witness, *attempts[0])
    for attempt in attempts[1:]:
        if closest.closeness in (Closeness.SELECTED, Closeness.UNKNOWN):
            break
        found = probe(llc, target.dialect, witness, *attempt)
        if found.closeness > closest.closeness:
            best, closest = attempt, found
    return best, closest


def _attempts(
    target: Target, witness: Witness, machines: Sequence[Machine], isels: Sequence[bool]
) -> list[Attempt]:
    """Each function, machine and selector to try. The counterexample holds for all of them."""
    scene = Scene.of(witness)
    functions = [IrFunction(target, scene)]
    functions += [IrFunction(target, scene, uniform=True)] if functions[0].guessed else ()
    setups = [target.dialect.setup(machine, scene.state.get) for machine in machine_kinds(target, machines)]
    return [Attempt(each, setup, isel) for isel in isels for setup in setups for each in functions]


def machine_kinds(target: Target, machines: Sequence[Machine]) -> list[Machine]:
    """The first of the machines that give the target's `machine_guards` the same values."""
    kinds: dict[tuple[int, ...], Machine] = {}
    for machine in machines:
        kinds.setdefault(_machine_key(target, machine), machine)
    return [*kinds.values()]


def _machine_key(target: Target, machine: Machine) -> tuple[int, ...]:
    guards = target.machine_guards.values()
    facts = {v.name: ProofContext(machine).fact(Fact.of(v).detail) or 0 for v in variables(*guards)}
    return tuple(evaluate(guard, facts) for guard in guards)
