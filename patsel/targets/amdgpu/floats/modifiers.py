"""The ComplexPatterns that fold negations, magnitudes and halves into a source's modifiers."""

from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.values import element_of
from patsel.targets.amdgpu.floats.instructions import mixed_source
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operand_access import packed_elements
from patsel.targets.amdgpu.halves import signed_by
from patsel.terms import TRUE, Term, all_of, concat, const, floats, ite
from patsel.terms.ieee import Format

NEG, ABS, OP_SEL, OP_SEL_HI = 1, 2, 4, 8
_NAMED = {"NONE": 0, "NEG": 1, "ABS": 2, "NEG_HI": 2, "OP_SEL_0": 4, "OP_SEL_1": 8, "DST_OP_SEL": 8}
CONSTANTS = {f"SISrcMods::{name}": value for name, value in _NAMED.items()}


def _signed(
    allowed: int, fixed: int, on_integers: bool, _: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    value, modifiers = outputs[0].read(type.bits), outputs[1].read(32)
    has_signs = type.kind == "float" or (on_integers and element_of(type).bits >= 32)
    limit = allowed + 1 if has_signs else 1
    promised = all_of([(modifiers - fixed).ult(limit), *(rest.read(32).eq(0) for rest in outputs[2:])])
    if not has_signs:  # Leaving the modifiers out simplifies the query.
        return promised, value
    return promised, joined([signed_by(each, modifiers) for each in pieces(value, element_of(type).bits)])


def _source_modifiers(
    extra: int = 0, allowed: int = NEG | ABS, fixed: int = 0, on_integers: bool = False
) -> ComplexModel:
    """`on_integers` is for `V_CNDMASK`, which modifies the sign bit of a whole register at any type."""
    promise = "the value is the source with its sign modifiers applied"
    promise += "; clamp and omod are 0" if extra else ""
    return ComplexModel("ri" + "i" * extra, promise, partial(_signed, allowed, fixed, on_integers))


def _unmodified(extra: int) -> ComplexModel:
    def contract(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
        return all_of(rest.read(32).eq(0) for rest in outputs[1:]), outputs[0].read(type.bits)

    promise = "the value is the source, with no modifier set"
    return ComplexModel("r" + "i" * extra, promise, contract)


def _packed(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    value, modifiers = outputs[0].read(type.bits), outputs[1].read(32)
    # Integer instructions can't negate, so their two sign bits must be 0.
    promised = modifiers.ult(16) & (TRUE if type.kind == "float" else modifiers.zext(2).eq(0))
    if type.kind != "float":  # With those bits constant, both sides of a rule build the same terms.
        modifiers = concat(modifiers.extract(2, 30), const(0, 2))
    if type.vector_length == 2:
        return promised, joined(packed_elements(value, modifiers))
    negated = joined([*map(floats.negate, pieces(value, element_of(type).bits))])
    whole = modifiers.eq(OP_SEL_HI) | modifiers.eq(OP_SEL_HI | NEG | ABS)
    return promised & whole, ite(modifiers.bit(0), negated, value)


def _mixed(
    half: Format, extends: bool, context: ProofContext, _: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    modifiers = outputs[1].read(32)
    flush = lambda f, a: floats.flush(f, a, MODES.flushing(context, f).inputs)  # noqa: E731
    promised = modifiers.ult(16) & (modifiers.bit(3) if extends else TRUE)
    return promised, mixed_source(flush, outputs[0].read(32), modifiers, half)


def _mix(half: Format, extends: bool) -> ComplexModel:
    promise = (
        "the value is the source, or the half of it that op_sel picks, extended and with its sign modified"
    )
    return ComplexModel("ri", promise, partial(_mixed, half, extends))


_PACKED = ComplexModel(
    "ri",
    "each lane is the half of the source that its op_sel bit picks, negated if its neg bit is set",
    _packed,
)

MODELS: dict[str, ComplexModel] = {
    "SelectVOP3Mods": _source_modifiers(),
    "SelectVOP3OpSelMods": _source_modifiers(),
    "SelectVOP3Mods0": _source_modifiers(extra=2),
    "SelectVOP3ModsNonCanonicalizing": _source_modifiers(on_integers=True),
    "SelectVOP3BMods": _source_modifiers(allowed=NEG),
    "SelectVOP3BMods0": _source_modifiers(extra=2, allowed=NEG),
    "SelectVINTERPMods": _source_modifiers(allowed=NEG),
    "SelectVINTERPModsHi": _source_modifiers(allowed=NEG, fixed=OP_SEL),
    "SelectVOP3OpSel": _source_modifiers(allowed=0),
    "SelectVOP3NoMods": _unmodified(0),
    "SelectVOP3OMods": _unmodified(2),
    "SelectVOP3PMods": _PACKED,
    "SelectVOP3PModsDOT": _PACKED,
    "SelectVOP3PModsF32": _source_modifiers(fixed=OP_SEL_HI),
    "SelectVOP3PNoModsDOT": _unmodified(0),
    "SelectVOP3PNoModsF32": _unmodified(0),
    "SelectVOP3PMadMixMods": _mix(floats.F16, False),
    "SelectVOP3PMadMixModsExt": _mix(floats.F16, True),
    "SelectVOP3PMadMixBF16Mods": _mix(floats.BF16, False),
    "SelectVOP3PMadMixBF16ModsExt": _mix(floats.BF16, True),
}
