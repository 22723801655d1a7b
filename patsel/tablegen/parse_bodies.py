"""What classes and defs are made of: parameters, parents, declarations and `let`s."""

from collections.abc import Mapping

from patsel.diagnostics import Note
from patsel.tablegen.captures import check_arguments
from patsel.tablegen.classes import Body, Check, Let, Origin, Parent, Template, describe
from patsel.tablegen.convert import settlement
from patsel.tablegen.cursor import suggest
from patsel.tablegen.expr import NOTHING, USES_NAME, Expr, Frame, Thunk, Variable, coerce
from patsel.tablegen.parse_operators import OperatorParser
from patsel.tablegen.types import Field, bits
from patsel.tablegen.values import Bits, Failure


class BodyParser(OperatorParser):
    # The enclosing `let ... in`, outermost first.
    lets: tuple[Let, ...] = ()

    def parameters(self, template: Template, shared: bool) -> None:
        """`<type name = default, ...>`. The slots of a multiclass are `shared` by its records."""
        if not self.accept("<"):
            return
        while not template.parameters or self.accept(","):
            start = self.at
            self.accept("field")
            type = self.type()
            name = self._declared_name()
            if name in template.parameters:
                raise self.error(f"there is already an argument '{name}'", start)
            default = NOTHING
            if self.accept("="):
                position = self.at
                written = self.value(type)
                if not (converted := coerce(written, type)):
                    raise self.error(
                        f"argument '{name}' needs type '{type}', but {describe(written)}", position
                    )
                default = converted
            variable = Variable(name, type, self.level, len(template.frame), self.session if shared else None)
            template.parameters[name] = variable
            template.frame.append(default.detail if default.op == "const" else Thunk(default, own=True))
            if default.op == "const" and _has_unset(default.detail):
                template.required.append(variable)
            if shared:
                self.variables[name] = variable
        self.expect(">")

    def _declared_name(self) -> str:
        name = self.name("a name")
        if name == "NAME":
            raise self.error("'NAME' is reserved", self.at - 1)
        return name

    def bound_frame(self, template: Template, start: int, unchecked: bool = False) -> Frame:
        """Read the arguments, and return what the frames of this use of the template start as."""
        arguments = self.arguments(template, start, unchecked)
        frame, exposed = template.frame.copy(), False
        for parameter, expr, _ in arguments:
            frame[parameter.slot] = expr.detail if expr.op == "const" else Thunk(expr, own=False)
            if parameter.exposures and expr.uses:
                exposed = True
        if exposed:
            check_arguments(self, {parameter: expr for parameter, expr, _ in arguments}, start)
        if template.makes:
            self.makes |= template.makes
        return frame

    def parent(self, slot: int) -> Parent:
        start = self.at
        cls = self.class_named()
        if self.cls and cls.timely:
            self.cls.timely = True
        return Parent(cls.body, self.bound_frame(cls, start), start, slot)

    def record_body(self, body: Body) -> None:
        """All that follows the name and the parameters."""
        separator = ":"
        while self.accept(separator):
            separator = ","
            parent = self.parent(len(body.frame))
            try:
                body.inherit(parent, self.session.inheritances)
            except Failure as failure:
                raise self.error(str(failure), parent.position) from None
        for let in self.lets:
            self._assign(body, let)
        if self.accept(";"):
            return
        if not self.accept("{"):
            raise self.expected("'{' or ';'")
        while (token := self.tokens[self.at]) != "}":
            if token == "let":
                self._let(body)
            elif token == "defvar":
                self._body_defvar(body)
            elif token in ("assert", "dump"):
                body.checks += (self.check(),)
            else:
                self._declaration(body)
        self.at += 1
        self.body_variables = {}
        if self.tokens[self.at] == ";":
            raise self.error("a ';' must not follow the closing '}'")

    def _assign(self, body: Body, let: Let) -> None:
        try:
            body.assign(let, self.level)
        except Failure as failure:
            notes = [] if let.name in body.type.fields else suggest(let.name, body.type.fields)
            if let.position < body.position:
                notes.append(Note("applied to this definition", self.sources.span(body.position)))
            raise self.error(str(failure), let.position, *notes) from None

    def let_target(self, brackets: Mapping[str, str]) -> tuple[str, str, tuple[int, ...], int]:
        """A `let` up to its value: the mode, the field, its bits in one of `brackets`, and its position."""
        mode = ""
        if self.tokens[self.at] in ("append", "prepend") and self.tokens[self.at + 1] not in ("=", *brackets):
            mode = self.name("a mode")
        position = self.at
        name = self.name("the name of a field")
        closing = brackets.get(self.tokens[self.at])
        if closing and mode:
            raise self.error(f"can't {mode} to some bits of a field")
        indices = self.ranges(closing)[::-1] if closing else ()
        self.expect("=")
        return mode, name, indices, position

    def _let(self, body: Body) -> None:
        self.at += 1
        mode, name, indices, position = self.let_target({"{": "}"})
        value = NOTHING
        if field := body.type.fields.get(name):
            value = self.value(bits(len(indices)) if indices else field.type)
            self.expect(";")
        self._assign(body, Let(name, indices, value, self.level, position, mode))

    def _declaration(self, body: Body) -> None:
        loose = self.accept("field")
        type = self.type()
        position = self.at
        name = self._declared_name()
        if name in self.body_variables:
            raise self.error(f"there is already a variable '{name}'", position)
        actual = body.declare(name, Field(type, loose))
        if self.accept("="):
            position = self.at
            self._assign(body, Let(name, (), self.value(type), self.level, position))
        else:
            body.origins[name] = Origin(NOTHING, position, settlement(actual))
        self.expect(";")

    def _body_defvar(self, body: Body) -> None:
        self.at += 1
        name = self.tokens[self.at]
        if name in self.body_variables or name in body.type.fields:
            raise self.error(
                f"there is already a {'field' if name in body.type.fields else 'variable'} '{name}'"
            )
        self.body_variables[name] = self.defvar_value(shared=False)

    def defvar_value(self, shared: bool) -> Variable | Expr:
        """`name = value;`. A value that needs a frame gets a slot in it, so that it is computed once."""
        name = self.name("the name of a variable")
        self.expect("=")
        value = self.value()
        self.expect(";")
        if not value.uses or value.op in ("field", "name"):
            return value
        if value.op == "var":
            alias: Variable = value.detail[0]
            return alias
        clock = self.session if shared else None
        variable = Variable(name, value.type, self.level, len(self.frame), clock, value.uses & USES_NAME)
        variable.value = value
        self.frame.append(Thunk(value, own=True))
        return variable

    def check(self) -> Check:
        """`assert condition, message;` or `dump message;`."""
        position, condition = self.at, None
        self.at += 1
        if self.tokens[position] == "assert":
            position = self.at
            condition = self.value()
            self.expect(",")
        message = self.value()
        self.expect(";")
        return Check(condition, message, position)


def _has_unset(value: object) -> bool:
    """A default with a `?` in it is no default."""
    if type(value) is Bits:
        value = value.partial or ()
    return value is None or (type(value) is tuple and any(map(_has_unset, value)))
