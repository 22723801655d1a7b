"""For a refuted combine, builds a function of generic MIR on which a combiner should run it."""

import re
from collections.abc import Generator
from dataclasses import replace
from typing import TypeAlias

from msgspec import structs

from patsel.refine.mir.combine_case import CombineCase
from patsel.refine.mir.combine_types import CombineTypes
from patsel.refine.obligation import Obligation, Outcome
from patsel.refine.verdict import Status, Verdict
from patsel.reproduce.driver import NO_TRIPLE_NOTE, Reproducer
from patsel.reproduce.generic_mir import MirFunction
from patsel.reproduce.listing import Listing, version
from patsel.reproduce.llc import NO_TRIPLE, Closeness, LlcOutcome, options, run
from patsel.rules.mir import Combine
from patsel.rules.model import MirRule
from patsel.semantics.context import Machine
from patsel.semantics.ir import Unspellable
from patsel.semantics.values import Unsupported
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

_TYPINGS = 3  # How many refuted typings `llc` is tried on.
_Refutations: TypeAlias = list[tuple[Verdict, MirFunction]]


def mir_reproducer(prover: Prover, rule: MirRule, verdict: Verdict, llc: str | None) -> Reproducer:
    if not isinstance(rule.body, Combine):
        return Reproducer(verdict, notes=[f"patsel writes no test for a refuted {verdict.kind}"])
    place = verdict.counterexample and verdict.counterexample.machine
    machine = next((each for each in prover.machines if each.name == place), prover.machines[0])
    task = _refutations(prover, machine, rule.body, verdict, _TYPINGS if llc else 1)
    [(_, found)] = run_tasks([(0, task)], cache=prover.cache, timeout=prover.budget.timeout, jobs=1)
    if isinstance(found, str):
        return Reproducer(verdict, notes=[found])
    dialect = prover.target.dialect
    setup, tried = dialect.setup(machine, lambda _: None), []
    for again, function in found:
        for combiner, is_legalized in dialect.combiners or [("COMBINER", False)]:
            flags = [*options(setup, False), f"-run-pass={combiner}", "-x", "mir"]
            made = Reproducer(again, function.text(is_legalized), flags, is_mir=True)
            if not (setup.triple and dialect.combiners):
                notes = [NO_TRIPLE_NOTE, "For COMBINER, name the pass that has this combine."]
                return replace(made, notes=notes, probe=NO_TRIPLE if llc else None)
            tried.append(_probed(made, function, llc) if llc else made)
            if not llc or tried[-1].is_confirmed:
                return tried[-1]
    return tried[0]


def _refutations(
    prover: Prover, machine: Machine, combine: Combine, verdict: Verdict, most: int
) -> Generator[Obligation, Outcome, _Refutations | str]:
    """Refutes the combine again, at the most usual types first. A string says why there is no function."""
    every = [CombineTypes(prover.target, each) for each in combine.permutations]
    typings = [(types, typing) for types in every for typing in types.of_match()]
    typings.sort(key=lambda pair: sum(type.name != "i32" for type in pair[1].values()))
    found: _Refutations = []
    obstacle = "refuting it again failed"
    for types, typing in typings:
        try:
            case = CombineCase(prover.target, machine, types, typing, not_clears=False).built()
            again = (yield from case.prove(may_be_vacuous=False)) if case else None
            if again and again.status is Status.REFUTED and again.counterexample:
                function = MirFunction(types, typing, again.counterexample)
                shown = structs.replace(verdict, reason=again.reason, counterexample=again.counterexample)
                found.append((shown, function))
        except (Unspellable, Unsupported) as error:
            obstacle = str(error)
        if len(found) == most:
            break
    return found or obstacle


def _probed(made: Reproducer, function: MirFunction, llc: str) -> Reproducer:
    output = run(llc, made.options, made.module)
    if isinstance(output, LlcOutcome):
        return replace(made, probe=output, listing=Listing(version(llc), failure=output.message))
    lines = re.findall(r"^    (\S.*)", output.rpartition("\nbody:")[2], re.M)
    marked = function.applied(lines)
    outcome = LlcOutcome(Closeness.SELECTED, "runs the combine")
    if not marked:
        outcome = LlcOutcome(Closeness.MISSED, "doesn't build what the combine does")
    return replace(made, probe=outcome, listing=Listing(version(llc), lines, marked, is_complete=True))
