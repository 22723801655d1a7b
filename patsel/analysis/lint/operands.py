"""Rules that, for some input, give an operand an immediate that it doesn't allow."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from patsel.analysis.lint.finding import Found, Subject, named
from patsel.analysis.lint.priority import entries_by_rule
from patsel.analysis.reach import Reach
from patsel.analysis.search import Contest, Search
from patsel.analysis.sketch import Part, Sketch
from patsel.cxx.facts import Ask, Fact
from patsel.matcher.plan import (
    Binder,
    Check,
    Choice,
    Computed,
    Input,
    Literal,
    Outputs,
    Path,
    Plan,
    Slot,
    Use,
    is_output,
)
from patsel.rules.model import Instruction, Kind, Operand, Tree
from patsel.semantics.limits import Limit
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, substitute


class _Given(NamedTuple):
    """What a rule gives an operand."""

    instruction: Instruction
    operand: Operand
    input: Input | int
    binder: Binder | None  # The ComplexPattern whose output it comes from, if there is one.


def breaches(subject: Subject) -> Iterator[Found]:
    checker = _Checker(subject)
    for places in entries_by_rule(subject.search).values():
        if found := next((each for place in places for each in checker.check(*place)), None):
            yield found


class _Checker:
    def __init__(self, subject: Subject) -> None:
        self._target, self._search = subject.target, subject.search
        search = subject.search
        # Limits differ between processors, so each is searched alone.
        self._searches = {
            m.processor: Search(search.matcher, [m], m.processor or None) for m in search.processors
        }
        self._suspect: dict[object, bool] = {}

    def check(self, opcode: str, number: int) -> Iterator[Found]:
        plan = self._search.matcher.plans(opcode)[number]
        rule, enabled = self._target.rules.rules[plan.entry.rule], self._search.enabled_on(plan)
        for given in self._givens(plan):
            for processor, search in self._searches.items():
                limit = self._target.limit(given.instruction, given.operand, search.machines[0].facts)
                if limit is None or (enabled and processor not in enabled):
                    continue
                if not self._may_break(search, plan, given, limit):
                    continue
                witness = search.winning(opcode, number, functools.partial(_in_contest, given, limit))
                # A rule for a mode that `select` doesn't take has no witness, but a constant needs none.
                if witness or (
                    isinstance(given.input, int) and not enabled and self._has_mode(plan, processor)
                ):
                    what = given.input if isinstance(given.input, int) else "a value out of range"
                    yield Found(
                        f"{named(rule)} can give {what} to operand `{given.operand.name}` of"
                        f" {given.instruction.name}, which must be {limit.words}",
                        rule,
                        (),
                        witness,
                    )

    def _has_mode(self, plan: Plan, processor: str) -> bool:
        """Whether the plan's predicates allow the processor in any of its modes."""
        tests = ((test.detail, outcome) for test, outcome in plan.tests.items() if not test.paths)
        allowed = all_of(term.eq(int(outcome)) for term, outcome in tests if isinstance(term, Term))
        return any(
            self._search.on_each(allowed, [m for m in self._search.machines if m.processor == processor])
        )

    def _givens(self, plan: Plan) -> Iterator[_Given]:
        assert isinstance(plan.leaf, Choice)
        binders = {
            (*test.paths[0], test.detail.step): test.detail
            for test in plan.tests
            if test.check is Check.COMPLEX and isinstance(test.detail, Binder)
        }
        for step in plan.leaf.action.steps:
            instruction = self._target.instructions[step.instruction]
            for operand, spelled in zip(instruction.inputs, step.operands, strict=False):
                if isinstance(spelled, int):
                    yield _Given(instruction, operand, spelled, None)
                elif isinstance(spelled, Slot) and not spelled.is_step:
                    input = plan.leaf.inputs[spelled.number]
                    if output := _output_in(input):
                        if output[:-1] in binders:  # What only a host computes is unknown.
                            yield _Given(instruction, operand, input, binders[output[:-1]])
                    elif isinstance(input, Literal | Computed) and not self._is_lowered(plan, input):
                        yield _Given(instruction, operand, input, None)

    def _is_lowered(self, plan: Plan, input: Literal | Computed) -> bool:
        """Whether it comes from a `timm` of a node that is no intrinsic. Lowering makes those to fit."""
        for path in [input.constant] if isinstance(input, Literal) else input.paths:
            parent = tree = plan.entry.source
            for step in () if is_output(path) else path:
                parent, tree = tree, tree.operands[step] if step < len(tree.operands) else tree
            if tree.op == "timm" and parent.op not in self._target.rules.intrinsics:
                return True
        return False

    def _may_break(self, search: Search, plan: Plan, given: _Given, limit: Limit) -> bool:
        """A cheap test, blind to other rules. Many rules share the answer for a ComplexPattern."""
        if isinstance(given.input, int):
            return not limit.allows(given.input)
        if given.binder and isinstance(given.input, Use):
            key = given.binder, given.input.path[-1], limit.words, search
            if key not in self._suspect:
                alone = given._replace(input=Use(given.input.path[-2:]))
                sketches = search.sketches(Tree(Kind.COMPLEX, given.binder.name, (given.binder.type,)))
                self._suspect[key] = not search.never(
                    any_of(_breaks(each, alone, limit) for each in sketches)
                )
            return self._suspect[key]
        if isinstance(given.input, Computed) and search.never(~limit.holds(given.input.term.sext(64))):
            return False
        if given.binder:
            return True
        sketch = Sketch(search.matcher, plan.entry.source)
        guards = {test: outcome for test, outcome in plan.tests.items() if test.check is Check.TERM}
        return not search.never(Reach(sketch).holds(guards) & _breaks(sketch, given, limit))


def _output_in(input: Input) -> Path:
    paths = [input.path] if isinstance(input, Use) else input.paths if isinstance(input, Computed) else []
    return paths[0] if len(paths) == 1 and is_output(paths[0]) else ()


def _in_contest(given: _Given, limit: Limit, contest: Contest) -> Term:
    return _breaks(contest.sketch, given, limit)


def _breaks(sketch: Sketch, given: _Given, limit: Limit) -> Term:
    input = given.input
    if isinstance(input, int):
        return ~limit.holds(const(input, 64))
    if given.binder is None:
        value = _immediate(sketch, sketch.root, input)
        return FALSE if value is None else ~limit.holds(value)
    output, broken, untaken = _output_in(input), FALSE, TRUE
    part = Reach(sketch).at(output[:-2])
    for condition, _, leaf in Reach(sketch, part).paths(sketch.matcher.alternatives(given.binder)):
        assert isinstance(leaf, Outputs)
        if (value := _immediate(sketch, part, leaf.outputs[output[-1]])) is not None:
            if isinstance(input, Computed):
                asked = Fact(Ask.VALUE, (0,)).term
                value = substitute(input.term, {asked: value}).sext(64)
            broken |= untaken & condition & ~limit.holds(value)
        untaken &= ~condition
    return broken


def _immediate(sketch: Sketch, root: Part, input: Input) -> Term | None:
    """As the selected code has it: sign-extended. None for a register."""
    at = Reach(sketch, root).at
    if isinstance(input, Literal):
        part = at(input.constant)
        return sketch.fact(part, Fact(Ask.VALUE)).zext(sketch.width(part)).sext(64)
    if not isinstance(input, Computed) or any(map(is_output, input.paths)):
        return None
    return sketch.answered(input.term, [*map(at, input.paths)]).sext(64)
