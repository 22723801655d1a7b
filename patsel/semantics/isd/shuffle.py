"""The generic nodes that only move bits, or reduce a vector's elements, by opcode."""

import functools
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics import arithmetic as math
from patsel.semantics.byte_order import reverse_if
from patsel.semantics.call import NodeCall, NodeMeaning, plain
from patsel.semantics.isd import integer
from patsel.semantics.values import Value, element_count, element_of, pick, width_of
from patsel.terms import FALSE, TRUE, Term, concat, const, variables
from patsel.terms.floats import with_sign


def _bit_cast(call: NodeCall) -> list[Value]:
    (value,) = call.args
    if value.bits.width != width_of(call.type):
        raise call.unsupported(f"has no meaning from {value.type.name} to {call.type.name}")
    size, before, bits = call.element.bits, element_of(value.type).bits, value.bits
    poison = tuple(value.poison_in(low, size) for low in range(0, bits.width, size))
    if size != before:
        # In a big-endian scalar, element 0 is the highest.
        big = call.big_endian()
        bits = reverse_if(big, reverse_if(big, bits, before), size)
    return [Value(call.type, bits, poison)]


def _undefined(call: NodeCall, type: ValueType) -> Value:
    return Value.of(type, call.undef("undef", width_of(type)))


def _freeze(call: NodeCall) -> list[Value]:
    elements = [
        element
        if element.any_poison is FALSE
        else pick(element.any_poison, _undefined(call, element.type), element)
        for element in call.args[0].elements
    ]
    bits = Value.join(call.type, elements).bits
    call.effects.world.frozen.update(call.effects.world.undef.intersection(variables(bits)))
    return [Value.of(call.type, bits)]


def _resized(call: NodeCall, value: Value, type: ValueType) -> Value:
    """Convert between an element and a scalar, which may be a wider integer with free upper bits."""
    spare = width_of(type) - value.bits.width
    if type.vector_length or value.type.vector_length or (spare and "float" in (type.kind, value.type.kind)):
        raise call.unsupported(f"has no meaning from {value.type.name} to {type.name}")
    bits = concat(call.undef("upper bits", spare), value.bits) if spare > 0 else value.bits
    return Value.of(type, bits.zext(type.bits), value.any_poison)


def _vector(call: NodeCall, scalars: Sequence[Value]) -> list[Value]:
    return [Value.join(call.type, [_resized(call, scalar, call.element) for scalar in scalars])]


def _scalar_to_vector(call: NodeCall) -> list[Value]:
    rest = (_undefined(call, call.element) for _ in range(1, call.type.vector_length))
    return _vector(call, [*call.args, *rest])


def _index(value: Value) -> Term:
    return value.bits.zext(max(value.bits.width, 32))


def _extract(call: NodeCall) -> list[Value]:
    vector, index = call.args
    chosen = vector.elements[0].poisoned(TRUE)
    for number, element in enumerate(vector.elements):
        chosen = pick(_index(index).eq(number), element, chosen)
    return [_resized(call, chosen, call.type).poisoned(index.any_poison)]


def _insert(call: NodeCall) -> list[Value]:
    vector, scalar, index = call.args
    new = _resized(call, scalar, call.element)
    elements = [pick(_index(index).eq(number), new, old) for number, old in enumerate(vector.elements)]
    return [Value.join(call.type, elements).poisoned(index.any_poison | _index(index).uge(len(elements)))]


def _extract_subvector(call: NodeCall) -> list[Value]:
    start, count = call.constant(1), element_count(call.type)
    if start + count > element_count(call.args[0].type):
        raise call.unsupported("has no meaning past the vector's end")
    return [Value.join(call.type, call.args[0].elements[start : start + count])]


def _insert_subvector(call: NodeCall) -> list[Value]:
    elements, part, start = call.args[0].elements, call.args[1].elements, call.constant(2)
    return [Value.join(call.type, elements[:start] + part + elements[start + len(part) :])]


def _extend_low_elements(extend: NodeMeaning, call: NodeCall) -> list[Value]:
    low = call.args[0].elements[: call.type.vector_length]
    return [Value.join(call.type, [extend(replace(call, types=[call.element], args=[a]))[0] for a in low])]


def _reduce(function: Callable[[Term, Term], Term], call: NodeCall) -> list[Value]:
    (vector,) = call.args
    bits = functools.reduce(function, (element.bits for element in vector.elements))
    return [_resized(call, Value.of(element_of(vector.type), bits, vector.any_poison), call.type)]


def _steps(call: NodeCall) -> list[Value]:
    step = call.args[0].bits.zext(call.element.bits)
    return _vector(call, [Value.of(call.element, step * number) for number in range(call.type.vector_length)])


_REDUCTIONS = ("ADD", "AND", "OR", "XOR", "UMIN", "UMAX")

NODES: dict[str, NodeMeaning] = {
    "BITCAST": _bit_cast,
    "UNDEF": lambda call: [_undefined(call, call.type)],
    "POISON": lambda call: [Value.of(call.type, const(0, width_of(call.type)), TRUE)],
    "FREEZE": _freeze,
    "BUILD_PAIR": plain(2, lambda low, high: concat(high, low)),
    "BUILD_VECTOR": lambda call: _vector(call, call.args),
    "SPLAT_VECTOR": lambda call: _vector(call, [call.args[0]] * call.type.vector_length),
    "STEP_VECTOR": _steps,
    "SCALAR_TO_VECTOR": _scalar_to_vector,
    "EXTRACT_VECTOR_ELT": _extract,
    "INSERT_VECTOR_ELT": _insert,
    "EXTRACT_SUBVECTOR": _extract_subvector,
    "INSERT_SUBVECTOR": _insert_subvector,
    "CONCAT_VECTORS": lambda call: [Value.join(call.type, [each for a in call.args for each in a.elements])],
    "VECTOR_REVERSE": lambda call: [Value.join(call.type, call.args[0].elements[::-1])],
    "SIGN_EXTEND_VECTOR_INREG": partial(_extend_low_elements, integer.NODES["SIGN_EXTEND"]),
    "ZERO_EXTEND_VECTOR_INREG": partial(_extend_low_elements, integer.NODES["ZERO_EXTEND"]),
    "ANY_EXTEND_VECTOR_INREG": partial(_extend_low_elements, integer.NODES["ANY_EXTEND"]),
    "VECREDUCE_MUL": partial(_reduce, operator.mul),
    **{f"VECREDUCE_{name}": partial(_reduce, math.COMBINERS[name]) for name in _REDUCTIONS},
    **{f"VECREDUCE_S{name}": partial(_reduce, math.COMBINERS[name]) for name in ("MIN", "MAX")},
    "FNEG": plain(1, lambda a: with_sign(a, ~a.sign)),
    "FABS": plain(1, lambda a: with_sign(a, FALSE)),
    "FCOPYSIGN": plain(2, lambda a, b: with_sign(a, b.sign)),
}
