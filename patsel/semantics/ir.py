"""Builds LLVM IR text for reproducers. `IrDialect` is what a target adds to it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from patsel.rules.model import ValueType
from patsel.semantics.context import Machine
from patsel.semantics.values import element_of
from patsel.terms import floats, mask, signed

_FLOATS = {"f16": "half", "bf16": "bfloat", "f32": "float", "f64": "double"}


class Unspellable(Exception):
    """patsel can't express something in IR. The message says what."""


class IrValue(NamedTuple):
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def type_of(type: ValueType) -> str:
    if type.vector_length:
        return f"<{type.vector_length} x {type_of(element_of(type))}>"
    if type.kind != "int" and type.name not in _FLOATS:
        raise Unspellable(f"patsel can't write the type {type.name} in IR")
    return _FLOATS.get(type.name, f"i{type.bits}")


def constant(type: ValueType, bits: int) -> IrValue:
    name, bits = type_of(type), bits & mask(type.bits)
    if type.vector_length:
        element = element_of(type)
        elements = (constant(element, bits >> n * element.bits) for n in range(type.vector_length))
        return IrValue(name, f"<{', '.join(map(str, elements))}>")
    if type.kind == "int":
        return IrValue(name, str(signed(bits, type.bits)) if type.bits > 1 else ("false", "true")[bits])
    if type.bits == 16:
        return IrValue(name, f"0x{'H' if name == 'half' else 'R'}{bits:04X}")
    return IrValue(name, f"0x{_as_double(bits) if type.bits == 32 else bits:016X}")


def _as_double(bits: int) -> int:
    """IR writes a float as the equal double. This moves bits, since a conversion would quiet a NaN."""
    single, double = floats.F32, floats.F64
    exponent, fraction = bits >> single.fraction & mask(single.exponent), bits & mask(single.fraction)
    if exponent == mask(single.exponent):
        exponent = mask(double.exponent)
    elif exponent or fraction:
        shift = 0 if exponent else single.fraction + 1 - fraction.bit_length()
        exponent = (exponent or 1) - shift + double.bias - single.bias
        fraction = fraction << shift & mask(single.fraction)
    return bits >> 31 << 63 | exponent << double.fraction | fraction << double.fraction - single.fraction


def _mangled(type: str) -> str:
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", type):
        return f"v{vector[1]}{_mangled(vector[2])}"
    return next((short for short, name in _FLOATS.items() if name == type), type)


class IrBody:
    """The instructions of an IR function, with notes for the reproducer's reader."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.notes: dict[str, None] = {}
        self._declared: dict[str, dict[str, None]] = {}

    def note(self, text: str) -> None:
        self.notes[text] = None

    def emit(self, type: str, text: str) -> IrValue:
        name = f"%t.{len(self.lines)}"
        self.lines.append(text if type == "void" else f"{name} = {text}")
        return IrValue(type, name)

    def binary(self, op: str, a: IrValue, b: IrValue | int) -> IrValue:
        return self.emit(a.type, f"{op} {a}, {b if isinstance(b, int) else b.text}")

    def cast(self, op: str, value: IrValue, type: str) -> IrValue:
        return value if value.type == type else self.emit(type, f"{op} {value} to {type}")

    def call(
        self, name: str, type: str, args: Sequence[IrValue], overloads: Sequence[str] = (), flags: str = ""
    ) -> IrValue:
        """Call the intrinsic `llvm.NAME`. Without `overloads`, LLVM's parser adds the type suffixes."""
        full = ".".join(["@llvm", name, *map(_mangled, overloads)])
        declaration = f"declare {type} {full}({', '.join(a.type for a in args)})"
        self._declared.setdefault(full, {})[declaration] = None
        return self.emit(type, f"call {flags}{' ' * bool(flags)}{type} {full}({', '.join(map(str, args))})")

    @property
    def declarations(self) -> list[str]:
        """The `declare` lines, except for a name called at two types. LLVM 19 and later need none."""
        return [line for lines in self._declared.values() if len(lines) == 1 for line in lines]


@dataclass(frozen=True)
class IrNode:
    """A source node whose operands are already in IR."""

    opcode: str
    types: Sequence[ValueType]
    args: Sequence[IrValue]
    arg_types: Sequence[ValueType]
    symbols: Sequence[str] = ()  # The condition code and value type operands.
    flags: Sequence[str] = ()

    @property
    def type(self) -> str:
        names = [type_of(type) for type in self.types] or ["void"]
        return names[0] if len(names) == 1 else f"{{ {', '.join(names)} }}"


@dataclass(frozen=True)
class Setup:
    """The options and attributes that give `llc` a machine and its modes."""

    triple: str = ""
    processor: str = ""
    features: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()  # Function attributes.


class IrDialect:
    """The base class suits a target of which patsel knows only the `.td` files."""

    selector = "finalize-isel"  # The pass after which `llc`'s MIR shows the selected instructions.
    combiners: Sequence[tuple[str, bool]] = ()  # GlobalISel's passes, and whether each follows the legalizer.
    has_lanes = False  # If true, an argument is uniform exactly when it is `inreg`.
    scope = ""  # The `syncscope` of an atomic.
    promises: Sequence[str] = ()  # Metadata that an atomic update needs to become one instruction.
    metadata: Sequence[str] = ()  # The metadata nodes that `promises` refer to.

    def setup(self, machine: Machine, state: Callable[[str], int | None]) -> Setup:
        """`state` gives a shared input of the counterexample by its label, or None if it is irrelevant."""
        return Setup()

    def spell(self, body: IrBody, node: IrNode) -> IrValue | None:
        """IR from which LLVM makes one of the target's own nodes."""
        return None

    def as_generic(self, body: IrBody, access: IrNode) -> IrNode:
        """The generic access that LLVM lowers to `access`, or else `access`. `args` omit the address."""
        return access

    def address_index(self, opcode: str) -> int | None:
        """The index of the operand of a target-specific node that is a pointer in IR."""
        return None

    def address_spaces(self, bits: int) -> Sequence[int]:
        """Those whose pointers have this many bits, in the order in which to try them."""
        return (0,)

    def takes_constant(self, opcode: str, is_last: bool, type: ValueType) -> bool:
        """Whether IR wants a constant for an operand that patterns may write as any value."""
        return False

    def is_emitted_as(self, selected: str, emitted: str) -> bool:
        """Whether an opcode of the assembly is the one that was selected, or an encoding of it."""
        return emitted == selected

    def is_boilerplate(self, instruction: str) -> bool:
        """Whether the instruction is a move or a return, which any compiled function may contain."""
        return False
