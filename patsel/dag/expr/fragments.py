"""A `PatFrag` as a DAG that it would match. It is plain data, so that it can be cached."""

from msgspec import Struct

from patsel.dag.expr.syntax import ParsedDag
from patsel.diagnostics import Span


class FragmentBody(Struct, frozen=True, array_like=True):
    head: str | int | None
    name: str
    operands: tuple["FragmentBody", ...] | None = None

    def at(self, span: Span) -> ParsedDag:
        """The body as a parsed dag, with every node located at `span`, where the fragment is used."""
        operands = None if self.operands is None else tuple(each.at(span) for each in self.operands)
        return ParsedDag(self.head, self.name, span, operands)


class Fragment(Struct, frozen=True, array_like=True):
    parameters: tuple[str, ...]
    body: FragmentBody  # The fragment's first alternative.
    mem: dict[str, int | str]  # The `mem` keys that the fragment's predicate fields require.
    has_code: bool
