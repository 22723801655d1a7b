"""Template arguments, and `Class<args>` as a value."""

from patsel.diagnostics import Note
from patsel.tablegen.classes import Template, describe
from patsel.tablegen.expr import USES_RECORD, Expr, Variable, coerce
from patsel.tablegen.instances import Instance
from patsel.tablegen.parse_suffixes import SuffixParser
from patsel.tablegen.types import UNSET

# A parameter, its value, and its name if that was written.
Argument = tuple[Variable, Expr, str]


class ArgumentParser(SuffixParser):
    def _instance(self) -> Expr:
        start = self.at
        cls = self.class_named()
        arguments = self.arguments(cls, start)
        slots = tuple([parameter.slot for parameter, _, _ in arguments])
        args = tuple([arg for _, arg, _ in arguments])
        written = tuple([name for _, _, name in arguments])
        expr = Expr("instance", cls.body.type, Instance(self.session, cls, slots, written, start), args)
        self.makes |= cls.makes
        if cls.complete:
            expr = self.fold(expr, start)
        else:
            expr.uses |= USES_RECORD  # Not to be folded: the class lacks some of its fields as yet.
        if expr.op != "const":
            self.makes.add(cls)
        return expr

    def arguments(self, template: Template, start: int, unchecked: bool = False) -> list[Argument]:
        """`<a, name = b>`, if it is there. With `unchecked`, any record will do for a record or a dag."""
        tokens = self.tokens
        given: list[Argument] = []
        if tokens[self.at] == "<":
            self.at += 1
            parameters = iter(template.parameters.values())
            name = ""
            while tokens[self.at] != ">" or given:
                position = self.at
                parameter = next(parameters, None)
                if parameter is None:
                    raise self.error(
                        f"too many arguments: '{template.name}' takes {len(given)}",
                        None,
                        self._declared(template),
                    )
                if tokens[position] and tokens[position + 1] == "=":
                    name = self._argument_name()
                    parameter = self._named_parameter(template, name, given, start)
                    position = self.at
                elif name:
                    raise self.error("an argument without a name follows a named one")
                value = self.value(parameter.type)
                if name and value.type is UNSET:
                    raise self.error(f"the named argument '{name}' can't be '?'", position)
                expr = value if value.type is parameter.type else coerce(value, parameter.type)
                if (
                    expr is None
                    and unchecked
                    and value.type.kind == "record"
                    and parameter.type.kind in ("record", "dag")
                ):
                    expr = value
                if expr is None:
                    message = (
                        f"argument '{parameter.name}' of '{template.name}' needs type '{parameter.type}'"
                    )
                    raise self.error(f"{message}, but {describe(value)}", position, self._declared(template))
                given.append((parameter, expr, name))
                if tokens[self.at] != ",":
                    break
                self.at += 1
            if tokens[self.at] != ">":
                raise self.expected("',' or '>'")
            self.at += 1
        if len(given) < len(template.parameters):
            supplied = [parameter for parameter, _, _ in given]
            for parameter in template.required:
                if parameter not in supplied:
                    message = f"argument '{parameter.name}' of '{template.name}' is missing"
                    raise self.error(message, start, self._declared(template))
        return given

    def _argument_name(self) -> str:
        token = self.tokens[self.at]
        if len(token) > 2 and token[0] == '"':
            self.at += 1
            return token[1:-1]
        return self.name("the name of an argument")

    def _named_parameter(self, template: Template, name: str, given: list[Argument], start: int) -> Variable:
        parameter = template.parameters.get(name)
        if parameter is None:
            message = f"'{template.name}' has no argument '{name}'"
            raise self.error(message, self.at - 1, self._declared(template))
        if any(parameter is other for other, _, _ in given):
            raise self.error(f"argument '{name}' is given twice", start)
        self.at += 1
        return parameter

    def _declared(self, template: Template) -> Note:
        return Note(f"'{template.name}' is declared here", self.sources.span(template.position))
