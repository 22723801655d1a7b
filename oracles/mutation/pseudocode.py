"""The oracle for values: runs a rule's instructions on AMD's pseudocode, and looks for a wrong result.

The source pattern, and the generic instructions that only move bits, keep patsel's meanings.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from oracles.amdgpu.compare import comparable
from oracles.amdgpu.pseudocode import machine, manuals
from patsel.refine.case import Case, Claim
from patsel.refine.kinds import kind_of
from patsel.refine.rule_verifier import RuleVerifier
from patsel.rules.model import Entry, RuleSet
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.semantics.rounding import ROUNDING_LABEL
from patsel.semantics.target import Target
from patsel.semantics.values import Unsupported
from patsel.smt.limits import Inputs
from patsel.smt.sampling import samples
from patsel.smt.solver import Solver, Undecided
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.floats import modes
from patsel.targets.amdgpu.semantics import AMDGPUMeanings
from patsel.targets.amdgpu.target import AMDGPU
from patsel.terms import FALSE, TRUE, Program, Term, const, substitute, variables
from patsel.terms.conjunctions import forced, narrowed
from patsel.terms.floats import F32, F64

MANUALS = {"gfx950": "cdna", "gfx90a": "cdna", "gfx900": "cdna", "gfx1100": "rdna3", "gfx1200": "rdna4"}
APART = "the pseudocode yields what the source can't"
_SAMPLES = 200
_FIELDS = {"clamp": 1, "omod": 2, "bitop3": 8, **{f"src{index}_modifiers": 4 for index in range(3)}}


def has_pseudocode(name: str) -> bool:
    return manuals.without_form(name) in comparable()


def computes(target: Target, entry: Entry) -> bool:
    return kind_of(target, entry.source) in ("integer", "float", "shuffle")


@dataclass
class _Step:
    """One executed instruction: its operands as terms, and a fresh variable for each result."""

    name: str
    operands: dict[str, Term]
    results: dict[str, Term]


class _Recorder(AMDGPUMeanings):
    """Instruction meanings that compute nothing, and record each execution in `steps`."""

    steps: list[_Step]

    def instruction(self, name: str) -> InstructionMeaning | None:
        return self._record if has_pseudocode(name) else None

    def _record(self, run: Execution) -> list[Term]:
        context, instruction = run.context, run.instruction
        width = 128 if "MQSAD_U32" in instruction.name else 64
        operands = {
            each.name: run.read(each.name, _FIELDS.get(each.name, width)) for each in instruction.inputs
        }
        flags = [name for name in instruction.implicit_uses if name in ("SCC", "VCC")]
        flags = ["VCC_LO"] if "VCC_LO" in run.physical else flags  # A wave32 rule sets only that half.
        operands["flag"] = lanes.own_bit(context, run.implicit(flags[0])) if flags else FALSE
        explicit = ["mask"] if "_CMP_" in instruction.name else ["D0", "mask"]
        explicit = explicit[: len(instruction.outputs)]
        implicit = {name: {"VCC": "mask"}.get(name, name) for name in instruction.implicit_defs}
        results = {
            key: context.new_input(key, 1 if key == "SCC" else width)
            for key in (*explicit, *implicit.values())
        }
        run.defined.update({name: results[key] for name, key in implicit.items()})
        self.steps.append(_Step(instruction.name, operands, results))
        return [results[key] for key in explicit]


class PseudocodeOracle:
    def __init__(self, rules: RuleSet) -> None:
        self._target = AMDGPU(rules)
        self._target.meanings = self._recorder = _Recorder()
        self._machines = [each for name in MANUALS for each in self._target.machines_of(name)]
        self._verifier = RuleVerifier(self._target, self._machines)

    def __call__(self, entries: Sequence[Entry]) -> list[str | None]:
        """Answer for each entry as `Oracle` specifies."""
        pointers = pointer_types(self._target.rules)
        claims = (self._verifier.claim(instances(entry, pointers)[0]) for entry in entries)
        found = (self.tells_apart(claim) if computes(self._target, claim[0]) else None for claim in claims)
        return [None if apart is None else APART * apart for apart in found]

    def tells_apart(self, claim: Claim) -> bool | None:
        """Return whether a sampled input shows the rule to be wrong, or None if no sample could be run."""
        ran = None
        for sampler in self._samplers(claim):
            for verdict in sampler.verdicts():
                if verdict:
                    return True
                ran = False
        return ran

    def _samplers(self, claim: Claim) -> Iterator["_Sampler"]:
        """Yield a sampler for each combination of manual, wave size and 16-bit mode that the rule allows."""
        seen = set()
        for each in self._machines:
            key = MANUALS[each.processor], each.name.removeprefix(each.processor)
            self._recorder.steps = []
            try:
                case = None if key in seen else Case(self._target, ProofContext(each), *claim, {})
            except Unsupported:
                return
            if case and case.formula.allowed & ~case.formula.undefined is not FALSE:
                seen.add(key)
                yield _Sampler(each, case, self._recorder.steps)


class _Sampler:
    def __init__(self, processor: Machine, case: Case, steps: list[_Step]) -> None:
        context, formula = case.context, case.formula
        undefined, wrong = context.dependence.resolve(
            [formula.undefined, formula.failing], context.choices
        ).terms
        allowed = formula.allowed & ~undefined
        self._manual, self._steps = MANUALS[processor.processor], steps
        # The pseudocode assumes that denormals are preserved and that rounding is to nearest even.
        flushing = variables(*(bit for f in (F32, F64) for bit in modes.MODES.flushing(context, f)))
        rounding = [context.inputs[ROUNDING_LABEL]] if ROUNDING_LABEL in context.inputs else []
        known = {mode: mode.like(0) for mode in (*flushing, *rounding)}
        guards = substitute(allowed, known)
        known = narrowed(guards, context.inputs) | forced(guards, context.inputs) | known
        state = {
            "lane": lanes.index(context),
            "ieee": TRUE if self._manual == "rdna4" else modes.ieee(context),
        }
        operands = [[substitute(term, known) for term in (step.operands | state).values()] for step in steps]
        self._allowed = substitute(allowed, known)
        self._wrong = self._allowed & substitute(wrong, known)
        self._operands = [*map(Program, operands)]
        self._conditions = Program([self._allowed, self._wrong])
        self._free = {*context.choices, *context.opaque}
        computed = {variable for step in steps for variable in step.results.values()}
        used = variables(self._allowed, self._wrong, *(term for row in operands for term in row))
        self._inputs = [variable for variable in used if variable not in computed | self._free]

    def verdicts(self) -> Iterator[bool]:
        """Yield whether the rule is wrong, for each sample that the guards allow and the manual defines."""
        unset = {variable.name: 0 for variable in self._conditions.variables}
        for inputs in samples(self._wrong, self._inputs, _SAMPLES, self._allowed):
            if self._conditions.run(unset | inputs)[0]:
                try:
                    # Bits that the pseudocode doesn't write may be anything, so the rule must fail both with
                    # zeros and with ones there.
                    yield all(self._fails(self._run(inputs, fill)) for fill in (0, -1))
                except machine.Undocumented:
                    continue

    def _run(self, inputs: Inputs, fill: int) -> Inputs:
        values = {variable.name: 0 for variable in self._free} | inputs
        for step, program in zip(self._steps, self._operands, strict=True):
            *operands, flag, lane, ieee = program.run(values)
            named = dict(zip(step.operands, operands, strict=False))
            written = machine.execute(self._manual, step.name, named, machine.State(lane, bool(ieee), flag))
            for key, variable in step.results.items():
                value, known, _ = written.get(key, machine.Bits(0, 0))
                values[variable.name] = value & known | fill & ~known
        return values

    def _fails(self, values: Mapping[str, int]) -> bool:
        """Return whether the result is wrong for every nondeterministic choice that the source can make."""
        if not self._conditions.run(values)[1]:
            return False
        fixed = {v: const(values[v.name], v.width) for v in self._conditions.variables if v not in self._free}
        try:
            return Solver().find(~substitute(self._wrong, fixed)) is None
        except Undecided:
            return False
