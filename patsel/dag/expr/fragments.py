"""A `PatFrag` as a DAG that it would match. It is plain data, so that it can be cached."""

from msgspec import Struct

from patsel.dag.expr.syntax import ParsedDag
from patsel.diagnostics import Span


class FragmentBody(Struct, frozen=True, array_like=True):
    head: str | int | None
    name: str
    operands: tuple["FragmentBody", ...] | None = None

    def at(self, span: Span) -> ParsedDag:
        """As if it were written where the user named the fragment."""
        operands = None if self.operands is None else tuple(each.at(span) for each in self.operands)
        return ParsedDag(self.head, self.name, span, operands)


class Fragment(Struct, frozen=True, array_like=True):
    parameters: tuple[str, ...]
    body: FragmentBody  # Its first alternative.
    mem: dict[str, int | str]  # The access that its fields ask for.
    has_code: bool
