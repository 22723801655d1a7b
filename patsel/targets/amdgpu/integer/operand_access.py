"""How an integer vector instruction reads its sources and writes its result: modifiers, halves and clamp."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from patsel.semantics import arithmetic as math
from patsel.semantics.registers import Execution, Immediate
from patsel.targets.amdgpu import halves
from patsel.targets.amdgpu.halves import OP_SEL, OP_SEL_HI
from patsel.targets.amdgpu.operands import UnspecifiedOperands, source
from patsel.targets.amdgpu.subtargets import GFX8, GFX9, since
from patsel.terms import FALSE, Term, concat, ite

TermFunction = Callable[..., Term]


class IntOperandAccess(UnspecifiedOperands):
    def __init__(self, run: Execution) -> None:
        super().__init__(run)
        # A true16 register names its own half, so there the encoder sets the op_sel bits.
        self._picks_halves = run.has("op_sel") and "_t16" not in run.instruction.name

    def bits(self, index: int, width: int, signed: bool = False) -> Term:
        """A source, or the half of it that its modifiers select."""
        run, modifiers = self.run, halves.modifiers(self.run, index)
        if index:
            self.unspecified_if(modifiers.bit(OP_SEL_HI))
        if width == 16 and self._picks_halves and not isinstance(run.operand(f"src{index}"), Immediate):
            return halves.read_half(run, index)
        self.unspecified_if(modifiers.bit(OP_SEL))
        return source(run, index, width, signed)

    def sources(self, widths: Sequence[int], signed: bool = False) -> list[Term]:
        for index in range(len(widths)):
            self.unspecified_if(halves.modifiers(self.run, index).zext(2).ne(0))
        return [self.bits(index, width, signed) for index, width in enumerate(widths)]

    def elements(self, index: int) -> list[Term]:
        """The two elements of a packed source, each the half that its op_sel bit picks."""
        modifiers = halves.modifiers(self.run, index)
        low, high = math.pieces(source(self.run, index, 32), 16)
        self.unspecified_if(modifiers.zext(2).ne(0))
        return [ite(modifiers.bit(bit), high, low) for bit in (OP_SEL, OP_SEL_HI)]

    def register(self, value: Term) -> Term:
        """The bits written. A 16-bit result clears the other half only up to gfx9, without `op_sel`."""
        if value.width == 16 and self._picks_halves:
            return self.or_opaque(halves.write_half(self.run, value, clears_until=0))
        self.unspecified_if(halves.modifiers(self.run, 0).bit(OP_SEL_HI))
        if value.width == 16 and not self.run.has("op_sel"):
            value = halves.write_half(self.run, value, clears_until=GFX9)
        return self.or_opaque(value)


def saturates(run: Execution) -> Term:
    """The clamp bit, which integer instructions ignore before gfx8 (`hasIntClamp`)."""
    clamp = run.field("clamp", 1)
    return clamp if clamp is FALSE or since(run.context, GFX8) else FALSE


def clamped(clamp: Term, wrapped: Term, exact: Term, signed: bool) -> Term:
    return ite(clamp, math.saturate(exact, wrapped.width, signed), wrapped)


@dataclass(frozen=True)
class IntOperation:
    """An integer operation. An instance is callable as its instruction's meaning."""

    function: TermFunction
    widths: Sequence[int]
    signed: bool = False
    # For an instruction that `clamp` saturates: the result as a signed number that doesn't wrap.
    exact: TermFunction | None = None

    def _value(self, run: Execution, args: Sequence[Term]) -> Term:
        if self.exact is None:
            return self.function(*args)
        return clamped(saturates(run), self.function(*args), self.exact(*args), self.signed)

    def __call__(self, run: Execution) -> list[Term]:
        access = IntOperandAccess(run)
        return [access.register(self._value(run, access.sources(self.widths, self.signed)))]

    def packed(self, run: Execution) -> list[Term]:
        """The meaning of its `V_PK_` form."""
        access = IntOperandAccess(run)
        low, high = zip(*map(access.elements, range(len(self.widths))), strict=True)
        return [access.or_opaque(concat(self._value(run, high), self._value(run, low)))]
