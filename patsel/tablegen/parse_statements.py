"""Statements. Those at the top level run as soon as they are read, since later names depend on them."""

from collections.abc import Callable

from patsel.diagnostics import Note
from patsel.tablegen import limits
from patsel.tablegen.captures import expose
from patsel.tablegen.classes import Let
from patsel.tablegen.expr import Expr, Variable
from patsel.tablegen.parse_definitions import DefinitionParser
from patsel.tablegen.statements import (
    Assert,
    Foreach,
    If,
)
from patsel.tablegen.types import INT, is_a


class Parser(DefinitionParser):
    def read(self) -> None:
        while self.tokens[self.at]:
            self._statement()
        if self.lexer_failure:
            raise self.lexer_failure

    def _statement(self) -> None:
        parse = _STATEMENTS.get(self.tokens[self.at])
        if parse is None:
            raise self.expected("a statement such as 'def', 'class' or 'let'")
        self.nesting += 1
        if self.nesting > limits.NESTING:
            raise self.too_nested()
        if self._collected is None and self.makes:
            self.makes = set()
        parse(self)
        self.nesting -= 1

    def _block(self) -> None:
        """One statement, or several in braces."""
        start = self.at
        if not self.accept("{"):
            self._statement()
            return
        while not self.accept("}"):
            if self.tokens[self.at] not in _STATEMENTS:
                raise self.expected(
                    "a statement or '}'", Note("the block starts here", self.sources.span(start))
                )
            self._statement()

    def _foreach_statement(self) -> None:
        position = self.at
        self.at += 1
        name = self.name("the name of a variable")
        self.expect("=")
        if self.tokens[self.at] == "{":
            items = Expr("const", INT.list(), self.ranges("}"))
        elif (items := self.value()).type.kind != "list":
            items = Expr("const", INT.list(), self.range_piece(items))
        self.expect("in")
        loop = Foreach(name, items, [None, None, None], [], position)
        with self._scope(loop.statements, loop.frame):
            variable = self.variables[name] = Variable(name, items.type.element, self.level, 2, None)
            variable.is_loop = True
            body_start = self.at
            self._block()
        if self._own_name:
            expose(self, name, position + 1, items, body_start)
        self._emit(loop)

    def _if_statement(self) -> None:
        position = self.at
        self.at += 1
        statement = If(self.value(), [], [], position)
        self.expect("then")
        with self._scope(statement.then):
            self._block()
        if self._collected is None:
            # The `else` is read after the `then` has run, and may name its records.
            self._emit(statement)
            statement = If(statement.condition, [], [], position)
        if self.accept("else"):
            with self._scope(statement.otherwise):
                self._block()
        self._emit(statement)

    def _let_statement(self) -> None:
        outer = self.lets
        lets: list[Let] = []
        while self.accept("," if lets else "let"):
            # Up to LLVM 22, the bits stand in angle brackets here.
            mode, name, indices, position = self.let_target({"{": "}", "<": ">"})
            lets.append(Let(name, indices, self.value(), self.level, position, mode))
        self.expect("in")
        self.lets += tuple(lets)
        if self.tokens[self.at] == "{":
            with self._scope(self._collected):
                self._block()
        else:
            self._statement()
        self.lets = outer

    def _new_global(self) -> str:
        name = self.tokens[self.at]
        if self.global_value(name):
            raise self.error(f"there is already a def or global variable '{name}'")
        return name

    def _defvar(self) -> None:
        self.at += 1
        if self._outermost:
            name = self._new_global()
            value = self.defvar_value(shared=True)
            assert isinstance(value, Expr)
            self.globals[name] = value
            return
        name = self.tokens[self.at]
        if name in self.declared:
            raise self.error(f"there is already a variable '{name}'")
        self.variables[name] = self.defvar_value(shared=True)
        self.declared.add(name)

    def _defset(self) -> None:
        if self._own_name:
            raise self.error("a defset can't be defined inside a multiclass")
        self.at += 1
        position = self.at
        type = self.type()
        if type.kind != "list":
            raise self.error(f"a defset must be a list, not a '{type}'", position)
        name = self._new_global()
        self.name("the name of the defset")
        self.expect("=")
        if self.tokens[self.at] != "{":
            raise self.expected("'{'")
        first = len(self.session.records)
        self._block()
        members = tuple([record for record in self.session.records[first:] if not record.depth])
        for record in members:
            if not is_a(record.type, type.element):
                note = Note("the defset is declared here", self.sources.span(position))
                raise record.error(
                    f"'{record.name}' is in a defset of '{type.element}', but is not one", note
                )
        self.globals[name] = Expr("const", type, members)

    def _deftype(self) -> None:
        self.at += 1
        name = self.name("the name of a type")
        if name in self.aliases or name in self.session.classes:
            raise self.error(f"there is already a type '{name}'", self.at - 1)
        self.expect("=")
        type = self.type()
        if type.kind == "record":
            raise self.error(f"a deftype can't name the class '{type}'", self.at - 1)
        self.aliases[name] = type
        self.expect(";")

    def _check(self) -> None:
        self._emit(Assert(self.check()))


_STATEMENTS: dict[str, Callable[[Parser], None]] = {
    "assert": Parser._check,
    "class": Parser._class,
    "def": Parser._def,
    "defm": Parser._defm,
    "defset": Parser._defset,
    "deftype": Parser._deftype,
    "defvar": Parser._defvar,
    "dump": Parser._check,
    "foreach": Parser._foreach_statement,
    "if": Parser._if_statement,
    "let": Parser._let_statement,
    "multiclass": Parser._multiclass,
}
