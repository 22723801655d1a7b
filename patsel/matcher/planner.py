"""Makes a plan of each entry, of each alternative of a ComplexPattern, and of each bridge."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

from patsel.cxx.facts import Ask, Fact, Opaque, Translation, facts_of
from patsel.dag.model import CONSTANT, CONSTANTS
from patsel.matcher.actions import build_action, result_action, results_yielded
from patsel.matcher.formulas import equations, rebased
from patsel.matcher.plan import (
    Binder,
    Callback,
    CannotPlan,
    Check,
    Choice,
    Computed,
    Input,
    Literal,
    NeverMatches,
    Outcome,
    Outputs,
    Path,
    Plan,
    Test,
    Use,
    is_output,
    stage,
)
from patsel.matcher.runtime.vertex import signed_bits
from patsel.matcher.shapes import ShapeTests, matched_opcode, opcode_infos
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Kind, Operand, RuleSet, Tree
from patsel.rules.walk import subtrees, walk
from patsel.semantics.selection import Build, Output, Physical, Selection
from patsel.semantics.uniformity import scalar_copies, scalar_uses
from patsel.terms import FALSE, Term
from patsel.terms.walk import is_word_arithmetic

# Building and printing a tree recurse once for each test of an entry.
MAX_TESTS = 200
_DIVERGENT = "putting a divergent value in a scalar register"
_NEVER = Translation(FALSE)
_IS_DIVERGENT = Fact(Ask.DIVERGENT, (0,)).term


class Planner:
    def __init__(self, rules: RuleSet, selection: Selection) -> None:
        self.rules = rules
        self.selection = selection
        self.infos = opcode_infos(rules)
        self.guards = Guards(rules, selection.environment)
        self.instructions = dict(rules.instructions)  # Grows with the instructions that the target builds.
        self.callbacks: dict[str, Callback] = {}
        self.steps = {name: ~index for index, name in enumerate((*rules.complex_patterns, *rules.transforms))}
        self._answered = next(iter(selection.processors.values()), {})
        self._obstacle = cache(self._find_obstacle)

    def root_opcodes(self, source: Tree) -> tuple[str, ...]:
        if source.kind is Kind.NODE:
            return (matched_opcode(self.rules.operators[source.op].opcode),)
        if source.kind is Kind.COMPLEX:
            return tuple(dict.fromkeys(map(matched_opcode, self.rules.complex_patterns[source.op].roots)))
        return (CONSTANT,) if source.kind is Kind.INT else ()

    def entry(self, entry: Entry) -> Plan:
        """The entry's plan. Raises `CannotPlan` or `NeverMatches`."""
        return _EntryPlanner(self, entry).plan()

    def shape_of(self, source: Tree) -> dict[Test, Outcome]:
        """The source pattern's shape tests, or no tests if it can't be planned."""
        try:
            tests = ShapeTests(self.rules, self.infos, self.steps, source).tests
        except CannotPlan:
            return {}
        return {test: outcome for test, outcome in tests.items() if stage(test) == 0}

    def alternatives(self, binder: Binder) -> Iterator[Plan]:
        for alternative in self.selection.alternatives(binder.name, binder.type) or ():
            with suppress(NeverMatches):
                tests = _Tests(self, alternative.source)
                tests.require(alternative.guard, alternative.name)
                outputs = tuple(map(tests.output, alternative.outputs))
                shape, source = tests.shape, alternative.source
                if shape.ordered or shape.copies or shape.complex or len(outputs) != binder.outputs:
                    raise ValueError(f"the alternative {alternative.name} of {binder.name} is malformed")
                for output in alternative.outputs:
                    if isinstance(output, Build):
                        tests.require_uniform(Entry(-1, source, _as_tree(output), (), 0, ()), yields=False)
                root = [()] if source.kind is Kind.NODE and source.operands else []
                leaf = Outputs(alternative.name, outputs, (*root, *shape.folded))
                yield Plan(shape.tests, leaf, tests.origins)

    def bridges(self, register: str, write: bool) -> Iterator[Plan]:
        for bridge in self.selection.bridges:
            if bridge.register == register:
                with suppress(NeverMatches):
                    tests = _Tests(self, Tree(Kind.VALUE, names=("value",)))
                    tests.require(bridge.guard, register)
                    made = build_action(bridge.write if write else bridge.read, tests.leaf, self.instructions)
                    yield Plan(tests.shape.tests, made, tests.origins)

    def usable(self, condition: Condition) -> Translation | Opaque:
        meaning = condition.meaning
        if isinstance(meaning, Translation):
            return self._obstacle(meaning.value) or self._obstacle(meaning.defined) or meaning
        return meaning

    def _find_obstacle(self, term: Term) -> Opaque | None:
        if not is_word_arithmetic(term):
            return Opaque("it computes with floats, or with more than 64 bits")
        for fact in facts_of(term):
            if fact.ask is Ask.ANALYSIS:
                return Opaque(f"only the host has the analysis `{fact.detail}`")
            if fact.ask is Ask.SUBTARGET and fact.detail not in self._answered:
                return Opaque(f"no processor's table answers `{fact.detail}`")
        return None


def _as_tree(output: Output) -> Tree:
    if isinstance(output, Build):
        return Tree(Kind.INSTRUCTION, output.instruction.name, (), tuple(map(_as_tree, output.operands)))
    if isinstance(output, Physical):
        return Tree(Kind.REGISTER, output.name)
    return Tree(Kind.VALUE, names=(output,)) if isinstance(output, str) else Tree(Kind.INT)


class _Tests:
    """Collects the tests of one source pattern, and turns its names into an action's inputs."""

    def __init__(self, planner: Planner, source: Tree) -> None:
        self.planner = planner
        self.shape = ShapeTests(planner.rules, planner.infos, planner.steps, source)
        self.origins: dict[Test, str] = {}

    def require(self, condition: Term, origin: str) -> None:
        for term, value in equations(condition):
            if term.is_const and term.value != value:
                raise NeverMatches
            if not term.is_const:
                moved, paths = rebased(term, self.shape.places)
                self.shape.expect(test := Test(Check.TERM, paths, moved), value)
                self.origins.setdefault(test, origin)

    def safeguard(self, condition: Term, refusal: str, explanation: str) -> None:
        moved, paths = rebased(condition, self.shape.places)
        self.shape.expect(test := Test(Check.SAFE, paths, moved, f"no rule matches without {refusal}"))
        self.origins.setdefault(test, explanation)

    def require_uniform(self, entry: Entry, yields: bool = True) -> None:
        """Tests that scalar operands get uniform values. With `yields`, the result replaces the root."""
        planner = self.planner
        uses = scalar_uses(planner.rules, planner.selection.lanes, entry, planner.instructions)
        copies = scalar_copies(planner.rules, planner.selection.lanes, entry).values() if yields else ()
        for use in chain(uses, *copies):
            if use.path is None:
                self.safeguard(FALSE, _DIVERGENT, f"{use} is scalar, and {use.name} gives a divergent value")
            elif (use.operand or yields) and not self._is_uniform(use.path):
                value = f"`${use.name}`" if use.name else "the node"
                uniform = ~Fact(Ask.DIVERGENT, use.path).term
                self.safeguard(uniform, _DIVERGENT, f"{value} is divergent, and {use} is scalar")

    def _is_uniform(self, written: Path) -> bool:
        """Whether the tests so far imply that a value is uniform.

        The operands of a uniform node are uniform, unless its opcode is always uniform.
        """
        path, tests = self.shape.places[written], self.shape.tests
        if tests.get(Test(Check.OPCODE, (path,))) in (*CONSTANTS, *self.planner.selection.always_uniform):
            return True
        while tests.get(Test(Check.TERM, (path,), _IS_DIVERGENT)) != 0:
            if not path or is_output(path):
                return False
            path = path[:-1]
            if tests.get(Test(Check.OPCODE, (path,))) in self.planner.selection.always_uniform:
                return False
        return True

    def leaf(self, output: str | Term) -> Input:
        if isinstance(output, Term):
            return rebased(output, self.shape.places)
        if output not in self.shape.names:
            raise CannotPlan(f"its source has no `${output}`")
        path = self.shape.names[output]
        return Literal(path) if output in self.shape.constants and not is_output(path) else Use(path)

    def output(self, output: Output) -> Input:
        if isinstance(output, Build):
            return build_action(output, self.leaf, self.planner.instructions)
        return output.name if isinstance(output, Physical) else self.leaf(output)


class _EntryPlanner(_Tests):
    def __init__(self, planner: Planner, entry: Entry) -> None:
        super().__init__(planner, entry.source)
        self.entry = entry

    def plan(self) -> Plan:
        planner, shape, entry = self.planner, self.shape, self.entry
        conditions = planner.guards.conditions(entry)
        if any(each.never or each.meaning == _NEVER for each in conditions):
            raise NeverMatches
        for path, binder in shape.complex:
            if planner.selection.alternatives(binder.name, binder.type) is not None:
                shape.expect(Test(Check.COMPLEX, (path,), binder))
            else:
                reason = (
                    "it has no form that a matcher can run" if planner.rules.selector else "it has no model"
                )
                self._ask_host(Test(Check.HOST, (path,), binder), binder.name, "complex", reason)
        for condition in conditions:
            self._condition(condition)
        for result in range(results_yielded(planner.rules, entry), len(entry.source.types)):
            if result:
                raise CannotPlan("its result yields only some of its source's results")
            self.require(Fact(Ask.NO_USE).term, "a result with no def")
        self._require_immediates()
        action, inputs = result_action(planner.rules, entry, self._resolve)
        if any(each == Use(path) for each in inputs for path in ((), *shape.ordered)):
            raise CannotPlan("its result uses a node that it replaces")
        for step in action.steps[:-1]:
            for register, _ in shape.copies:
                if register in planner.instructions[step.instruction].implicit_uses:
                    raise CannotPlan(f"`{step.instruction}` reads {register}, which is set only for the root")
        if shape.ordered:
            shape.expect(Test(Check.FOLD, tuple(shape.ordered)))
        for each in planner.selection.tests_of(entry):
            assert isinstance(each.meaning, Translation)
            broken = f"a precondition: {each.name}"
            self.safeguard(each.meaning.value, f"breaking {broken}", f"its proof needs {broken}")
        self.require_uniform(entry)
        tests = dict(sorted(shape.tests.items(), key=lambda item: stage(item[0])))
        if len(tests) > MAX_TESTS:
            raise CannotPlan(f"it needs more than {MAX_TESTS} tests")
        bridged = {bridge.register for bridge in planner.selection.bridges}
        # A flag register is set last, since the instructions that set other registers may clobber it.
        copies = tuple(sorted(shape.copies, key=lambda copy: copy[0] in bridged))
        choice = Choice(entry.rule, action, inputs, tuple(shape.folded), copies)
        return Plan(tests, choice, self.origins, entry)

    def _require_immediates(self) -> None:
        """Tests that each value used as an immediate is a constant, as the rule's proof assumes."""
        rules = self.planner.rules
        for tree in subtrees(self.entry.result):
            declared = rules.instructions[tree.op].inputs if tree.kind is Kind.INSTRUCTION else ()
            for operand, given in zip(declared, tree.operands, strict=False):
                if given.kind is Kind.VALUE and not operand.register_class and self._is_field(operand):
                    self._require_immediate(given.names[0], f"`{operand.name}` of {tree.op}")

    def _is_field(self, operand: Operand) -> bool:
        """Whether an operand without a register class is an immediate field."""
        if self.planner.selection.lanes:
            return operand.record not in ("unknown", "variable_ops")
        return operand.record in self.planner.rules.immediate_fields

    def _require_immediate(self, name: str, operand: str) -> None:
        path = self.shape.names.get(name)
        if not path or is_output(path) or Test(Check.OPCODE, (path,)) in self.shape.tests:
            return
        tree = dict(walk(self.entry.source))[path]
        if tree.kind is Kind.VALUE and tree.types and self.planner.rules.types[tree.types[0]].kind == "int":
            explanation = f"`${name}` is no constant, and {operand} is an immediate"
            self.safeguard(Fact(Ask.CONSTANT, path).term, "putting a register in an immediate", explanation)
            self.shape.constants.add(name)

    def _ask_host(self, test: Test, name: str, kind: str, reason: str) -> None:
        self.shape.expect(test)
        self.origins[test] = name
        self.planner.callbacks.setdefault(name, Callback(name, kind, reason))

    def _condition(self, condition: Condition) -> None:
        meaning = self.planner.usable(condition)
        if isinstance(meaning, Translation):
            self.require(meaning.defined, condition.name)
            self.require(meaning.value, condition.name)
        else:
            paths = self._guarded(condition) if condition.kind == "guard" else ()
            test = Test(Check.HOLDS, paths, condition.name)
            self._ask_host(test, condition.name, condition.kind, meaning.reason)

    def _guarded(self, condition: Condition) -> tuple[Path, ...]:
        """The path of the guarded node, then the paths of what the guard's C++ calls `Operands`."""
        tree = self.entry.source
        for step in condition.path:
            tree = tree.operands[step]
        call = next(call for call in tree.guards if call.name == condition.name)
        return tuple(self.shape.places[(*condition.path, *steps)] for steps in ((), *call.operands))

    def _resolve(self, tree: Tree, field: bool) -> Input | int:
        if tree.kind is Kind.VALUE and tree.names:
            found = self.leaf(self._first_output(tree.names[0]))
            if field and isinstance(found, Literal) and tree.types == ("i1",):
                return Computed(Fact(Ask.VALUE, (0,)).term.zext(8), (found.constant,))
            return found
        if tree.kind is not Kind.TRANSFORM:
            raise CannotPlan(f"`{tree.op}` in its result is not an instruction")
        meaning = self.planner.usable(self.planner.guards.immediate(self.entry, tree))
        if isinstance(meaning, Opaque):
            return Use(self._host_transform(tree, meaning.reason))
        self.require(meaning.defined, tree.op)
        value = meaning.value.zext(8) if field and meaning.value.width == 1 else meaning.value
        return signed_bits(value.value, value.width) if value.is_const else self.leaf(value)

    def _first_output(self, name: str) -> str:
        """If `name` is bound to a whole ComplexPattern, a name for its first output; otherwise `name`."""
        for path, binder in self.shape.complex:
            if self.shape.names.get(name) == path:
                self.shape.names[f"{name}."] = (*path, binder.step, 0)
                return f"{name}."
        return name

    def _host_transform(self, tree: Tree, reason: str) -> Path:
        operand = tree.operands[0]
        if operand.kind is Kind.TRANSFORM:
            path = self._host_transform(operand, f"the host computes `{tree.op}` of it")
        elif operand.kind is Kind.VALUE and operand.names and operand.names[0] in self.shape.names:
            path = self.shape.names[self._first_output(operand.names[0])]
        else:
            raise CannotPlan(f"transform `{tree.op}`: {reason}")
        binder = Binder(tree.op, "", 1, self.planner.steps[tree.op])
        self._ask_host(Test(Check.HOST, (path,), binder), tree.op, "transform", reason)
        return (*path, binder.step, 0)
