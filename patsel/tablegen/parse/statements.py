"""Statements. Those at the top level run as soon as they are read, since later names depend on them."""

from collections.abc import Callable

from patsel.diagnostics import Note
from patsel.tablegen import limits
from patsel.tablegen.classes import Let
from patsel.tablegen.expr import Expr, Variable
from patsel.tablegen.lexer import Lexer
from patsel.tablegen.outline import Outliner
from patsel.tablegen.parse import bodies, definitions, suffixes
from patsel.tablegen.parse.captures import record_loop
from patsel.tablegen.parse.parser import Parser
from patsel.tablegen.parse.types import parse_type
from patsel.tablegen.parse.values import parse_value
from patsel.tablegen.session import Session
from patsel.tablegen.statements import Assert, Foreach, If
from patsel.tablegen.types import INT, is_a


def parse(lexer: Lexer, session: Session, outliner: Outliner | None) -> None:
    """Parse and run all statements, adding their classes and records to `session`."""
    p = Parser(lexer, session, parse_value)
    p.outliner = outliner
    try:
        while p.tokens[p.at]:
            _statement(p)
    except RecursionError:
        raise p.error(limits.TOO_DEEP, p.at - 1) from None
    del p.value  # Breaks the reference cycle, so that the tokens are freed without the garbage collector.
    if lexer.failure:
        raise lexer.failure


def _statement(p: Parser) -> None:
    parse_statement = _STATEMENTS.get(p.tokens[p.at])
    if parse_statement is None:
        raise p.expected("a statement such as 'def', 'class' or 'let'")
    p.nesting += 1
    if p.nesting > limits.NESTING:
        raise p.too_nested()
    if p.scope.collected is None and p.scope.instantiates:
        p.scope.instantiates = set()
    if p.outliner and p.scope.collected is None and parse_statement is not _let_statement:
        mark = p.outliner.mark(p.at)
        parse_statement(p)
        p.outliner.add(mark, p.at, p.scope.instantiates)
    else:
        parse_statement(p)
    p.nesting -= 1


def _block(p: Parser) -> None:
    """One statement, or several in braces."""
    start = p.at
    if not p.accept("{"):
        _statement(p)
        return
    while p.tokens[p.at] in _STATEMENTS:
        _statement(p)
    if not p.accept("}"):
        raise p.expected("a statement or '}'", Note("the block starts here", p.sources.span(start)))


def _foreach_statement(p: Parser) -> None:
    position = p.at
    p.at += 1
    name = p.name("the name of a variable")
    p.expect("=")
    if p.tokens[p.at] == "{":
        items = Expr("const", INT.list(), suffixes.parse_ranges(p, "}"))
    elif (items := p.value()).type.kind != "list":
        items = Expr("const", INT.list(), suffixes.parse_range(p, items))
    p.expect("in")
    loop = Foreach(name, items, [None, None, None], [], position)
    with p.scope.nested(loop.statements, loop.frame):
        variable = p.scope.variables[name] = Variable(name, items.type.element, p.scope.level, 2, None)
        variable.is_loop = True
        body_start = p.at
        _block(p)
    if p.scope.multiclass_name:
        record_loop(p, name, position + 1, items, body_start)
    definitions.emit(p, loop)


def _if_statement(p: Parser) -> None:
    position = p.at
    p.at += 1
    statement = If(p.value(), [], [], position)
    p.expect("then")
    with p.scope.nested(statement.then):
        _block(p)
    if p.scope.collected is None:
        # The `else` is read after the `then` has run, and may name its records.
        definitions.emit(p, statement)
        statement = If(statement.condition, [], [], position)
    if p.accept("else"):
        with p.scope.nested(statement.otherwise):
            _block(p)
    definitions.emit(p, statement)


def _let_statement(p: Parser) -> None:
    outer, outliner = p.scope.lets, p.outliner if p.scope.collected is None else None
    mark = outliner and outliner.mark(p.at)
    lets: list[Let] = []
    while p.accept("," if lets else "let"):
        # Up to LLVM 22, the bits stand in angle brackets here.
        mode, name, indices, position = bodies.parse_let_target(p, {"{": "}", "<": ">"})
        lets.append(Let(name, indices, p.value(), p.scope.level, position, mode))
    p.expect("in")
    if outliner and mark:
        # A brace is part of the head, since it limits the scope of a `defvar`.
        outliner.add(mark, p.at + (p.tokens[p.at] == "{"), p.scope.instantiates)
    p.scope.lets += tuple(lets)
    if p.tokens[p.at] == "{":
        with p.scope.nested(p.scope.collected):
            _block(p)
    else:
        _statement(p)
    p.scope.lets = outer
    if outliner:
        outliner.leave_let()


def _new_global(p: Parser) -> str:
    name = p.tokens[p.at]
    if p.scope.global_value(name):
        raise p.error(f"there is already a def or global variable '{name}'")
    return name


def _defvar(p: Parser) -> None:
    p.at += 1
    if p.scope.outermost:
        name = _new_global(p)
        value = bodies.parse_defvar(p, shared=True)
        assert isinstance(value, Expr)
        p.scope.globals[name] = value
        return
    name = p.tokens[p.at]
    if name in p.scope.declared:
        raise p.error(f"there is already a variable '{name}'")
    p.scope.variables[name] = bodies.parse_defvar(p, shared=True)
    p.scope.declared.add(name)


def _defset(p: Parser) -> None:
    if p.scope.multiclass_name:
        raise p.error("a defset can't be defined inside a multiclass")
    p.at += 1
    position = p.at
    type = parse_type(p)
    if type.kind != "list":
        raise p.error(f"a defset must be a list, not a '{type}'", position)
    name = _new_global(p)
    p.name("the name of the defset")
    p.expect("=")
    if p.tokens[p.at] != "{":
        raise p.expected("'{'")
    first = len(p.session.records)
    _block(p)
    members = tuple([record for record in p.session.records[first:] if not record.instance_depth])
    for record in members:
        if not is_a(record.type, type.element):
            note = Note("the defset is declared here", p.sources.span(position))
            raise record.error(f"'{record.name}' is in a defset of '{type.element}', but is not one", note)
    p.scope.globals[name] = Expr("const", type, members)


def _deftype(p: Parser) -> None:
    p.at += 1
    name = p.name("the name of a type")
    if name in p.scope.aliases or name in p.session.classes:
        raise p.error(f"there is already a type '{name}'", p.at - 1)
    p.expect("=")
    type = parse_type(p)
    if type.kind == "record":
        raise p.error(f"a deftype can't name the class '{type}'", p.at - 1)
    p.scope.aliases[name] = type
    p.expect(";")


def _check(p: Parser) -> None:
    definitions.emit(p, Assert(bodies.parse_check(p)))


_STATEMENTS: dict[str, Callable[[Parser], None]] = {
    "assert": _check,
    "class": definitions.parse_class,
    "def": definitions.parse_def,
    "defm": definitions.parse_defm,
    "defset": _defset,
    "deftype": _deftype,
    "defvar": _defvar,
    "dump": _check,
    "foreach": _foreach_statement,
    "if": _if_statement,
    "let": _let_statement,
    "multiclass": lambda p: definitions.parse_multiclass(p, _block),
}
