"""Proves that the selected code of a whole DAG refines it.

One query for a long block would time out. So this uses cut points: each node's value is proved equal to its
register in turn, and both are then replaced by one new variable. `covers` only suggests those pairs: every
one is proved. If a step fails, the whole block is asked in one query, and only that query can refute.
"""

import itertools
from collections.abc import Iterator

from patsel.dag.code import Code, Instruction
from patsel.dag.model import ARG, Dag
from patsel.diagnostics import Span
from patsel.refine.build import build_obligation
from patsel.refine.obligation import Answer
from patsel.refine.rule_verifier import ProofTask
from patsel.refine.trace import Valuation
from patsel.refine.verdict import Counterexample, Status, Verdict
from patsel.rules.model import Rule
from patsel.semantics.context import Machine
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported, Value
from patsel.terms import Term
from patsel.validate.dag_values import effect_order
from patsel.validate.ordering import ordering_fault
from patsel.validate.reuse import StepReuse
from patsel.validate.steps import Proof, Setting, Validator
from patsel.validate.uniformity import lane_fault

_MAX_ACCESSES = 100  # In one query, each byte of each access is compared with every other access.
_WHOLE = Rule("", "the selected code", Span("", 0), (), "", "")


def proof_task(target: Target, dag: Dag, code: Code, mcpu: str, wave_size: int | None = None) -> ProofTask:
    facts = target.selection.answers(mcpu, dag.mode, wave_size)
    setting = Setting(target, Machine(mcpu, facts, mcpu), facts, {node.opcode for node in dag.nodes})
    try:
        verdict = yield from _refinement(setting, dag, code)
    except Unsupported as missing:
        verdict = Verdict(_WHOLE, "other", Status.UNSUPPORTED, str(missing), missing=missing.subject)
    if verdict.status is Status.REFUTED:
        return verdict
    fault = lane_fault(target, dag, code) or ordering_fault(target, dag, effect_order(dag), code)
    return Verdict(_WHOLE, "other", Status.REFUTED, fault) if fault else verdict


def _refinement(setting: Setting, dag: Dag, code: Code) -> ProofTask:
    proof = Validator(setting, dag)
    reuse = StepReuse(proof, code)
    if (yield from _step_by_step(proof, code, reuse)):
        return _verdict(proof, Status.PROVED)
    # A reused step tells later steps a little less than one that is proved in place.
    if reuse.count and (yield from _step_by_step(proof := Validator(setting, dag), code, None)):
        return _verdict(proof, Status.PROVED)
    if sum(node.memory is not None for node in dag.nodes) > _MAX_ACCESSES:
        reason = f"a step wasn't proved, and one query can't hold over {_MAX_ACCESSES} accesses"
        return _verdict(proof, Status.UNKNOWN, reason)
    return (yield from _at_once(Validator(setting, dag), code))


def _verdict(
    proof: Validator, status: Status, reason: str = "", found: Counterexample | None = None
) -> Verdict:
    if status is Status.PROVED and proof.context.approximations:
        status, reason = Status.TRUSTED, "; ".join(proof.context.approximations)
    return Verdict(_WHOLE, "other", status, reason, tuple(proof.context.assumptions), found)


def _with_repeats(code: Code) -> list[Instruction]:
    """The code, with an instruction that has no opcode where a node's value is in an earlier one's defs."""
    listed, start = list[Instruction](), 0
    for place, node, defs in sorted(code.repeats, key=lambda repeat: repeat[0]):
        listed += code.instructions[start : (start := max(start, place))]
        listed.append(Instruction("", defs, (), -1, "", (node,)))
    return listed + code.instructions[start:]


def _step_by_step(proof: Validator, code: Code, reuse: StepReuse | None) -> Proof:
    runs = [(key, [*run]) for key, run in itertools.groupby(_with_repeats(code), lambda i: i.covers[:1])]
    last = {key: number for number, (key, _) in enumerate(runs)}
    for number, (key, run) in enumerate(runs):
        index = proof.indices.get(key[0]) if key and last[key] == number else None
        if (yield from (reuse or proof).step(index, run)) is None:
            return False
    if reuse:
        reuse.recall_registers(code.roots.values())
    _finish_source(proof)
    for _, value, bits in _roots(proof, code):
        if not (yield from proof.prove(proof.value_check(value, bits))):
            return False
    return (yield from proof.prove(proof.effects_check()))


def _roots(proof: Validator, code: Code) -> Iterator[tuple[str, Value, Term]]:
    for name, root in proof.dag.roots.items():
        value = proof.source.at(root)
        yield name, value, proof.result.read(code.roots[name], value.type)


def _finish_source(proof: Validator) -> None:
    for index in (*proof.source.effects[-1:], *(root.node for root in proof.dag.roots.values())):
        proof.source.of(index)


def _at_once(proof: Validator, code: Code) -> ProofTask:
    _finish_source(proof)
    for instruction in code.instructions:
        proof.result.run(instruction)
    roots = [*_roots(proof, code)]
    check = proof.effects_check()
    for name, value, bits in roots:
        check.compare_value(f"`{name}` differs", value, bits, f"`{name}`" * (len(roots) > 1))
    formula = proof.formula_of(check)
    formula = formula._replace(allowed=formula.allowed & proof.modes)
    obligation, forced = build_obligation(proof.context, formula)
    outcome = yield obligation
    if outcome.answer in (Answer.HOLDS, Answer.NEVER_DEFINED):
        return _verdict(proof, Status.PROVED)
    if outcome.answer is Answer.NEVER_ALLOWED:
        return _verdict(proof, Status.VACUOUS, "the DAG is not legal on this processor")
    values = Valuation(outcome.values(forced))
    if outcome.answer is not Answer.FAILS or (reason := check.replay(obligation, values)) is None:
        opaque = proof.context.why_opaque(obligation.opaque)
        return _verdict(proof, Status.UNKNOWN, outcome.reason or f"it depends on {opaque}")
    arguments = {
        node.id: held[0]
        for i, node in enumerate(proof.dag.nodes)
        if node.opcode == ARG and (held := proof.source.values.get(i))
    }
    source, result = (values.effects(side, proof.setting.target.memory.names) for side in proof.effects)
    found = Counterexample(
        inputs={name: values.show(value) for name, value in arguments.items()},
        source=values.show_all([value for _, value, _ in roots]),
        result=values.show_all([bits for _, _, bits in roots]),
        state={},
        source_steps=(),
        result_steps=(),
        source_effects=source,
        result_effects=result,
        difference=check.difference(values, proof.setting.target.memory.names),
        decimals=values.decimals(arguments, (), [(value, bits) for _, value, bits in roots]),
    )
    return _verdict(proof, Status.REFUTED, reason, found)
