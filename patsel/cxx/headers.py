"""The values of a header's enumerators, and of its getters that return one expression."""

import functools
import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

from patsel.cxx.definitions import Definition, Definitions
from patsel.cxx.integers import COMPARISONS, WRAPPING
from patsel.cxx.syntax import Syntax, parse_expression
from patsel.cxx.values import Untranslatable

# Returns the value of a data member, or of a generated getter ("name()"). None if it is unknown.
Members = Callable[[str], int | None]

_GETTER = re.compile(r"(?!.*\bvirtual\b)[\w :]*? \( \) const (?:override |final )*\{ return ([^;]*) ; \}")
_ENUM_CAST = re.compile(r"^\( [A-Z]\w* \) (?=\w+$)")
_NUMBER = re.compile(r"(0|[1-9]\d*|0x[\da-f]+|0b[01]+)[ul]*")
_OPERATORS: dict[str, Callable[..., Any]] = {
    **WRAPPING,
    **{symbol: getattr(operator, name) for symbol, name in COMPARISONS.items()},
    "<<": lambda value, count: value << count if count < 31 else -1,
}


@functools.cache
def _parsed(code: str) -> Syntax | None:
    try:
        return parse_expression(code)
    except Untranslatable:
        return None


class Header:
    """Evaluates a header's constants. A value outside 0...2**31-1 depends on its type, so is unknown."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions.by_name
        self._enumerators: dict[Definition, int | None] = {}
        self._answers: dict[tuple[str, Members], int | None] = {}
        self.getters: dict[str, str] = {}  # The returned expression, by getter.
        for name, found in self._definitions.items():
            if len(found) == 1 and (getter := _GETTER.fullmatch(" ".join(found[0].words))):
                self.getters[name] = _ENUM_CAST.sub("", getter[1])

    def constants(self) -> Iterator[tuple[str, int]]:
        """Each enumerator whose value is known, by its name inside `llvm`."""
        for found in self._definitions.values():
            for each in found:
                if each.value and (value := self._enumerator(each)) is not None:
                    yield _qualified(each).removeprefix("llvm::"), value

    def answer(self, getter: str, members: Members) -> int | None:
        if getter not in self.getters:
            return None if getter in self._definitions else members(f"{getter}()")
        if (getter, members) not in self._answers:
            self._answers[getter, members] = None  # Stops infinite recursion.
            self._answers[getter, members] = self.value(self.getters[getter], members)
        return self._answers[getter, members]

    def value(self, code: str, members: Members, scope: tuple[str, ...] = ()) -> int | None:
        def evaluate(node: Syntax) -> int | None:
            match node.kind:
                case "parenthesized_expression" if len(node.children) == 1:
                    return evaluate(node.children[0])
                case "true" | "false":
                    return int(node.kind == "true")
                case "number_literal" if number := _NUMBER.fullmatch(node.text.lower()):
                    return _in_range(int(number[1], 0))
                case "identifier" | "qualified_identifier":
                    enumerator = self._find(node.text, scope)
                    return self._enumerator(enumerator) if enumerator else members(node.text)
                case "call_expression" if not node["arguments"].children:
                    return self.answer(node["function"].text, members)
                case "unary_expression" if node["operator"].text == "!":
                    operand = evaluate(node["argument"])
                    return None if operand is None else int(not operand)
                case "binary_expression":
                    return _binary(node["operator"].text, evaluate(node["left"]), evaluate(node["right"]))
                case "conditional_expression" if (test := evaluate(node["condition"])) is not None:
                    return evaluate(node["consequence" if test else "alternative"])
            return None

        tree = _parsed(code)
        try:
            return evaluate(tree) if tree else None
        except (Untranslatable, RecursionError):
            return None

    def _find(self, name: str, scope: tuple[str, ...]) -> Definition | None:
        found = [each for each in self._definitions.get(name.rpartition("::")[2], ()) if each.value]
        if len(found) > 1:
            named = [each for each in found if "::" in name and _qualified(each).endswith(f"::{name}")]
            found = named if "::" in name else [each for each in found if each.scope == scope]
        return found[0] if len(found) == 1 else None

    def _enumerator(self, definition: Definition) -> int | None:
        if definition not in self._enumerators:
            self._enumerators[definition] = None  # Stops infinite recursion.
            self._enumerators[definition] = self.value(definition.value, lambda name: None, definition.scope)
        return self._enumerators[definition]


def _qualified(definition: Definition) -> str:
    return "::".join(filter(None, (*definition.scope, definition.name)))


def _in_range(value: int) -> int | None:
    return value if 0 <= value < 1 << 31 else None


def _binary(op: str, left: int | None, right: int | None) -> int | None:
    if op in ("&&", "||"):
        decisive = op == "||"
        if any(side is not None and bool(side) is decisive for side in (left, right)):
            return int(decisive)
        return None if left is None or right is None else int(not decisive)
    if left is None or right is None or op not in _OPERATORS:
        return None
    return _in_range(int(_OPERATORS[op](left, right)))
