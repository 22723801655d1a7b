"""Which variable an expression names or may change, and the checks on its order of evaluation."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

from patsel.cxx import containers, integers, operators
from patsel.cxx.apint import MUTATORS
from patsel.cxx.conversions import coerce
from patsel.cxx.integers import constant
from patsel.cxx.names import unqualified
from patsel.cxx.run import Run
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    NULL,
    APInt,
    CxxValue,
    Items,
    Place,
    Query,
    Snapshot,
    Untranslatable,
    type_of,
)
from patsel.terms import FALSE

_MUTATORS = MUTATORS | containers.MUTATORS
# The methods and the functions that return a reference to their object's part, or to an argument.
_ELEMENT_GETTERS = ("front", "back", "value")
_PASSING_ON = ("min", "max", "move", "ArrayRef")
_PAIR = ("first", "second")


class PlaceEvaluator(ABC):
    def __init__(self, run: Run) -> None:
        self.run = run

    @abstractmethod
    def evaluate(self, node: Syntax) -> CxxValue: ...

    def unordered(self, nodes: Sequence[Syntax], evaluate: Callable[[Syntax], Any]) -> list[Any]:
        """Evaluate operands whose order C++ leaves open. So none may change a variable that another uses."""
        if len(nodes) < 2 or not any(map(_may_write, nodes)):
            return [*map(evaluate, nodes)]
        run, outer = self.run, self.run.accesses
        log = run.accesses = []
        values, ends = [], [0]
        try:
            for node in nodes:
                values.append(evaluate(node))
                ends.append(len(log))
        finally:
            run.accesses = outer
        for start, end in pairwise(ends) if any(map(itemgetter(1), log)) else ():
            written = {variable for variable, wrote in log[start:end] if wrote}
            if not written.isdisjoint(map(itemgetter(0), log[:start] + log[end:])):
                raise Untranslatable(
                    "changes a variable inside a larger expression that uses it; make that a statement"
                )
        if outer is not None:
            outer += log
        return values

    def repeatable(self, node: Syntax) -> CxxValue:
        """Evaluate an expression that may be evaluated again, and so mustn't change a variable."""
        if not _may_write(node):
            return self.evaluate(node)
        before = [(variable, variable.value) for variable in self.run.variables()]
        value = self.evaluate(node)
        if any(variable.value != then for variable, then in before):
            raise Untranslatable(
                f"{node.quoted} changes a variable in an index or a size; make that a statement"
            )
        return value

    def sources(self, node: Syntax) -> Snapshot:
        """The variables to which a reference to this expression may refer, with their values."""
        found: Snapshot = ()
        for name in _referents(node):
            if place := self.run.find(name):
                found += (place.variable, place.variable.value), *place.variable.sources
        return found

    def operands(self, *nodes: Syntax) -> list[CxxValue]:
        return self.unordered(nodes, self.evaluate)

    def place(self, node: Syntax) -> Place | None:
        """The local variable, or the part of one, that an expression names."""
        match node.kind:
            case "identifier" | "type_identifier":
                return self.run.find(node.text)
            case "parenthesized_expression" if len(node.children) == 1:
                return self.place(node.children[0])
            case "pointer_expression" if node["operator"].text == "*" and self.place(node["argument"]):
                pointer = self.evaluate(node["argument"])
                if pointer == NULL:
                    self.run.require(FALSE, "follows a null pointer")
                return pointer if isinstance(pointer, Place) else None
            case "subscript_expression" | "field_expression" if whole := self.place(node["argument"]):
                index = self._index(node, whole)
                return None if index is None else Place(whole.variable, (*whole.indices, index))
        return None

    def _index(self, node: Syntax, whole: Place) -> int | None:
        if not isinstance(items := self.run.read(node["argument"].text, whole), Items):
            return None
        if node.kind == "field_expression":
            fields = items.struct.fields if items.struct else _PAIR
            return fields.index(node["field"].text) if node["field"].text in fields else None
        if len(node["indices"].children) != 1:
            raise node.unsupported()
        # An index with an effect would be evaluated twice if it turned out to name no place.
        index = integers.integer(self.repeatable(node["indices"].children[0]))
        return constant(index, "") if index.term.is_const else None

    def target(self, node: Syntax) -> Place:
        place = self.place(node)
        if place is None:
            raise Untranslatable(
                f"changes {node.quoted}, which is not a local variable or a fixed element of one"
            )
        return place

    def store(self, name: str, place: Place, value: CxxValue) -> CxxValue:
        """Assign, with the conversion that the place's type implies."""
        type = place.type
        if type == "auto" and place.variable.value is not None:
            before = self.run.read(name, place)
            if isinstance(before, APInt) != isinstance(value, APInt):
                raise Untranslatable(f"assigns a value of another class to `{name}`")
            if isinstance(before, Query):
                raise Untranslatable(f"assigns to `{name}`, whose type isn't known")
            type = type_of(before)
        value = coerce(type, value)
        self.run.write(place, value)
        return value


def _only_reads(method: str) -> bool:
    return operators.is_modelled_method(method) and method not in _MUTATORS


@functools.lru_cache(maxsize=1 << 14)
def _may_write(node: Syntax) -> bool:
    """Whether evaluating it may change a variable. A model given no variable does only as a mutator."""
    if node.kind in ("assignment_expression", "update_expression"):
        return True
    if node.kind == "call_expression":
        callee = node["function"]
        is_method = callee.kind == "field_expression" and _only_reads(callee["field"].text)
        if not is_method or any(each.kind != "number_literal" for each in node["arguments"].children):
            return True
    return any(map(_may_write, node.children))


@functools.lru_cache(maxsize=1 << 14)
def _referents(node: Syntax) -> tuple[str, ...]:
    """The names of which an expression may denote the whole or a part, and not only give the value."""
    inner: Sequence[Syntax] = ()
    match node.kind:
        case "identifier" | "type_identifier":
            return (node.text,)
        case "conditional_expression":
            inner = node.children[1:]
        case "parenthesized_expression" | "comma_expression":
            inner = node.children[-1:]
        case "cast_expression" if node["type"].words[-1] == "&":
            inner = [node["value"]]
        case "call_expression" if node["function"].text.endswith("&>"):  # A cast to a reference.
            inner = node["arguments"].children
        case "assignment_expression":
            inner = [node["left"]]
        case "subscript_expression" | "field_expression" | "pointer_expression" | "update_expression":
            inner = [] if node.words[-1] in ("++", "--") else [node["argument"]]
        case "call_expression" if node["function"].kind == "field_expression":
            inner = [node["function"]] if node["function"]["field"].text in _ELEMENT_GETTERS else []
        case "call_expression" if unqualified(node["function"].text).partition("<")[0] in _PASSING_ON:
            inner = node["arguments"].children
    return tuple(name for each in inner for name in _referents(each))
