"""Parses the parts of classes and defs: parameters, parents, declarations and `let`s."""

from collections.abc import Mapping

from patsel.diagnostics import Note
from patsel.tablegen.classes import Assertion, Body, Let, Origin, Template, describe
from patsel.tablegen.convert import finalizer
from patsel.tablegen.expr import NOTHING, USES_NAME, Expr, Thunk, Variable, coerce
from patsel.tablegen.parse import suffixes
from patsel.tablegen.parse.parents import parse_parent
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.spellings import suggest
from patsel.tablegen.parse.types import parse_type
from patsel.tablegen.types import Field, bits
from patsel.tablegen.values import Bits, EvalError


def parse_parameters(p: Parser, template: Template, shared: bool) -> None:
    """`<type name = default, ...>`. The slots of a multiclass are `shared` by its records."""
    if not p.accept("<"):
        return
    while not template.parameters or p.accept(","):
        start = p.at
        p.accept("field")
        type = parse_type(p)
        name = _declared_name(p)
        if name in template.parameters:
            raise p.error(f"there is already an argument '{name}'", start)
        default = NOTHING
        if p.accept("="):
            position = p.at
            written = p.value(type)
            if not (converted := coerce(written, type)):
                raise p.error(f"argument '{name}' needs type '{type}', but {describe(written)}", position)
            default = converted
        variable = Variable(name, type, p.scope.level, len(template.frame), p.session if shared else None)
        template.parameters[name] = variable
        template.frame.append(default.detail if default.op == "const" else Thunk(default, own=True))
        if default.op == "const" and _has_unset(default.detail):
            template.required.append(variable)
        if shared:
            p.scope.variables[name] = variable
    p.expect(">")


def _declared_name(p: Parser) -> str:
    name = p.name("a name")
    if name == "NAME":
        raise p.error("'NAME' is reserved", p.at - 1)
    return name


def parse_record_body(p: Parser, body: Body) -> None:
    """Parse the parents and the body of a class or def, and apply the enclosing `let`s."""
    separator = ":"
    while p.tokens[p.at] == separator:
        p.at += 1
        separator = ","
        parent = parse_parent(p, len(body.frame))
        try:
            body.inherit(parent, p.session.inheritance_cache)
        except EvalError as failure:
            raise p.error(str(failure), parent.position) from None
    for let in p.scope.lets:
        _assign(p, body, let)
    if p.accept(";"):
        return
    if not p.accept("{"):
        raise p.expected("'{' or ';'")
    while (token := p.tokens[p.at]) != "}":
        if token == "let":
            _let(p, body)
        elif token == "defvar":
            _body_defvar(p, body)
        elif token in ("assert", "dump"):
            body.checks += (parse_check(p),)
        else:
            _declaration(p, body)
    p.at += 1
    p.scope.body_variables = {}
    if p.tokens[p.at] == ";":
        raise p.error("a ';' must not follow the closing '}'")


def _assign(p: Parser, body: Body, let: Let) -> None:
    try:
        body.assign(let, p.scope.level)
    except EvalError as failure:
        notes = [] if let.name in body.type.fields else suggest(let.name, body.type.fields)
        if let.position < body.position:
            notes.append(Note("applied to this definition", p.sources.span(body.position)))
        raise p.error(str(failure), let.position, *notes) from None


def parse_let_target(p: Parser, brackets: Mapping[str, str]) -> tuple[str, str, tuple[int, ...], int]:
    """Parse a `let` through its `=`. Return the mode, the field's name, the bit indices and the position."""
    mode = ""
    if p.tokens[p.at] in ("append", "prepend") and p.tokens[p.at + 1] not in ("=", *brackets):
        mode = p.name("a mode")
    position = p.at
    name = p.name("the name of a field")
    closing = brackets.get(p.tokens[p.at])
    if closing and mode:
        raise p.error(f"can't {mode} to some bits of a field")
    indices = suffixes.parse_ranges(p, closing)[::-1] if closing else ()
    p.expect("=")
    return mode, name, indices, position


def _let(p: Parser, body: Body) -> None:
    p.at += 1
    mode, name, indices, position = parse_let_target(p, {"{": "}"})
    value = NOTHING
    if field := body.type.fields.get(name):
        value = p.value(bits(len(indices)) if indices else field.type)
        p.expect(";")
    _assign(p, body, Let(name, indices, value, p.scope.level, position, mode))


def _declaration(p: Parser, body: Body) -> None:
    may_be_unresolved = p.accept("field")
    type = parse_type(p)
    position = p.at
    name = _declared_name(p)
    if name in p.scope.body_variables:
        raise p.error(f"there is already a variable '{name}'", position)
    actual = body.declare(name, Field(type, may_be_unresolved))
    if p.accept("="):
        position = p.at
        _assign(p, body, Let(name, (), p.value(type), p.scope.level, position))
    else:
        body.origins[name] = Origin(NOTHING, position, finalizer(actual))
    p.expect(";")


def _body_defvar(p: Parser, body: Body) -> None:
    p.at += 1
    name = p.tokens[p.at]
    if name in p.scope.body_variables or name in body.type.fields:
        raise p.error(f"there is already a {'field' if name in body.type.fields else 'variable'} '{name}'")
    p.scope.body_variables[name] = parse_defvar(p, shared=False)


def parse_defvar(p: Parser, shared: bool) -> Variable | Expr:
    """`name = value;`. A value that needs a frame gets a slot in it, so that it is computed once."""
    name = p.name("the name of a variable")
    p.expect("=")
    value = p.value()
    p.expect(";")
    if not value.uses or value.op in ("field", "name"):
        return value
    if value.op == "var":
        alias: Variable = value.detail[0]
        return alias
    counter = p.session if shared else None
    variable = Variable(name, value.type, p.scope.level, len(p.scope.frame), counter, value.uses & USES_NAME)
    variable.value = value
    p.scope.frame.append(Thunk(value, own=True))
    return variable


def parse_check(p: Parser) -> Assertion:
    """`assert condition, message;` or `dump message;`."""
    position, condition = p.at, None
    p.at += 1
    if p.tokens[position] == "assert":
        position = p.at
        condition = p.value()
        p.expect(",")
    message = p.value()
    p.expect(";")
    return Assertion(condition, message, position)


def _has_unset(value: object) -> bool:
    """Whether a value contains `?`. A parameter with such a default is still required."""
    if type(value) is Bits:
        value = value.partial or ()
    return value is None or (type(value) is tuple and any(map(_has_unset, value)))
