"""LLVM's IR as text, and what a target adds to it. Only reproducers are written in it."""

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
    """No IR is known to mean this. The message says what."""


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
        lane = element_of(type)
        lanes = (constant(lane, bits >> n * lane.bits) for n in range(type.vector_length))
        return IrValue(name, f"<{', '.join(map(str, lanes))}>")
    if type.kind == "int":
        return IrValue(name, str(signed(bits, type.bits)) if type.bits > 1 else ("false", "true")[bits])
    if type.bits == 16:
        return IrValue(name, f"0x{'H' if name == 'half' else 'R'}{bits:04X}")
    return IrValue(name, f"0x{_as_double(bits) if type.bits == 32 else bits:016X}")


def _as_double(bits: int) -> int:
    """IR writes a float as the equal double. A conversion would quiet a NaN, so the bits are moved."""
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
    """The instructions of a function, and what its reader should know of them."""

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
        """Of the intrinsic `llvm.NAME`. Without `overloads`, LLVM's reader adds those that it has."""
        full = ".".join(["@llvm", name, *map(_mangled, overloads)])
        self._declared.setdefault(full, {})[f"declare {type} {full}({', '.join(a.type for a in args)})"] = (
            None
        )
        return self.emit(type, f"call {flags}{' ' * bool(flags)}{type} {full}({', '.join(map(str, args))})")

    @property
    def declarations(self) -> list[str]:
        """A name that is called at two types can't be declared. Since LLVM 19 it needn't be."""
        return [line for lines in self._declared.values() if len(lines) == 1 for line in lines]


@dataclass(frozen=True)
class IrNode:
    """A node of a source, whose operands are already written."""

    opcode: str
    types: Sequence[ValueType]
    args: Sequence[IrValue]
    arg_types: Sequence[ValueType]
    symbols: Sequence[str] = ()  # Its condition code and value type operands.
    flags: Sequence[str] = ()

    @property
    def type(self) -> str:
        names = [type_of(type) for type in self.types] or ["void"]
        return names[0] if len(names) == 1 else f"{{ {', '.join(names)} }}"


@dataclass(frozen=True)
class Setup:
    """How `llc` is told of a machine and its modes."""

    triple: str = ""
    processor: str = ""
    features: tuple[str, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()  # Of the function.


class IrDialect:
    """This base serves a target of which patsel knows only the `.td` files."""

    selector = "finalize-isel"  # The pass after which `llc` has what the rules made.
    has_lanes = False  # If so, an argument is uniform just when it is `inreg`.
    scope = ""  # Of an atomic.
    promises: Sequence[str] = ()  # Metadata without which an atomic update isn't one instruction.
    metadata: Sequence[str] = ()  # The nodes that they name.

    def setup(self, machine: Machine, state: Callable[[str], int | None]) -> Setup:
        """`state` gives a shared input of the counterexample by its label, or None if it has no bearing."""
        return Setup()

    def spell(self, body: IrBody, node: IrNode) -> IrValue | None:
        """IR from which LLVM makes one of the target's own nodes."""
        return None

    def as_generic(self, body: IrBody, access: IrNode) -> IrNode:
        """The generic access from which LLVM makes this one, if there is one. Neither lists its address."""
        return access

    def address_index(self, opcode: str) -> int | None:
        """Which operand of one of its own nodes IR has as a pointer."""
        return None

    def takes_constant(self, opcode: str, is_last: bool, type: ValueType) -> bool:
        """Whether IR wants a constant for an operand that patterns may write as any value."""
        return False

    def is_boilerplate(self, instruction: str) -> bool:
        """Whether it only moves a value, so that any function may have it."""
        return False
