"""Interprets decision trees for `select`. A generated matcher runs the same trees as code."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import TypeAlias

from patsel.cxx.facts import Ask, Fact
from patsel.dag.code import CodeOperand
from patsel.matcher import knownbits, plan
from patsel.matcher.formulas import ANALYSES, FIELDS, METHODS
from patsel.matcher.plan import Action, Binder, Check, Input, Leaf, Outcome, Path, Slot, Test
from patsel.matcher.runtime.emitter import Emitter
from patsel.matcher.runtime.selector import Selector
from patsel.matcher.runtime.tables import Transfer
from patsel.matcher.runtime.vertex import Vertex
from patsel.matcher.tree import Block
from patsel.terms import Program, Term

_Evaluator: TypeAlias = Callable[[Selector, Sequence[Vertex]], int]
_FIELD_TESTS: dict[Check, Callable[[Vertex], Outcome]] = {
    check: attrgetter(check.name.lower()) for check in (Check.OPCODE, Check.TYPE, Check.VALUE, Check.SYMBOL)
}


class TreeRun:
    """One run of a tree at one vertex."""

    def __init__(self, alternatives: Callable[[Binder], Block], selector: Selector, root: Vertex) -> None:
        self._alternatives = alternatives
        self._selector = selector
        self._root = root
        self._bound: dict[Path, Vertex] = {}

    def run(self, block: Block) -> Vertex | None:
        for switch in block.switches:
            case = switch.cases.get(self.outcome(switch.test))
            if case and (found := self.run(case)):
                return found
        return None if block.leaf is None else self._take(block.leaf)

    def passes(self, tests: Mapping[Test, Outcome]) -> bool:
        return all(self.outcome(test) == outcome for test, outcome in tests.items())

    def may_pass(self, tests: Mapping[Test, Outcome]) -> bool:
        """Whether the tests pass, but for those that ask the host or read its outputs."""
        unbound: list[Path] = []
        for test, outcome in tests.items():
            is_unknown = any(path[: len(start)] == start for path in test.paths for start in unbound)
            if is_unknown or test.check in (Check.HOST, Check.HOLDS):
                unbound += [(*test.paths[0], test.detail.step)] if isinstance(test.detail, Binder) else ()
            elif self.outcome(test) != outcome:
                return False
        return True

    def at(self, path: Path) -> Vertex:
        vertex = self._root
        for length, step in enumerate(path, 1):
            vertex = vertex.operands[step] if step >= 0 else self._bound[path[:length]]
        return vertex

    def outcome(self, test: Test) -> Outcome:
        check, paths, detail, refusal = test
        places = [*map(self.at, paths)]
        if isinstance(detail, int) and not detail and check in _FIELD_TESTS:
            return _FIELD_TESTS[check](places[0])
        if isinstance(detail, Term):
            value = _compiled(detail)(self._selector, places)
            return value if value or not refusal else self._selector.unmet(self._root, refusal)
        if isinstance(detail, Binder):
            return self._bind(test, detail, places[0])
        if isinstance(detail, str):
            return self._selector.holds(detail, *places)
        match check:
            case Check.COUNT:
                return len(places[0].operands)
            case Check.TYPE:
                return places[0].result(detail).type
            case Check.SAME:
                return places[0].same(places[1])
        return self._root.can_fold(*places)

    def _bind(self, test: Test, binder: Binder, vertex: Vertex) -> bool:
        if test.check is Check.HOST:
            found = self._selector.ask(binder.name, vertex, binder.outputs)
        else:
            found = TreeRun(self._alternatives, self._selector, vertex).run(self._alternatives(binder))
        if found:
            self._bound[(*test.paths[0], binder.step)] = found
        return found is not None

    def answer(self, fact: Fact, test: Test) -> int:
        return _fact_reader(fact)(self._selector, [*map(self.at, test.paths)])

    def _take(self, leaf: Leaf) -> Vertex:
        if isinstance(leaf, plan.Built):
            return self._input(leaf)
        folded = [self.at(path) for path in leaf.folded]
        if isinstance(leaf, plan.Outputs):
            return self._selector.outputs([self._input(each) for each in leaf.outputs], folded)
        assert isinstance(leaf, plan.Choice)
        inputs = [self._input(each) for each in leaf.inputs]
        copies = [(register, self.at(path)) for register, path in leaf.copies]
        action = partial(_run_action, leaf.action)
        return self._selector.choose(self._root, leaf.rule, action, inputs, folded, copies)

    def _input(self, input: Input) -> Vertex:
        selector = self._selector
        if isinstance(input, plan.Use):
            return self.at(input.path)
        if isinstance(input, plan.Literal):
            return selector.literal(self.at(input.constant))
        if isinstance(input, plan.Computed):
            bits = _compiled(input.term)(selector, [*map(self.at, input.paths)])
            return selector.immediate(bits, input.term.width)
        if isinstance(input, plan.Built):
            return selector.made(partial(_run_action, input.action), [*map(self._input, input.inputs)])
        return selector.named(input)


def _fact_reader(fact: Fact) -> _Evaluator:
    if fact.ask is Ask.SUBTARGET:
        return lambda selector, _: selector.answers.get(fact.detail, 0)
    first, *steps = fact.path
    field, analysis, method = (table.get(fact.ask, "") for table in (FIELDS, ANALYSES, METHODS))
    details = [fact.detail] if fact.detail else []

    def answer(selector: Selector, places: Sequence[Vertex]) -> int:
        vertex = places[first]
        for step in steps:
            vertex = vertex.at(step)
        if field:
            return int(getattr(vertex, field))
        return int(getattr(selector, analysis)(vertex) if analysis else getattr(vertex, method)(*details))

    return answer


@lru_cache(maxsize=1 << 14)
def _compiled(term: Term) -> _Evaluator:
    program = Program([term])
    facts = [(variable.name, _fact_reader(Fact.of(variable))) for variable in program.variables]
    return lambda selector, places: program.run({name: ask(selector, places) for name, ask in facts})[0]


def _run_action(action: Action, emitter: Emitter, *inputs: CodeOperand) -> CodeOperand | None:
    values: list[CodeOperand] = []

    def operand(each: Slot | CodeOperand) -> CodeOperand:
        return (values if each.is_step else inputs)[each.number] if isinstance(each, Slot) else each

    for step in action.steps:
        first = emitter.emit(step.instruction, *map(operand, step.operands))
        values.append(emitter.read(step.register) if step.register else first)
    if action.results:
        emitter.yields(*action.results)
    return None if action.forwards is None else operand(action.forwards)


@cache
def transfer_for(opcode: str) -> Transfer | None:
    if opcode not in knownbits.OPCODES:
        return None
    program = Program(knownbits.transfer(opcode))
    names = [parameter.name for parameter in knownbits.PARAMETERS]
    return lambda *values: program.run(dict(zip(names, values, strict=True)))
