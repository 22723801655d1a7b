"""Rejects template arguments that llvm-tblgen would let a loop variable capture.

llvm-tblgen substitutes arguments by name. So in `foreach i = ... in defm : M<list, i>`, a `foreach i = list`
inside M gives the second argument the value of the inner `i`. patsel would compute another value than llvm-
tblgen, so it reports an error. A loop over a literal is safe: llvm-tblgen unrolls it first.
"""

from patsel.diagnostics import Note
from patsel.tablegen.expr import USES_SLOTS, CapturingLoop, Expr, Variable
from patsel.tablegen.parse.parser import Parser


def free_variables(expr: Expr, found: set[Variable | str]) -> set[Variable | str]:
    """Add the expression's variables to `found`, and the names of its fields and `foreach` variables."""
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


def record_loop(p: Parser, name: str, position: int, items: Expr, body_start: int) -> None:
    """Add the loop that was just parsed to `used_in_loops` of each variable that its body mentions."""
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
            variable.used_in_loops += (CapturingLoop(name, position, sources),)


def check_arguments(p: Parser, given: dict[Variable, Expr], position: int) -> None:
    for parameter, expr in given.items():
        if not parameter.used_in_loops or not expr.uses:
            continue
        free = free_variables(expr, set())
        for name, loop, sources in parameter.used_in_loops:
            if name in free:
                message = (
                    f"llvm-tblgen would take the '{name}' in argument '{parameter.name}' for another '{name}'"
                )
                note = Note("the other is declared here; rename one of them", p.sources.span(loop))
                raise p.error(message, position, note)
            # While the loop's list is unknown, the loop may also capture the enclosing template's arguments.
            pending: set[Variable | str] = set()
            for source in sources & given.keys():
                if not _is_literal(given[source]):
                    free_variables(given[source], pending)
            outer = frozenset(source for source in pending if isinstance(source, Variable))
            for variable in free if outer else ():
                if isinstance(variable, Variable) and all(e.position != loop for e in variable.used_in_loops):
                    variable.used_in_loops += (CapturingLoop(name, loop, outer),)
