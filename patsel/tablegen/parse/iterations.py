"""`!foreach`, `!filter`, `!sort` and `!foldl`: the operators that bind variables."""

from patsel.tablegen.classes import describe
from patsel.tablegen.expr import FIRST_LOCAL, Expr, Local, operation
from patsel.tablegen.parse.captures import record_loop
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.signatures import NUMBERS, SIZED
from patsel.tablegen.types import DAG, UNSET, Type, converts


def parse_operand(p: Parser, name: str, kinds: tuple[str, ...], wanted: Type | None = None) -> Expr:
    position = p.at
    expr = p.value(wanted)
    if kinds and expr.type.kind not in kinds:
        raise p.error(f"{name} needs {' or '.join(kinds)} here, but {describe(expr)}", position)
    return expr


def _local_name(p: Parser) -> str:
    name = p.name("the name of a variable")
    if name in p.scope.locals or (p.scope.body and name in p.scope.body.type.fields):
        raise p.error(f"'{name}' is already defined", p.at - 1)
    p.expect(",")
    return name


def _iteration(
    p: Parser, op: str, args: list[Expr], variables: list[tuple[str, Type]], wanted: Type | None, start: int
) -> Expr:
    """Parse the body, with the element's variable in scope, and for `!foldl` the accumulator's."""
    cells, outer = [Local(""), Local("")], p.scope.locals
    first_flag = FIRST_LOCAL << len(outer)
    p.scope.locals = dict(outer)
    for cell, (name, type) in zip(cells, variables, strict=False):
        cell.name = name
        p.scope.locals.setdefault(name, Expr("local", type, cell, first_flag))
    body_start = p.at
    body = p.value(wanted)
    p.scope.locals = outer
    for name, _ in variables:
        record_loop(p, name, p.tokens.index(name, start), args[0], body_start)
    p.expect(")")
    expr = operation(op, body.type, (p.session, *cells), (args[0], body, *args[1:]))
    expr.uses &= first_flag - 1
    return expr


def parse_foreach(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    variable = _local_name(p)
    source = parse_operand(p, name, ("list", "dag") if name == "!foreach" else ("list",))
    p.expect(",")
    if wanted and wanted.kind != source.type.kind:
        raise p.error(f"expected type '{wanted}', but this {name} gives a {source.type.kind}", start)
    maps_list = name == "!foreach" and source.type is not DAG
    element = wanted.element if wanted and maps_list else None
    expr = _iteration(p, name[1:], [source], [(variable, source.type.element)], element, start)
    if name == "!sort" and expr.type.kind not in (*NUMBERS, "string"):
        raise p.error(f"{name} needs a number or a string as its key, not '{expr.type}'", p.at - 1)
    if maps_list and expr.type is UNSET:
        raise p.error(f"the type of this {name} is unknown")
    expr.type = expr.type.list() if maps_list else source.type
    return p.fold(expr, start)


def parse_foldl(p: Parser, name: str, wanted: Type | None, start: int) -> Expr:
    p.expect("(")
    first = parse_operand(p, name, (*NUMBERS, *SIZED, "record"))
    p.expect(",")
    source = parse_operand(p, name, ("list",))
    p.expect(",")
    total, item = _local_name(p), _local_name(p)
    expr = _iteration(
        p, "foldl", [source, first], [(item, source.type.element), (total, first.type)], None, start
    )
    if not converts(expr.type, first.type):
        raise p.error(
            f"{name} starts with type '{first.type}', but its step gives type '{expr.type}'", p.at - 1
        )
    expr.type = first.type
    return p.fold(expr, start)
