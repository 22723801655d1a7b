"""The state that all grammar functions share: a cursor into the tokens, the scope and the session."""

from collections.abc import Callable
from types import MethodType
from typing import Any, Protocol

from patsel.diagnostics import InputError, Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Class, Let
from patsel.tablegen.closures import constant_value
from patsel.tablegen.expr import Expr, Operator, constant, operation
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.outline import Outliner
from patsel.tablegen.parse.scope import Scope
from patsel.tablegen.parse.spellings import did_you_mean, foreign_name, record_for
from patsel.tablegen.session import Session
from patsel.tablegen.statements import DefmContext, Layer
from patsel.tablegen.types import Type
from patsel.tablegen.values import EvalError, NoSuchRecord, Unresolved

# Words that were names in older versions of the language (`true`, `if`, `dump`...) are not listed:
# they are keywords only where a name can't stand.
KEYWORDS = frozenset(["bit", "bits", "code", "dag", "field", "in", "int", "list", "string"]).union(
    ["class", "def", "defm", "defset", "foreach", "let", "multiclass"]
)


def is_name(token: str) -> bool:
    if token.isidentifier():
        return token not in KEYWORDS and token.isascii()
    return token[:1].isdigit() and token.isascii() and not is_number(token)


def is_number(token: str) -> bool:
    if token[:2] == "0x":
        return len(token) > 2 and token[2] in "0123456789abcdefABCDEF"
    if token[:2] == "0b":
        return token[2:3] in ("0", "1")
    return token.lstrip("+-").isdigit() and token.isascii()


class ParseValue(Protocol):
    def __call__(self, wanted: Type | None = None, in_name: bool = False) -> Expr: ...


class Parser:
    def __init__(self, lexer: Lexer, session: Session, parse_value: Callable[..., Expr]) -> None:
        self.tokens = lexer.tokens
        self.at = 0
        self.session = session
        self.scope = Scope(session)
        self.context = DefmContext(session)  # For running top-level statements.
        # `values.parse_value`. It is passed in so that the modules that `values` imports can recurse into it.
        self.value: ParseValue = MethodType(parse_value, self)
        self.sources = lexer.sources
        self.lexer_failure = lexer.failure
        self.outliner: Outliner | None = None
        self.nesting = 0
        # Whether the input has used `##`, which only LLVM 9 and its contemporaries accept.
        self.is_llvm9 = False
        self.layers: dict[tuple[tuple[Let, ...], int], Layer] = {}  # Shared by `defm`s under the same `let`s.
        self.lists: dict[tuple[object, ...], tuple[Expr, set[Class]]] = {}  # A cache: see `values`.
        self.literals: dict[str, Expr] = {}  # A cache, by token.

    def error(self, message: str, position: int | None = None, *notes: Note) -> InputError:
        if self.lexer_failure and self.at >= len(self.tokens) - 1:
            return self.lexer_failure
        position = min(self.at if position is None else position, len(self.tokens) - 1)
        if foreign := foreign_name(self.tokens, position):
            position, name = foreign
            message = f"'{name}' is a name of {'C++' if '::' in name else 'LLVM IR'}, not of a record"
            return self.sources.error(message, position, *did_you_mean(record_for(name, self.session)))
        return self.sources.error(message, position, *notes)

    def expected(self, what: str, *notes: Note) -> InputError:
        token = self.tokens[self.at]
        if token == "$":
            return self.error("expected a name after '$'")
        if len(token) == 1 and not " " < token < "\x7f":
            return self.error(f"unexpected character U+{ord(token):04X}")
        found = f"'{token.splitlines()[0][:40]}'" if token else "the end of the input"
        return self.error(f"expected {what}, found {found}", None, *notes)

    def accept(self, token: str) -> bool:
        if self.tokens[self.at] == token:
            self.at += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            raise self.expected(f"'{token}'")
        self.at += 1

    def name(self, what: str) -> str:
        token = self.tokens[self.at]
        if not is_name(token):
            raise self.expected(what)
        self.at += 1
        return token

    def too_nested(self) -> InputError:
        return self.error(f"this is nested more than {limits.NESTING} deep")

    def number(self) -> int:
        token = self.tokens[self.at]
        base = {"0x": 16, "0b": 2}.get(token[:2], 10)
        number = int(token, base) if len(token) < 4000 else 1 << 64
        if not -(1 << 63) <= number < 1 << 64:
            raise self.error("this number doesn't fit in 64 bits")
        self.at += 1
        return number

    def call(self, operator: Operator, type: Type, args: tuple[Expr, ...], position: int) -> Expr:
        return self.fold(operation("call", type, operator, args), position)

    def fold(self, expr: Expr, position: int) -> Expr:
        """Constant-fold if possible. Typing depends on it: a constant record exposes all of its fields."""
        if expr.uses:
            return expr
        record_queries = self.session.record_queries
        try:
            value: Any = constant_value(expr)
        except (Unresolved, NoSuchRecord):
            return expr
        except EvalError as failure:
            if (body := self.scope.body) and body.position != position:
                note = Note("in this expression", self.sources.span(position))
                raise self.error(str(failure), body.position, note) from None
            raise self.error(str(failure), position) from None
        return constant(value, expr.type) if record_queries == self.session.record_queries else expr
