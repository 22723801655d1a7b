"""Writes each decision tree as a function, with its large or repeated subtrees as further functions."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from patsel.codegen.dialect import Scope, SwitchCases
from patsel.codegen.expressions import number
from patsel.codegen.leaves import LeafWriter, refusal_words, size_of
from patsel.codegen.text import hashed
from patsel.matcher import Matcher, knownbits
from patsel.matcher.plan import Binder, Check, Outcome, Path, Test, is_output
from patsel.matcher.tree import Block, Switch
from patsel.terms import Term

# Compilers slow down on long functions, and Python limits nesting.
_MAX_INLINE = 80
_MAX_REPEATED = 4  # The size limit for a block that several cases lead to.
DEEP = 3  # The depth in a pattern from which a function is marked cold.


def _cases(switch: Switch) -> SwitchCases:
    outcomes: dict[Block, list[Outcome]] = {}
    for outcome, block in switch.cases.items():
        outcomes.setdefault(block, []).append(outcome)
    return [(each, block) for block, each in outcomes.items()]


def _is_boolean(test: Test) -> bool:
    return test.detail.width == 1 if isinstance(test.detail, Term) else test.check >= Check.SAME


def guard_cost(test: Test) -> int:
    """0 for a guard on the subtarget alone."""
    return size_of(test.detail) if test.paths and isinstance(test.detail, Term) else 0


class Writer(LeafWriter):
    def __init__(self, matcher: Matcher) -> None:
        super().__init__(matcher)
        self.refusals: dict[str, str] = {}  # The name of each message's constant.
        self._sizes: dict[Block, int] = {}
        self._routes: dict[Block, tuple[tuple[Test, Outcome], ...]] = {}
        self._users = Counter(case for b in self.blocks for s in b.switches for _, case in _cases(s))

    def write(self) -> None:
        """Fills `functions`, and the tables of the functions that the runtime calls."""
        matcher = self.matcher
        tests = (switch.test for block in self.blocks for switch in block.switches)
        binders = {t.detail for t in tests if t.check is Check.COMPLEX and isinstance(t.detail, Binder)}
        self._complex = {
            each: self._root(each, f"match {each.name} {each.type}", matcher.alternatives(each))
            for each in sorted(binders)
        }
        self.matchers = {
            opcode: self._root(opcode, f"match {matcher.op_names.get(opcode, opcode)}", matcher.tree(opcode))
            for opcode in matcher.opcodes
        }
        self.bridges = {
            register: [self._root((register, verb), f"{verb} {register}", tree) for verb, tree in pairs]
            for register, trees in matcher.bridges.items()
            for pairs in [zip(("read", "write"), trees, strict=True)]
        }
        known = [opcode for opcode in knownbits.OPCODES if opcode in matcher.op_names]
        self.transfers = {opcode: self._transfer(opcode) for opcode in known}

    def _root(self, key: object, hint: str, block: Block) -> str:
        self._record_routes(block, ())
        return self._tree(key, hint, block)

    def _record_routes(self, block: Block, route: tuple[tuple[Test, Outcome], ...]) -> None:
        """Records, for this block and those below it, the first sequence of tests that reaches it."""
        if block not in self._routes:
            self._routes[block] = route
            for switch in block.switches:
                for outcome, case in switch.cases.items():
                    self._record_routes(case, (*route, (switch.test, outcome)))

    def _route_hint(self, block: Block) -> str:
        """A name from the tests that lead to the block. It stays the same when the block's rules change."""
        words, steps = [], []
        for (_, paths, detail, _), outcome in self._routes[block]:
            if isinstance(outcome, str):
                words.append(self.matcher.op_names.get(outcome, outcome))
            what = detail.order if isinstance(detail, Term) else getattr(detail, "name", detail)
            steps.append(([*map(self.variable, paths)], what, outcome))
        return hashed(" ".join([self._open[-1].owner, *words[-3:]]), steps)

    def _tree(self, key: object, hint: str, block: Block, bound: Sequence[Path] = ()) -> str:
        name, function = self._define(key, hint)
        if function:
            function.gives_outputs = isinstance(key, Binder) or self._open[-2].gives_outputs
            paths = block.switches[0].test.paths if block.switches else ()
            function.is_deep = any(len(path) >= DEEP and not is_output(path) for path in paths)
            failure = [f"return {self.null}{self.end}"] * (block.leaf is None)
            self.tree_function(function, bound, self._block(block, {(), *bound}) + failure)
            self._close()
        return name

    def outlined(self, block: Block, scope: Scope) -> tuple[str, list[Path]]:
        """The name of a function for the block, and the paths of the `Binder` results that it takes."""
        bound = sorted(path for path in scope if path and path[-1] < 0)
        return self._tree((block, *bound), self._route_hint(block), block, bound), bound

    def _size(self, block: Block) -> int:
        if block not in self._sizes:
            size = 1
            for switch in block.switches:
                for _, case in _cases(switch):
                    size += 1 + (1 if self._is_outlined(case) else self._size(case))
            self._sizes[block] = size
        return self._sizes[block]

    def _is_outlined(self, block: Block) -> bool:
        return self._size(block) > (_MAX_REPEATED if self._users[block] > 1 else _MAX_INLINE)

    def case(self, block: Block, scope: Scope) -> list[str]:
        if self._is_outlined(block):
            return self.attempt(*self.outlined(block, scope))
        return self._block(block, scope)

    def _block(self, block: Block, scope: Scope) -> list[str]:
        lines = [line for switch in block.switches for line in self._switch(switch, set(scope))]
        return lines if block.leaf is None else [*lines, f"return {self._leaf(block.leaf, scope)}{self.end}"]

    def _switch(self, switch: Switch, scope: Scope) -> list[str]:
        if len(switch.cases) > 1:
            subject = self._subject(switch.test, scope)
            if not _is_boolean(switch.test):
                return self.switch(switch.test, subject, _cases(switch), scope)
            then, otherwise = (self.case(switch.cases[outcome], scope) for outcome in (1, 0))
            return self.branch([subject], then, otherwise)
        steps: list[tuple[Test, Outcome]] = []
        while True:
            [(outcome, block)] = switch.cases.items()
            steps.append((switch.test, outcome))
            if block.leaf or self._is_outlined(block) or [len(each.cases) for each in block.switches] != [1]:
                break
            switch = block.switches[0]
        conditions = []
        for are_guards, run in groupby(steps, lambda each: each[0].check is Check.TERM):
            if are_guards:
                # Adjacent guards have no effects and don't depend on each other, so the cheap ones go first.
                conditions += self.guards(sorted(run, key=lambda each: guard_cost(each[0])), scope)
            else:
                conditions += [self._condition(*step, scope) for step in run]
        return self.branch(conditions, self.case(block, scope), [])

    def guards(self, steps: Sequence[tuple[Test, Outcome]], scope: Scope) -> list[str]:
        """Conditions that all hold if each guard has its outcome. The guards come in order of size."""
        return [self._condition(*step, scope) for step in steps]

    def _condition(self, test: Test, outcome: Outcome, scope: Scope) -> str:
        subject = self._subject(test, scope)
        if _is_boolean(test):
            return subject if outcome else self.negation + subject
        return f"{subject} == {self.outcome(test, outcome)}"

    def _subject(self, test: Test, scope: Scope) -> str:
        if test.check is Check.OPCODE:
            return f"{self.place(test.paths[0], scope, keep=True)}.opcode"
        places, detail = [self.place(path, scope) for path in test.paths], test.detail
        if isinstance(detail, Term):
            value = self._term(detail, places, "precondition" if test.refusal else "guard")
            if not test.refusal:
                return value
            name = self._names.of(("refusal", test.refusal), f"refusal {refusal_words(test.refusal)}")
            unmet = f"s.unmet(n, {self.refusals.setdefault(test.refusal, name)})"
            return unmet if detail.is_const else f"({value} {self.disjunction} {unmet})"
        if isinstance(detail, Binder):
            if test.check is Check.HOST:
                function = "s.ask"
                arguments = f"{self.name('callback', detail.name)}, {places[0]}, {detail.outputs}"
            else:
                self._open[-1].calls[self._complex[detail]] = None
                function, arguments = self._complex[detail], f"s, {places[0]}"
            path = (*test.paths[0], detail.step)
            scope.add(path)
            self._open[-1].bound[path] = None
            return self.binding.format(variable=self.variable(path), function=function, arguments=arguments)
        if isinstance(detail, str):
            return f"s.holds({', '.join([self.name('callback', detail), *self.spread(places)])})"
        match test.check:
            case Check.COUNT:
                return self.operand_count.format(places[0])
            case Check.TYPE:
                return f"{places[0]}.result({detail}).type" if detail else f"{places[0]}.type"
            case Check.SAME:
                return f"{places[0]}.same({places[1]})"
            case Check.FOLD:
                return self.can_fold.format(", ".join(self.spread(places)))
        return f"{places[0]}.{test.check.name.lower()}"

    def outcome(self, test: Test, outcome: Outcome) -> str:
        if isinstance(outcome, str):
            return self.name(test.check.name.lower(), outcome)
        return number(outcome) + self.syntax.suffix * (outcome >= 1 << 31)
