"""The top-level statements of a load, by which two versions of the files can be compared."""

from msgspec import Struct

from patsel.tablegen.classes import Class
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.session import Session
from patsel.tablegen.source import END

SEPARATOR = END  # No token has it.
_DECLARING = frozenset(["class", "multiclass", "defvar", "deftype"])


class TopStatement(Struct, eq=False):
    """A statement that runs as it is read. Of a `let ... in`, the head is one, and so is each in its body."""

    keyword: str
    tokens: range
    head: int | None  # The number of the innermost `let` around it.
    # Its file's name, the heads of the `let`s around it and its own tokens, each followed by `SEPARATOR`.
    text: str
    declared: str  # The name of its class, multiclass, variable or type, if it has one.
    records: range  # The indices of those that were made while it ran.
    instantiates: tuple[Class, ...]  # The classes of the `Class<args>` values that its records may hold.


class Outliner:
    """Is told by the parser where each top-level statement starts and ends."""

    def __init__(self, lexer: Lexer, session: Session) -> None:
        self.lexer = lexer
        self._tokens = lexer.tokens
        self._session = session
        self._heads: list[tuple[int | None, str]] = [(None, "")]
        self.statements: list[TopStatement] = []

    def mark(self, position: int) -> tuple[int, int, int]:
        return position, len(self._session.records), len(self.statements)

    def add(self, mark: tuple[int, int, int], end: int, instantiates: set[Class]) -> None:
        """A statement replaces those inside it."""
        start, first, count = mark
        keyword, own = self._tokens[start], SEPARATOR.join(self._tokens[start:end])
        head, heads = self._heads[-1]
        text = SEPARATOR.join((self._session.sources.file_name(start), heads, own, ""))
        declared = self._tokens[start + 1] if keyword in _DECLARING else ""
        made = range(first, len(self._session.records))
        self.statements[count:] = [
            TopStatement(keyword, range(start, end), head, text, declared, made, tuple(instantiates))
        ]
        if keyword == "let":
            self._heads.append((count, f"{heads}{SEPARATOR}{own}"))

    def leave_let(self) -> None:
        self._heads.pop()
