"""Executes a call of a C++ function: picks the overload, binds the arguments, and runs the body."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from itertools import zip_longest

from patsel.cxx import functions
from patsel.cxx.conversions import coerce, is_alike, zero
from patsel.cxx.expressions import ExpressionEvaluator
from patsel.cxx.functions import CxxFunction
from patsel.cxx.names import CLASSES
from patsel.cxx.run import Frame, Run
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    DAG,
    APFloat,
    APInt,
    CxxType,
    CxxValue,
    Int,
    IntType,
    Items,
    Name,
    Place,
    Query,
    Template,
    Untranslatable,
    Variable,
    type_of,
)
from patsel.terms import FALSE

MAX_CALL_DEPTH = 16


class Inliner(ExpressionEvaluator):
    @abstractmethod
    def body(self, block: Syntax, result: CxxType) -> CxxValue:
        """Execute a function's body in the current frame, and return its result."""

    def _constants(self, parameters: Sequence[Syntax]) -> list[CxxValue]:
        # tree-sitter parses a lone name as a type, even if it is a constant.
        is_name = (each.kind == "type_descriptor" and each["type"].words == each.words for each in parameters)
        return self.operands(
            *(each["type"] if lone else each for each, lone in zip(parameters, is_name, strict=True))
        )

    def _argument(self, node: Syntax) -> Place | Items:
        """A variable, which a parameter may refer to, or else the value alone in a list."""
        run = self.run
        if place := self.place(node):
            if run.accesses is not None:  # It may be read before another argument changes it, or after.
                run.accesses.append((place.variable, False))
            return place
        value = self.evaluate(node)
        if sources := self.sources(node):
            return Place(Variable(type_of(value), value, run.region, sources=sources, is_copy=True))
        return Items((value,))

    def _peek(self, argument: Place | Items) -> CxxValue:
        """An argument's value for the choice of an overload. A variable may have none yet."""
        if isinstance(argument, Items):
            return argument.values[0]
        variable = argument.variable
        if argument.indices or not isinstance(variable.type, IntType) or isinstance(variable.value, Name):
            return zero(variable.type) if variable.value is None else self.run.read("", argument)
        return zero(variable.type)

    def _inline(
        self,
        overloads: Sequence[CxxFunction],
        nodes: Sequence[Syntax],
        this: Query | None,
        constants: Sequence[Syntax] = (),
        closure: Frame | None = None,
    ) -> CxxValue:
        run, caller = self.run, self.run.frame
        if overloads[0].name in run.context.environment.unread:
            raise Untranslatable(f"calls `{overloads[0].name}`, which is declared an `UnreadFunction`")
        if caller.depth == MAX_CALL_DEPTH:
            raise Untranslatable(f"calls nest deeper than {MAX_CALL_DEPTH} at `{overloads[0].name}`")
        arguments: list[Place | Items] = self.unordered(nodes, self._argument)
        function = overloads[0] if len(overloads) == 1 else self._overload(overloads, arguments, constants)
        if function.overloads_llvm and not functions.is_exact(function, [*map(self._peek, arguments)]):
            raise Untranslatable(
                f"LLVM's `{function.name}` may fit these arguments better than the back end's"
            )
        if function.body is None:
            raise Untranslatable(f"no file of the back end defines `{function.name}`")
        if len(function.constants) != len(constants) or not function.takes(len(nodes)):
            raise Untranslatable(f"no model of `{function.name}` with these arguments")
        if _may_alias(function) and (closure or any(isinstance(each, Place) for each in arguments)):
            raise Untranslatable(f"`{function.name}` may return a reference to a variable")
        fixed = self._constants(constants) if constants else ()
        names = [each.text for each in nodes]
        if (
            run.search
            and not (closure or fixed)
            and (known := self._on_numbers(function, arguments, names, this))
        ):
            return known
        return self._enter(function, arguments, names, this, fixed, closure)

    def _overload(
        self,
        overloads: Sequence[CxxFunction],
        arguments: Sequence[Place | Items],
        constants: Sequence[Syntax],
    ) -> CxxFunction:
        overloads = [each for each in overloads if len(each.constants) == len(constants)] or overloads
        return (
            overloads[0]
            if len(overloads) == 1
            else functions.resolve(overloads, [*map(self._peek, arguments)])
        )

    def _on_numbers(
        self,
        function: CxxFunction,
        arguments: Sequence[Place | Items],
        names: Sequence[str],
        this: Query | None,
    ) -> CxxValue | None:
        """The result of a function that can't see the DAG. A search repeats such calls on every run."""
        if _takes_node_or_output(function):
            return None
        run = self.run
        values = [
            each.values[0] if isinstance(each, Items) else run.read(name, each)
            for each, name in zip(arguments, names, strict=True)
        ]
        if not all(
            type(each) in (Int, APInt, APFloat, Query) or (type(each) is Name and each != DAG)
            for each in values
        ):
            return None
        if (key := (function, this, *values)) not in self.memo:
            own = Run(run.context, release=True)
            try:
                result = type(self)(own)._enter(function, [Items((each,)) for each in values], names, this)
                self.memo[key] = None if own.defined is FALSE else (result, own)
            except Untranslatable:  # It may need the search after all.
                self.memo[key] = None
        if self.memo[key] is None:
            return None
        known: tuple[CxxValue, Run] = self.memo[key]
        run.require(known[1].defined)
        run.adopt(known[1])
        return known[0]

    def _enter(
        self,
        function: CxxFunction,
        arguments: Sequence[Place | Items],
        names: Sequence[str],
        this: Query | None,
        fixed: Sequence[CxxValue] = (),
        closure: Frame | None = None,
    ) -> CxxValue:
        assert function.body
        run, caller = self.run, self.run.frame
        live, region, line = run.live, run.region, run.line
        if closure:
            run.frame = Frame(closure.scope, this, caller, closure.definition)
            for name, lender in closure.borrowed.items():
                if lender not in caller.stack():
                    run.line = function.body.line
                    run.require(FALSE, f"captures `{name}` by reference, and runs after that has ended")
            run.frame.variables[0] = closure.variables[0]
            run.frame.open_block()
        else:
            assert function.definition
            run.frame = Frame(
                run.context.environment.program.scope_of(function.definition),
                this,
                caller,
                function.definition,
            )
            run.entered[function.definition] = function.body
        run.region = object()
        for parameter, value in zip(function.constants, fixed, strict=True):
            run.declare(parameter.name, parameter.type, coerce(parameter.type, value))
        # A default argument can't see the parameters.
        if left_out := function.parameters[len(arguments) :]:
            arguments = [*arguments, *(Items((self.evaluate(p.initial),)) for p in left_out if p.initial)]
        for parameter, argument, name in zip_longest(function.parameters, arguments, names):
            self.bind(parameter, argument, name or "")
        like = function.result_like and run.find(function.result_like)
        type = like.type if like else function.result
        # A search never repeats its outermost call.
        if run.search and run.calls and caller.depth:
            result = run.calls.call(run, function.body, type, self.body)
        else:
            result = self.body(function.body, type)
        run.frame, run.live, run.region, run.line = caller, live, region, line
        return run.pick(result)

    def bind(self, declared: functions.Declarator, argument: Place | Items, name: str) -> None:
        """Declare a parameter or a variable. A reference shares a variable that needs no conversion."""
        run, type = self.run, declared.type
        if isinstance(argument, Place) and declared.reference:
            actual = self._peek(argument) if isinstance(type, IntType) else None
            converts = isinstance(actual, Int) and actual.type != type
            if isinstance(type, Template):
                converts = not (declared.writable or is_alike(type, argument.type))
            if not converts:
                run.frame.variables[-1][declared.name] = argument
                return
            if declared.writable:
                raise Untranslatable(f"no model of a reference to `{name}` at another type")
        value = coerce(type, argument.values[0] if isinstance(argument, Items) else run.read(name, argument))
        variable = run.declare(declared.name, type_of(value) if type == "auto" else type, value).variable
        variable.is_copy = declared.reference
        if isinstance(argument, Place):
            view, source = argument.type if type == "auto" else type, argument.variable
            if isinstance(view, Template) and view.is_view:
                variable.sources = ((source, source.value), *source.sources)
                variable.is_copy |= type == "auto"


def _may_alias(function: CxxFunction) -> bool:
    """Whether its result is a view of, or a reference to, what patsel would copy."""
    result = function.result
    if isinstance(result, Template) and result.is_view:
        return any(isinstance(each.type, Template) for each in function.parameters)
    return function.returns_reference and (not isinstance(result, str) or result in (*CLASSES, "auto"))


@functools.lru_cache(maxsize=4096)
def _takes_node_or_output(function: CxxFunction) -> bool:
    return any(each.writable or each.type in ("SDValue", "SDNode*") for each in function.parameters)
