"""Interprets decision trees for `select`. A generated matcher runs the same trees as code."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, lru_cache
from operator import eq
from typing import Any, Generic, TypeVar, cast

from patsel.cxx.facts import Fact
from patsel.matcher import knownbits
from patsel.matcher.compiler import Bound, CompiledTest, compiled_leaf, compiled_test
from patsel.matcher.plan import Binder, Check, Leaf, Outcome, Path, Test
from patsel.matcher.runtime.selector import Selector
from patsel.matcher.runtime.tables import Procedure, Transfer
from patsel.matcher.runtime.vertex import Vertex
from patsel.matcher.tree import Block, blocks
from patsel.terms import Program

_Result = TypeVar("_Result")
_MOST_BRANCHES = 200_000  # In one `OutcomeMemo`, which bounds its memory.
_ROOT_TYPE = Test(Check.TYPE, ((),), 0)


class TreeSelector(Selector):
    alternatives: Callable[[Binder], Procedure]  # The procedure of each ComplexPattern.


def is_predicate(test: Test) -> bool:
    """Whether the test depends only on the subtarget."""
    return not test.paths and test.check is Check.TERM


class TreeRun:
    """The tests at one vertex. Each runs at most once."""

    def __init__(self, selector: Selector, root: Vertex) -> None:
        self.selector = selector
        self.root = root
        self.bound: Bound = {}
        self.outcomes: dict[Test, Outcome] = {}  # In the order in which the tests ran.

    def leaf(self, block: Block) -> Leaf | None:
        for switch in block.switches:
            case = switch.cases.get(self.outcome(switch.test))
            if case and (found := self.leaf(case)):
                return found
        return block.leaf

    def passes(self, tests: Mapping[Test, Outcome]) -> bool:
        return all(map(eq, map(self.outcome, tests), tests.values()))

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
        vertex = self.root
        for length, step in enumerate(path, 1):
            vertex = vertex.operands[step] if step >= 0 else self.bound[path[:length]]
        return vertex

    def outcome(self, test: Test) -> Outcome:
        if (found := self.outcomes.get(test)) is None:
            found = self.outcomes[test] = compiled_test(test)(self.selector, self.root, self.bound)
        return found

    def answer(self, fact: Fact, test: Test) -> int:
        return int(self.outcome(Test(Check.TERM, test.paths, fact.term)))


class _Branch:
    """A test, and what follows each outcome: a branch, a result, or None if no vertex has got there yet."""

    __slots__ = ("cases", "otherwise", "test")

    def __init__(self, test: CompiledTest, outcomes: Iterable[Outcome]) -> None:
        self.test = test
        self.cases: dict[Outcome, Any] = dict.fromkeys(outcomes)
        self.otherwise: Any = None


class OutcomeMemo(Generic[_Result]):
    """Memoizes a function of a vertex's tests on one machine, as a trie of the tests that it ran.

    The function may only compare each test's outcome with those in `wanted`, and must not return None.
    """

    def __init__(
        self,
        compute: Callable[[TreeRun], _Result],
        wanted: Iterable[tuple[Test, Collection[Outcome]]],
        fixed: Test | None = None,
    ) -> None:
        """`fixed` is a test that has the same outcome at each vertex."""
        self._fixed = fixed
        self._compute = compute
        self._wanted: dict[Test, set[Outcome]] = {}
        for test, outcomes in wanted:
            self._wanted.setdefault(test, set()).update(outcomes)
        self._start = _Branch(lambda *_: 0, ())
        self._size = 0

    def at(self, selector: Selector, root: Vertex, bound: Bound) -> _Result:
        """The function's result. `bound` gets the outputs of the `Binder`s that it tested."""
        step = self._start.otherwise
        while type(step) is _Branch:
            step = step.cases.get(step.test(selector, root, bound), step.otherwise)
        result: _Result = self._learn(selector, root, bound) if step is None else step
        return result

    def _learn(self, selector: Selector, root: Vertex, bound: Bound) -> _Result:
        run = TreeRun(selector, root)
        run.bound = bound
        result = self._compute(run)
        if self._size < _MOST_BRANCHES:
            branch, outcome = self._start, cast(Outcome, 0)
            for test, found in run.outcomes.items():
                if not is_predicate(test) and test != self._fixed:
                    branch, outcome = self._after(branch, outcome, test), found
            self._link(branch, outcome, result)
        return result

    def _after(self, branch: _Branch, outcome: Outcome, test: Test) -> _Branch:
        following: _Branch | None = branch.cases.get(outcome, branch.otherwise)
        if following is None:
            following = _Branch(compiled_test(test), self._wanted[test])
            self._link(branch, outcome, following)
            self._size += 1
        return following

    @staticmethod
    def _link(branch: _Branch, outcome: Outcome, following: object) -> None:
        if outcome in branch.cases:
            branch.cases[outcome] = following
        else:
            branch.otherwise = following


def procedure(tree_for: Callable[[str], Block]) -> Procedure:
    """Runs the tree for the root's type. It is for the selectors of one machine."""

    @cache
    def memo(type: str) -> OutcomeMemo[Any]:
        tree = tree_for(type)
        wanted = ((each.test, each.cases) for block in blocks([tree]) for each in block.switches)
        return OutcomeMemo(
            lambda run: compiled_leaf(leaf) if (leaf := run.leaf(tree)) else False, wanted, _ROOT_TYPE
        )

    def run(selector: Selector, root: Vertex) -> Vertex | None:
        bound: Bound = {}
        take = memo(root.type).at(selector, root, bound)
        return take(selector, root, bound) if take else None

    return run


@cache
def transfer_for(opcode: str) -> Transfer | None:
    if opcode not in knownbits.OPCODES:
        return None
    program = Program(knownbits.transfer(opcode))
    names = [parameter.name for parameter in knownbits.PARAMETERS]
    return lru_cache(1 << 12)(lambda *values: tuple(program.run(dict(zip(names, values, strict=True)))))
