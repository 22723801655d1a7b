"""Values: literals, names, `Class<args>`, suffixes and paste."""

import re
from functools import partial

from patsel.diagnostics import Note
from patsel.tablegen import aggregates, limits, operators
from patsel.tablegen.classes import Template, describe
from patsel.tablegen.convert import wrap
from patsel.tablegen.cursor import Cursor, is_name, is_number, suggest
from patsel.tablegen.expr import NOTHING, Expr, Operator, Variable, coerce
from patsel.tablegen.session import Instance
from patsel.tablegen.types import BIT, DAG, INT, STRING, UNSET, RecordType, Type, bits, converts, join
from patsel.tablegen.values import Bits, Failure, code

_SUFFIXES = frozenset("{[.#")
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_TRUTH = {"true": Expr("const", INT, 1), "false": Expr("const", INT, 0)}

STRCONCAT = Operator(operators.strconcat, "!strconcat(")
LISTCONCAT = Operator(aggregates.listconcat, "!listconcat(")
TO_STRING = Operator(operators.to_string, "!cast<string>(")
_ELEMENT = Operator(aggregates.element, "", "[", "]")
_SLICE = Operator(aggregates.slice_, "", "[", "]")
_RANGE = Operator(operators.inclusive_range, "", "...", "")

Argument = tuple[Variable, Expr, str]


class ValueParser(Cursor):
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
            expr = self.lookup(token) or (not in_name and self.globals.get(token)) or self._global(in_name)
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

    def call(self, operator: Operator, type: Type, args: tuple[Expr, ...], position: int) -> Expr:
        return self.fold(Expr("call", type, operator, args), position)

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
        if first == "[" or token == "?":
            self.at += 1
            return (
                NOTHING
                if token == "?"
                else Expr("const", STRING, code(token[2:-2], (self.sources, self.at - 1)))
            )
        if is_number(token):
            number, width = self.number(), len(token) - 2
            binary = token.startswith("0b")
            expr = (
                Expr("const", bits(width), Bits(width, number))
                if binary
                else Expr("const", INT, wrap(number))
            )
            self.literals[token] = expr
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
        return self.fold(Expr("dag", DAG, (name, tuple(names), (self.sources, start)), tuple(args)), start)

    def _label(self) -> str:
        self.at += 1
        token = self.tokens[self.at]
        if token[:1] != "$" or len(token) == 1:
            raise self.expected("a '$name'")
        self.at += 1
        return token[1:]

    def _values(self, close: str, wanted: Type | None) -> list[Expr]:
        self.at += 1
        items = []
        while self.tokens[self.at] != close:
            items.append(self.value(wanted))
            if self.tokens[self.at] != ",":
                break
            self.at += 1
        self.expect(close)
        return items

    def _list(self, wanted: Type | None) -> Expr:
        start = self.at
        if wanted and wanted.kind != "list":
            raise self.error(f"expected a '{wanted}', found a list", start + 1)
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
            raise self.error(f"expected a '{wanted}', found a list of '{element}'")
        if element is UNSET:
            if not wanted:
                raise self.error("the type of this list is unknown; write it as in '[]<int>'")
            element = wanted.element
        return self.fold(Expr("list", element.list(), None, tuple(items)), start)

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

    def _instance(self) -> Expr:
        start = self.at
        cls = self.class_named()
        arguments = self.arguments(cls, start)
        slots, args, written = (
            zip(*[(v.slot, arg, name) for v, arg, name in arguments], strict=True)
            if arguments
            else ((), (), ())
        )
        expr = Expr("instance", cls.body.type, Instance(self.session, cls, slots, written, start), args)
        self.makes |= cls.makes
        if cls.complete:
            expr = self.fold(expr, start)
        else:
            expr.uses |= self.UNFINISHED
        if expr.op != "const":
            self.makes.add(cls)
        return expr

    # A class that is still being read has no values yet. This flag keeps them from being folded.
    UNFINISHED = 2

    def arguments(self, template: Template, start: int, unchecked: bool = False) -> list[Argument]:
        """`<a, name = b>`, if it is there: each parameter given, its value, and its name if written."""
        tokens, given = self.tokens, []
        if tokens[self.at] == "<":
            self.at += 1
            parameters = iter(template.parameters.values())
            name = ""
            while tokens[self.at] != ">" or given:
                position = self.at
                parameter = next(parameters, None)
                if parameter is None:
                    raise self.error(
                        f"too many arguments: '{template.name}' takes {len(given)}",
                        None,
                        self._declared(template),
                    )
                if tokens[position] and tokens[position + 1] == "=":
                    name = self.name("the name of an argument")
                    parameter = self._named_parameter(template, name, given, start)
                    position = self.at
                elif name:
                    raise self.error("an argument without a name follows a named one")
                value = self.value(parameter.type)
                if name and value.type is UNSET:
                    raise self.error(f"the named argument '{name}' can't be '?'", position)
                expr = value if value.type is parameter.type else coerce(value, parameter.type)
                if (
                    expr is None
                    and unchecked
                    and value.type.kind == "record"
                    and parameter.type.kind in ("record", "dag")
                ):
                    expr = value
                if expr is None:
                    message = f"argument '{parameter.name}' of '{template.name}' needs a '{parameter.type}'"
                    raise self.error(f"{message}, but {describe(value)}", position, self._declared(template))
                given.append((parameter, expr, name))
                if tokens[self.at] != ",":
                    break
                self.at += 1
            if tokens[self.at] != ">":
                raise self.expected("',' or '>'")
            self.at += 1
        if len(given) < len(template.parameters):
            supplied = [parameter for parameter, _, _ in given]
            for parameter in template.required:
                if parameter not in supplied:
                    message = f"argument '{parameter.name}' of '{template.name}' is missing"
                    raise self.error(message, start, self._declared(template))
        return given

    def _named_parameter(self, template: Template, name: str, given: list[Argument], start: int) -> Variable:
        parameter = template.parameters.get(name)
        if parameter is None:
            message = f"'{template.name}' has no argument '{name}'"
            raise self.error(message, self.at - 1, self._declared(template))
        if any(parameter is other for other, _, _ in given):
            raise self.error(f"argument '{name}' is given twice", start)
        self.at += 1
        return parameter

    def _declared(self, template: Template) -> Note:
        return Note(f"'{template.name}' is declared here", self.sources.span(template.position))

    def _access(self, base: Expr) -> Expr:
        self.at += 1
        name = self.tokens[self.at]
        fields = base.type.fields if isinstance(base.type, RecordType) else {}
        if name not in fields:
            self.name("the name of a field")
            owner = f"'{base.detail}'" if base.op == "const" and fields else f"a value of type '{base.type}'"
            raise self.error(f"{owner} has no field '{name}'", self.at - 1, *suggest(name, fields))
        self.at += 1
        return self.fold(Expr("access", fields[name].type, name, (base,)), self.at - 1)

    def _paste(self, left: Expr, wanted: Type | None) -> Expr:
        position = self.at
        self.at += 1
        if left.type is UNSET:
            raise self.error("'?' can't be pasted", position)
        trailing = self.tokens[self.at] in (":", ";", "{")
        if left.type.kind == "list":
            if trailing:
                return left
            right = self.value(wanted)
            joined = join(left.type, right.type)
            if joined is None:
                raise self.error(f"a '{right.type}' can't be pasted to a '{left.type}'", position)
            return self.call(LISTCONCAT, left.type if left.type.numeric else joined, (left, right), position)
        left = self._text(left, position)
        if trailing:
            return left
        right = self.value(None, True)
        if right.type is UNSET:
            raise self.error("'?' can't be pasted", position)
        return self.concatenate(left, self._text(right, position), position)

    def concatenate(self, left: Expr, right: Expr, position: int) -> Expr:
        rest = right.args if right.op == "call" and right.detail is STRCONCAT else (right,)
        return self.call(STRCONCAT, STRING, (left, *rest), position)

    def _text(self, expr: Expr, position: int) -> Expr:
        return expr if expr.type is STRING else self.call(TO_STRING, STRING, (expr,), position)

    def _subscript(self, base: Expr, start: int) -> Expr:
        if base.type.kind != "list":
            raise self.error(f"only a list has elements, but {describe(base)}", start)
        position = self.at
        self.at += 1
        pieces = [self._subscript_piece()]
        if pieces[0].type.is_number and self.accept("]"):
            return self.call(_ELEMENT, base.type.element, (base, pieces[0]), position)
        while self.accept(",") and self.tokens[self.at] != "]":
            pieces.append(self._subscript_piece())
        self.expect("]")
        lists = [
            Expr("list", INT.list(), None, (piece,)) if piece.type.is_number else piece for piece in pieces
        ]
        indices = self.call(LISTCONCAT, INT.list(), tuple(lists), position)
        return self.call(_SLICE, base.type, (base, indices), position)

    def _subscript_piece(self) -> Expr:
        start = self.at
        first = self.value()
        end_position = self.at + 1
        last = self._range_end()
        if last is None:
            if first.type is not INT and first.type is not INT.list():
                raise self.error(f"an index must be an 'int' or a 'list<int>', but {describe(first)}", start)
            return first
        for bound, position in (last, end_position), (first, start):
            if bound.type is not INT:
                raise self.error(
                    f"the ends of a range must be of type 'int', but {describe(bound)}", position
                )
        return self.call(_RANGE, INT.list(), (first, last), start)

    def _range_end(self) -> Expr | None:
        """What follows `...` or `-`. The lexer reads `0-3` as two numbers, of which the second is negative."""
        token = self.tokens[self.at]
        if token in ("...", "-"):
            self.at += 1
            return self.value()
        if not is_number(token) or token.startswith("0b"):
            return None
        end = -self.number()
        if end < 0:
            raise self.error("a range can't be negative", self.at - 1)
        return Expr("const", INT, end)

    def range_piece(self, first: Expr) -> tuple[int, ...]:
        if first.op != "const" or first.type is not INT:
            raise self.expected("a constant integer or range before this")
        last = self._range_end() or first
        if last.op != "const" or last.type is not INT:
            raise self.error("the end of a range must be a constant integer")
        if first.detail < 0 or last.detail < 0:
            raise self.error("a range can't be negative")
        try:
            return operators.inclusive_range(first.detail, last.detail)
        except Failure as failure:
            raise self.error(str(failure), self.at - 1) from None

    def ranges(self, close: str) -> tuple[int, ...]:
        """Constant numbers and ranges, from an opening bracket to `close`."""
        self.at += 1
        numbers = self.range_piece(self.value())
        while self.accept(","):
            numbers += self.range_piece(self.value())
            if len(numbers) > limits.ELEMENTS:
                raise self.error(f"these ranges have more than {limits.ELEMENTS:,} elements")
        self.expect(close)
        return numbers

    def _select_bits(self, base: Expr) -> Expr:
        position = self.at
        indices = self.ranges("}")[::-1]
        width = 64 if base.type is INT and base.op == "const" else base.type.width
        if max(indices) >= width or len(indices) > limits.BIT_WIDTH:
            raise self.error(f"there is no bit {max(indices)}: {describe(base)}", position)
        operator = Operator(partial(operators.select_bits, indices, width), "", "", "{...}")
        return self.call(operator, bits(len(indices)), (base,), position)
