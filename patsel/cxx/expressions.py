"""Evaluation of C++ expressions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from patsel.cxx import helpers, integers, operators, valuetypes
from patsel.cxx.apint import APINT
from patsel.cxx.integers import constant, number, truth
from patsel.cxx.names import BOOL, CONSTANTS, INT, UINT64, integer_type, read_type, size_of, unqualified
from patsel.cxx.run import Run, Variable
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import DAG, LOWERING, APInt, CxxValue, Int, Name, Operands, Query, Untranslatable
from patsel.terms import FALSE

_QUERY_ROOTS = ("Subtarget", "TM", "MF", "OptLevel")
_LIMIT = re.compile(r"numeric_limits<.*>::(\w+(?:\(\))?)")


class ExpressionEvaluator(ABC):
    def __init__(self, run: Run) -> None:
        self.run = run
        self.namespace = ""  # Of the function that is being inlined.
        # Set inside operands that C++ may evaluate in any order, where assignments are therefore rejected.
        self.unordered = False

    @abstractmethod
    def call(self, node: Syntax) -> CxxValue: ...

    def evaluate(self, node: Syntax) -> CxxValue:
        run = self.run
        run.step()
        match node.kind:
            case "number_literal":
                return integers.literal(node.text)
            case "true" | "false":
                return number(node.kind == "true", BOOL)
            case "char_literal" if len(node.text) == 3:
                return number(ord(node.text[1]), integer_type(["char"]))
            case "null":
                return operators.NULL
            case "identifier" | "type_identifier" | "qualified_identifier":
                return self._name(node)
            case "parenthesized_expression" if len(node.children) == 1:
                return self.evaluate(node.children[0])
            case "comma_expression":
                self.evaluate(node["left"])
                return self.evaluate(node["right"])
            case "unary_expression":
                return operators.unary(run, node["operator"].text, self.evaluate(node["argument"]))
            case "binary_expression":
                return self._binary(node)
            case "conditional_expression":
                condition = truth(self.evaluate(node["condition"]))
                with run.only_if(condition):
                    then = self.evaluate(node["consequence"])
                with run.only_if(~condition):
                    otherwise = self.evaluate(node["alternative"])
                return operators.choose(condition, then, otherwise)
            case "cast_expression":
                type = read_type(self._type_words(node["type"].words))
                return operators.coerce(type, self.evaluate(node["value"]))
            case "compound_literal_expression" if len(node["value"].children) == 1:
                type = integer_type(node["type"].words)
                return operators.coerce(type, self.evaluate(node["value"].children[0]))
            case "sizeof_expression":
                return number(size_of(self._type_words(node.words[2:-1])), UINT64)
            case "assignment_expression":
                return self._assign(node["left"], node["operator"].text[:-1], self.operands(node["right"])[0])
            case "update_expression":
                before = self.evaluate(node["argument"])
                after = self._assign(node["argument"], node["operator"].text[0], number(1, INT))
                return after if node.words[0] in ("++", "--") else before
            case "call_expression":
                return self.call(node)
            case "field_expression":
                owner = self.owner(node)
                if isinstance(owner, Query):
                    return Query(owner.text + node["operator"].text + node["field"].text)
                return operators.member(run, owner, f".{node['field'].text}", [])
            case "subscript_expression" if len(node["indices"].children) == 1:
                return self._subscript(*self.operands(node["argument"], node["indices"].children[0]))
            case "pointer_expression" if node["operator"].text == "*":
                pointer = self.evaluate(node["argument"])
                if pointer in (DAG, LOWERING) or (
                    isinstance(pointer, Query) and pointer.text in _QUERY_ROOTS[:3]
                ):
                    return pointer
        raise node.unsupported()

    @contextmanager
    def ordered(self, is_ordered: bool) -> Iterator[None]:
        before, self.unordered = self.unordered, not is_ordered
        yield
        self.unordered = before

    def operands(self, *nodes: Syntax) -> list[CxxValue]:
        with self.ordered(False):
            return [self.evaluate(node) for node in nodes]

    def owner(self, access: Syntax) -> CxxValue:
        """Evaluate the left side of `.` or `->`."""
        value = self.operands(access["argument"])[0]
        return operators.dereference(self.run, value) if access["operator"].text == "->" else value

    def variable(self, node: Syntax) -> Variable:
        """Return the local variable that an assignment targets, or raise if it may not be assigned here."""
        variable = self.run.find(node.text)
        if variable is None:
            raise Untranslatable(f"changes {node.quoted}, which is not a local variable")
        if self.unordered:
            raise Untranslatable(f"changes {node.quoted} inside a larger expression; make that a statement")
        return variable

    def scoped(self, name: str) -> list[str]:
        """Return the qualified names that `name` may refer to, innermost namespace first."""
        parts = self.namespace.split("::") if self.namespace else []
        return ["::".join([*parts[:count], unqualified(name)]) for count in range(len(parts), -1, -1)]

    def limit(self, node: Syntax) -> Int | None:
        """Evaluate a member of `std::numeric_limits`, or return None if `node` isn't one."""
        match = _LIMIT.fullmatch(unqualified(node.text))
        if match is None:
            return None
        words = node.words[node.words.index("<") + 1 : node.words.index(">")]
        return helpers.numeric_limit(integer_type(words), match[1])

    def _type_words(self, words: tuple[str, ...]) -> tuple[str, ...]:
        """Reject a type name that a variable hides: tree-sitter parses `(Align) - x` as a cast regardless."""
        if hidden := next(filter(self.run.find, words), None):
            raise Untranslatable(f"the variable `{hidden}` has the name of a type; rename it")
        return words

    def _name(self, node: Syntax) -> CxxValue:
        run, name = self.run, unqualified(node.text)
        if variable := run.find(node.text):
            return run.read(name, variable)
        if name in CONSTANTS:
            return number(*CONSTANTS[name])
        if name.startswith("MVT::"):
            return valuetypes.named(run, name.rpartition("::")[2])
        if name in _QUERY_ROOTS:
            return Query(name)
        if name == DAG.text or "ISD::" in name:
            return Name(name)
        for scoped in self.scoped(name):
            if scoped in run.context.environment.constants:
                return integers.enumerator(run.context.environment.constants[scoped])
        if limit := self.limit(node):
            return limit
        raise Untranslatable(f"unknown name {node.quoted}")

    def _binary(self, node: Syntax) -> CxxValue:
        op = node["operator"].text
        if op not in ("&&", "||"):
            return operators.binary(self.run, op, *self.operands(node["left"], node["right"]))
        left = truth(self.evaluate(node["left"]))
        continues = left if op == "&&" else ~left
        # In `assert(x && "message")`, the string is true.
        if continues is FALSE or (
            op == "&&" and node["right"].kind in ("string_literal", "concatenated_string")
        ):
            return Int(left, BOOL)
        with self.run.only_if(continues):
            right = truth(self.evaluate(node["right"]))
        return Int(left & right if op == "&&" else left | right, BOOL)

    def _assign(self, target: Syntax, op: str, value: CxxValue) -> CxxValue:
        variable = self.variable(target)
        if op:
            value = operators.binary(self.run, op, self.run.read(target.text, variable), value)
        if isinstance(variable.value, APInt) != isinstance(value, APInt) and variable.value is not None:
            raise Untranslatable(f"assigns a value of another class to {target.quoted}")
        value = operators.coerce(variable.type, value)
        self.run.write(target.text, variable, value)
        return value

    def _subscript(self, array: CxxValue, index: CxxValue) -> CxxValue:
        if not isinstance(array, Operands):
            return APINT.call(self.run, "[]", [array, index])
        position = constant(index, "an index into `Operands`")
        value = array.values[position] if 0 <= position < len(array.values) else None
        if value is None:
            raise Untranslatable(f"`Operands[{position}]` is not a node that the fragment's pattern names")
        return value
