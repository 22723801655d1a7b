"""Partial evaluation: evaluates as far as possible, and leaves what can't be resolved as text.

It runs only after a closure has raised `Unresolved`. The result may still be concrete, as for `!size([x])`
with `x` unset. If not, it becomes the value of a `field` declaration, or part of an error message.
"""

from functools import partial
from typing import Any

from patsel.tablegen import operators
from patsel.tablegen.closures import below_layer, compiled, iterate, name_unset_bits, parent_frame
from patsel.tablegen.convert import as_int, known_int
from patsel.tablegen.expr import Expr, Frame, Operator, Thunk
from patsel.tablegen.values import BitRef, Bits, Dag, EvalError, Symbolic, Unresolved, is_concrete, show

# These operators accept a symbolic operand, bit by bit. All others need concrete operands.
_BITWISE = (operators.select_bits, operators.join_bits)
_RIGHT_ASSOCIATIVE = {"!add(", "!mul(", "!and(", "!or(", "!xor(", "!con(", "!listconcat(", "!strconcat("}
_MAX_TEXT_LENGTH = 100_000


def evaluate(expr: Expr, frame: Frame) -> Any:
    try:
        return (expr.run or compiled(expr))(frame)
    except Unresolved:
        return reduce(expr, frame)


def reduce(expr: Expr, frame: Frame) -> Any:
    match expr.op:
        case "var":
            variable, hops = expr.detail
            frame = _above(frame, hops)
            value = frame[variable.slot]
            return evaluate(value.expr, frame if value.own else frame[1]) if type(value) is Thunk else value
        case "lift":
            return evaluate(expr.args[0], _above(frame, expr.detail))
        case "inherited":
            return evaluate(expr.args[0], parent_frame(frame, expr.detail))
        case "inner":
            return evaluate(*below_layer(expr.detail, frame))
        case "field":
            return _field(expr, frame[0])
        case "if" | "cond":
            return _choose(expr, frame)
        case "foreach" | "filter" | "sort" | "foldl":
            return _iterate(expr, frame)
        case "call":
            return _call(expr.detail, expr.args, frame)
        case "name" if frame[0].instance_depth:
            return Symbolic(f"{frame[0].body.type}:NAME", "var")
        case "const" | "name" | "local":
            return compiled(expr)(frame)
    values = [reduce(arg, frame) for arg in expr.args]
    match expr.op:
        case "list":
            return tuple(values)
        case "dag":
            name, names, place = expr.detail
            return Dag(values[0], name, tuple(values[1:]), names, place)
        case "instance":
            return expr.detail.reduce(tuple(values))
    if operators.is_record(values[0]) and is_concrete(value := values[0].reduced(expr.detail)):
        return value
    return Symbolic(f"{show(values[0])}.{expr.detail}")


def _above(frame: Frame, hops: int) -> Frame:
    for _ in range(hops):
        frame = frame[1]
    return frame


def _field(expr: Expr, record: Any) -> Any:
    name = expr.detail
    if record.captured and name in record.captured:
        return record.captured[name]
    value = record.reduced(name)
    if value is None:
        return BitRef(name, None) if expr.type.kind == "bit" else Symbolic(name, "var")
    return name_unset_bits(name, value) if type(value) is Bits and value.partial else value


def _choose(expr: Expr, frame: Frame) -> Any:
    args = expr.args
    for test, branch in zip(args[::2], args[1::2], strict=False):
        truth = known_int(reduce(test, frame))
        if truth is None:
            break
        if truth:
            return reduce(branch, frame)
    else:
        if expr.op == "if":
            return reduce(args[2], frame)
        raise EvalError("no condition of !cond is true")
    texts = [show(reduce(arg, frame)) for arg in args]
    if expr.op == "cond":
        texts = [f"{test}: {value}" for test, value in zip(texts[::2], texts[1::2], strict=True)]
    return Symbolic(f"!{expr.op}({', '.join(texts)})")


def _iterate(expr: Expr, frame: Frame) -> Any:
    try:
        return iterate(expr, *[partial(reduce, arg) for arg in expr.args])(frame)
    except Unresolved:
        pass
    _, item, total = expr.detail
    saved = item.value, total.value
    item.value, total.value = Symbolic(item.name, "var"), Symbolic(total.name, "var")
    try:
        source, body, *start = [show(reduce(arg, frame)) for arg in expr.args]
    finally:
        item.value, total.value = saved
    if start:
        return Symbolic(f"!foldl({start[0]}, {source}, {total.name}, {item.name}, {body})")
    return Symbolic(f"!{expr.op}({item.name}, {source}, {body})")


def _call(operator: Operator, args: tuple[Expr, ...], frame: Frame) -> Any:
    function = operator.function
    values = [reduce(args[0], frame)]
    if (function, known_int(values[0])) in ((operators.and_, 0), (operators.or_, -1)):
        return as_int(values[0])
    if len(args) > 2 and operator.prefix in _RIGHT_ASSOCIATIVE:
        values.append(_call(operator, args[1:], frame))
    else:
        values += [reduce(arg, frame) for arg in args[1:]]
    if Symbolic not in map(type, values) or getattr(function, "func", None) in _BITWISE:
        try:
            return function(*values)
        except Unresolved:
            pass
    text = operator.prefix + operator.separator.join([show(value) for value in values]) + operator.suffix
    if len(text) > _MAX_TEXT_LENGTH:
        raise EvalError(f"this can't be resolved: {text[:200]}...")
    return Symbolic(text)
