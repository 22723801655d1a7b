"""Parses template arguments, and `Class<args>` as a value."""

from patsel.diagnostics import Note
from patsel.tablegen.classes import Template, describe
from patsel.tablegen.expr import USES_RECORD, Expr, Variable, coerce, operation
from patsel.tablegen.instances import Instance
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.types import parse_class_name
from patsel.tablegen.types import UNSET

# A parameter, its value, and the parameter's name if the argument is named.
Argument = tuple[Variable, Expr, str]


def parse_instance(p: Parser) -> Expr:
    start = p.at
    cls = parse_class_name(p)
    arguments = parse_arguments(p, cls, start)
    parameters, args, written = zip(*arguments, strict=True) if arguments else ((), (), ())
    slots = tuple([parameter.slot for parameter in parameters])
    expr = operation("instance", cls.body.type, Instance(p.session, cls, slots, written, start), args)
    p.scope.instantiates |= cls.instantiates
    if cls.complete:
        expr = p.fold(expr, start)
    else:
        expr.uses |= USES_RECORD  # Prevents folding: the class is still being parsed.
    if expr.op != "const":
        p.scope.instantiates.add(cls)
    return expr


def parse_arguments(p: Parser, template: Template, start: int, unchecked: bool = False) -> list[Argument]:
    """Parse an optional `<a, name = b>`. With `unchecked`, any record is accepted for a record or a dag."""
    tokens = p.tokens
    given: list[Argument] = []
    if tokens[p.at] == "<":
        p.at += 1
        parameters = iter(template.parameters.values())
        name = ""
        while tokens[p.at] != ">" or given:
            position = p.at
            parameter = next(parameters, None)
            if parameter is None:
                raise p.error(
                    f"too many arguments: '{template.name}' takes {len(given)}", None, _declared(p, template)
                )
            if tokens[position] and tokens[position + 1] == "=":
                name = _argument_name(p)
                parameter = _named_parameter(p, template, name, given, start)
                position = p.at
            elif name:
                raise p.error("an argument without a name follows a named one")
            value = p.value(parameter.type)
            if name and value.type is UNSET:
                raise p.error(f"the named argument '{name}' can't be '?'", position)
            expr = value if value.type is parameter.type else coerce(value, parameter.type)
            takes_any_record = unchecked and parameter.type.kind in ("record", "dag")
            if expr is None and takes_any_record and value.type.kind == "record":
                expr = value
            if expr is None:
                message = f"argument '{parameter.name}' of '{template.name}' needs type '{parameter.type}'"
                raise p.error(f"{message}, but {describe(value)}", position, _declared(p, template))
            given.append((parameter, expr, name))
            if tokens[p.at] != ",":
                break
            p.at += 1
        if tokens[p.at] != ">":
            raise p.expected("',' or '>'")
        p.at += 1
    if template.required and len(given) < len(template.parameters):
        supplied = [parameter for parameter, _, _ in given]
        for parameter in template.required:
            if parameter not in supplied:
                message = f"argument '{parameter.name}' of '{template.name}' is missing"
                raise p.error(message, start, _declared(p, template))
    return given


def _argument_name(p: Parser) -> str:
    token = p.tokens[p.at]
    if len(token) > 2 and token[0] == '"':
        p.at += 1
        return token[1:-1]
    return p.name("the name of an argument")


def _named_parameter(p: Parser, template: Template, name: str, given: list[Argument], start: int) -> Variable:
    parameter = template.parameters.get(name)
    if parameter is None:
        message = f"'{template.name}' has no argument '{name}'"
        raise p.error(message, p.at - 1, _declared(p, template))
    if any(parameter is other for other, _, _ in given):
        raise p.error(f"argument '{name}' is given twice", start)
    p.at += 1
    return parameter


def _declared(p: Parser, template: Template) -> Note:
    return Note(f"'{template.name}' is declared here", p.sources.span(template.position))
