"""Values: names and literals, with whatever follows them."""

import re
from functools import partial
from typing import Any

from patsel.diagnostics import Note
from patsel.tablegen import limits, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.convert import wrap
from patsel.tablegen.cursor import is_name, is_number, suggest
from patsel.tablegen.expr import NOTHING, USES_RECORD, Expr, Operator, coerce, constant
from patsel.tablegen.parse_arguments import ArgumentParser
from patsel.tablegen.types import BIT, DAG, INT, STRING, UNSET, Type, bits, converts, join
from patsel.tablegen.values import BitRef, Bits, Unresolved, code, too_many_elements

_SUFFIXES = frozenset("{[.#")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_TRUTH = {"true": Expr("const", INT, 1), "false": Expr("const", INT, 0)}


def _held(field: Expr) -> Expr:
    """In a list or a dag, the unset bits of a field are plain `?`, and an unset `bit` can't be resolved."""

    def forget_name(value: Any) -> Any:
        if type(value) is BitRef:
            raise Unresolved
        if type(value) is not Bits or not value.partial:
            return value
        return Bits.of([None if bit == BitRef(field.detail, i) else bit for i, bit in enumerate(value.bits)])

    if field.type.kind not in ("bit", "bits"):
        return field
    return Expr("call", field.type, Operator(forget_name, "", "", ""), (field,))


class ValueParser(ArgumentParser):
    def operator(self, wanted: Type | None) -> Expr:
        raise NotImplementedError

    def value(self, wanted: Type | None = None, in_name: bool = False) -> Expr:
        """`wanted` gives an empty list its type. With `in_name`, a global name is only its text."""
        tokens, start = self.tokens, self.at
        token = tokens[start]
        expr = self.literals.get(token)
        if expr is not None and tokens[start + 1][:1] != '"':
            self.at = start + 1
        elif token.isidentifier() and tokens[start + 1] != "<":
            expr = self.lookup(token) or (not in_name and self.defs.get(token)) or self._global(in_name)
            self.at = start + 1
        else:
            self.nesting += 1
            if self.nesting > limits.NESTING:
                raise self.too_nested()
            expr = self._compound(token, wanted, in_name)
            self.nesting -= 1
        while (token := tokens[self.at]) in _SUFFIXES:
            if token == ".":
                expr = self._access(expr)
            elif token == "#":
                expr = self._paste(expr, wanted)
            elif token == "[":
                expr = self._subscript(expr, start)
            elif in_name:
                break
            else:
                expr = self._select_bits(expr)
        return expr

    def _compound(self, token: str, wanted: Type | None, in_name: bool) -> Expr:
        if token == "(":
            return self._dag()
        if token == "[":
            return self._list(wanted)
        first = token[:1]
        if first == "!":
            return self.operator(wanted)
        if first == '"' and len(token) > 1:
            return self._string()
        if token == "{":
            return self._bits()
        if token == "#":  # LLVM 9 ignores a leading paste, and its files write `a ## b`.
            self.at += 1
            self.is_old = True
            return self.value(wanted, in_name)
        if self.accept("?"):
            return NOTHING
        if first == "[":
            self.at += 1
            return Expr("const", STRING, code(token[2:-2], (self.sources, self.at - 1)))
        if is_number(token):
            number = self.number()
            value = Bits(len(token) - 2, number) if token.startswith("0b") else wrap(number)
            expr = self.literals[token] = constant(value, INT)
            return expr
        if not is_name(token):
            raise self.expected("a value")
        if self.tokens[self.at + 1] == "<":
            return self._instance()
        expr = self.lookup(token) or self._global(in_name)
        self.at += 1
        return expr

    def _global(self, in_name: bool) -> Expr:
        name = self.tokens[self.at]
        if not is_name(name):
            raise self.expected("a value")
        if in_name and (name not in _TRUTH or self.tokens[self.at - 1] == "def"):
            return Expr("const", STRING, name)
        if expr := self.global_value(name) or _TRUTH.get(name):
            return expr
        if self.body and name == self.own_name:
            own = Operator(partial(self.session.cast, self.body.type), f"!cast<{self.body.type}>(")
            return Expr("call", self.body.type, own, (Expr("const", STRING, name),))
        if name in self.session.classes:
            raise self.error(f"'{name}' is not defined", None, Note(f"it is a class; '{name}<>' is a value"))
        known = [*self.variables, *(self.cls.parameters if self.cls else ()), *self.session.by_name]
        raise self.error(f"'{name}' is not defined", None, *suggest(name, known))

    def _string(self) -> Expr:
        start, text = self.at, ""
        while len(token := self.tokens[self.at]) > 1 and token[0] == '"':
            try:
                text += (
                    re.sub(r"\\(.)", lambda m: _ESCAPES[m[1]], token[1:-1]) if "\\" in token else token[1:-1]
                )
            except KeyError as escape:
                raise self.error(f"'\\{escape.args[0]}' is not an escape that strings have") from None
            self.at += 1
        expr = Expr("const", STRING, text)
        if self.at == start + 1:
            self.literals[self.tokens[start]] = expr
        return expr

    def _dag(self) -> Expr:
        tokens, start = self.tokens, self.at
        self.at += 1
        token = tokens[self.at]
        if not (token.isidentifier() or token[:1] in ("!", "?", "[") or is_name(token)):
            raise self.expected("the operator of a dag")
        args = [self.value()]
        name = self._label() if tokens[self.at] == ":" else None
        names: list[str | None] = []
        while tokens[self.at] != ")" or names:
            token = tokens[self.at]
            if token[:1] == "$" and len(token) > 1:
                self.at += 1
                args.append(NOTHING)
                names.append(token[1:])
            else:
                args.append(self.value())
                names.append(self._label() if tokens[self.at] == ":" else None)
            if tokens[self.at] != ",":
                break
            self.at += 1
        self.expect(")")
        return self._aggregate("dag", DAG, (name, tuple(names), (self.sources, start)), args, start)

    def _aggregate(self, op: str, type: Type, detail: object, items: list[Expr], start: int) -> Expr:
        expr = Expr(op, type, detail, tuple(items))
        if expr.uses & USES_RECORD:
            expr.args = tuple([_held(item) if item.op == "field" else item for item in items])
        return self.fold(expr, start)

    def _label(self) -> str:
        self.at += 1
        token = self.tokens[self.at]
        if token[:1] != "$" or len(token) == 1:
            raise self.expected("a '$name'")
        self.at += 1
        return token[1:]

    def _values(self, close: str, wanted: Type | None) -> list[Expr]:
        start = self.at
        self.at += 1
        items = []
        while self.tokens[self.at] != close:
            items.append(self.value(wanted))
            if self.tokens[self.at] != ",":
                break
            self.at += 1
        self.expect(close)
        if len(items) > limits.ELEMENTS:
            raise self.error(str(too_many_elements()), start)
        return items

    def _list(self, wanted: Type | None) -> Expr:
        start = self.at
        if wanted and wanted.kind != "list":
            raise self.error(f"expected type '{wanted}', found a list", start + 1)
        items = self._values("]", wanted and wanted.element)
        element: Type = UNSET
        for item in items:
            if item.type is not element:
                if not (joined := join(element, item.type)):
                    raise self.error(f"this list mixes '{element}' and '{item.type}'")
                element = joined
        if self.accept("<"):
            given = self.type()
            self.expect(">")
            if not converts(element, given):
                raise self.error(f"this list of '{given}' has elements of type '{element}'")
            element = given
        if wanted and not converts(element, wanted.element):
            raise self.error(f"expected type '{wanted}', found a list of '{element}'")
        if element is UNSET:
            if not wanted:
                raise self.error("the type of this list is unknown; write it as in '[]<int>'")
            element = wanted.element
        return self._aggregate("list", element.list(), None, items, start)

    def _bits(self) -> Expr:
        start = self.at
        parts, widths = [], []
        for index, item in enumerate(self._values("}", None)):
            part = item if item.type.kind == "bits" else coerce(item, BIT)
            if part is None:
                raise self.error(f"element {index} is not a bit: {describe(item)}", start)
            parts.append(part)
            widths.append(part.type.width if part.type.kind == "bits" else -1)
        width = sum(map(abs, widths))
        if width > limits.BIT_WIDTH:
            raise self.error(f"this has more than {limits.BIT_WIDTH:,} bits", start)
        if not parts:
            return Expr("const", bits(0), Bits(0, 0))
        operator = Operator(partial(operators.join_bits, tuple(widths)), "{ ", ", ", " }")
        return self.call(operator, bits(width), tuple(parts), start)
