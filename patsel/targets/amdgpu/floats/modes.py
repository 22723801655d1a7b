"""The float bits of the MODE register. Each is an input of a proof, which a predicate may narrow."""

from collections.abc import Callable
from functools import partial

from patsel.dag.model import FloatMode, ModeAnswer
from patsel.semantics.context import FloatModes, Flushing, Machine, ProofContext
from patsel.semantics.float_samples import ACCURATE_BITS
from patsel.terms import FALSE, Term, const, substitute
from patsel.terms.floats import F32
from patsel.terms.ieee import Format

MODE = "MF->getInfo<SIMachineFunctionInfo>()->getMode()"
FLUSHES_BOTH = 3  # Bit 0 flushes inputs, and bit 1 outputs.
# Counterexamples shrink toward 0, so this input is negated: IEEE mode is off only if that matters.
IEEE_OFF_LABEL, CLAMP_LABEL = "IEEE mode is off", "DX10_CLAMP mode"
_NOT_DYNAMIC = "the function's denormal mode isn't `dynamic`, where a predicate can't rule out flushing"
_ALGEBRAIC = {f"ISD::{name}" for name in ("FADD", "FSUB", "FMUL", "FDIV", "FSQRT")}


def flushing_label(single: bool) -> str:
    return f"{'f32' if single else 'f64 and f16'} flushing (1 in, 2 out)"


def _denormals(context: ProofContext, single: bool) -> Term:
    return context.shared_input(flushing_label(single), 2)


def _keeps_some(context: ProofContext, single: bool) -> Term:
    return _denormals(context, single).ne(FLUSHES_BOTH)


def ieee(context: ProofContext) -> Term:
    return ~context.shared_input(IEEE_OFF_LABEL, 1)


def _dx10_clamp(context: ProofContext) -> Term:
    return context.shared_input(CLAMP_LABEL, 1)


def has_mode_bits(context: ProofContext) -> Term:
    """gfx12 has neither the IEEE bit nor DX10_CLAMP."""
    return context.has("hasIEEEMode()")


def clamps_nan(context: ProofContext) -> Term:
    return _dx10_clamp(context) | ~has_mode_bits(context)


def quiets_nans(context: ProofContext) -> Term:
    """Outside IEEE mode, arithmetic passes a signalling NaN on."""
    return ieee(context) | ~has_mode_bits(context)


class Modes(FloatModes):
    rounding_bits = 2

    def flushing(self, context: ProofContext, f: Format) -> Flushing:
        mode = _denormals(context, f == F32)
        return Flushing(mode.bit(0), mode.bit(1))

    def note_guards(self, context: ProofContext, guards: Term) -> None:
        """A test for any mode but `FLUSHES_BOTH` also passes `dynamic`, in which the hardware may flush."""
        for label in map(flushing_label, (True, False)):
            if (mode := context.inputs.get(label)) is not None:
                both, inputs = (substitute(guards, {mode: mode.like(each)}) for each in (FLUSHES_BOTH, 1))
                if both is FALSE and inputs is not FALSE:
                    context.assume(_NOT_DYNAMIC)

    def tolerance(self, opcode: str) -> int | None:
        return ACCURATE_BITS if opcode in _ALGEBRAIC else None


MODES = Modes()

# For each fact: its term in a proof, and its value for `select`, which is a compute kernel's default.
_FACTS: dict[str, tuple[Callable[[ProofContext], Term], int]] = {
    f"{MODE}.FP32Denormals": (partial(_denormals, single=True), 0),
    f"{MODE}.FP64FP16Denormals": (partial(_denormals, single=False), 0),
    f"{MODE}.IEEE": (ieee, 1),
    f"{MODE}.DX10Clamp": (_dx10_clamp, 1),
    "DenormalMode::getPreserveSign()": (lambda _: const(FLUSHES_BOTH, 2), FLUSHES_BOTH),
    "DenormalMode::getIEEE()": (lambda _: const(0, 2), 0),
    # Older trees ask whether all denormals are kept.
    f"{MODE}.allFP32Denormals()": (lambda context: _denormals(context, True).eq(0), 1),
    f"{MODE}.allFP64FP16Denormals()": (lambda context: _denormals(context, False).eq(0), 1),
    # The oldest trees have one switch for inputs and outputs, so off means that both are flushed.
    **{f"hasFP{bits}Denormals()": (partial(_keeps_some, single=bits == 32), 1) for bits in (16, 32, 64)},
}


def _answer(read: Callable[[ProofContext], Term], context: ProofContext) -> Term:
    return read(context).zext(32)


ANSWERS = {detail: partial(_answer, read) for detail, (read, _) in _FACTS.items()}
DEFAULTS = {detail: default for detail, (_, default) in _FACTS.items()}


def state(mode: FloatMode) -> dict[str, int]:
    """The values of the inputs in a DAG's mode, by their labels."""
    return {
        flushing_label(single=True): FLUSHES_BOTH * mode.flush_f32,
        flushing_label(single=False): FLUSHES_BOTH * mode.flush_f64_f16,
        IEEE_OFF_LABEL: int(not mode.ieee),
        CLAMP_LABEL: int(mode.dx10_clamp),
    }


def _answers_in(mode: FloatMode) -> dict[str, int]:
    """The facts' values in a DAG's mode, computed as in a proof so that the two can't differ."""
    context = ProofContext(Machine())
    for label, value in state(mode).items():
        context.fix_input(label, const(value, 1 if label in (IEEE_OFF_LABEL, CLAMP_LABEL) else 2))
    return {question: answer(context).value for question, answer in ANSWERS.items()}


def mode_answers() -> tuple[ModeAnswer, ...]:
    """For each key of a DAG's `mode`, the facts that depend on it, with their values when off and on."""
    found = []
    for key in FloatMode._fields:
        off, on = (_answers_in(FloatMode(**{key: value})) for value in (False, True))
        found += [ModeAnswer(q, key, off[q], on[q]) for q in off if off[q] != on[q]]
    return tuple(found)
