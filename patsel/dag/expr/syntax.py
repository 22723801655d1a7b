"""The syntax of a TableGen dag that stands alone, such as `(add i32:$x, (i32 5))`."""

import re
from typing import NamedTuple

from patsel.dag.read import span_at
from patsel.diagnostics import InputError, Span

MAX_DEPTH = 100
_MAX_CHARACTERS = 100_000

_NUMBER = r"[-+]?(?:0x[0-9a-fA-F]{1,64}|0b[01]{1,64}|[0-9]{1,64}(?:\.[0-9]*)?(?:e[-+]?[0-9]+)?)(?![\w.])"
# A name may be one of C++ or of IR, as `ISD::ADD` or `llvm.amdgcn.rcp`, so that the error can respell it.
_NAME = r"[A-Za-z_]\w*(?:(?:::|\.)\w+)*"
_TOKEN = re.compile(rf"\s+|//.*|/\*(?s:.*?)\*/|(?P<token>{_NUMBER}|{_NAME}|\$?\w+|/\*(?s:.*)|.)", re.ASCII)


class ParsedDag(NamedTuple):
    """An operator with its operands, or a leaf. A bare `$name` has the `head` None."""

    head: str | int | float | None
    name: str
    span: Span
    operands: tuple["ParsedDag", ...] | None = None  # None for a leaf.
    flags: tuple[str, ...] = ()


def parse(text: str, file: str) -> ParsedDag:
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"a TableGen dag may have at most {_MAX_CHARACTERS:,} characters", Span(file, 1))
    parser = _Parser(text, file)
    if parser.peek() != "(":
        raise parser.error("a dag in brackets, such as `(add i32:$x, 5)`")
    parsed = parser.operand(0)
    if parser.peek():
        raise parser.error("nothing after the dag")
    return parsed


class _Parser:
    def __init__(self, text: str, file: str) -> None:
        self._text, self._file = text, file
        tokens = [(found["token"], found.start()) for found in _TOKEN.finditer(text) if found["token"]]
        self._tokens = [("", len(text.rstrip())), *reversed(tokens)]

    def peek(self) -> str:
        return self._tokens[-1][0]

    def _span(self) -> Span:
        return span_at(self._file, self._text, self._tokens[-1][1])

    def error(self, wanted: str) -> InputError:
        token = self.peek()[:40].partition("\n")[0]
        found = f", not `{token}`" if token else ", but the text ends"
        return InputError(f"expected {wanted}{found}", self._span())

    def _accept(self, pattern: str) -> str:
        return self._tokens.pop()[0] if re.fullmatch(pattern, self.peek(), re.ASCII) else ""

    def _expect(self, pattern: str, wanted: str) -> str:
        if token := self._accept(pattern):
            return token
        raise self.error(wanted)

    def _name(self) -> str:
        # A missing name usually means that the shell expanded `$x` inside double quotes.
        return self._accept(":") and self._expect(r"\$\w+", "a `$name` (in a shell, use single quotes)")[1:]

    def operand(self, depth: int) -> ParsedDag:
        span = self._span()
        if depth > MAX_DEPTH:
            raise InputError(f"this is nested more than {MAX_DEPTH} deep", span)
        if self._accept(r"\("):
            return self._applied(depth)
        if number := self._accept(_NUMBER):
            is_real = re.fullmatch(r"[-+]?[0-9]+[.e].*", number)
            value = float(number) if is_real else int(number, 0 if re.search("[xb]", number) else 10)
            return ParsedDag(value, self._name(), span)
        if name := self._accept(r"\$\w+"):
            return ParsedDag(None, name[1:], span)
        head = self._expect(rf"{_NAME}|\w+|\?", "an operand")
        return ParsedDag(None if head in ("?", "node") else head, self._name(), span)

    def _applied(self, depth: int) -> ParsedDag:
        span = self._span()
        head = self._expect(_NAME, "an operator")
        flags = []
        if self._accept("<"):
            flags.append(self._expect(r"\w+", "a flag"))
            while self._accept(","):
                flags.append(self._expect(r"\w+", "a flag"))
            self._expect(">", "`>`")
        name = self._name()
        operands = [] if self.peek() == ")" else [self.operand(depth + 1)]
        while operands and self._accept(","):
            operands.append(self.operand(depth + 1))
        self._expect(r"\)", "`,` or `)`")
        return ParsedDag(head, self._name() or name, span, tuple(operands), tuple(flags))
