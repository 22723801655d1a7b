"""What the example's language means, in plain Python that shares nothing with patsel or the rules."""

import operator

MASK = 0xFFFFFFFF


def signed(value, bits=32):
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def _quotient(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def _rotate_left(a, b):
    digits = f"{a:032b}"
    return int(digits[b % 32 :] + digits[: b % 32], 2)


def _on_signed(function):
    return lambda a, b: function(signed(a), signed(b))


_ORDERS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")}
_EITHER_SIGN = {
    "min": min,
    "max": max,
    "mulh": lambda a, b: a * b >> 32,
    "div": lambda a, b: _quotient(a, b) if b else -1,
    "rem": lambda a, b: a - _quotient(a, b) * b if b else a,
    **_ORDERS,
}
BINARY = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor", "eq", "ne")},
    **{name: _on_signed(function) for name, function in _EITHER_SIGN.items()},
    **{f"{name}u": function for name, function in _EITHER_SIGN.items()},
    "and": operator.and_,
    "or": operator.or_,
    "shl": lambda a, b: a << b % 32,
    "shr": lambda a, b: a >> b % 32,
    "sar": lambda a, b: signed(a) >> b % 32,
    "rotl": _rotate_left,
    "rotr": lambda a, b: _rotate_left(a, -b),
}
UNARY = {
    "abs": lambda a: abs(signed(a)),
    "clz": lambda a: 32 - a.bit_length(),
    "ctz": lambda a: 32 - len(f"{a:032b}".rstrip("0")),
    "popcount": int.bit_count,
    "bswap": lambda a: int.from_bytes(a.to_bytes(4, "little"), "big"),
    "fill": lambda a: int.from_bytes(bytes(255 if byte else 0 for byte in a.to_bytes(4, "big")), "big"),
    "sext8": lambda a: signed(a, 8),
    "sext16": lambda a: signed(a, 16),
}
PURE = {**BINARY, **UNARY, "select": lambda c, a, b: a if c else b}
LOADS = {"load8s": (1, True), "load8u": (1, False), "load16s": (2, True), "load16u": (2, False)}
LOADS["load32"] = (4, False)
STORES = {"store8": 1, "store16": 2, "store32": 4}


def spell(tree):
    return f"({' '.join(map(spell, tree))})" if isinstance(tree, tuple) else str(tree)


class Evaluator:
    def __init__(self, functions, base, memory):
        self.functions = {name: (parameters, body) for _, name, parameters, body in functions}
        self.base = base
        self.memory = bytearray(memory)

    def call(self, name, arguments):
        parameters, body = self.functions[name]
        return self._value(body, dict(zip(parameters, arguments, strict=True)))

    def _value(self, tree, names):
        match tree:
            case int():
                return tree & MASK
            case str():
                return names[tree]
            case ("if", condition, then, otherwise):
                return self._value(then if self._value(condition, names) else otherwise, names)
            case ("let", name, value, body):
                return self._value(body, names | {name: self._value(value, names)})
            case ("call", name, *arguments):
                return self.call(name, [self._value(each, names) for each in arguments])
        head, values = tree[0], [self._value(each, names) for each in tree[1:]]
        if head in LOADS:
            size, is_signed = LOADS[head]
            return (
                int.from_bytes(self.memory[self._bytes(values[0], size)], "little", signed=is_signed) & MASK
            )
        if head in STORES:
            self.memory[self._bytes(values[0], STORES[head])] = values[1].to_bytes(4, "little")[
                : STORES[head]
            ]
            return values[1]
        return int(PURE[head](*values)) & MASK

    def _bytes(self, address, size):
        start = address - self.base
        assert 0 <= start <= len(self.memory) - size
        return slice(start, start + size)
