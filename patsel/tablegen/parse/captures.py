"""Arguments that llvm-tblgen would let a loop variable take over.

It substitutes arguments by name. So in `foreach i = ... in defm : M<list, i>`, a `foreach i = list` inside
M gives the second argument the value of the inner `i`. Nobody means that, and we would compute another
value than the compiler does, so it is refused. A loop over a literal is safe: it is unrolled beforehand.
"""

from patsel.diagnostics import Note
from patsel.tablegen.expr import USES_SLOTS, Exposure, Expr, Variable
from patsel.tablegen.parse.parser import Parser


def free_variables(expr: Expr, found: set[Variable | str]) -> set[Variable | str]:
    """Template arguments as themselves; fields and the variables of `foreach` by their names."""
    if expr.op == "field":
        found.add(expr.detail)
    elif expr.op == "var":
        variable: Variable = expr.detail[0]
        if variable not in found:
            found.add(variable)
            if variable.value:
                free_variables(variable.value, found)
            elif variable.is_loop:
                found.add(variable.name)
    elif expr.uses:
        for arg in expr.args:
            free_variables(arg, found)
    return found


def _is_literal(expr: Expr) -> bool:
    return expr.op in ("const", "list", "dag")


def expose(p: Parser, name: str, position: int, items: Expr, body_start: int) -> None:
    """Note which variables are mentioned in the loop that the parser has just left."""
    if _is_literal(items) or not items.uses & USES_SLOTS:
        return
    sources = frozenset(found for found in free_variables(items, set()) if isinstance(found, Variable))
    tokens = p.tokens
    mentioned: set[Variable | str] = set()
    for token in {tokens[index] for index in range(body_start, p.at) if tokens[index - 1] != "."}:
        if token != name and (expr := p.scope.lookup(token)):
            free_variables(expr, mentioned)
    for variable in mentioned:
        if isinstance(variable, Variable):
            variable.exposures += (Exposure(name, position, sources),)


def check_arguments(p: Parser, given: dict[Variable, Expr], position: int) -> None:
    for parameter, expr in given.items():
        if not parameter.exposures or not expr.uses:
            continue
        free = free_variables(expr, set())
        for name, loop, sources in parameter.exposures:
            if name in free:
                message = (
                    f"llvm-tblgen would take the '{name}' in argument '{parameter.name}' for another '{name}'"
                )
                note = Note("the other is declared here; rename one of them", p.sources.span(loop))
                raise p.error(message, position, note)
            # While its list stays unknown, the loop also threatens what is passed through from further out.
            pending: set[Variable | str] = set()
            for source in sources & given.keys():
                if not _is_literal(given[source]):
                    free_variables(given[source], pending)
            outer = frozenset(source for source in pending if isinstance(source, Variable))
            for variable in free:
                if (
                    outer
                    and isinstance(variable, Variable)
                    and all(e.position != loop for e in variable.exposures)
                ):
                    variable.exposures += (Exposure(name, loop, outer),)
