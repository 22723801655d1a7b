"""Compiles one test, leaf or action of a decision tree to a Python function, for `select`.

In the source, `s` is the selector, `n` the root, and `b` has the outputs of the `Binder`s by their paths.
The source holds only numbers and names of ours. Any text from the rules is passed in as a constant.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

from patsel.cxx.facts import Ask, Fact
from patsel.matcher import plan
from patsel.matcher.formulas import ANALYSES, FIELDS, METHODS
from patsel.matcher.plan import Action, Binder, Check, Input, Leaf, Outcome, Path, Slot, Test
from patsel.matcher.runtime.selector import Selector
from patsel.matcher.runtime.vertex import EmitFunction, Vertex
from patsel.terms import Op, Program, Term, mask

Bound: TypeAlias = dict[Path, Vertex]
CompiledTest: TypeAlias = Callable[[Any, Vertex, Bound], Outcome]
CompiledLeaf: TypeAlias = Callable[[Any, Vertex, Bound], Vertex]

_KEPT = 1 << 14


@lru_cache(maxsize=_KEPT)
def compiled_test(test: Test) -> CompiledTest:
    source = _Source()
    function: CompiledTest = source.function("s, n, b", source.test(test))
    return function


@lru_cache(maxsize=_KEPT)
def compiled_leaf(leaf: Leaf) -> CompiledLeaf:
    source = _Source()
    function: CompiledLeaf = source.function("s, n, b", source.leaf(leaf))
    return function


@lru_cache(maxsize=_KEPT)
def _compiled_action(action: Action) -> EmitFunction:
    source = _Source()

    def spelled(operands: Iterable[Slot | int | str]) -> str:
        return ", ".join(
            f"{'t' if each.is_step else 'i'}{each.number}"
            if isinstance(each, Slot)
            else source.constant(each)
            for each in operands
        )

    statements = []
    for number, step in enumerate(action.steps):
        statements.append(f"t{number} = e.emit({spelled([step.instruction, *step.operands])})")
        statements += [f"t{number} = e.read({spelled([step.register])})"] if step.register else []
    statements += [f"e.yields({spelled(action.results)})"] if action.results else []
    parameters = f"e, {spelled(map(Slot, range(len(action.inputs))))}"
    result = "None" if action.forwards is None else spelled([action.forwards])
    function: EmitFunction = source.function(parameters, result, statements)
    return function


@lru_cache(maxsize=_KEPT)
def _evaluator(term: Term) -> tuple[list[Fact], Callable[..., int]]:
    """The term's facts, and a function from their values to its own."""
    program = Program([term])
    names = [variable.name for variable in program.variables]

    @lru_cache(maxsize=1 << 11)
    def evaluate(*values: int) -> int:
        return program.run(dict(zip(names, values, strict=True)))[0]

    return [*map(Fact.of, program.variables)], evaluate


@lru_cache(maxsize=_KEPT)
def _code(text: str) -> Any:
    """Many functions differ only in their constants."""
    return compile(text, "<decision tree>", "exec")


def _bind(bound: Bound, path: Path, outputs: Vertex | None) -> bool:
    if outputs:
        bound[path] = outputs
    return outputs is not None


class _Source:
    """Makes the expressions of one function, and holds the constants that they name."""

    def __init__(self) -> None:
        self._names: dict[str, Any] = {}

    def constant(self, value: object) -> str:
        self._names[name := f"k{len(self._names)}"] = value
        return name

    def function(self, parameters: str, result: str, statements: Sequence[str] = ()) -> Any:
        exec(
            _code("\n ".join([f"def function({parameters}):", *statements, f"return {result}"])), self._names
        )
        return self._names.pop("function")

    def _place(self, path: Path) -> str:
        if not path:
            return "n"
        return f"b[{path}]" if path[-1] < 0 else f"{self._place(path[:-1])}.operands[{path[-1]}]"

    def test(self, test: Test) -> str:
        check, paths, detail, refusal = test
        places, constant = [*map(self._place, paths)], self.constant
        if isinstance(detail, Term):
            return self._term(detail, paths) + (f" or s.unmet(n, {constant(refusal)})" if refusal else "")
        if isinstance(detail, Binder):
            if check is Check.HOST:
                found = f"s.ask({constant(detail.name)}, {places[0]}, {detail.outputs})"
            else:
                found = f"s.alternatives({constant(detail)})(s, {places[0]})"
            return f"{constant(_bind)}(b, {(*paths[0], detail.step)}, {found})"
        if isinstance(detail, str):
            return f"s.holds({constant(detail)}, {', '.join(places)})"
        match check:
            case Check.COUNT:
                return f"len({places[0]}.operands)"
            case Check.TYPE if detail:
                return f"{places[0]}.result({detail}).type"
            case Check.SAME:
                return f"{places[0]}.same({places[1]})"
            case Check.FOLD:
                return f"n.can_fold({', '.join(places)})"
        return f"{places[0]}.{check.name.lower()}"

    def _term(self, term: Term, paths: Sequence[Path]) -> str:
        if term.op is Op.VAR:
            return f"{self._fact(Fact.of(term), paths)} & {mask(term.width)}"
        facts, evaluate = _evaluator(term)
        return f"{self.constant(evaluate)}({', '.join(self._fact(each, paths) for each in facts)})"

    def _fact(self, fact: Fact, paths: Sequence[Path]) -> str:
        if fact.ask is Ask.SUBTARGET:
            return f"s.answers.get({self.constant(fact.detail)}, 0)"
        place = self._place(paths[fact.path[0]]) + "".join(f".at({step})" for step in fact.path[1:])
        if fact.ask in FIELDS:
            return f"{place}.{FIELDS[fact.ask]}"
        if fact.ask in ANALYSES:
            return f"s.{ANALYSES[fact.ask]}({place})"
        return f"{place}.{METHODS[fact.ask]}({self.constant(fact.detail) if fact.detail else ''})"

    def leaf(self, leaf: Leaf) -> str:
        if isinstance(leaf, plan.Built):
            return self._input(leaf)
        folded = _tuple(map(self._place, leaf.folded))
        if isinstance(leaf, plan.Outputs):
            return f"s.outputs({_tuple(map(self._input, leaf.outputs))}, {folded})"
        rule, action = self.constant(leaf.rule), self.constant(_compiled_action(leaf.action))
        copies = _tuple(f"({self.constant(name)}, {self._place(path)})" for name, path in leaf.copies)
        return f"s.choose(n, {rule}, {action}, {_tuple(map(self._input, leaf.inputs))}, {folded}, {copies})"

    def _input(self, input: Input) -> str:
        if isinstance(input, plan.Use):
            return self._place(input.path)
        if isinstance(input, plan.Literal):
            return f"s.literal({self._place(input.constant)})"
        if isinstance(input, plan.Computed):
            if input.term.is_const:
                return self.constant(Selector.immediate(input.term.value, input.term.width))
            return f"s.immediate({self._term(input.term, input.paths)}, {input.term.width})"
        if isinstance(input, plan.Built):
            action = self.constant(_compiled_action(input.action))
            return f"s.made({action}, {_tuple(map(self._input, input.inputs))})"
        return self.constant(Selector.named(input))


def _tuple(items: Iterable[str]) -> str:
    return f"({''.join(f'{each}, ' for each in items)})"
