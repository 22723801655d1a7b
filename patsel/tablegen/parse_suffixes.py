"""What may follow a value: `.field`, `#`, `[slice]` and `{bits}`. Also ranges."""

from functools import partial

from patsel.tablegen import aggregates, limits, operators
from patsel.tablegen.classes import describe
from patsel.tablegen.cursor import Cursor, is_number, suggest
from patsel.tablegen.expr import Expr, Operator
from patsel.tablegen.types import INT, STRING, UNSET, RecordType, Type, bits, join
from patsel.tablegen.values import Failure

STRCONCAT = Operator(operators.strconcat, "!strconcat(")
LISTCONCAT = Operator(aggregates.listconcat, "!listconcat(")
TO_STRING = Operator(operators.to_string, "!cast<string>(")
_ELEMENT = Operator(aggregates.element, "", "[", "]")
_SLICE = Operator(aggregates.slice_, "", "[", "]")
_RANGE = Operator(operators.inclusive_range, "", "...", "")


class SuffixParser(Cursor):
    def value(self, wanted: Type | None = None, in_name: bool = False) -> Expr:
        raise NotImplementedError

    def call(self, operator: Operator, type: Type, args: tuple[Expr, ...], position: int) -> Expr:
        return self.fold(Expr("call", type, operator, args), position)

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
        """What follows `...` or `-`. The lexer reads `0-3` as two numbers, the second negative."""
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
