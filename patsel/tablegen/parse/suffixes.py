"""Parses the suffixes of a value (`.field`, `#`, `[slice]` and `{bits}`) and ranges."""

from functools import partial

from patsel.tablegen import aggregates, limits, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.expr import Expr, Operator, operation
from patsel.tablegen.parse.parser import Parser, is_number
from patsel.tablegen.parse.signatures import LISTCONCAT, SLICE, STRCONCAT, TO_STRING
from patsel.tablegen.parse.spellings import suggest
from patsel.tablegen.types import INT, STRING, UNSET, RecordType, Type, bits, join
from patsel.tablegen.values import EvalError

_ELEMENT = Operator(aggregates.element, "", "[", "]")
_RANGE = Operator(operators.inclusive_range, "", "...", "")


def parse_field_access(p: Parser, base: Expr) -> Expr:
    p.at += 1
    name = p.tokens[p.at]
    fields = base.type.fields if isinstance(base.type, RecordType) else {}
    if name not in fields:
        p.name("the name of a field")
        owner = f"'{base.detail}'" if base.op == "const" and fields else f"a value of type '{base.type}'"
        raise p.error(f"{owner} has no field '{name}'", p.at - 1, *suggest(name, fields))
    p.at += 1
    return p.fold(operation("access", fields[name].type, name, (base,)), p.at - 1)


def parse_paste(p: Parser, left: Expr, wanted: Type | None) -> Expr:
    position = p.at
    p.at += 1
    if left.type is UNSET:
        raise p.error("'?' can't be pasted", position)
    trailing = p.tokens[p.at] in (":", ";", "{")
    if left.type.kind == "list":
        if trailing:
            return left
        right = p.value(wanted)
        joined = join(left.type, right.type)
        if joined is None:
            raise p.error(f"a '{right.type}' can't be pasted to a '{left.type}'", position)
        return p.call(LISTCONCAT, left.type if left.type.numeric else joined, (left, right), position)
    left = _text(p, left, position)
    if trailing:
        return left
    right = p.value(None, True)
    if right.type is UNSET:
        raise p.error("'?' can't be pasted", position)
    return concatenate(p, left, _text(p, right, position), position)


def concatenate(p: Parser, left: Expr, right: Expr, position: int) -> Expr:
    rest = right.args if right.op == "call" and right.detail is STRCONCAT else (right,)
    return p.call(STRCONCAT, STRING, (left, *rest), position)


def _text(p: Parser, expr: Expr, position: int) -> Expr:
    return expr if expr.type is STRING else p.call(TO_STRING, STRING, (expr,), position)


def parse_subscript(p: Parser, base: Expr, start: int) -> Expr:
    if base.type.kind != "list":
        raise p.error(f"only a list has elements, but {describe(base)}", start)
    position = p.at
    p.at += 1
    pieces = [_subscript_piece(p)]
    if pieces[0].type.is_number and p.accept("]"):
        return p.call(_ELEMENT, base.type.element, (base, pieces[0]), position)
    while p.accept(",") and p.tokens[p.at] != "]":
        pieces.append(_subscript_piece(p))
    p.expect("]")
    lists = [
        operation("list", INT.list(), None, (piece,)) if piece.type.is_number else piece for piece in pieces
    ]
    indices = p.call(LISTCONCAT, INT.list(), tuple(lists), position)
    return p.call(SLICE, base.type, (base, indices), position)


def _subscript_piece(p: Parser) -> Expr:
    start = p.at
    first = p.value()
    end_position = p.at + 1
    last = _range_end(p)
    if last is None:
        if first.type is not INT and first.type is not INT.list():
            raise p.error(f"an index must be an 'int' or a 'list<int>', but {describe(first)}", start)
        return first
    for bound, position in (last, end_position), (first, start):
        if bound.type is not INT:
            raise p.error(f"the ends of a range must be of type 'int', but {describe(bound)}", position)
    return p.call(_RANGE, INT.list(), (first, last), start)


def _range_end(p: Parser) -> Expr | None:
    """Parse the end of a range, if there is one. The lexer reads `0-3` as `0` and `-3`."""
    token = p.tokens[p.at]
    if token in ("...", "-"):
        p.at += 1
        return p.value()
    if not is_number(token) or token.startswith("0b"):
        return None
    end = -p.number()
    if end < 0:
        raise p.error("a range can't be negative", p.at - 1)
    return Expr("const", INT, end)


def parse_range(p: Parser, first: Expr) -> tuple[int, ...]:
    if first.op != "const" or first.type is not INT:
        raise p.expected("a constant integer or range before this")
    last = _range_end(p) or first
    if last.op != "const" or last.type is not INT:
        raise p.error("the end of a range must be a constant integer")
    if first.detail < 0 or last.detail < 0:
        raise p.error("a range can't be negative")
    try:
        return operators.inclusive_range(first.detail, last.detail)
    except EvalError as failure:
        raise p.error(str(failure), p.at - 1) from None


def parse_ranges(p: Parser, close: str) -> tuple[int, ...]:
    """Constant numbers and ranges, from an opening bracket to `close`."""
    p.at += 1
    numbers = parse_range(p, p.value())
    while p.accept(","):
        numbers += parse_range(p, p.value())
        if len(numbers) > limits.ELEMENTS:
            raise p.error(f"these ranges have more than {limits.ELEMENTS:,} elements")
    p.expect(close)
    return numbers


def parse_bit_slice(p: Parser, base: Expr) -> Expr:
    position = p.at
    indices = parse_ranges(p, "}")[::-1]
    width = 64 if base.type is INT and base.op == "const" else base.type.width
    if max(indices) >= width or len(indices) > limits.BIT_WIDTH:
        raise p.error(f"there is no bit {max(indices)}: {describe(base)}", position)
    operator = Operator(partial(operators.select_bits, indices, width), "", "", "{...}")
    return p.call(operator, bits(len(indices)), (base,), position)
