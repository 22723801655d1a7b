"""The ComplexPatterns that fold negations, magnitudes and halves into a source's modifiers."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Kind, Tree, ValueType
from patsel.rules.walk import Path
from patsel.semantics.arithmetic import pieces
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.selection import Alternative
from patsel.semantics.values import element_of
from patsel.targets.amdgpu.floats.instructions import mixed_source
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operand_access import joined, packed_elements
from patsel.targets.amdgpu.halves import signed_by
from patsel.terms import TRUE, Term, all_of, concat, const, floats, ite

NEG, ABS, OP_SEL, OP_SEL_HI = 1, 2, 4, 8
CONSTANTS = {
    f"SISrcMods::{name}": value
    for names, value in [
        ("NONE", 0),
        ("NEG", 1),
        ("ABS NEG_HI", 2),
        ("OP_SEL_0", 4),
        ("OP_SEL_1 DST_OP_SEL", 8),
    ]
    for name in names.split()
}


class _ModifierForm(NamedTuple):
    """Nodes around the value named "x", and the modifiers that stand for them."""

    name: str
    tree: Tree
    modifiers: int = 0
    zeros: tuple[tuple[Path, int], ...] = ()  # Float constants that it needs, with their bits.

    def under(self, op: str, modifiers: int, type: str = "") -> "_ModifierForm":
        tree = Tree(Kind.NODE, op, (type,) if type else self.tree.types, (self.tree,))
        zeros = tuple(((0, *path), bits) for path, bits in self.zeros)
        return _ModifierForm(f"{op} {self.name}", tree, self.modifiers ^ modifiers, zeros)

    def subtracted_from_zero(self, sign: int) -> "_ModifierForm":
        types = self.tree.types
        tree = Tree(Kind.NODE, "fsub", types, (Tree(Kind.NODE, "fpimm", types), self.tree))
        zeros = (((0,), sign), *(((1, *path), bits) for path, bits in self.zeros))
        return _ModifierForm(
            f"fsub {'-' if sign else '+'}0.0, {self.name}", tree, self.modifiers ^ NEG, zeros
        )

    def alternative(self, extra: int = 0) -> Alternative:
        guard = all_of(Fact(Ask.VALUE, path).term.eq(bits) for path, bits in self.zeros)
        return Alternative(
            self.name, self.tree, ("x", const(self.modifiers, 32), *[const(0, 1)] * extra), guard
        )


_SINGLE = ValueType("f32", "float", 32)


def _false_negations(alternatives: Iterable[Alternative]) -> set[str]:
    """`fsub +0.0, x` keeps the sign of +0. An integer instruction has no sign to flip."""
    return {each.name for each in alternatives if "fsub +0.0" in each.name or "bitconvert fneg" in each.name}


def _value(type: str, modifiers: int = 0) -> _ModifierForm:
    return _ModifierForm("x", Tree(Kind.VALUE, types=(type,), names=("x",)), modifiers)


def _element(vector: str, element: str, index: int, modifiers: int) -> _ModifierForm:
    operands = (_value(vector).tree, Tree(Kind.INT, types=("i32",), value=index))
    return _ModifierForm(f"x[{index}]", Tree(Kind.NODE, "extractelt", (element,), operands), modifiers)


def _negations(inner: _ModifierForm, type: ValueType, canonicalizing: bool) -> Iterator[_ModifierForm]:
    yield inner.under("fneg", NEG)
    if canonicalizing and not type.vector_length:
        yield from (inner.subtracted_from_zero(sign) for sign in (1 << (type.bits - 1), 0))


def _signs(
    cores: Sequence[_ModifierForm], type: ValueType, canonicalizing: bool, magnitudes: Sequence[_ModifierForm]
) -> list[_ModifierForm]:
    """What `SelectVOP3ModsImpl` strips, the most first. Under `fabs`, it finds `magnitudes`."""
    if type.kind != "float":
        return list(cores)
    inner = [*(core.under("fabs", ABS) for core in magnitudes), *cores]
    return [*(shape for core in inner for shape in _negations(core, type, canonicalizing)), *inner]


def _signed(
    allowed: int, fixed: int, _: ProofContext, type: ValueType, outputs: Outputs
) -> tuple[Term, Term]:
    value, modifiers = outputs[0].read(type.bits), outputs[1].read(32)
    limit = allowed + 1 if type.kind == "float" else 1
    promised = all_of([(modifiers - fixed).ult(limit), *(rest.read(32).eq(0) for rest in outputs[2:])])
    if type.kind != "float":  # No sign modifier is promised, and the solver needn't work that out.
        return promised, value
    return promised, joined([signed_by(lane, modifiers) for lane in pieces(value, element_of(type).bits)])


def _source_modifiers(
    extra: int = 0, canonicalizing: bool = True, allowed: int = NEG | ABS, fixed: int = 0
) -> ComplexModel:
    def alternatives(type: ValueType) -> list[Alternative]:
        cores = [_value(type.name, fixed)]
        shapes = _signs(cores, type, canonicalizing, cores if allowed & ABS else []) if allowed else cores
        return [shape.alternative(extra) for shape in shapes]

    promise = "the value is the source with its sign modifiers applied" + "; clamp and omod are 0" * bool(
        extra
    )
    contract = partial(_signed, allowed, fixed)
    return ComplexModel(
        "ri" + "i" * extra, promise, contract, alternatives, _false_negations(alternatives(_SINGLE))
    )


def _unmodified(extra: int, guard: Term = TRUE) -> ComplexModel:
    def contract(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
        return all_of(rest.read(32).eq(0) for rest in outputs[1:]), outputs[0].read(type.bits)

    def alternatives(type: ValueType) -> list[Alternative]:
        return [Alternative("x", _value(type.name).tree, ("x", *[const(0, 1)] * extra), guard)]

    return ComplexModel(
        "r" + "i" * extra, "the value is the source, with no modifier set", contract, alternatives
    )


def _packed(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    value, modifiers = outputs[0].read(type.bits), outputs[1].read(32)
    # An integer instruction has no sign to flip.
    promised = modifiers.ult(16) & (TRUE if type.kind == "float" else modifiers.zext(2).eq(0))
    if type.kind != "float":  # With the two bits plainly 0, both sides of a rule share their terms.
        modifiers = concat(modifiers.extract(2, 30), const(0, 2))
    if type.vector_length == 2:
        return promised, joined(packed_elements(value, modifiers))
    negated = joined([*map(floats.negate, pieces(value, element_of(type).bits))])
    whole = modifiers.eq(OP_SEL_HI) | modifiers.eq(OP_SEL_HI | NEG | ABS)
    return promised & whole, ite(modifiers.bit(0), negated, value)


def _rebuilt(type: ValueType) -> Iterator[_ModifierForm]:
    """Pairs whose two lanes come from one register."""
    element = type.element
    real = element if type.kind == "float" else f"f{element[1:]}"

    def lane(core: _ModifierForm, negation: int) -> _ModifierForm:
        if not negation:
            return core
        # The C++ looks through bit casts, at an integer type too.
        if real == element:
            return core.under("fneg", negation)
        return core.under("bitconvert", 0, real).under("fneg", negation).under("bitconvert", 0, element)

    picks = [[_element(type.name, element, i, bit * i) for i in (0, 1)] for bit in (OP_SEL, OP_SEL_HI)]
    for low, high in [*itertools.product(*picks), (_value(element), _value(element))]:
        for a, b in itertools.product((lane(low, NEG), low), (lane(high, ABS), high)):
            tree = Tree(Kind.NODE, "build_vector", (type.name,), (a.tree, b.tree))
            yield _ModifierForm(f"<{a.name}, {b.name}>", tree, a.modifiers | b.modifiers)


def _packed_alternatives(type: ValueType) -> list[Alternative]:
    shapes = [*(_rebuilt(type) if type.vector_length == 2 else ()), _value(type.name, OP_SEL_HI)]
    negated = [shape.under("fneg", NEG | ABS) for shape in shapes if type.kind == "float"]
    return [shape.alternative() for shape in (*negated, *shapes)]


def _mixed(extends: bool, context: ProofContext, _: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    modifiers = outputs[1].read(32)
    flush = lambda f, a: floats.flush(f, a, MODES.flushing(context, f).inputs)  # noqa: E731
    promised = modifiers.ult(16) & (modifiers.bit(3) if extends else TRUE)
    return promised, mixed_source(flush, outputs[0].read(32), modifiers)


def _mixed_alternatives(extends: bool, type: ValueType) -> list[Alternative]:
    halves = [_element("v2f16", "f16", 1, OP_SEL | OP_SEL_HI), _value("f16", OP_SEL_HI)]
    signed = _signs(halves, ValueType("f16", "float", 16), True, halves)
    plain = [] if extends else [_value(type.name)]
    # Under an outer `fabs`, the inner signs are left alone.
    cores, magnitudes = ([*(h.under("fpextend", 0, type.name) for h in s), *plain] for s in (signed, halves))
    return [shape.alternative() for shape in _signs(cores, type, True, magnitudes)]


def _mix(extends: bool) -> ComplexModel:
    promise = (
        "the value is the source, or the half of it that op_sel picks, extended and with its sign modified"
    )
    alternatives = partial(_mixed_alternatives, extends)
    return ComplexModel(
        "ri", promise, partial(_mixed, extends), alternatives, _false_negations(alternatives(_SINGLE))
    )


_PACKED = ComplexModel(
    "ri",
    "each lane is the half of the source that its op_sel bit picks, negated if its neg bit is set",
    _packed,
    _packed_alternatives,
    _false_negations(_packed_alternatives(ValueType("v2i16", "int", 32, 2, "i16"))),
)
_NO_SIGN_NODE = all_of(~Fact(Ask.OPCODE, (), opcode).term for opcode in ("ISD::FNEG", "ISD::FABS"))

MODELS: dict[str, ComplexModel] = {
    "SelectVOP3Mods": _source_modifiers(),
    "SelectVOP3OpSelMods": _source_modifiers(),
    "SelectVOP3Mods0": _source_modifiers(extra=2),
    "SelectVOP3ModsNonCanonicalizing": _source_modifiers(canonicalizing=False),
    "SelectVOP3BMods": _source_modifiers(allowed=NEG),
    "SelectVOP3BMods0": _source_modifiers(extra=2, allowed=NEG),
    "SelectVINTERPMods": _source_modifiers(allowed=NEG),
    "SelectVINTERPModsHi": _source_modifiers(allowed=NEG, fixed=OP_SEL),
    "SelectVOP3OpSel": _source_modifiers(allowed=0),
    "SelectVOP3NoMods": _unmodified(0, _NO_SIGN_NODE),
    "SelectVOP3OMods": _unmodified(2),
    "SelectVOP3PMods": _PACKED,
    "SelectVOP3PModsDOT": _PACKED,
    "SelectVOP3PMadMixMods": _mix(False),
    "SelectVOP3PMadMixModsExt": _mix(True),
}
