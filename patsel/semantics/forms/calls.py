"""Calls a ComplexPattern's function as each of LLVM's selectors does."""

from collections.abc import Sequence

from patsel.cxx import containers
from patsel.cxx.facts import Site
from patsel.cxx.functions import CxxFunction
from patsel.cxx.integers import truth
from patsel.cxx.mir import builder
from patsel.cxx.names import BOOL
from patsel.cxx.run import Run, Stopped
from patsel.cxx.shapes import USER, NodeShape
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body
from patsel.cxx.values import NO_VALUE, CxxValue, MachineOperand, Maybe, SDNode, SDValue, Untranslatable, VReg
from patsel.rules.model import ComplexPattern
from patsel.terms import FALSE, TRUE, Term


class PatternCall:
    """Raises `Untranslatable` if the back end has no function that fits."""

    def __init__(self, run: Run, pattern: ComplexPattern, is_accessed: bool) -> None:
        """`is_accessed` says that in every rule, the user that the function gets is an access to memory."""
        self._user = SDNode(SDValue((USER,), NodeShape("the node that uses the operand", memory=is_accessed)))
        self._pattern, name = pattern, pattern.function_name
        for function in Interpreter(run).symbols.functions(name, run.frame.scope):
            if function.definition and (arguments := self._arguments(function)):
                self.site = Site(function.definition.file, function.definition.line, name)
                self._result = function.result
                self._call = parse_body(f"return {pattern.executed}({', '.join(arguments)});")
                return
        raise Untranslatable(f"the back end has no `{name}` with {pattern.outputs} outputs")

    def _arguments(self, function: CxxFunction) -> list[str]:
        """SelectionDAG may pass the root and the user first. Empty if the function doesn't fit."""
        count, types = self._pattern.outputs, [each.type for each in function.parameters]
        if self._pattern.matcher:
            return ["Root"] if function.takes(1) and types[0] == "MachineOperand" else []
        users = next((n for n, type in enumerate(types) if type != "SDNode*"), 0)
        fits = function.takes(users + 1 + count) and {*types[users + 1 :][:count]} <= {"SDValue"}
        return ["User"] * users + ["Matched", *(f"Output{n}" for n in range(count))] if fits else []

    def outputs(self, run: Run, matched: SDValue) -> Sequence[CxxValue] | None:
        """None if the function declines the value on this run."""
        return (self._rendered if self._pattern.matcher else self._assigned)(run, matched)

    def _assigned(self, run: Run, matched: SDValue) -> Sequence[CxxValue] | None:
        run.declare("User", "SDNode*", self._user)
        run.declare("Matched", "SDValue", matched)
        places = [run.declare(f"Output{n}", "SDValue", NO_VALUE) for n in range(self._pattern.outputs)]
        if not _accepts(run, truth(Interpreter(run).body(self._call, BOOL))):
            return None
        outputs = [run.read("an output", place) for place in places]
        if NO_VALUE in outputs:
            raise Stopped("returns true, and leaves an output unset", self.site, True, ())
        return outputs

    def _rendered(self, run: Run, matched: SDValue) -> Sequence[CxxValue] | None:
        run.declare("Root", "auto", MachineOperand(VReg(matched), "matched"))
        result = run.pick(Interpreter(run).body(self._call, self._result))
        if not isinstance(result, Maybe):
            raise Untranslatable(f"`{self.site.text}` returns no renderers")
        if not _accepts(run, result.present):
            return None
        renderers = run.items(containers.content(run, result)).values
        outputs: list[CxxValue] = []
        run.declare(builder.RENDERING, "auto", None)
        for number, renderer in enumerate(renderers[: self._pattern.outputs], 1):
            run.declare("Render", "auto", run.pick(renderer))
            run.declare("MIB", "auto", built := builder.new_builder(run))
            Interpreter(run).execute(parse_body("Render(MIB);"))
            # The last may add all the rest, for an operand that has parts.
            most = self._pattern.outputs - len(outputs) if number == len(renderers) else 1
            if not 1 <= len(operands := builder.rendered(run, built)) <= most:
                raise Stopped(f"has a renderer that adds {len(operands)} operands", self.site, True, ())
            outputs += operands
        if len(outputs) < self._pattern.outputs:
            raise Stopped("returns fewer renderers than the pattern has outputs", self.site, True, ())
        return outputs


def _accepts(run: Run, condition: Term) -> bool:
    assert run.search
    run.live = TRUE
    return condition is not FALSE and (condition is TRUE or run.search.fork(condition))
