"""The text of a function as it grows, with its typed values."""

import struct
from typing import NamedTuple

FLOATS = {"half": 16, "float": 32, "double": 64}
_PACKING = {"half": ">e", "float": ">f", "double": ">d"}
_NUMBERS = (0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 0.1, 100.75, -255.5, 60000.0, 1e-7, float("inf"))


class Type(NamedTuple):
    scalar: str
    length: int = 0

    def __str__(self):
        return f"<{self.length} x {self.scalar}>" if self.length else self.scalar

    @property
    def is_float(self):
        return self.scalar in FLOATS

    @property
    def width(self):
        return FLOATS.get(self.scalar) or int(self.scalar[1:])

    @property
    def bits(self):
        return self.width * (self.length or 1)

    @property
    def size(self):
        return -(-self.bits // 8)

    @property
    def suffix(self):
        """As in an intrinsic's name."""
        return f"v{self.length}" * bool(self.length) + f"{'f' if self.is_float else 'i'}{self.width}"

    def of(self, scalar):
        return Type(scalar, self.length)


class Value(NamedTuple):
    type: Type
    name: str

    def __str__(self):
        return f"{self.type} {self.name}"


def random_bits(rng, type):
    """Biased to edges. No float is a signalling NaN, which LLVM may or may not treat as a quiet one."""
    if type.length:
        return sum(random_bits(rng, Type(type.scalar)) << n * type.width for n in range(type.length))
    if type.is_float:
        number = rng.choice((*_NUMBERS, float("nan"), *(rng.uniform(-300, 300) for _ in range(8))))
        return int.from_bytes(struct.pack(_PACKING[type.scalar], number))
    top = 1 << type.width
    edges = (0, 1, 2, -1, top // 2, top // 2 - 1, type.width, rng.randrange(-9, 10))
    return (rng.choice(edges) if rng.random() < 0.5 else rng.getrandbits(type.width)) % top


def literal(type, bits):
    if type.length:
        element, mask = Type(type.scalar), (1 << type.width) - 1
        listed = (f"{element} {literal(element, bits >> n * type.width & mask)}" for n in range(type.length))
        return f"<{', '.join(listed)}>"
    if type.scalar == "half":
        return f"0xH{bits:04X}"
    if type.is_float:
        (number,) = struct.unpack(_PACKING[type.scalar], bits.to_bytes(type.size))
        return f"0x{struct.pack('>d', number).hex()}"
    return str(bits)


class Body:
    def __init__(self, rng, parameters, space):
        self.rng = rng
        self.space = space  # Of the pointer `%m`.
        self.lines = []
        self.values = [*parameters]  # None of them is poison.

    def emit(self, type, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return Value(type, f"%v{len(self.lines) - 1}")

    def number(self, type, number):
        """`number` in each element."""
        text = repr(float(number)) if type.is_float else str(number)
        return Value(type, f"splat ({type.scalar} {text})" if type.length else text)

    def operand(self, type):
        fitting = [each for each in self.values if each.type == type]
        if fitting and self.rng.random() < 0.8:
            return self.rng.choice(fitting)
        return Value(type, literal(type, random_bits(self.rng, type)))

    def binary(self, op, a, b):
        return self.emit(a.type, f"{op} {a}, {b.name}")

    def compare(self, test, a, b):
        return self.emit(a.type.of("i1"), f"{'f' if a.type.is_float else 'i'}cmp {test} {a}, {b.name}")

    def select(self, condition, a, b):
        return self.emit(a.type, f"select {condition}, {a}, {b}")

    def cast(self, op, value, type):
        return value if value.type == type else self.emit(type, f"{op} {value} to {type}")

    def resize(self, value, type, extend="zext"):
        return self.cast(extend if type.width > value.type.width else "trunc", value, type)

    def call(self, type, name, *operands):
        """LLVM's parser declares the intrinsic, and adds the types to its name."""
        return self.emit(type, f"call {type} @llvm.{name}({', '.join(map(str, operands))})")

    def guarded(self, condition, value):
        """`value` where the condition says that it isn't poison."""
        return self.select(condition, value, self.number(value.type, 1))

    def without_nan(self, value):
        """A NaN that was computed may have any payload."""
        return self.guarded(self.compare("ord", value, value), value)

    def as_bytes(self, value):
        whole = self.cast("bitcast", value, Type(f"i{value.type.bits}"))
        return self.resize(whole, Type(f"i{8 * value.type.size}"))
