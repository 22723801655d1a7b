"""Runs the pseudocode. Integers are unbounded until a type truncates them; floats round at each step."""

import operator
import re
from dataclasses import dataclass
from fractions import Fraction

from oracles.amdgpu.pseudocode import library, reals, small
from oracles.amdgpu.pseudocode.reals import FORMATS, Real, Sized, width_of
from oracles.amdgpu.pseudocode.syntax import parse

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
_COMPARES = {**_ORDER, "!=": operator.ne, "<>": lambda a, b: a < b or a > b}
_ON_INTEGERS = {
    **_COMPARES,
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_ON_REALS = {
    "+": reals.add,
    "-": lambda a, b: reals.add(a, b.negated()),
    "*": reals.multiply,
    "/": reals.divide,
}
_FAR = 4000  # Two to this power takes any float out of every format's range.
_BREAK = object()


def _cut(bits, width, signed=False):
    half = signed << (width - 1)
    return Sized((bits + half) % (1 << width) - half, width)


def _bits(value):
    return Sized(value.bits, width_of(value.format)) if isinstance(value, Real) else value


@dataclass(frozen=True)
class Reading:
    """What a manual says of an instruction outside its pseudocode."""

    exact: bool = False  # Only the final result is rounded.
    flushes: tuple[str, ...] = ()  # The formats whose denormals the instruction flushes.
    saturates: bool = False  # `clamp` is set, so an integer saturates where it is stored.


class Interpreter:
    def __init__(self, texts, names, reading):
        """`texts` has every instruction's pseudocode, since one may call another."""
        self._texts = texts
        self._reading = reading
        self.names = {**library.CONSTANTS, "ROUND_MODE": 0, **names}
        self.written = {}  # For each name, a mask of the bits that were assigned.

    def run(self, text):
        self._block(parse(text))
        return self

    def _block(self, statements):
        """Run the statements. Return the `return` value or `break` that ended them early, if any."""
        for statement in statements:
            match statement:
                case "assign", place, value:
                    self._assign(place, self._value(value))
                case "declare", name, length:
                    self.names.setdefault(name, {} if length else 0)
                case "if", arms, otherwise:
                    body = next((body for test, body in arms if self._value(test)), otherwise)
                    if (ended := self._block(body)) is not None:
                        return ended
                case "for", name, first, last, body:
                    for count in range(self._value(first), self._value(last) + 1):
                        self.names[name] = count
                        if self._block(body) is _BREAK:
                            break
                case "return", value:
                    return self._value(value)
                case ("break",):
                    return _BREAK
        return None

    def _span(self, node):
        """Return the lowest bit and the width of an index or slice. A reversed slice has a negative width."""
        first = self._value(node[2])
        if node[0] == "index":
            return first, 1
        second = self._value(node[3])
        if node[0] == "run":
            return first, second
        return (second, first - second + 1) if first >= second else (first, first - second - 1)

    def _assign(self, place, value):
        match place:
            case "name", name:
                self.names[name] = value
                self.written[name] = (1 << getattr(value, "width", 32)) - 1
            case "field", ("name", "TRAPSTS"), _:
                pass
            case "field", inner, type:
                if type in FORMATS:
                    value = self._round(value, type)
                elif self._reading.saturates and type[0] in "iu":
                    value = library.saturate(type, value)
                self._store(inner, 0, int(re.sub(r"\D", "", type)), _bits(value))
            case "index", ("name", name), index if isinstance(self.names.get(name), dict):
                self.names[name][self._value(index)] = value
            case "join", (high, low):
                width = int(low[2][1:])
                self._assign(low, _cut(value, width))
                self._assign(high, value >> width)
            case _:
                self._store(place[1], *self._span(place), _bits(value))

    def _store(self, place, low, width, bits):
        while place[0] != "name":
            low += 0 if place[0] == "field" else self._span(place)[0]
            place = place[1]
        name, mask = place[1], ((1 << width) - 1) << low
        self.names[name] = self.names.get(name, 0) & ~mask | bits << low & mask
        self.written[name] = self.written.get(name, 0) | mask

    def _round(self, value, format):
        value = value.rounded(format, self.names["ROUND_MODE"] == library.CONSTANTS["ROUND_TOWARD_ZERO"])
        return value.flushed() if format in self._reading.flushes else value

    def _step(self, value, format):
        return value._replace(format=format) if self._reading.exact else self._round(value, format)

    def _as(self, type, value):
        if type not in FORMATS:
            return _cut(_bits(value), int(type[1:]), type[0] == "i")
        if isinstance(value, Real):
            return self._step(value, type)
        value = Real.from_bits(type, value)
        return value.flushed() if type in self._reading.flushes else value

    def _value(self, node):
        match node:
            case "name", name:
                return self.names[name]
            case "integer", value, width:
                return Sized(value, width)
            case "field", ("name", "WAVE_MODE" | "INST" as group), name:
                return self.names[f"{group}.{name}"]
            case ("field", inner, type) | ("cast", type, inner):
                return self._as(type, self._value(inner))
            case "binary", op, left, right:
                return self._binary(op, left, right)
            case "index" | "slice" | "run", inner, *_:
                whole, (low, width) = self._value(inner), self._span(node)
                if isinstance(whole, dict):
                    return whole[low]
                bits = _cut(whole >> low, abs(width))
                return bits if width > 0 else Sized(int(f"{bits:0{-width}b}"[::-1], 2), -width)
            case "real", digits, format:
                return Real.of(format, Fraction(digits))
            case "call", name, args:
                return self._call(name, [*map(self._value, args)])
            case "choose", test, then, otherwise:
                return self._value(then if self._value(test) else otherwise)
            case "unary", op, inner:
                value = self._value(inner)
                if op == "-" and isinstance(value, Real):
                    return value.negated()
                return (
                    value
                    if op == "+"
                    else {"-": operator.neg, "~": operator.inv, "!": operator.not_}[op](value)
                )
            case "join", parts:
                joined = Sized(0, 0)
                for part in (_bits(self._value(part)) for part in parts):
                    joined = Sized(joined << part.width | _cut(part, part.width), joined.width + part.width)
                return joined
            case "function", *_:
                return node
        raise ValueError(f"no value: {node}")

    def _binary(self, op, left, right):
        a = self._value(left)
        if op in ("&&", "||"):
            return bool(self._value(right)) if bool(a) == (op == "&&") else bool(a)
        b = self._value(right)
        if not isinstance(a, Real):
            return int(_ON_INTEGERS[op](a, b))
        if op == "**":
            return a._replace(size=a.size ** max(-_FAR, min(_FAR, b)))
        if op in _ON_REALS:
            return self._step(_ON_REALS[op](a, b), max(a.format, b.format, key=width_of))
        # A zero written with a sign, as in `== -0.0`, equals only the zero of that sign.
        if op == "==" and right[0] == "unary" and a.negative != b.negative:
            return False
        return op == "!=" if a.nan or b.nan else _COMPARES[op](a.number, b.number)

    def _call(self, name, args):
        if name in self.names:
            _, parameters, body = self.names[name]
            names = {**self.names, **dict(zip(parameters, args, strict=True))}
            return Interpreter(self._texts, names, self._reading)._block(body)
        if name.upper() in self._texts:
            sources = {f"S{index}": _bits(arg) for index, arg in enumerate(args)}
            names = {"WAVE_MODE.IEEE": self.names["WAVE_MODE.IEEE"], **sources}
            callee = Interpreter(self._texts, names, Reading()).run(self._texts[name.upper()])
            type = "u32" if "sad" in name else name.rpartition("_")[2]
            return callee._as(type, callee.names["D0"])
        function = library.FUNCTIONS.get(name) or small.conversion(name, self.names.get("FNUZ"))
        function = function or library.conversion(name, self.names["ROUND_MODE"] != 0)
        if not function:
            raise NotImplementedError(f"the manuals don't define `{name}`")
        value = function(*args)
        return self._step(value, value.format) if isinstance(value, Real) else value
