"""The parser's place in the token stream, and the names that are in scope there."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from patsel.diagnostics import InputError, Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Body, Class
from patsel.tablegen.closures import compiled
from patsel.tablegen.expr import USES_RECORD, Expr, Frame, Variable, constant
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.session import Session
from patsel.tablegen.types import BIT, DAG, INT, STRING, Type, bits
from patsel.tablegen.values import Failure, NoSuchRecord, Unresolved

# Words that were names in older versions of the language (`true`, `if`, `dump`...) are not listed:
# they are keywords only where a name can't stand.
KEYWORDS = frozenset(["bit", "bits", "code", "dag", "field", "in", "int", "list", "string"]).union(
    ["class", "def", "defm", "defset", "foreach", "let", "multiclass"]
)

_SIMPLE_TYPES = {"bit": BIT, "int": INT, "string": STRING, "code": STRING, "dag": DAG}
_LEXICAL_ERRORS = {'"': "this string doesn't end on its line", "$": "expected a name after '$'"}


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


def suggest(name: str, known: Iterable[str]) -> list[Note]:
    close = [
        other for other in known if abs(len(other) - len(name)) < 3 and other[:1].lower() == name[:1].lower()
    ]
    return [Note(f"did you mean '{match}'?") for match in get_close_matches(name, close[:5000], 1, 0.75)]


class Cursor:
    def __init__(self, lexer: Lexer, session: Session) -> None:
        self.tokens = lexer.tokens
        self.at = 0
        self.session = session
        self.sources = lexer.sources
        self.lexer_failure = lexer.failure
        self.nesting = 0
        # Whether the input has pasted with `##`, which only LLVM 9 and its contemporaries accept.
        self.is_old = False
        self.aliases: dict[str, Type] = {}
        # Literals, and the values of global names, by their token.
        self.literals: dict[str, Expr] = {}
        self.defs: dict[str, Expr] = {}  # Those that have been named so far.
        self.globals: dict[str, Expr] = {}
        # Variables of the enclosing statements, and the `defvar`s of the innermost scope.
        self.variables: dict[str, Variable | Expr] = {}
        self.declared: set[str] = set()
        # The class or def being read, with its own `defvar`s.
        self.body: Body | None = None
        self.cls: Class | None = None
        self.own_name = ""
        self.body_variables: dict[str, Variable | Expr] = {}
        # Variables of the enclosing `!foreach`, `!filter` and `!foldl`.
        self.locals: dict[str, Expr] = {}
        # How deep the current frame is, and what it starts as.
        self.level = 0
        self.frame: Frame = [None, None]
        # See `Template.makes` and `Class.timely`.
        self.makes: set[Class] = set()

    def error(self, message: str, position: int | None = None, *notes: Note) -> InputError:
        if self.lexer_failure and self.at >= len(self.tokens) - 1:
            return self.lexer_failure
        position = min(self.at if position is None else position, len(self.tokens) - 1)
        return self.sources.error(message, position, *notes)

    def expected(self, what: str, *notes: Note) -> InputError:
        token = self.tokens[self.at]
        if token in _LEXICAL_ERRORS:
            return self.error(_LEXICAL_ERRORS[token])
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

    def class_named(self) -> Class:
        name = self.tokens[self.at]
        cls = self.session.classes.get(name)
        if cls is None:
            self.name("the name of a class")
            raise self.error(f"there is no class '{name}'", self.at - 1, *suggest(name, self.session.classes))
        self.at += 1
        return cls

    def type(self, depth: int = 0) -> Type:
        token = self.tokens[self.at]
        if known := _SIMPLE_TYPES.get(token) or self.aliases.get(token):
            self.at += 1
            return known
        if token not in ("bits", "list"):
            if not is_name(token):
                raise self.expected("a type")
            return self.class_named().body.type
        if depth > limits.NESTING:
            raise self.too_nested()
        self.at += 1
        self.expect("<")
        result = self.type(depth + 1).list() if token == "list" else bits(self._width())
        self.expect(">")
        return result

    def _width(self) -> int:
        token = self.tokens[self.at]
        if not is_number(token):
            raise self.expected("a width")
        width = self.number()
        if not 0 <= width <= limits.BIT_WIDTH:
            raise self.error(f"a width must be from 0 to {limits.BIT_WIDTH:,}", self.at - 1)
        return width

    def number(self) -> int:
        token = self.tokens[self.at]
        base = {"0x": 16, "0b": 2}.get(token[:2], 10)
        number = int(token, base) if len(token) < 4000 else 1 << 64
        if not -(1 << 63) <= number < 1 << 64:
            raise self.error("this number doesn't fit in 64 bits")
        self.at += 1
        return number

    def lookup(self, name: str) -> Expr | None:
        """What a name means here, leaving aside the global names."""
        found: Variable | Expr | None = None
        body = self.body
        if self.locals:
            if name in self.locals:
                return self.locals[name]
            # Within `!foreach`, llvm-tblgen finds a class's argument before a `defvar` that hides it.
            if self.cls and body and name not in body.type.fields:
                found = self.cls.parameters.get(name)
        if body and not found and not (found := self.body_variables.get(name)):
            if field := body.type.fields.get(name):
                return Expr("field", field.type, name, (), USES_RECORD)
            if self.cls:
                found = self.cls.parameters.get(name)
                if name == "NAME":
                    return Expr("name", STRING, None, (), USES_RECORD)
        found = found or self.variables.get(name)
        return found.read(self.level) if isinstance(found, Variable) else found

    def global_value(self, name: str) -> Expr | None:
        """A def hides an earlier `defvar` or `defset` of its name."""
        expr = self.defs.get(name)
        if expr is None and (record := self.session.by_name.get(name)):
            expr = self.defs[name] = Expr("const", record.shape.type, record)
        return expr or self.globals.get(name)

    def fold(self, expr: Expr, position: int) -> Expr:
        """Evaluate what needs no frame. Types depend on this: a known record offers all its fields."""
        if expr.uses:
            return expr
        doubts = self.session.doubts
        try:
            value: Any = compiled(expr)([])
        except (Unresolved, NoSuchRecord):
            return expr
        except Failure as failure:
            if self.body and self.body.position != position:
                note = Note("in this expression", self.sources.span(position))
                raise self.error(str(failure), self.body.position, note) from None
            raise self.error(str(failure), position) from None
        return constant(value, expr.type) if doubts == self.session.doubts else expr
