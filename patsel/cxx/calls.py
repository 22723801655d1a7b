"""Evaluation of C++ calls: of models, of the target's functions, and of the subtarget."""

from abc import abstractmethod

from patsel.cxx import functions, helpers, nodes, operators
from patsel.cxx.apint import MUTATORS, STATICS
from patsel.cxx.expressions import ExpressionEvaluator
from patsel.cxx.facts import Ask
from patsel.cxx.functions import CxxFunction
from patsel.cxx.integers import truth
from patsel.cxx.names import BOOL, INT, TEMPLATES, integer_type, read_type, unqualified
from patsel.cxx.run import Variable
from patsel.cxx.selectiondag import FUNCTIONS
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import DAG, LOWERING, VOID, CxxValue, Int, IntType, Query, SDValue, Untranslatable
from patsel.terms import FALSE

MAX_CALL_DEPTH = 16

_DAG_QUERIES = ("getSubtarget", "getTarget", "getMachineFunction", "getDataLayout", "shouldOptForSize")


class CallEvaluator(ExpressionEvaluator):
    depth = 0

    @abstractmethod
    def body(self, block: Syntax, result: IntType | str) -> CxxValue:
        """Execute a function's body, and return its result."""

    def call(self, node: Syntax) -> CxxValue:
        callee, arguments = node["function"], node["arguments"].children
        if callee.kind == "field_expression":
            return self._method(callee, node["arguments"])
        last = callee
        while last.kind == "qualified_identifier":
            last = last["name"]
        is_name = last.kind in ("identifier", "primitive_type", "template_function")
        if not is_name or self.run.find(callee.text):
            raise node.unsupported()
        name = unqualified(callee.text)
        if name.startswith("numeric_limits<") and (limit := self.limit(node)):
            return limit
        if name.partition("<")[0] == "getSubtarget" and not arguments:
            return Query(node.text)
        if name == "getTargetLowering" and not arguments:
            return LOWERING
        if last.kind == "template_function":
            return self._template(name.partition("<")[0], last["arguments"].children, arguments)
        if name == "assert" and len(arguments) == 1:
            # A release build skips the assertion, so `operands` forbids side effects in it.
            self.run.require(truth(self.operands(*arguments)[0]))
            return VOID
        if name == "llvm_unreachable":
            self.run.require(FALSE)
            return VOID
        for scoped in self.scoped(name):
            if found := functions.candidates(self.run.context.environment, scoped, len(arguments)):
                return self._inline(found, arguments)
        for table in (helpers.HELPERS, STATICS, FUNCTIONS):
            if name in table:
                values = self.operands(*arguments)
                if callee.text == "abs" and any(
                    isinstance(v, Int) and v.type.bits > INT.bits for v in values
                ):
                    raise Untranslatable("plain `abs` may be C's, which takes an `int`; write `std::abs`")
                return table.call(self.run, name, values)
        type = read_type(callee.words)
        if isinstance(type, IntType) and len(arguments) == 1:
            return operators.coerce(type, self.evaluate(arguments[0]))
        raise Untranslatable(f"no model of the function {callee.quoted}")

    def _method(self, access: Syntax, argument_list: Syntax) -> CxxValue:
        owner, name, arguments = self.owner(access), access["field"].text, argument_list.children
        if owner == LOWERING and name in self.run.context.environment.analyses:
            match self.operands(*arguments):
                case [first, SDValue() as value] if first == DAG:
                    return Int(nodes.ask(value, Ask.ANALYSIS, name), BOOL)
        if owner == DAG and name.partition("<")[0] in _DAG_QUERIES:
            owner = Query(DAG.text)
        if isinstance(owner, Query):
            # The call's text identifies the fact, so it must mean the same in every snippet.
            if any(argument.kind not in ("qualified_identifier", "number_literal") for argument in arguments):
                raise Untranslatable(f"`{name}` is asked of the subtarget with an argument that may vary")
            return Query(owner.text + access["operator"].text + name + argument_list.text)
        result = operators.member(self.run, owner, name, self.operands(*arguments))
        if name not in MUTATORS:
            return result
        self.run.write(access["argument"].text, self.variable(access["argument"]), result)
        return VOID

    def _template(self, name: str, parameters: tuple[Syntax, ...], arguments: tuple[Syntax, ...]) -> CxxValue:
        if name not in TEMPLATES:
            raise Untranslatable(f"unknown template `{name}`")
        values = self.operands(*arguments)
        types = [read_type(parameter.words) for parameter in parameters]
        if name in ("static_cast", "const_cast") and len(types) == len(values) == 1:
            if isinstance(types[0], str) and types[0].endswith("SDNode*"):
                return operators.node_cast(self.run, "cast", [types[0][:-1]], values[0])
            return operators.coerce(types[0], values[0])
        if name in ("cast", "dyn_cast", "dyn_cast_or_null", "isa") and len(values) == 1:
            return operators.node_cast(self.run, name, [str(type) for type in types], values[0])
        if f"{name}<>" in helpers.HELPERS:
            # tree-sitter parses a lone name as a type, even if it is a constant.
            numbers = [
                p["type"] if p.kind == "type_descriptor" and p["type"].words == p.words else p
                for p in parameters
            ]
            return helpers.HELPERS.call(self.run, f"{name}<>", self.operands(*numbers) + values)
        if len(parameters) != 1:
            raise Untranslatable(f"no model of `{name}` with {len(parameters)} template arguments")
        return helpers.call_at_type(self.run, name, integer_type(parameters[0].words), values)

    def _inline(self, overloads: list[CxxFunction], arguments: tuple[Syntax, ...]) -> CxxValue:
        run = self.run
        if self.depth == MAX_CALL_DEPTH:
            raise Untranslatable(f"calls nest deeper than {MAX_CALL_DEPTH} at `{overloads[0].name}`")
        values = [
            None
            if all(function.parameters[index].writable for function in overloads) and run.find(node.text)
            else self.operands(node)[0]
            for index, node in enumerate(arguments)
        ]
        function = functions.resolve(overloads, values)
        shared: dict[int, Variable] = {}
        for index, node in enumerate(arguments):
            if function.parameters[index].writable and run.find(node.text) and values[index] != DAG:
                shared[index] = self.variable(node)
                wanted = function.parameters[index].type
                if isinstance(wanted, IntType) and shared[index].type != wanted:
                    raise Untranslatable(f"no model of `{function.name}` for the type of {node.quoted}")
                if sum(node.text in other.words for other in arguments) > 1:
                    raise Untranslatable(f"passes {node.quoted} twice, once by reference")
        scopes, namespace, live = run.scopes, self.namespace, run.live
        run.scopes, self.namespace = [], function.name.rpartition("::")[0]
        self.depth += 1
        with run.scope(live), self.ordered(True):
            for index, parameter in enumerate(function.parameters):
                if index in shared:
                    run.scopes[-1][parameter.name] = shared[index]
                    continue
                value = values[index] if index < len(values) else None
                if value is None:
                    assert parameter.initial is not None
                    value = self.evaluate(parameter.initial)
                variable = run.declare(
                    parameter.name, parameter.type, operators.coerce(parameter.type, value)
                )
                variable.aliased = parameter.reference
            result = self.body(function.body, function.result)
        self.depth -= 1
        run.scopes, self.namespace, run.live = scopes, namespace, live
        return result
