"""Parses values: names, literals, lists, dags and bits."""

import re
from functools import partial
from typing import Any

from patsel.diagnostics import Note
from patsel.tablegen import limits, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.convert import wrap
from patsel.tablegen.expr import NOTHING, USES_RECORD, Expr, Operator, coerce, constant, operation
from patsel.tablegen.parse import suffixes
from patsel.tablegen.parse.arguments import parse_instance
from patsel.tablegen.parse.bang_operators import parse_operator
from patsel.tablegen.parse.parser import Parser, is_name, is_number
from patsel.tablegen.parse.spellings import did_you_mean, record_for, suggest
from patsel.tablegen.parse.types import parse_type
from patsel.tablegen.types import BIT, DAG, INT, STRING, UNSET, Type, bits, converts, join
from patsel.tablegen.values import BitRef, Bits, Unresolved, code

_SUFFIXES = frozenset("{[.#")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_MOST_REMEMBERED_TOKENS = 60
_TRUTH = {"true": Expr("const", INT, 1), "false": Expr("const", INT, 0)}


def _as_element(field: Expr) -> Expr:
    """Wrap a field in a list or dag, where unset `bits` are plain `?` and an unset `bit` is unresolved."""

    def forget_name(value: Any) -> Any:
        if type(value) is BitRef:
            raise Unresolved
        if type(value) is not Bits or not value.partial:
            return value
        return Bits.of([None if bit == BitRef(field.detail, i) else bit for i, bit in enumerate(value.bits)])

    if field.type.kind not in ("bit", "bits"):
        return field
    return operation("call", field.type, Operator(forget_name, "", "", ""), (field,))


def parse_value(p: Parser, wanted: Type | None = None, in_name: bool = False) -> Expr:
    """Parse a value. `wanted` types an empty list. With `in_name`, a global name is read as a string."""
    tokens, start = p.tokens, p.at
    token = tokens[start]
    expr = p.literals.get(token)
    if expr is not None and tokens[start + 1][:1] != '"':
        p.at = start + 1
    elif token.isidentifier() and tokens[start + 1] != "<":
        expr = p.scope.lookup(token) or (not in_name and p.scope.defs.get(token)) or _global(p, in_name)
        p.at = start + 1
    else:
        p.nesting += 1
        if p.nesting > limits.NESTING:
            raise p.too_nested()
        expr = _compound(p, token, wanted, in_name)
        p.nesting -= 1
    while (token := tokens[p.at]) in _SUFFIXES:
        if token == ".":
            expr = suffixes.parse_field_access(p, expr)
        elif token == "#":
            expr = suffixes.parse_paste(p, expr, wanted)
        elif token == "[":
            expr = suffixes.parse_subscript(p, expr, start)
        elif in_name:
            break
        else:
            expr = suffixes.parse_bit_slice(p, expr)
    return expr


def _compound(p: Parser, token: str, wanted: Type | None, in_name: bool) -> Expr:
    if token == "(":
        return _dag(p)
    if token == "[":
        return _remembered_list(p, wanted)
    first = token[:1]
    if first == "!":
        return parse_operator(p, wanted)
    if first == '"' and len(token) > 1:
        return _string(p)
    if token == "{":
        return _bits(p)
    if token == "#":  # LLVM 9 ignores a leading paste, and its files write `a ## b`.
        p.at += 1
        p.is_llvm9 = True
        return p.value(wanted, in_name)
    if token == "?":
        p.at += 1
        return NOTHING
    if first == "[":
        p.at += 1
        return Expr("const", STRING, code(token[2:-2], (p.sources, p.at - 1)))
    if is_number(token):
        number = p.number()
        value = Bits(len(token) - 2, number) if token.startswith("0b") else wrap(number)
        expr = p.literals[token] = constant(value, INT)
        return expr
    if not is_name(token):
        raise p.expected("a value")
    if p.tokens[p.at + 1] == "<":
        return parse_instance(p)
    expr = p.scope.lookup(token) or _global(p, in_name)
    p.at += 1
    return expr


def _global(p: Parser, in_name: bool) -> Expr:
    name = p.tokens[p.at]
    if not is_name(name):
        raise p.expected("a value")
    if in_name and (name not in _TRUTH or p.tokens[p.at - 1] == "def"):
        return Expr("const", STRING, name)
    if expr := p.scope.global_value(name) or _TRUTH.get(name):
        return expr
    if p.scope.body and name == p.scope.def_name:
        own = Operator(partial(p.session.cast, p.scope.body.type), f"!cast<{p.scope.body.type}>(")
        return operation("call", p.scope.body.type, own, (Expr("const", STRING, name),))
    if name in p.session.classes:
        raise p.error(f"'{name}' is not defined", None, Note(f"it is a class; '{name}<>' is a value"))
    known = [*p.scope.variables, *(p.scope.cls.parameters if p.scope.cls else ()), *p.session.by_name]
    hint = did_you_mean(record_for(name, p.session)) or suggest(name, known)
    raise p.error(f"'{name}' is not defined", None, *hint)


def _string(p: Parser) -> Expr:
    start, text = p.at, ""
    while len(token := p.tokens[p.at]) > 1 and token[0] == '"':
        try:
            text += re.sub(r"\\(.)", lambda m: _ESCAPES[m[1]], token[1:-1]) if "\\" in token else token[1:-1]
        except KeyError as escape:
            raise p.error(f"'\\{escape.args[0]}' is not an escape that strings have") from None
        p.at += 1
    expr = Expr("const", STRING, text)
    if p.at == start + 1:
        p.literals[p.tokens[start]] = expr
    return expr


def _dag(p: Parser) -> Expr:
    tokens, start = p.tokens, p.at
    p.at += 1
    token = tokens[p.at]
    if not (token.isidentifier() or token[:1] in ("!", "?", "[") or is_name(token)):
        raise p.expected("the operator of a dag")
    args = [p.value()]
    name = _label(p) if tokens[p.at] == ":" else None
    names: list[str | None] = []
    while tokens[p.at] != ")" or names:
        token = tokens[p.at]
        if token[:1] == "$" and len(token) > 1:
            p.at += 1
            args.append(NOTHING)
            names.append(token[1:])
        else:
            args.append(p.value())
            names.append(_label(p) if tokens[p.at] == ":" else None)
        if tokens[p.at] != ",":
            break
        p.at += 1
    p.expect(")")
    return _aggregate(p, "dag", DAG, (name, tuple(names), (p.sources, start)), args, start)


def _aggregate(p: Parser, op: str, type: Type, detail: object, items: list[Expr], start: int) -> Expr:
    expr = operation(op, type, detail, tuple(items))
    if expr.uses & USES_RECORD:
        expr.args = tuple([_as_element(item) if item.op == "field" else item for item in items])
    return expr if expr.uses else p.fold(expr, start)


def _label(p: Parser) -> str:
    p.at += 1
    token = p.tokens[p.at]
    if token[:1] != "$" or len(token) == 1:
        raise p.expected("a '$name'")
    p.at += 1
    return token[1:]


def _values(p: Parser, close: str, wanted: Type | None) -> list[Expr]:
    start = p.at
    p.at += 1
    items = []
    while p.tokens[p.at] != close:
        items.append(p.value(wanted))
        if p.tokens[p.at] != ",":
            break
        p.at += 1
    p.expect(close)
    if len(items) > limits.ELEMENTS:
        raise p.error(limits.TOO_MANY_ELEMENTS, start)
    return items


def _remembered_list(p: Parser, wanted: Type | None) -> Expr:
    """A short list of defs, literals and `Class<args>` values is parsed once for each spelling.

    Every target includes the intrinsics of all the others: many thousand defs, with far fewer signatures.
    """
    start, scope = p.at, p.scope
    try:
        end = p.tokens.index("]", start, start + _MOST_REMEMBERED_TOKENS) + 1
    except ValueError:
        return _list(p, wanted)
    tokens = p.tokens[start:end]
    if p.tokens[end] == "<" or "(" in tokens or "#" in tokens or scope.binds_any(tokens):
        return _list(p, wanted)
    key = wanted, *tokens
    if known := p.lists.get(key):
        p.at = end
        scope.instantiates |= known[1]
        return known[0]
    outer, scope.instantiates = scope.instantiates, set()
    expr = _list(p, wanted)
    if p.at == end and expr.op == "const" and _is_same_anywhere(p, tokens):
        p.lists[key] = expr, scope.instantiates
    outer |= scope.instantiates
    scope.instantiates = outer
    return expr


def _is_same_anywhere(p: Parser, tokens: list[str]) -> bool:
    """A code block knows its place, as a dag does, and a later def may hide a global name."""
    is_hidden = any(token in _TRUTH or token in p.scope.globals for token in tokens)
    return not is_hidden and "[{" not in "".join(tokens)


def _list(p: Parser, wanted: Type | None) -> Expr:
    start = p.at
    if wanted and wanted.kind != "list":
        raise p.error(f"expected type '{wanted}', found a list", start + 1)
    items = _values(p, "]", wanted and wanted.element)
    element: Type = UNSET
    for item in items:
        if item.type is not element:
            if not (joined := join(element, item.type)):
                raise p.error(f"this list mixes '{element}' and '{item.type}'")
            element = joined
    if p.accept("<"):
        given = parse_type(p)
        p.expect(">")
        if not converts(element, given):
            raise p.error(f"this list of '{given}' has elements of type '{element}'")
        element = given
    if wanted and not converts(element, wanted.element):
        raise p.error(f"expected type '{wanted}', found a list of '{element}'")
    if element is UNSET:
        if not wanted:
            raise p.error("the type of this list is unknown; write it as in '[]<int>'")
        element = wanted.element
    return _aggregate(p, "list", element.list(), None, items, start)


def _bits(p: Parser) -> Expr:
    start = p.at
    parts, widths = [], []
    for index, item in enumerate(_values(p, "}", None)):
        part = item if item.type.kind == "bits" else coerce(item, BIT)
        if part is None:
            raise p.error(f"element {index} is not a bit: {describe(item)}", start)
        parts.append(part)
        widths.append(part.type.width if part.type.kind == "bits" else -1)
    width = sum(map(abs, widths))
    if width > limits.BIT_WIDTH:
        raise p.error(f"this has more than {limits.BIT_WIDTH:,} bits", start)
    if not parts:
        return Expr("const", bits(0), Bits(0, 0))
    operator = Operator(partial(operators.join_bits, tuple(widths)), "{ ", ", ", " }")
    return p.call(operator, bits(width), tuple(parts), start)
