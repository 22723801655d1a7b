"""Runs decision trees as they stand. A generated matcher does the same with code."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial

from patsel.cxx.facts import Ask, Fact
from patsel.dag.code import Operand
from patsel.matcher import knownbits
from patsel.matcher.emitter import Emitter
from patsel.matcher.plan import (
    ANALYSES,
    FIELDS,
    METHODS,
    Action,
    Binder,
    Check,
    Choice,
    Computed,
    Input,
    Leaf,
    Literal,
    Made,
    Outcome,
    Outputs,
    Path,
    Slot,
    Test,
    Use,
)
from patsel.matcher.selector import Selector
from patsel.matcher.tables import Transfer
from patsel.matcher.tree import Block
from patsel.matcher.vertex import Vertex
from patsel.terms import Program, Term


class Attempt:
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

    def at(self, path: Path) -> Vertex:
        vertex = self._root
        for length, step in enumerate(path, 1):
            vertex = vertex.operands[step] if step >= 0 else self._bound[path[:length]]
        return vertex

    def outcome(self, test: Test) -> Outcome:
        places, detail = [self.at(path) for path in test.paths], test.detail
        if isinstance(detail, Term):
            return self._evaluate(detail, places)
        if isinstance(detail, Binder):
            return self._bind(test, detail, places[0])
        if isinstance(detail, str):
            return self._selector.holds(detail, *places)
        match test.check:
            case Check.OPCODE:
                return places[0].opcode
            case Check.COUNT:
                return len(places[0].operands)
            case Check.TYPE:
                return places[0].result(detail).type if detail else places[0].type
            case Check.VALUE:
                return places[0].value
            case Check.SYMBOL:
                return places[0].symbol
            case Check.SAME:
                return places[0].same(places[1])
        return self._root.can_fold(*places)

    def _bind(self, test: Test, binder: Binder, vertex: Vertex) -> bool:
        if test.check is Check.HOST:
            found = self._selector.ask(binder.name, vertex, binder.outputs)
        else:
            found = Attempt(self._alternatives, self._selector, vertex).run(self._alternatives(binder))
        if found:
            self._bound[(*test.paths[0], binder.step)] = found
        return found is not None

    def _evaluate(self, term: Term, places: Sequence[Vertex]) -> int:
        program, facts = _compiled(term)
        return program.run({name: self._answer(fact, places) for name, fact in facts})[0]

    def answer(self, fact: Fact, test: Test) -> int:
        return self._answer(fact, [self.at(path) for path in test.paths])

    def _answer(self, fact: Fact, places: Sequence[Vertex]) -> int:
        if fact.ask is Ask.SUBTARGET:
            return self._selector.answers.get(fact.detail, 0)
        vertex = places[fact.path[0]]
        for step in fact.path[1:]:
            vertex = vertex.at(step)
        if fact.ask in FIELDS:
            return int(getattr(vertex, FIELDS[fact.ask]))
        if fact.ask in ANALYSES:
            return int(getattr(self._selector, ANALYSES[fact.ask])(vertex))
        return int(getattr(vertex, METHODS[fact.ask])(*[fact.detail] if fact.detail else []))

    def _take(self, leaf: Leaf) -> Vertex:
        if isinstance(leaf, Made):
            return self._input(leaf)
        folded = [self.at(path) for path in leaf.folded]
        if isinstance(leaf, Outputs):
            return self._selector.outputs([self._input(each) for each in leaf.outputs], folded)
        assert isinstance(leaf, Choice)
        inputs = [self._input(each) for each in leaf.inputs]
        copies = [(register, self.at(path)) for register, path in leaf.copies]
        return self._selector.choose(
            self._root, leaf.rule, partial(_act, leaf.action), inputs, folded, copies
        )

    def _input(self, input: Input) -> Vertex:
        selector = self._selector
        if isinstance(input, Use):
            return self.at(input.path)
        if isinstance(input, Literal):
            return selector.literal(self.at(input.constant))
        if isinstance(input, Computed):
            bits = self._evaluate(input.term, [self.at(path) for path in input.paths])
            return selector.immediate(bits, input.term.width)
        if isinstance(input, Made):
            return selector.made(partial(_act, input.action), [self._input(each) for each in input.inputs])
        return selector.named(input)


@lru_cache(maxsize=1 << 14)
def _compiled(term: Term) -> tuple[Program, list[tuple[str, Fact]]]:
    program = Program([term])
    return program, [(variable.name, Fact.of(variable)) for variable in program.variables]


def _act(action: Action, emitter: Emitter, *inputs: Operand) -> Operand | None:
    values: list[Operand] = []

    def operand(each: Slot | Operand) -> Operand:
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
