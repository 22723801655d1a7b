"""For each refuted form of a ComplexPattern, builds a module of LLVM IR in which `llc` should take it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from patsel.cxx.facts import Ask, facts_of
from patsel.cxx.shapes import USER
from patsel.refine.answers import Answers
from patsel.refine.forms import form_rule, form_rule_id
from patsel.refine.source import FormEntry
from patsel.refine.verdict import Verdict
from patsel.refine.witness import Witness
from patsel.reproduce import outputs
from patsel.reproduce.driver import Attempt, Reproducer, machine_kinds, reproducer_of, selectors
from patsel.reproduce.function import NAME, IrFunction
from patsel.reproduce.hosts import hosts
from patsel.reproduce.llc import NO_TRIPLE, Closeness, LlcOutcome, machine_code, options, selection_pass
from patsel.reproduce.placement import Placement, machines_for, written_guard
from patsel.reproduce.scene import Scene
from patsel.rules.walk import walk
from patsel.semantics.forms.model import Form
from patsel.semantics.ir import Setup, Unspellable
from patsel.semantics.target import Target
from patsel.terms import FALSE, Term, all_of
from patsel.verify.prover import Prover
from patsel.verify.scheduler import run_tasks

# How many of each `llc` is tried on: a cause's forms, a form's rules, and a rule's machines.
_FORMS, _HOSTS, _MACHINES = 8, 6, 3
_MARKED = "marked"


def pattern_of(verdict: Verdict) -> str:
    return verdict.rule.name.partition(",")[0]


def form_reproducer(prover: Prover, verdict: Verdict, llc: str | None) -> Reproducer | None:
    """None if the verdict isn't on a form of this prover's C++."""
    models, name = prover.target.complex_models, pattern_of(verdict)
    if name not in models.rules.complex_patterns or not models.is_executed(name):
        return None
    for search in (models.finder.explore, models.finder.preview):
        forms = {form_rule_id(name, form): form for form in search(name).forms}
        if verdict.rule.id in forms:
            break
    else:
        return None
    tried = []
    # LLVM may rewrite the smallest form that has the fault, and leave a larger one as it is.
    for form in [forms[id] for id in (verdict.rule.id, *verdict.variants) if id in forms][:_FORMS]:
        tried.append(found := _reproducer(prover, verdict, form, llc))
        if found.module and (
            not found.probe or found.probe.closeness in (Closeness.SELECTED, Closeness.UNKNOWN)
        ):
            return found
    return next((each for each in tried if each.module), tried[0])


class _Attempt(NamedTuple):
    placement: Placement
    function: IrFunction
    setup: Setup


def _reproducer(prover: Prover, first: Verdict, form: Form, llc: str | None) -> Reproducer:
    target, pattern = prover.target, prover.target.rules.complex_patterns[pattern_of(first)]
    rule = structs.replace(form_rule(pattern, form), span=first.rule.span)
    task = prover.verifier.prove_with_witness(rule, first.kind, prover.form_proofs.claims(pattern, form))
    [(_, (verdict, witness))] = run_tasks(
        [(0, task)], cache=prover.cache, timeout=prover.budget.timeout, jobs=1
    )
    if witness is None:
        return Reproducer(first, notes=[f"refuting it again failed: {verdict.reason}"], is_form=True)
    obstacles: list[str] = []
    verdict, global_isel = structs.replace(verdict, selector=first.selector), selectors(first)[0]
    best: tuple[_Attempt, LlcOutcome | None] | None = None
    for attempt in _attempts(prover, pattern.name, form, witness, obstacles):
        if not (llc and attempt.setup.triple):
            best = attempt, NO_TRIPLE if llc else None
            break
        found = _probe(target, llc, attempt, global_isel)
        if not (best and best[1]) or found.closeness > best[1].closeness:
            best = attempt, found
        if found.closeness is Closeness.SELECTED:
            break
    if best is None:
        reason = next(iter(obstacles), f"no rule passes all the outputs of {pattern.name} to one instruction")
        return Reproducer(verdict, notes=[reason], is_form=True)
    (placement, function, setup), probe = best
    host, value = target.rules.rules[placement.host.entry.rule], function.value_of(placement.at(()))
    notes = [f"{pattern.name} matches {value.text}, in the rule at {host.span}."]
    made = reproducer_of(target, verdict, witness, Attempt(function, setup, global_isel), probe, llc)
    notes += made.notes
    notes += [f"This form has the same cause as {first.rule.id}."] * (rule.id != first.rule.id)
    return replace(made, notes=notes, is_form=True)


def _attempts(
    prover: Prover, pattern: str, form: Form, witness: Witness, obstacles: list[str]
) -> Iterator[_Attempt]:
    """Each rule and machine to try. `obstacles` gets the reasons why others can't be."""
    target, verifier = prover.target, prover.verifier
    if (guard := written_guard(target, form)) is FALSE:
        obstacles.append("the form needs a node that its source doesn't show, such as a frame index")
        return
    alike, state, used = verifier.alike(witness), Scene.of(witness).state, 0
    for host in hosts(target, pattern, form.source.types[0]):
        machines, made = machine_kinds(target, machines_for(verifier, host, guard, alike)), False
        for machine in machines[:_MACHINES]:
            try:
                placement = Placement(target, verifier, form, host, machine)
                scene = placement.scene(
                    all_of(_pins(target, witness, placement)), placement.as_llvm_sees_it()
                )
                if scene is None:
                    raise Unspellable("no rule that uses the pattern accepts the counterexample")
                function = IrFunction(target, scene)
            except Unspellable as error:
                obstacles.append(str(error))
                break
            made = True
            yield _Attempt(placement, function, target.dialect.setup(machine, {**scene.state, **state}.get))
        if (used := used + made) == _HOSTS:
            return


def _pins(target: Target, witness: Witness, placement: Placement) -> Iterator[Term]:
    """That the form's values, flags and user are those of the counterexample."""
    form, case, values, entry = placement.form, witness.case, witness.values, witness.claim[0]
    assert isinstance(entry, FormEntry)
    for path, tree in walk(form.source):
        ours, theirs = placement.at(path), case.source.at(path)
        if tree.names and not ours.operands and theirs.value.bits.name in case.source.inputs:
            yield ours.value.bits.eq(values(theirs.value.bits))
    answers = Answers(target, case.context, case.source.root, case.source.made)
    for fact in itertools.chain(*map(facts_of, (form.guard, *form.immediates))):
        if fact.ask in (Ask.FLAG, Ask.SUBTARGET) or fact.path[:1] == (USER,):
            value = entry.access_size if fact.ask is Ask.MEMORY_SIZE else values(answers.fact(fact))
            yield placement.answered(fact.term).eq(value)


def _probe(target: Target, llc: str, attempt: _Attempt, global_isel: bool) -> LlcOutcome:
    """A twin of the function marks the values that the outputs name, so that their registers are known."""
    placement, function, setup = attempt
    twin = IrFunction(target, function.scene, marked=outputs.marked_nodes(placement))
    flags = [*options(setup, global_isel), f"-stop-after={selection_pass(target.dialect, global_isel)}"]
    code = machine_code(llc, flags, twin.module(setup, _MARKED) + function.definition(setup))
    if isinstance(code, LlcOutcome):
        return code
    found, opcode = outputs.compare(placement, twin, code[_MARKED]), placement.host.instruction
    is_alike = outputs.immediates(code[NAME], opcode) == outputs.immediates(code[_MARKED], opcode)
    if found.closeness is Closeness.SELECTED and not is_alike:
        return LlcOutcome(Closeness.MISSED, "takes the form only if its values have other uses")
    return found
