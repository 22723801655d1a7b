"""How a float instruction reads its sources and writes its result: modifiers, halves, modes and NaNs."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from patsel.semantics.registers import Execution, Immediate
from patsel.semantics.rounding import rounded
from patsel.targets.amdgpu import halves
from patsel.targets.amdgpu.floats import modes, operations
from patsel.targets.amdgpu.floats.modes import MODES
from patsel.targets.amdgpu.halves import ABS, NEG, OP_SEL, OP_SEL_HI, signed_by
from patsel.targets.amdgpu.operands import UnspecifiedOperands, is_whole64
from patsel.targets.amdgpu.subtargets import GFX9, generation
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, floats, ite, mask
from patsel.terms.ieee import Format

# A float's format, or an integer's width.
OperandType: TypeAlias = Format | int


class NaNs(NamedTuple):
    """The conditions under which a NaN result is known to be quiet, and known to be signalling."""

    quiet: Term = TRUE
    signalling: Term = FALSE


def half_of(a: Term, high: Term) -> Term:
    size = a.width // 2
    return ite(high, a.extract(size, size), a.zext(size))


def packed_elements(a: Term, modifiers: Term) -> list[Term]:
    """A packed source's two elements. Each picks a half and may negate it: the high one by the ABS bit."""
    picked = [half_of(a, modifiers.bit(bit)) for bit in (OP_SEL, OP_SEL_HI)]
    return [
        floats.with_sign(x, x.sign ^ modifiers.bit(bit)) for x, bit in zip(picked, (NEG, ABS), strict=True)
    ]


class FloatOperandAccess(UnspecifiedOperands):
    def __init__(self, run: Execution, follows_modes: Term = TRUE) -> None:
        super().__init__(run)
        self.context = run.context
        self._follows_modes = follows_modes

    def bits(self, index: int, width: int) -> Term:
        """A source, or the half of it that its modifiers select."""
        run = self.run
        operand, modifiers = run.operand(f"src{index}"), halves.modifiers(run, index)
        constant = isinstance(operand, Immediate)
        if index or not run.has("op_sel"):
            self.unspecified_if(modifiers.bit(OP_SEL_HI))
        if width == 16 and run.has("op_sel") and not constant:
            return halves.read_half(run, index)
        self.unspecified_if(modifiers.bit(OP_SEL))
        value = operand.read(width)
        # A literal has 32 bits, which are a double's upper half.
        if constant and width == 64:
            return ite(is_whole64(run, value), value, value & ~mask(32))
        return value

    def exact(self, index: int, type: OperandType) -> Term:
        """A source with its modifiers applied, and nothing flushed."""
        modifiers = halves.modifiers(self.run, index)
        if isinstance(type, int):
            self.unspecified_if(modifiers.zext(2).ne(0))
            return self.bits(index, type)
        return signed_by(self.bits(index, type.width), modifiers)

    def source(self, index: int, type: OperandType) -> Term:
        value = self.exact(index, type)
        return value if isinstance(type, int) else self.flushed_in(type, value)

    def packed(self, index: int, width: int) -> list[Term]:
        operand, modifiers = self.run.operand(f"src{index}"), halves.modifiers(self.run, index)
        value = operand.read(2 * width)
        if isinstance(operand, Immediate) and width == 32:
            self.unspecified_if(value.ne(0) & (modifiers.bit(OP_SEL) | modifiers.bit(OP_SEL_HI)))
        return packed_elements(value, modifiers)

    def flushed_in(self, f: Format, a: Term) -> Term:
        return floats.flush(f, a, MODES.flushing(self.context, f).inputs & self._follows_modes)

    def flushed_out(self, f: Format, a: Term) -> Term:
        return floats.flush(f, a, MODES.flushing(self.context, f).outputs & self._follows_modes)

    def passed_on(self, f: Format, sources: Sequence[Term]) -> NaNs:
        """The kind of NaN that arithmetic on these sources yields. It quiets a NaN only in IEEE mode."""
        signalling = [floats.is_signalling(f, a) for a in sources]
        passes = ~modes.quiets_nans(self.context) & any_of(signalling)
        alone = all_of(signals | ~floats.is_nan(f, a) for a, signals in zip(sources, signalling, strict=True))
        return NaNs(~passes, passes & alone)

    def result(self, type: OperandType, value: Term, nans: NaNs | None = None) -> Term:
        """Apply `omod`, `clamp` and output flushing. The payload of a NaN is opaque."""
        if isinstance(type, int):
            for name in ("omod", "clamp"):
                self.unspecified_if(self.run.field(name, 8).ne(0))
            return value
        context, clamp = self.context, self.run.field("clamp", 1)
        value = self._scaled(type, value)
        if clamp is not FALSE:
            value = ite(clamp, operations.clamp(context, type, value), value)
        value = self.flushed_out(type, value)
        chosen = context.new_opaque("NaN", type.width, "which NaN an instruction yields")
        quiet, signalling = nans or NaNs()
        fits = floats.is_nan(type, chosen) & ~ite(chosen.bit(type.fraction - 1), signalling, quiet)
        nan = ite(fits, chosen, ite(signalling, value.like(type.infinity + 1), type.nan))
        return ite(floats.is_nan(type, value), nan, value)

    def _scaled(self, f: Format, a: Term) -> Term:
        omod = self.run.field("omod", 2)
        if omod.is_const and not omod.value:
            return a
        # `omod` loses a zero's sign. Some generations ignore it in IEEE mode or when denormals are kept.
        other_mode = modes.ieee(self.context) | ~MODES.flushing(self.context, f).outputs
        ignored = other_mode & operations.undocumented(self.context, "whether omod applies in this mode")
        factor = ite(
            omod.eq(3), floats.number(f, 0.5), ite(omod.eq(2), floats.number(f, 4), floats.number(f, 2))
        )
        product = rounded(self.context, floats.multiply, f, a, factor)
        return ite(omod.eq(0) | ignored, a, ite(floats.is_tiny(f, product), a.like(0), product))

    def register(self, value: Term, clears_until: int = GFX9) -> Term:
        """The bits written. Up to generation `clears_until`, a 16-bit result clears the upper half."""
        run, name = self.run, self.run.instruction.name
        if value.width == 16 and run.has("op_sel") and "_t16" not in name:
            return self.or_opaque(halves.write_half(run, value, clears_until=0))
        if run.has("op_sel"):
            self.unspecified_if(halves.modifiers(run, 0).bit(OP_SEL_HI))
        whole = value.width == 16 and not name.startswith(("S_", "V_S_")) and "_t16" not in name
        return self.or_opaque(value.zext(32) if whole and generation(self.context) <= clears_until else value)
