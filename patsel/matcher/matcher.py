"""A set of rules as a matcher. Each opcode's tree is built when a DAG first needs it."""

import contextlib
import itertools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from patsel.dag.code import Code
from patsel.dag.model import ARG, TARGET_CONSTANT, Dag, FloatMode
from patsel.dag.vocabulary import Mistake, unknown
from patsel.diagnostics import InputError, Note, PatselError
from patsel.gc_pause import paused_gc
from patsel.matcher.instructions import InstructionInfos
from patsel.matcher.interpreter import TreeRun, TreeSelector, procedure, transfer_for
from patsel.matcher.mismatch import Explainer, nearest_misses
from patsel.matcher.plan import Binder, Callback, CannotPlan, Check, NeverMatches, Plan, Test
from patsel.matcher.planner import Planner
from patsel.matcher.runtime.adapter import DagAdapter
from patsel.matcher.runtime.graph import Graph
from patsel.matcher.runtime.selector import Selector
from patsel.matcher.runtime.tables import Procedure, Stuck, Tables, Traits, lacks_wave_size
from patsel.matcher.runtime.vertex import Vertex
from patsel.matcher.shapes import matched_opcode
from patsel.matcher.tree import Block, TreeBuilder
from patsel.matcher.vocabulary import vocabulary_of
from patsel.rules.bodies import branching_opcodes
from patsel.rules.model import Entry, Rule, RuleSet
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.selection import Selection
from patsel.semantics.uniformity import with_vector_copies

_NEAREST = 3


class CannotSelect(PatselError):
    """No instruction can be selected for a node of a well-formed DAG."""

    def __init__(self, node: str, message: str, notes: Iterable[Note], without: Sequence[Rule]) -> None:
        super().__init__(message, None, list(notes))
        self.node = node
        self.without = without  # The rules that had been dropped.


class LeftOut(NamedTuple):
    rule: int
    reason: str


class _Planned(NamedTuple):
    plans: list[Plan]
    refused: list[tuple[Entry, str]]  # Each with the reason.


class _Machine(NamedTuple):
    """What the selectors for one processor, wave size and float mode share."""

    answers: dict[str, int]
    tables: Tables
    alternatives: Callable[[Binder], Procedure]


def _for_any_type(tree: Block) -> Procedure:
    return procedure(lambda type: tree)


def _first_of_each(unrunnable: Iterable[tuple[Entry, str]], key: Callable[[int], Hashable]) -> list[LeftOut]:
    """The first rule for each value of `key`, which takes a rule's index, in the order of the rules."""
    firsts: dict[Hashable, LeftOut] = {}
    for entry, reason in sorted(unrunnable, key=lambda each: each[0].rule):
        firsts.setdefault(key(entry.rule), LeftOut(entry.rule, reason))
    return [*firsts.values()]


class Matcher:
    def __init__(self, rules: RuleSet, selection: Selection, without: Collection[int] = ()) -> None:
        """`without` holds the indices of rules to leave out."""
        self.rules = rules
        self.selection = selection
        self.vocabulary = vocabulary_of(rules)
        self.planner = planner = Planner(rules, selection)
        self._pointers = pointer_types(rules)
        self._entries: dict[str, list[Entry]] = {}
        self._skipped = skipped = frozenset(without)
        for entry in rules.entries:
            if entry.rule not in skipped:
                for opcode in planner.root_opcodes(entry.source) or ("",):
                    self._entries.setdefault(opcode, []).append(entry)
        self.opcodes = sorted(filter(None, self._entries))  # The opcodes at the root of some entry.
        self.default_processor = selection.default_processor or next(iter(selection.processors), "")
        builder = self._builder = TreeBuilder()
        self._planned = cache(self._plan)
        self._machine = cache(self._prepare)
        self._unrunnable = cache(self._find_unrunnable)
        self.tree: Callable[..., Block] = cache(self._tree)
        self.alternatives: Callable[[Binder], Block] = cache(lambda b: builder.build(planner.alternatives(b)))
        # For each flag register, the trees that select the instructions to read it and to write it.
        self.bridges = {
            register: tuple(builder.build(planner.bridges(register, write)) for write in (False, True))
            for register in dict.fromkeys(bridge.register for bridge in selection.bridges)
        }

    def plans(self, opcode: str) -> list[Plan]:
        """The plans of the entries with this opcode at their root, highest priority first."""
        return self._planned(opcode).plans

    def tried(self, dag: Dag) -> list[int]:
        """The rules that have the opcode of one of the DAG's nodes at their root."""
        opcodes = map(matched_opcode, {node.opcode for node in dag.nodes})
        return sorted({entry.rule for opcode in opcodes for entry in self._entries.get(opcode, ())})

    def refusals(self, opcode: str) -> list[tuple[Entry, str]]:
        """The entries with this opcode at their root that have no plan, each with the reason."""
        return self._planned(opcode).refused

    def _tree(self, opcode: str, *type: str) -> Block:
        with paused_gc():
            return self._builder.build(self._planned(opcode, *type).plans, Test(Check.OPCODE, ((),)))

    def _plan(self, opcode: str, *type: str) -> _Planned:
        """With a `type`, only for nodes whose first result has it. That halves what `select` must plan."""
        planned = _Planned([], [])
        for entry in self._entries.get(opcode, ()):
            for instance in self._forms(entry, type):
                try:
                    if not opcode:
                        raise CannotPlan("its source has no operator at its root")
                    planned.plans.append(self.planner.entry(instance))
                except CannotPlan as refusal:
                    planned.refused.append((instance, str(refusal)))
                except NeverMatches:
                    pass
        return planned

    def _forms(self, entry: Entry, type: tuple[str, ...]) -> Iterator[Entry]:
        for instance in instances(entry, self._pointers):
            if type and instance.source.types[:1] not in ((), type):
                continue
            yield instance
            if vector := with_vector_copies(self.rules, self.selection.lanes, instance):
                yield vector

    @cached_property
    def left_out(self) -> list[LeftOut]:
        """The rules that `select` can't run, in whole or in part. Finding them translates every guard."""
        found = (each for opcode in sorted(self._entries) for each in self._unrunnable(opcode))
        return _first_of_each(found, lambda rule: rule)

    def left_out_for(self, dag: Dag, mcpu: str | None = None, wave_size: int | None = None) -> list[LeftOut]:
        """The rules of `left_out` that might have won at a node, at most one for each source line."""
        kinds = {(node.opcode, node.types) for node in dag.nodes}
        if not any(self._unrunnable(matched_opcode(op), types[0] if types else "") for op, types in kinds):
            return []
        found: list[tuple[Entry, str]] = []
        selector = self.selector(dag, mcpu, wave_size)
        with contextlib.suppress(Stuck):
            self.watch(selector, lambda node: found.extend(self._contenders(selector, node)))
        spans = [rule.span for rule in self.rules.rules]
        return _first_of_each(found, lambda rule: (spans[rule].file, spans[rule].line))

    @staticmethod
    def watch(selector: Selector, visit: Callable[[Vertex], object]) -> None:
        """Selects, and visits each node just before its match: what may be folded depends on the order."""
        real = selector.tables.matcher_for

        def watched(opcode: str) -> Procedure:
            def run(selector: Selector, node: Vertex) -> Vertex | None:
                visit(node)
                return (match := real(opcode)) and match(selector, node)

            return run

        selector.tables = selector.tables._replace(matcher_for=watched)
        selector.run()

    def _contenders(self, selector: Selector, node: Vertex) -> Iterator[tuple[Entry, str]]:
        """The entries that can't be run, that outrank the node's winner, and that fail no test which can."""
        if not self._unrunnable(node.opcode, node.type):
            return
        plans, refused = self._planned(node.opcode, node.type)
        run = TreeRun(selector, node)
        winner = next((plan for plan in plans if run.passes(plan.tests)), None)
        for plan in itertools.takewhile(lambda plan: plan is not winner, plans):
            needed = self._callbacks(plan)
            if needed and run.may_pass(plan.tests):
                yield plan.entry, str(needed[0])
        for entry, reason in refused:
            is_ahead = winner is None or entry.rank <= winner.entry.rank
            if is_ahead and run.passes(self.planner.shape_of(entry.source)):
                yield entry, reason

    @property
    def refused(self) -> list[LeftOut]:
        """The rules of `left_out` that a generated matcher can't run either, whatever its host supplies."""
        found = (each for opcode in self._entries for each in self._planned(opcode).refused)
        return sorted({LeftOut(entry.rule, reason) for entry, reason in found})

    @property
    def callbacks(self) -> set[Callback]:
        """What a generated matcher asks its host for."""
        plans = (plan for opcode in self.opcodes for plan in self.plans(opcode))
        return {callback for plan in plans for callback in self._callbacks(plan)}

    def _callbacks(self, plan: Plan) -> list[Callback]:
        asked = (name for test, name in plan.origins.items() if test.check in (Check.HOST, Check.HOLDS))
        return [self.planner.callbacks[name] for name in asked]

    def _find_unrunnable(self, opcode: str, *type: str) -> list[tuple[Entry, str]]:
        plans, refused = self._planned(opcode, *type)
        return [*refused, *((plan.entry, str(each)) for plan in plans for each in self._callbacks(plan))]

    @cached_property
    def tables(self) -> Tables:
        """Without the procedures, which each machine has its own of."""
        peepholes, parts = self.selection.peepholes, self.rules.subregisters
        return Tables(
            self.vocabulary.types,
            self._traits(),
            self.selection.divergent_spaces,
            InstructionInfos(self.planner.instructions, peepholes),
            {index: rule.name for index, rule in enumerate(self.rules.rules)},
            lambda opcode: None,
            transfer_for,
            {},
            self.selection.settings,
            {
                name: (each.offset, each.bits)
                for name, each in parts.items()
                if min(each.offset, each.bits - 1) >= 0
            },
            frozenset((*parts, *self.rules.register_classes, *(peepholes.ambient if peepholes else ()))),
        )

    @cached_property
    def op_names(self) -> dict[str, str]:
        """For each opcode, the name of the first `SDNode` record with that opcode."""
        return {each.opcode: each.name for each in reversed(list(self.vocabulary.operators.values()))}

    def _traits(self) -> dict[str, Traits]:
        traits = {}
        fixed = dict.fromkeys(self.selection.always_divergent, True)
        fixed |= dict.fromkeys(self.selection.always_uniform, False)
        # Only a record that says that it commutes gives its rules their commuted forms.
        ordered = {o.opcode for o in self.rules.operators.values() if "SDNPCommutative" not in o.properties}
        commuting, branches = self.selection.commutative - ordered, branching_opcodes(self.rules)
        for each in self.vocabulary.operators.values():
            opcode = each.opcode
            operands = self.planner.infos[opcode].min_operands if opcode != ARG else 0
            # As in LLVM, these leaves become operands directly and aren't selected.
            is_leaf = opcode.startswith("ISD::Target") or opcode in (ARG, "ISD::BasicBlock", "ISD::MCSymbol")
            is_leaf &= opcode != TARGET_CONSTANT
            commutes = opcode in commuting and operands >= 2
            traits[opcode] = Traits(
                operands,
                each.effect,
                each.makes_glue,
                is_leaf,
                fixed.get(opcode),
                commutes,
                opcode in branches,
            )
        return traits

    def _prepare(self, mcpu: str, mode: FloatMode, wave_size: int | None) -> _Machine:
        tables = self.tables._replace(
            matcher_for=cache(lambda opcode: procedure(partial(self.tree, opcode))),
            bridges={name: (_for_any_type(r), _for_any_type(w)) for name, (r, w) in self.bridges.items()},
        )
        alternatives = cache(lambda binder: _for_any_type(self.alternatives(binder)))
        return _Machine(self.selection.answers(mcpu, mode, wave_size), tables, alternatives)

    def machine(self, mcpu: str | None, wave_size: int | None, asker: str = "") -> tuple[str, int | None]:
        """The processor and its wave size, with defaults filled in. `asker` is what asks for that size."""
        processors = self.selection.processors
        if mcpu is not None and mcpu not in processors:
            known = ", ".join(processors)
            hint = f"the target has {known}" if known else "the target describes no processors"
            raise InputError(unknown("processor", mcpu, list(processors)), None, [Note(hint)])
        mcpu = mcpu or self.default_processor
        sizes = self.selection.wave_sizes.get(mcpu, ())
        if wave_size is not None and wave_size not in sizes:
            notes = [Note(f"{asker} asks for that size; --wave-size overrides it")] if asker else []
            raise InputError(lacks_wave_size(mcpu, wave_size, sizes), None, notes)
        return mcpu, wave_size or next(iter(sizes), None)

    def selector(self, dag: Dag, mcpu: str | None = None, wave_size: int | None = None) -> Selector:
        """A selector for the DAG on this processor, which hasn't run yet."""
        mcpu, _ = self.machine(mcpu, wave_size)
        answers, tables, alternatives = self._machine(mcpu, dag.mode, wave_size)
        try:
            graph = Graph(tables, DagAdapter(dag), dag.roots, dag.effects)
        except Mistake as mistake:
            raise InputError(str(mistake)) from None
        selector = TreeSelector(tables, graph, answers, {})
        selector.alternatives = alternatives
        return selector

    @paused_gc()
    def select(self, dag: Dag, mcpu: str | None = None, wave_size: int | None = None) -> Code:
        selector = self.selector(dag, mcpu, wave_size)
        try:
            return selector.run()
        except Stuck as stuck:
            raise self._cannot_select(dag, selector, stuck, mcpu) from None

    @staticmethod
    def matches(selector: Selector, node: Vertex, plan: Plan) -> bool:
        return TreeRun(selector, node).passes(plan.tests)

    def explainer(self, selector: Selector, mcpu: str | None) -> Explainer:
        mode = {each.question: selector.answers[each.question] for each in self.selection.modes}
        mcpu = mcpu or self.default_processor
        machines = dict(self.selection.processors)
        for size in self.selection.wave_sizes.get(mcpu, ())[1:]:
            machines[name := f"{mcpu} in wave{size}"] = self.selection.facts(mcpu, size)
            if self.selection.wave_answers[size].items() <= selector.answers.items():
                mcpu = name
        return Explainer(self.op_names, self.planner.callbacks, machines, mcpu, mode, {})

    def shape(self, dag: Dag, node: Vertex) -> str:
        operands = ", ".join(each.symbol or each.type for each in node.operands)
        results = ", ".join(each.type for each in node.results)
        has_lanes = bool(self.selection.always_divergent or self.selection.divergent_spaces)
        kind = f"{'divergent' if node.divergent else 'uniform'} " * has_lanes
        return f"{dag.nodes[node.host].op}({operands})" + f" -> {kind}{results}" * bool(results)

    def _cannot_select(self, dag: Dag, selector: Selector, stuck: Stuck, mcpu: str | None) -> CannotSelect:
        node = stuck.node if stuck.node.id else stuck.node.covers[0]
        message = f"cannot select node `{node.id}`, {self.shape(dag, node)}: {stuck.why}"
        rules = self.rules.rules
        without = [rules[index] for index in sorted(self._skipped)]
        dropped = [Note(f"`{rule.name}` was dropped, since it isn't proved", rule.span) for rule in without]
        if stuck.reason:
            return CannotSelect(node.id, message, dropped, without)
        plans, refused = self._planned(node.opcode)
        run, explainer = TreeRun(selector, node), self.explainer(selector, mcpu)
        # The anonymous rules of a multiclass share a name, so report each name and reason once.
        distinct: dict[tuple[str, str], tuple[int, str]] = {}
        for miss in nearest_misses(plans, run):
            reason = explainer.describe(miss, run)
            distinct.setdefault((rules[miss.rule].name, reason), (miss.rule, reason))
        nearest = [*distinct.values()][:_NEAREST]
        nearest += [(entry.rule, why) for entry, why in refused[:1]]
        notes = [Note(f"`{rules[n].name}` doesn't match: {why}", rules[n].span) for n, why in nearest]
        operator = self.op_names.get(node.opcode, node.opcode)
        notes = notes or [Note(f"no {'other ' * bool(dropped)}rule has `{operator}` at its root")]
        if advice := self.rules.advice.get(operator):
            notes.append(Note(advice))
        return CannotSelect(node.id, message, dropped + notes, without)
