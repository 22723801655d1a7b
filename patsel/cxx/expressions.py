"""Evaluation of C++ expressions."""

import functools
import re
from abc import abstractmethod
from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from patsel.cxx import containers, helpers, integers, operators
from patsel.cxx.apint import APINT
from patsel.cxx.conversions import coerce
from patsel.cxx.functions import CxxFunction, Declarator, read_parameters, trailing_type
from patsel.cxx.integers import constant, number, truth
from patsel.cxx.names import BOOL, INT, UINT64, integer_type, read_type, size_of, unqualified
from patsel.cxx.places import PlaceEvaluator
from patsel.cxx.run import MAX_STEPS, Frame, Run, out_of_steps
from patsel.cxx.symbols import Symbols, feature_test
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    DAG,
    NULL,
    VOID,
    APInt,
    CxxType,
    CxxValue,
    InstrBuilder,
    Int,
    Items,
    Lambda,
    MachineInstr,
    MachineOperand,
    Maybe,
    MemOperand,
    Name,
    Operands,
    Place,
    Query,
    SDNode,
    Template,
    Untranslatable,
    VReg,
)
from patsel.terms import FALSE, Term

_LIMIT = re.compile(r"numeric_limits<.*>::(\w+(?:\(\))?)")
_STRINGS = ("string_literal", "concatenated_string")


class ExpressionEvaluator(PlaceEvaluator):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.memo = run.context.environment.memo
        self.symbols = Symbols(run.context, type(self))

    @abstractmethod
    def call(self, node: Syntax) -> CxxValue: ...

    @abstractmethod
    def execute(self, node: Syntax) -> None: ...

    def evaluate(self, node: Syntax) -> CxxValue:
        run = self.run
        run.steps += 1
        if run.steps > MAX_STEPS:
            raise out_of_steps()
        if node.kind == "call_expression":
            return self.call(node)
        if (rule := _RULES.get(node.kind)) is None:
            raise node.unsupported()
        return rule(self, node)

    def evaluate_if(self, condition: Term, node: Syntax) -> CxxValue:
        """Evaluate an operand that is reached only if `condition` holds, as in `&&` or `?:`."""
        self.run.executed.add(node)
        if condition.is_const:
            return self.evaluate(node)
        with self.run.only_if(condition):
            return self.evaluate(node)

    def owner(self, access: Syntax) -> CxxValue:
        """Evaluate the left side of `.` or `->`."""
        value = self.evaluate(access["argument"])
        return operators.dereference(self.run, value) if access["operator"].text == "->" else value

    def type(self, words: Sequence[str]) -> CxxType:
        """Reject a type name that a variable hides: tree-sitter parses `(Align) - x` as a cast regardless."""
        if hidden := next(filter(self.run.find, words), None):
            raise Untranslatable(f"the variable `{hidden}` has the name of a type; rename it")
        return self.symbols.type(read_type(words), self.run.frame.scope)

    def limit(self, node: Syntax) -> Int | None:
        """Evaluate a member of `std::numeric_limits`, or return None if `node` isn't one."""
        match = _LIMIT.fullmatch(unqualified(node.text))
        if match is None:
            return None
        words = node.words[node.words.index("<") + 1 : node.words.index(">")]
        return helpers.numeric_limit(integer_type(words), match[1])

    def in_place(self, node: Syntax) -> Hashable:
        """A key for what a name in `node` means. Code with the same text shares its syntax everywhere."""
        frame = self.run.frame
        return node, frame.definition or frame.scope

    def _name(self, node: Syntax) -> CxxValue:
        run = self.run
        if len(node.words) == 1 and (place := run.find(node.text)):
            return run.read(node.text, place)
        if node.words[-1] in run.context.environment.replaced:
            run.unread.add(node.words[-1])
        value: CxxValue | None = self.memo.get(key := self.in_place(node))
        if value is None:
            value = self.memo[key] = self.limit(node) or self.symbols.value(run, node.text)
        if value is None:
            raise Untranslatable(f"unknown name {node.quoted}")
        return value

    def _this(self, node: Syntax) -> CxxValue:
        if self.run.frame.this is None:
            raise node.unsupported()
        return self.run.frame.this

    def _literal(self, node: Syntax) -> CxxValue:
        if node not in self.memo:
            self.memo[node] = integers.literal(node.text)
        value: CxxValue = self.memo[node]
        return value

    def _character(self, node: Syntax) -> CxxValue:
        if len(node.text) != 3:
            raise node.unsupported()
        return number(ord(node.text[1]), integer_type(["char"]))

    def _parenthesized(self, node: Syntax) -> CxxValue:
        if len(node.children) != 1:
            raise node.unsupported()
        return self.evaluate(node.children[0])

    def _comma(self, node: Syntax) -> CxxValue:
        self.evaluate(node["left"])
        return self.evaluate(node["right"])

    def _unary(self, node: Syntax) -> CxxValue:
        return operators.unary(self.run, node["operator"].text, self.evaluate(node["argument"]))

    def _binary(self, node: Syntax) -> CxxValue:
        op, sides = _operator_and_sides(node)
        if op not in ("&&", "||"):
            return operators.binary(self.run, op, *self.unordered(sides, self.evaluate))
        left = truth(self.evaluate(sides[0]))
        continues = left if op == "&&" else ~left
        if continues is FALSE or len(sides) == 1:
            return Int(left, BOOL)
        right = truth(self.evaluate_if(continues, sides[1]))
        return Int(left & right if op == "&&" else left | right, BOOL)

    def _conditional(self, node: Syntax) -> CxxValue:
        condition = truth(self.evaluate(node["condition"]))
        arms = (condition, node["consequence"]), (~condition, node["alternative"])
        if condition.is_const:
            (_, skipped), taken = arms if condition is FALSE else arms[::-1]
            value = self.evaluate_if(*taken)
            if not isinstance(value, Int | Query) or (isinstance(value, Query) and value.cxx_class):
                return value
            # The other arm decides the type too.
            other = self._only_for_type(skipped)
            if other == VOID:
                raise Untranslatable(f"the type of {skipped.quoted} isn't known")
            return operators.choose(~FALSE, value, other)
        return self.run.pick(operators.choose(condition, *(self.evaluate_if(*arm) for arm in arms)))

    def _only_for_type(self, node: Syntax) -> CxxValue:
        run = self.run
        live, region, search = run.live, run.region, run.search
        run.live, run.region, run.search = FALSE, object(), None
        try:
            return self.evaluate(node)
        finally:
            run.live, run.region, run.search = live, region, search

    def _cast(self, node: Syntax) -> CxxValue:
        return coerce(self.type(node["type"].words), self.evaluate(node["value"]))

    def _list(self, node: Syntax) -> CxxValue:
        return Items(tuple(map(self.evaluate, node.children)))

    def _sizeof(self, node: Syntax) -> CxxValue:
        self.type(node.words[2:-1])
        return number(size_of(node.words[2:-1]), UINT64)

    def _assignment(self, node: Syntax) -> CxxValue:
        target, value = node["left"], self.evaluate(node["right"])
        if target.kind != "call_expression" or unqualified(target["function"].text) != "tie":
            place = self.place(target) if isinstance(value, Items) else None
            if place and isinstance(type := place.type, Template) and type.is_view:
                place.variable.sources += self.sources(node["right"])
            return self._assign(target, node["operator"].text[:-1], value)
        parts = target["arguments"].children
        for index, part in enumerate(parts):
            if unqualified(part.text) != "ignore":
                self._assign(part, "", self.run.pick(self.run.items(value, index).values[index]))
        return VOID

    def _assign(self, target: Syntax, op: str, value: CxxValue) -> CxxValue:
        place = self.target(target)
        if op:
            value = operators.binary(self.run, op, self.run.read(target.text, place), value)
        if place.variable.type == "APInt" and not isinstance(value, APInt):
            raise Untranslatable(f"assigns a value of another class to {target.quoted}")
        return self.store(target.text, place, value)

    def _update(self, node: Syntax) -> CxxValue:
        before = self.evaluate(node["argument"])
        after = self._assign(node["argument"], node["operator"].text[0], number(1, INT))
        return after if node.words[0] in ("++", "--") else before

    def _field(self, node: Syntax) -> CxxValue:
        owner, name = self.owner(node), node["field"].text
        if not isinstance(owner, Query):
            return operators.member(self.run, owner, f".{name}", [])
        known = self.symbols.member(owner, name) if owner.cxx_class else None
        return known or Query(owner.text + node["operator"].text + name)

    def _subscript(self, node: Syntax) -> CxxValue:
        if len(node["indices"].children) != 1:
            raise node.unsupported()
        array, index = self.operands(node["argument"], node["indices"].children[0])
        if isinstance(array, Items) and not array.struct:
            return containers.element(self.run, array, index)
        if isinstance(array, Query) and isinstance(index, Name) and (test := feature_test(array, index)):
            return test
        if not isinstance(array, Operands):
            return APINT.call(self.run, "[]", [array, index])
        position = constant(index, "an index into `Operands`")
        value = array.values[position] if 0 <= position < len(array.values) else None
        if value is None:
            raise Untranslatable(f"`Operands[{position}]` is not a node that the fragment's pattern names")
        return MachineOperand(VReg(value)) if self.run.context.machine_ir else value

    def _pointer(self, node: Syntax) -> CxxValue:
        """`*` and `&`. A pointer to something that never changes is modelled as that thing."""
        is_address = node["operator"].text == "&"
        place = self.place(node["argument"]) if is_address else None
        if place and not (
            isinstance(place.variable.value, Query | MachineInstr) or place.variable.value == DAG
        ):
            return place
        value = self.evaluate(node["argument"])
        if (isinstance(value, Query | Name) and value != NULL) or (
            is_address and isinstance(value, MachineInstr)
        ):
            return value
        if is_address or not isinstance(
            value, Place | Maybe | SDNode | Name | MachineInstr | InstrBuilder | MemOperand
        ):
            raise node.unsupported()
        return operators.dereference(self.run, value)

    def _lambda(self, node: Syntax) -> CxxValue:
        frame = self.run.frame
        named, parameters, used = _lambda_head(node)
        closure = Frame(frame.scope, frame.this, None, frame.definition)
        for name, place in frame.variables[-1].items():
            if name in named or ("=" in named and f"& {name}" not in named):
                place = Place(replace(place.variable), place.indices)
            elif name in used and frame.owns(place.variable):
                closure.borrowed[name] = frame
            closure.variables[0][name] = place
        if (function := self.memo.get(key := self.in_place(node))) is None:
            if "mutable" in node.words[: -len(node["body"].words)]:
                raise Untranslatable("unsupported `mutable` lambda")
            head = node.fields.get("declarator")
            result = (head and trailing_type(head)) or ["auto"]
            function = CxxFunction(
                "a lambda", read_type(result), parameters, node["body"], returns_reference="&" in result[-1]
            )
            function = self.memo[key] = function.with_types(lambda type: self.symbols.type(type, frame.scope))
        return Lambda(function, closure)


@functools.lru_cache(maxsize=1024)
def _lambda_head(node: Syntax) -> tuple[set[str], tuple[Declarator, ...], set[str]]:
    """Its captures as written, its parameters, and the other words in its body."""
    parts = " ".join(node["captures"].words[1:-1]).split(",")
    if any("=" in part and part.strip() != "=" for part in parts):
        raise node["captures"].unsupported()
    head = node.fields.get("declarator")
    parameters = read_parameters(head["parameters"]) if head else ()
    return {part.strip() for part in parts}, parameters, {*node["body"].words} - {p.name for p in parameters}


@functools.lru_cache(maxsize=1 << 14)
def _operator_and_sides(node: Syntax) -> tuple[str, list[Syntax]]:
    op, sides = node["operator"].text, [node["left"], node["right"]]
    # In `assert(x && "message")`, the string is true.
    return op, [side for side in sides if op != "&&" or side.kind not in _STRINGS] or sides[:1]


_E = ExpressionEvaluator
_RULES: dict[str, Callable[[ExpressionEvaluator, Syntax], CxxValue]] = {
    **dict.fromkeys(("identifier", "type_identifier", "qualified_identifier"), _E._name),
    **dict.fromkeys(("true", "false"), lambda _, node: number(node.kind == "true", BOOL)),
    "null": lambda _, node: NULL,
    "this": _E._this,
    "number_literal": _E._literal,
    "char_literal": _E._character,
    "parenthesized_expression": _E._parenthesized,
    "comma_expression": _E._comma,
    "unary_expression": _E._unary,
    "binary_expression": _E._binary,
    "conditional_expression": _E._conditional,
    "cast_expression": _E._cast,
    "compound_literal_expression": _E._cast,
    "initializer_list": _E._list,
    "sizeof_expression": _E._sizeof,
    "assignment_expression": _E._assignment,
    "update_expression": _E._update,
    "field_expression": _E._field,
    "subscript_expression": _E._subscript,
    "pointer_expression": _E._pointer,
    "lambda_expression": _E._lambda,
}
