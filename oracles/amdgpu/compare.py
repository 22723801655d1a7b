"""Runs a built-in meaning and the pseudocode on the same operands."""

import functools
import random
import re
from enum import IntEnum, auto

from oracles.amdgpu import values
from oracles.amdgpu.catalog import TARGET, candidates, documented
from oracles.amdgpu.pseudocode import machine, manuals
from oracles.amdgpu.pseudocode.machine import OP_SEL_HI, State, Undocumented
from oracles.amdgpu.pseudocode.reals import Real, width_of
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.semantics.context import WIRING_ONLY, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.registers import Execution, Immediate, Register
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.floats import modes
from patsel.terms import Program, var, variables
from patsel.terms.floats import F32, F64


class Outcome(IntEnum):
    EQUAL = auto()
    UNDOCUMENTED = auto()
    LEFT_OPEN = auto()  # The meaning allows the pseudocode's result, and others.
    CONTRADICTED = auto()


class Subject:
    """One instruction on one manual's processor. `modified` gives it the operands of a VOP3 encoding."""

    def __init__(self, manual, name, modified, meaning=None):
        # The gfx9 forms of these that have op_sel are instructions of their own.
        name += "_gfx9" * bool(modified and re.fullmatch("V_(MAD|FMA)_[FIU]16", name))
        self.manual, self.name, self._modified = manual, name, modified
        self.shape = shape = machine.shape(manual, manuals.find(manual, name))
        count = len(shape.types)
        self.registers = {
            f"src{index}": 128 for index in range(count + (shape.takes_mask and modified and count < 3))
        }
        self.registers |= {"vdst_in": 32} if re.search("MIX(LO|HI)", name) else {}
        self.fields = {"bitop3": 8} if "BITOP3" in name else {}
        if modified or shape.packed or shape.mixed:
            self.fields |= {"clamp": 1, **{f"src{index}_modifiers": 4 for index in range(count)}}
        flags = ["op_sel"] * modified + ["op_sel_hi"] * shape.packed
        processor = manuals.MANUALS[manual]
        self.context = context = ProofContext(
            next(m for m in TARGET.machines_of(processor) if "wave64" in m.name)
        )
        operands = {
            **{key: Register(context, key, var(key, width)) for key, width in self.registers.items()},
            **{key: Immediate(var(key, width).zext(32)) for key, width in self.fields.items()},
            **dict.fromkeys(flags, Immediate(var("unread", 32))),
        }
        inputs = tuple(Operand(key, "") for key in operands)
        flag = Register(context, "flag", var("flag", 1).sext(64))
        instruction = Instruction(name, Span("", 0), (Operand("vdst", ""),) * ("_CMP_" not in name), inputs)
        run = Execution(
            Effects(World(context)),
            TARGET.rules,
            instruction,
            [*operands.values()],
            {"SCC": flag, "VCC": flag},
        )
        results = dict(zip(["D0"], (meaning or TARGET.meanings.instruction(name))(run), strict=False))
        self.results = results | {{"VCC": "mask"}.get(key, key): term for key, term in run.defined.items()}
        self.uninterpreted = WIRING_ONLY in context.assumptions
        self._program = Program([*self.results.values()])
        self._lane = lanes.index(context).name
        flushing = (bit for f in (F32, F64) for bit in modes.MODES.flushing(context, f))
        self._modes = dict.fromkeys((mode.name for mode in variables(*flushing)), 0)
        # Leave the fields that the meaning doesn't read at 0: the prover refuses any other value.
        read = {variable.name for variable in self._program.variables}
        self.fields = {key: width for key, width in self.fields.items() if key in read}

    def samples(self, count):
        """Yield `count` random pairs of operands and state.

        Modifiers keep their defaults unless `modified`.
        """
        rng, shape = random.Random(f"{self.manual} {self.name} {self.fields}"), self.shape
        wide = self.name.startswith(("V_QSAD", "V_MQSAD"))
        for _ in range(count):
            types = [rng.choice(("f16", "f32")) if shape.mixed else type for type in shape.types]
            types += ["b64"] * (len(self.registers) - len(types))
            widths = [
                128 if wide else 64 if "64" in t or (shape.packed and t == "f32") else 32 for t in types
            ]
            operands = dict(zip(self.registers, values.operands(rng, types, widths), strict=True))
            for key, width in self.fields.items():
                at_rest = key != "bitop3" and (not self._modified or rng.random() < 0.6)
                default = OP_SEL_HI * (shape.packed and key != "clamp")
                operands[key] = (
                    default
                    if at_rest
                    else rng.choice((rng.getrandbits(width), default ^ 1 << rng.randrange(width)))
                )
            ieee = self.manual == "rdna4" or rng.random() < 0.5
            yield operands, State(rng.randrange(64), ieee, rng.getrandbits(1))

    def ours(self, operands, state, fills):
        """Evaluate the meaning once for each of `fills`, as the value of all its unspecified bits."""
        given = self._modes | operands | {"flag": state.flag, self._lane: state.lane}
        given[modes.IEEE_OFF_LABEL] = not state.ieee
        free = [variable.name for variable in self._program.variables if variable.name not in given]
        rows = [self._program.run(given | dict.fromkeys(free, fill)) for fill in (fills if free else (0,))]
        return dict(zip(self.results, zip(*rows, strict=True), strict=True))

    def check(self, operands, state):
        try:
            # As printed, this one leaves most results unassigned.
            corrected = state._replace(corrected="DIV_SCALE" in self.name)
            theirs = machine.execute(self.manual, self.name, operands, corrected)
        except Undocumented:
            return Outcome.UNDOCUMENTED
        # A meaning leaves open only whole results or elements, so if any fill matches, one of these does.
        value = theirs["D0"].value if "D0" in theirs else 0
        fills = {
            0,
            -1,
            value,
            *(value >> low for bits in theirs.values() for low in machine.element_offsets(bits)),
        }
        ours = self.ours(operands, state, fills)
        return max(
            _outcome(ours[key], term.width, theirs[key], state.ieee) for key, term in self.results.items()
        )


@functools.cache
def comparable():
    """The instructions that have pseudocode, and a meaning that computes a value."""
    return [
        name
        for name in candidates()
        if documented(name) and not Subject(documented(name)[0], name, False).uninterpreted
    ]


def _outcome(ours, width, theirs, quiets):
    size = width_of(theirs.format) if theirs.format else width
    outcome = Outcome.EQUAL
    for low in range(0, width, size):
        known = theirs.known % (1 << width) & ((1 << size) - 1) << low
        matches = [not (value ^ theirs.value) & known for value in ours]
        # A meaning never specifies a NaN's payload.
        nans = theirs.format and all(Real.from_bits(theirs.format, value >> low).nan for value in ours)
        # The interpreter's arithmetic quiets a NaN, which the hardware does only in IEEE mode.
        if nans and not quiets and Real.from_bits(theirs.format, theirs.value >> low).nan:
            continue
        if not any(matches):
            return Outcome.CONTRADICTED
        if not all(matches) and not nans:
            outcome = Outcome.LEFT_OPEN
    return outcome
