"""The ComplexPatterns that fold negations, magnitudes and halves into a source's modifiers."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Kind, Tree, ValueType
from patsel.rules.walk import Path
from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.selection import Alternative, Output
from patsel.semantics.values import element_of
from patsel.targets.amdgpu.floats.instructions import mixed_source
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.floats.operand_access import packed_elements
from patsel.targets.amdgpu.halves import signed_by
from patsel.terms import TRUE, Term, all_of, concat, const, floats, ite

NEG, ABS, OP_SEL, OP_SEL_HI = 1, 2, 4, 8
_NAMED = {"NONE": 0, "NEG": 1, "ABS": 2, "NEG_HI": 2, "OP_SEL_0": 4, "OP_SEL_1": 8, "DST_OP_SEL": 8}
CONSTANTS = {f"SISrcMods::{name}": value for name, value in _NAMED.items()}


class _ModifierForm(NamedTuple):
    """Nodes around the value named "x", and the modifiers that stand for them."""

    name: str
    tree: Tree
    modifiers: int = 0
    zeros: tuple[tuple[Path, int], ...] = ()  # The path and bits of each float zero that it must match.

    def under(self, op: str, modifiers: int, type: str = "") -> "_ModifierForm":
        tree = Tree(Kind.NODE, op, (type,) if type else self.tree.types, (self.tree,))
        zeros = tuple(((0, *path), bits) for path, bits in self.zeros)
        return _ModifierForm(f"{op} {self.name}", tree, self.modifiers ^ modifiers, zeros)

    def subtracted_from_zero(self, sign: int) -> "_ModifierForm":
        types = self.tree.types
        tree = Tree(Kind.NODE, "fsub", types, (Tree(Kind.NODE, "fpimm", types), self.tree))
        zeros = (((0,), sign), *(((1, *path), bits) for path, bits in self.zeros))
        name = f"fsub {'-' if sign else '+'}0.0, {self.name}"
        return _ModifierForm(name, tree, self.modifiers ^ NEG, zeros)

    def alternative(self, extra: int = 0) -> Alternative:
        guard = all_of(Fact(Ask.VALUE, path).term.eq(bits) for path, bits in self.zeros)
        outputs: tuple[Output, ...] = ("x", const(self.modifiers, 32), *[const(0, 1)] * extra)
        return Alternative(self.name, self.tree, outputs, guard)


_SINGLE = ValueType("f32", "float", 32)


def _false_negations(alternatives: Iterable[Alternative]) -> set[str]:
    """The unsound alternatives: `fsub +0.0, x` isn't `-x` at +0, and integer instructions can't negate."""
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
    """The forms that `SelectVOP3ModsImpl` folds, longest first. `magnitudes` are those under an `fabs`."""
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
    if type.kind != "float":  # An integer has no sign modifier, and leaving it out simplifies the query.
        return promised, value
    return promised, joined([signed_by(each, modifiers) for each in pieces(value, element_of(type).bits)])


def _source_modifiers(
    extra: int = 0, canonicalizing: bool = True, allowed: int = NEG | ABS, fixed: int = 0
) -> ComplexModel:
    def alternatives(type: ValueType) -> list[Alternative]:
        cores = [_value(type.name, fixed)]
        shapes = _signs(cores, type, canonicalizing, cores if allowed & ABS else []) if allowed else cores
        return [shape.alternative(extra) for shape in shapes]

    promise = "the value is the source with its sign modifiers applied"
    promise += "; clamp and omod are 0" if extra else ""
    faulty = _false_negations(alternatives(_SINGLE))
    return ComplexModel("ri" + "i" * extra, promise, partial(_signed, allowed, fixed), alternatives, faulty)


def _unmodified(extra: int, guard: Term = TRUE) -> ComplexModel:
    def contract(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
        return all_of(rest.read(32).eq(0) for rest in outputs[1:]), outputs[0].read(type.bits)

    def alternatives(type: ValueType) -> list[Alternative]:
        return [Alternative("x", _value(type.name).tree, ("x", *[const(0, 1)] * extra), guard)]

    promise = "the value is the source, with no modifier set"
    return ComplexModel("r" + "i" * extra, promise, contract, alternatives)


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


def _rebuilt(type: ValueType) -> Iterator[_ModifierForm]:
    """The `build_vector` forms whose two elements come from one register."""
    element = type.element
    real = element if type.kind == "float" else f"f{element[1:]}"

    def with_negation(core: _ModifierForm, negation: int) -> _ModifierForm:
        if not negation:
            return core
        # The C++ looks through bit casts, at an integer type too.
        if real == element:
            return core.under("fneg", negation)
        return core.under("bitconvert", 0, real).under("fneg", negation).under("bitconvert", 0, element)

    picks = [[_element(type.name, element, i, bit * i) for i in (0, 1)] for bit in (OP_SEL, OP_SEL_HI)]
    for low, high in [*itertools.product(*picks), (_value(element), _value(element))]:
        for a, b in itertools.product((with_negation(low, NEG), low), (with_negation(high, ABS), high)):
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
    # Under an outer `fabs`, the inner `fneg` and `fabs` aren't folded.
    cores, magnitudes = ([*(h.under("fpextend", 0, type.name) for h in s), *plain] for s in (signed, halves))
    return [shape.alternative() for shape in _signs(cores, type, True, magnitudes)]


def _mix(extends: bool) -> ComplexModel:
    promise = (
        "the value is the source, or the half of it that op_sel picks, extended and with its sign modified"
    )
    alternatives = partial(_mixed_alternatives, extends)
    faulty = _false_negations(alternatives(_SINGLE))
    return ComplexModel("ri", promise, partial(_mixed, extends), alternatives, faulty)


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
