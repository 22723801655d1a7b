"""Prints a rule's source and result, and the content that its id is hashed from."""

from patsel.frontend.expand import fragment_parameters
from patsel.frontend.infer.forms import Form
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.ops import Leaf, Role
from patsel.frontend.records.typesets import TypeSet, members
from patsel.tablegen import Bits, Dag, Record

_MATCHED_BY_NAME = ("SDPatternOperator", "SDNode", "PatFrags", "ComplexPattern", "CondCode", "Register")


def _applied(head: str, operands: list[str], name: str, parenthesize: bool = False) -> str:
    text = f"({head} {', '.join(operands)})" if operands else f"({head})" if parenthesize else head
    return f"{text}:${name}" if name else text


class Printer:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._sources: dict[Form, str] = {}
        self._results: dict[Form, str] = {}
        self._contents: dict[Form, str] = {}
        self._types: dict[tuple[TypeSet, ...], str] = {}

    def source(self, form: Form) -> str:
        text = self._sources.get(form)
        if text is None:
            op = form.op
            if form.name and type(op) is Leaf and op.role not in (Role.CONDITION, Role.REGISTER, Role.SPLAT):
                text = f"${form.name}"
            else:
                text = _applied(
                    op.name,
                    [self._sources.get(child) or self.source(child) for child in form.children],
                    form.name,
                )
            self._sources[form] = text
        return text

    def result(self, form: Form) -> str:
        if form.name:
            return f"${form.name}"
        text = self._results.get(form)
        if text is None:
            operands = [self.result(child) for child in form.children]
            text = self._results[form] = _applied(form.op.name, operands, "", type(form.op) is InstructionOp)
        return text

    def content(self, form: Form) -> str:
        text = self._contents.get(form)
        if text is None:
            types = self._types.get(form.types) or self._spell(form.types)
            text = f"({form.op.content}:{types}${form.name}"
            for child in form.children:
                text += self._contents.get(child) or self.content(child)
            text += ")"
            for call in form.calls:
                text += call.condition.content
            self._contents[form] = text
        return text

    def _spell(self, sets: tuple[TypeSet, ...]) -> str:
        known = self._catalog.types.all
        names = [
            [[known[index].name for index in members(mask)] for mask in each.masks.values()] for each in sets
        ]
        return self._types.setdefault(sets, str(names))

    def written(self, value: object, name: str = "", bound: dict[str, str] | None = None) -> str:
        """Print a dag as written. With `bound`, fragments that have one alternative are inlined."""
        operator: object = value
        args: list[tuple[object, str | None]] = []
        if isinstance(value, Dag):
            operator, name = value.operator, value.name or name
            args = list(zip(value.args, value.names, strict=True))
            if len(args) == 1 and not (isinstance(operator, Record) and not operator.is_a("ValueType")):
                return self.written(args[0][0], args[0][1] or "", bound)
        elif name and not (isinstance(value, Record) and any(map(value.is_a, _MATCHED_BY_NAME))):
            return (bound or {}).get(name, f"${name}")
        if not isinstance(operator, Record):
            number = operator.to_int() if isinstance(operator, Bits) else operator
            return str(number) if isinstance(number, int) else "?"
        operands = [self.written(arg, arg_name or "", bound) for arg, arg_name in args]
        if bound is not None and operator.is_a("PatFrags"):
            bodies = fields.many(operator, "Fragments", Dag, "dags")
            if len(bodies) == 1:
                text = self.written(
                    bodies[0], "", dict(zip(fragment_parameters(operator), operands, strict=True))
                )
                return f"${name}" if name and text.startswith("$") else _applied(text, [], name)
        return _applied(self._catalog.names.of(operator), operands, name, operator.is_a("Instruction"))
