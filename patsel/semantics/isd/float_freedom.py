"""The freedom in a float node's result: which NaN, denormal flushing, and what fast-math flags allow.

Each one-bit choice is 0 for the common behaviour, which the solver tries first.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from patsel.rules.model import ValueType
from patsel.semantics.call import Element, NodeCall, NodeMeaning, elementwise
from patsel.semantics.rounding import rounded
from patsel.semantics.values import Unsupported, Value, element_of
from patsel.terms import FALSE, TRUE, Op, Term, all_of, any_of, floats, ite
from patsel.terms.ieee import Format
from patsel.terms.ops import FLOAT_OPS

# Takes a context, a format and the operands' bits. Every NaN that it yields is the format's `nan`.
FloatFunction: TypeAlias = Callable[..., Term]

_INEXACT_FLAGS = ("afn", "arcp", "contract", "reassoc")


def format_of(type: ValueType) -> Format:
    name = element_of(type).name
    if name not in floats.FORMATS:
        raise Unsupported(f"type {name}", "has no arithmetic")
    return floats.FORMATS[name]


def _may(call: NodeCall, allowed: Term, label: str) -> Term:
    return FALSE if allowed is FALSE else allowed & call.context.new_choice(label, 1)


def may_flush(call: NodeCall, f: Format, a: Term, mode: Term) -> Term:
    return floats.flush(f, a, mode if call.in_hardware else mode & ~_may(call, mode, "keeps a denormal"))


def _any_zero(call: NodeCall, f: Format, a: Term) -> Term:
    return ite(_may(call, call.flag("nsz"), "flips a zero") & floats.is_zero(a), a ^ f.sign, a)


def _is_computed(a: Term) -> bool:
    """Whether `a` is the result of one of some float operations, whose NaNs are all canonical."""
    return all(map(_is_computed, a.args[1:])) if a.op is Op.ITE else a.op in FLOAT_OPS


def any_nan(call: NodeCall, f: Format, a: Term, quiet: Term = FALSE) -> Term:
    """`a`, or if that is a NaN, a NaN of the source's choice, which is quiet where `quiet` holds."""
    if call.context.float_control.has_canonical_nan:
        return a if _is_computed(a) else floats.plain_nan(f, a)
    chosen = call.context.new_choice("NaN", f.width)
    fits = floats.is_nan(f, chosen) & (chosen.bit(f.fraction - 1) | ~quiet)
    return ite(floats.is_nan(f, a), ite(fits, chosen, f.nan), a)


def violates_flags(call: NodeCall, f: Format, a: Term) -> Term:
    """Whether `a` is a NaN under `nnan` or an infinity under `ninf`, which makes the result poison."""
    tests = {"nnan": floats.is_nan, "ninf": floats.is_infinite}
    return any_of(call.flag(flag) & test(f, a) for flag, test in tests.items() if flag in call.flags)


def operand(call: NodeCall, f: Format, a: Term) -> Term:
    context = call.context
    return _any_zero(call, f, may_flush(call, f, a, context.float_modes.flushing(context, f).inputs))


def _is_moderate(f: Format, a: Term) -> Term:
    """Whether `a` is so far from overflow and underflow that no approximation reaches either."""
    return (a.extract(f.fraction, f.exponent) - (f.bias - f.bias // 4)).ule(f.bias // 2)


def _within_tolerance(call: NodeCall, f: Format, a: Term, other: Term, operands: Sequence[Term]) -> Term:
    """Whether `other` is within the approximation of `a` that the target states, if it states one."""
    bits = call.context.float_modes.tolerance(call.operator.opcode)
    if bits is None:
        return TRUE
    steps = 1 << (f.fraction - bits)
    bounded = all_of(_is_moderate(f, each) for each in (a, *operands))
    return call.flag("contract") | call.flag("reassoc") | ~bounded | (other - a + steps).ule(2 * steps)


def result(call: NodeCall, f: Format, a: Term, operands: Sequence[Term] = ()) -> Element:
    """Apply fast-math flags, output flushing and the choice of NaN to the exact result `a`."""
    context = call.context
    inexact = _may(call, any_of(map(call.flag, _INEXACT_FLAGS)), "is inexact")
    if inexact is not FALSE:
        # LLVM doesn't bound the error, so the inexact result is opaque and no proof can rely on it.
        reason = "how far a fast-math flag lets a result stray"
        other = context.new_opaque("inexact result", f.width, reason)
        allowed = inexact & context.opaque_bit(reason) & _within_tolerance(call, f, a, other, operands)
        a = ite(allowed, other, a)
    flushed = may_flush(call, f, a, context.float_modes.flushing(context, f).outputs)
    return Element(any_nan(call, f, _any_zero(call, f, flushed)), violates_flags(call, f, a))


def floating(count: int, function: Callable[..., Term | Element]) -> NodeMeaning:
    """A float node's meaning: `function(call, format, *element_bits)`, at the first float type's format."""

    def on_element(call: NodeCall, *bits: Term) -> Element:
        formats = [format_of(arg.type) if arg.type.kind == "float" else None for arg in call.args]
        pairs = list(zip(formats, bits, strict=True))
        first = next(filter(None, formats), None) or format_of(call.type)
        value = function(call, first, *(operand(call, f, a) if f else a for f, a in pairs))
        value = value if isinstance(value, Element) else Element(value)
        final = result(call, format_of(call.type), value.bits, bits) if call.type.kind == "float" else value
        broken = any_of(violates_flags(call, f, a) for f, a in pairs if f)
        return Element(final.bits, final.poison | value.poison | broken)

    return elementwise(count, on_element)


def computing(count: int, operation: FloatFunction) -> NodeMeaning:
    return floating(count, lambda call, f, *bits: operation(call.context, f, *bits))


def exact(function: Callable[..., Term], **options: object) -> FloatFunction:
    """Make a `FloatFunction` of a function that needs no context."""
    return lambda _, f, *bits: function(f, *bits, **options)


def rounding(function: Callable[..., Term]) -> FloatFunction:
    """Make a `FloatFunction` of a function that takes the rounding mode."""
    return lambda context, f, *bits: rounded(context, function, f, *bits)


def with_flags(call: NodeCall, value: Value) -> Value:
    """Apply a node's fast-math flags to a result that only moves bits."""
    if value.type.kind != "float" or not call.flags:
        return value
    f = format_of(value.type)
    elements = []
    for each in value.elements:
        signed = Value(each.type, _any_zero(call, f, each.bits), each.poison)
        elements.append(signed.poisoned(violates_flags(call, f, each.bits)))
    return Value.join(value.type, elements)
