"""What the checks work with: where an entry can match while a condition holds, and the faults they yield.

A condition is a term over facts whose paths start at the source's root, as a guard is.
"""

import functools
import operator
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from patsel.cxx.facts import Ask, Fact, Translation, facts_of
from patsel.dag.model import CONSTANTS
from patsel.diagnostics import Note
from patsel.legality.earlier_entries import EarlierEntries
from patsel.legality.legal_nodes import LegalNodes
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.search.dag_search import DagSearch, has_shape
from patsel.search.executor import SymbolicExecutor
from patsel.search.machines import MachineSets, Mask
from patsel.search.plan_sets import members
from patsel.search.symbolic_dag import SymbolicDag, replace_facts
from patsel.semantics.selection import Alternative
from patsel.semantics.target import Target
from patsel.terms import FALSE, TRUE, Op, Term, all_of, any_of, const, substitute
from patsel.terms.conjunctions import conjuncts
from patsel.verify.finding import WitnessDag

_IMMEDIATES = (*CONSTANTS, "ISD::ConstantFP", "ISD::TargetConstantFP")


class Fault(NamedTuple):
    """One way in which an entry's result may be illegal."""

    subject: str  # The instruction or the operand.
    message: str  # It follows the rule's name. "{on}" is replaced by " on <machine>", or by nothing.
    machines: Mask
    reason: str  # Faults of one file with the same reason are reported together.
    condition: Term = TRUE  # What must hold of the source for the fault to occur.
    repair: str = ""  # The C++ that makes it legal later, if there is any.
    note: Note | None = None
    why_undecided: str = ""  # Something that patsel can't read, and that may rule the fault out.


class CheckContext:
    """The target, the search and the caches that the checks of one rule set share."""

    def __init__(self, target: Target, search: DagSearch) -> None:
        self.target = target
        self.rules = target.rules
        self.legality = target.legality
        self.is_llvm = target.backend.is_llvm
        self.search = search
        self.guards = search.matcher.planner.guards
        self._alternatives = search.matcher.selection.alternatives
        # A user's own target is proved on one machine with unknown features, so use its processors here.
        self.machines = MachineSets([each for each in search.machines if each.processor] or search.processors)
        self.earlier = EarlierEntries(search.matcher, functools.cache(self._enabling))
        self.where_matches = functools.cache(self._where_matches)
        self.expand = functools.cache(self._expand)
        self.where_output = functools.cache(self._where_output)
        # For a check with caches of its own: `shared(cls)` is the one instance of `cls(self)`.
        self.shared: Callable[[type], Any] = functools.cache(lambda cls: cls(self))

    @functools.cached_property
    def legal_nodes(self) -> LegalNodes | None:
        """None if the back end has no legalizer, or if the target models it in `Legality.why_unreachable`."""
        if not self.is_llvm or self.legality.models_legalizer:
            return None
        return LegalNodes(self.rules, lambda entry, given: Matching(self, entry, entry).surely_present(given))

    def unanswered(self, term: Term) -> Mask:
        """The machines on which the term depends on a subtarget fact that is unknown and no user's option."""
        return self.machines.unanswered(
            term, next(iter(self.search.matcher.selection.processors.values()), {})
        )

    def is_constant(self, tree: Tree) -> bool:
        opcode = self.rules.operators[tree.op].opcode if tree.kind is Kind.NODE else ""
        return tree.kind is Kind.INT or opcode in _IMMEDIATES

    def _enabling(self, predicates: tuple[str, ...]) -> Mask:
        return self.machines.where(_holds([*map(self.guards.predicate, predicates)]))

    def _where_matches(self, name: str, type: str) -> Mask:
        """The machines on which a ComplexPattern can match."""
        alternatives = self._alternatives(name, type)
        if alternatives is None:
            can_match = functools.partial(self.legality.can_match, self.rules.complex_patterns[name])
            return sum(mask for can, mask in self.machines.partition(can_match, self.machines.all) if can)
        residues = self.machines.residues(any_of(each.guard for each in alternatives))
        return sum(mask for left, mask in residues if left is not FALSE)

    def _expand(self, name: str, type: str, path: Path, condition: Term) -> list[tuple[Tree, Term]]:
        """For each alternative of the ComplexPattern at `path`: its source, and the condition over it."""
        found = []
        asked = [fact for fact in facts_of(condition) if fact.path[:-1] == path and fact.path != path]
        for each in self._alternatives(name, type) or ():
            answers = {fact.term: self._of_output(each, fact, path) for fact in asked}
            found.append((each.source, substitute(condition, answers) & _rebased(each.guard, path)))
        return found

    def _where_output(self, name: str, type: str, path: Path, condition: Term) -> Mask:
        """The machines on which some alternative's outputs can satisfy the condition."""
        masks = (self.machines.where(term) for _, term in self.expand(name, type, path, condition))
        return functools.reduce(operator.or_, masks, 0)

    def _of_output(self, alternative: Alternative, fact: Fact, path: Path) -> Term:
        output = alternative.outputs[fact.path[-1]]
        if isinstance(output, str):
            inner, tree = next(part for part in walk(alternative.source) if output in part[1].names)
            if fact.ask is Ask.CONSTANT:  # Whether the instruction gets an immediate.
                return const(self.is_constant(tree), 1)
            answer = Fact(fact.ask, (*path, *inner), fact.detail).term
            bits = self.rules.types[tree.types[0]].bits if tree.types and fact.ask is Ask.VALUE else 0
            return answer.zext(bits).sext(64) if 0 < bits < 64 else answer
        if isinstance(output, Term) and fact.ask in (Ask.VALUE, Ask.CONSTANT):
            value = output.zext(2) if output.width == 1 else output
            return _rebased(value, path).sext(64) if fact.ask is Ask.VALUE else TRUE
        return fact.term.like(0)


def _preorder(root: Tree) -> list[Tree]:
    found, waiting = [], [root]
    while waiting:
        found.append(tree := waiting.pop())
        waiting += tree.operands[::-1]
    return found


def _rebased(term: Term, path: Path) -> Term:
    """The term, with `path` put before the path of each fact about a node."""
    return replace_facts(term, lambda fact: Fact(fact.ask, (*path, *fact.path), fact.detail).term)


def _holds(conditions: Sequence[Condition]) -> Term:
    meanings = (each.meaning for each in conditions if isinstance(each.meaning, Translation))
    return all_of(meaning.value & meaning.defined for meaning in meanings)


class Matching:
    """One entry, with the machines that enable it and the conditions under which it matches."""

    def __init__(self, context: CheckContext, entry: Entry, written: Entry) -> None:
        """`entry` is `written` with iPTR replaced by one concrete pointer type."""
        self.context = context
        self.entry = entry
        self.written = written
        self.nodes = dict(walk(entry.source))
        self.result_trees = _preorder(entry.result)
        machines, conditions = context.machines, context.guards.conditions(entry)
        self._own = [each for each in conditions if not each.instruction]
        self.needed = [each for each in conditions if each.instruction]
        self._predicates = _holds([each for each in self._own if each.kind == "predicate"])
        self._complex = {path: tree for path, tree in self.nodes.items() if tree.kind is Kind.COMPLEX}
        # The machines that enable the entry, and those of them that have its instructions.
        self.enabled = 0 if any(each.never for each in self._own) else machines.where(self._predicates)
        for tree in self._complex.values():
            self.enabled &= context.where_matches(tree.op, tree.types[0])
        self.present = self.enabled & machines.where(self._predicates & _holds(self.needed))

    def admits(self, predicate: Term) -> bool:
        """Whether the predicate can hold together with the entry's own predicates, on some machine."""
        return self.context.machines.may_hold(self._predicates & predicate)

    def surely_present(self, given: Collection[str]) -> Mask:
        """The machines known to enable the entry and have its instructions, given these named predicates."""
        conditions = (*self._own, *self.needed)
        predicates = [each for each in conditions if each.kind == "predicate" and each.name not in given]
        if not all(isinstance(each.meaning, Translation) for each in predicates):
            return 0
        return self.present & ~self.context.unanswered(_holds(predicates))

    @functools.cached_property
    def _paths(self) -> dict[str, Path]:
        """The source's path of each name. The name of a whole ComplexPattern stands for its first output."""
        found: dict[str, Path] = {}
        for path, tree in sorted(self.nodes.items(), key=lambda part: part[1].kind is Kind.VALUE):
            for name in tree.names:
                found.setdefault(name, (*path, 0) if tree.kind is Kind.COMPLEX else path)
        return found

    def path_of(self, tree: Tree) -> Path | None:
        """Where the source binds a named value of the result. None for any other tree."""
        return self._paths.get(tree.names[0]) if tree.kind is Kind.VALUE and tree.names else None

    def is_output(self, path: Path) -> bool:
        return bool(path) and path[:-1] in self._complex

    def is_any_value(self, tree: Tree) -> bool:
        """Whether a result's name stands for a plain operand of a generic node.

        A target node or an intrinsic may always have a constant there, though its pattern doesn't say.
        """
        path = self.path_of(tree)
        if path is None or self.is_output(path) or self.nodes[path].kind is not Kind.VALUE:
            return False
        user = self.context.rules.operators.get(self.nodes[path[:-1]].op)
        return user is not None and user.opcode.startswith("ISD::")

    def where(self, condition: Term, mask: Mask) -> Mask:
        """The machines of `mask` on which the entry may match while the condition holds."""
        machines = self.context.machines
        if self._is_uniform(condition):
            return 0
        # Try the condition without the guards first: most fail even so, and many entries share the answer.
        if asked := self._pattern_in(condition):
            mask &= self.context.where_output(*asked, condition)
        if not mask:
            return 0
        found = 0
        for shapes, term in self._cases(condition, all_of(self._guards)):
            if machines.may_hold(term, mask & ~found):
                found |= machines.where(_on_dag(self._executor(shapes).dag, term), mask & ~found)
        return found

    def unreadable_guard(self, condition: Term, is_partial: bool) -> tuple[str, Mask]:
        """A message about a guard or predicate that patsel can't evaluate, and the machines that it affects.

        A guard counts if it sees a node that the condition tests. A predicate counts only if `is_partial`,
        which says that the fault spares some of the entry's machines.
        """
        machines = self.context.machines
        asked = [fact.path for fact in facts_of(condition) if fact.ask is not Ask.SUBTARGET]
        for each in self._own:
            sees = any(path[: len(each.path)] == each.path for path in asked)
            if not isinstance(each.meaning, Translation) and (sees if each.kind == "guard" else is_partial):
                return f"`{each.name}`, which patsel can't translate, may rule that out", machines.all
        unanswered = self.context.unanswered(self._predicates) if is_partial else 0
        return "patsel can't tell whether the rule's predicates hold there", unanswered

    def _is_uniform(self, condition: Term) -> bool:
        """Whether the condition is that a value is divergent, and a guard denies it. This is a shortcut."""
        if condition.op is not Op.VAR or (fact := facts_of(condition)[0]).ask is not Ask.DIVERGENT:
            return False
        always_uniform, path = self.context.target.selection.always_uniform, fact.path
        # An operand of a uniform node is uniform too, unless that opcode is always uniform.
        while ~Fact(Ask.DIVERGENT, path).term not in self._guards:
            if not path:
                return False
            operator = self.context.rules.operators.get(self.nodes[path := path[:-1]].op)
            if operator and operator.opcode in always_uniform:
                return False
        return True

    def _executor(self, shapes: dict[Path, Tree]) -> SymbolicExecutor:
        return self.context.search.executors.of(self.entry.source, shapes)

    @functools.cached_property
    def _guards(self) -> list[Term]:
        own = [part for each in self._own for part in conjuncts(_holds([each]))]
        return [*own, *self.context.target.invariants]

    def _pattern_in(self, condition: Term) -> tuple[str, str, Path] | None:
        """The name, type and path of the ComplexPattern whose outputs the condition asks about."""
        for fact in facts_of(condition) if self._complex else ():
            if self.is_output(fact.path):
                pattern = self._complex[fact.path[:-1]]
                return pattern.op, pattern.types[0], fact.path[:-1]
        return None

    def _cases(self, condition: Term, guards: Term = TRUE) -> Iterator[tuple[dict[Path, Tree], Term]]:
        """Splits a condition on a ComplexPattern's outputs into a shape and a term for each alternative."""
        if asked := self._pattern_in(condition):
            for source, term in self.context.expand(*asked, condition & guards):
                yield {asked[2]: source}, term
        else:
            yield {}, condition & guards

    def _places(self) -> list[tuple[str, int]]:
        """The entry's plans, each as its opcode and its number among that opcode's plans."""
        search, entry = self.context.search, self.entry
        return [
            (opcode, number)
            for opcode in search.matcher.planner.root_opcodes(entry.source)
            for number in members(search.index(opcode).of_rule[entry.rule])
            if (plan := search.index(opcode).plans[number]).entry == entry and has_shape(plan)
        ]

    def outranked(self, condition: Term, mask: Mask) -> Mask:
        """The machines of `mask` on which earlier rules take every DAG that satisfies the condition."""
        machines = self.context.machines
        for shapes, term in self._cases(condition, all_of(self._guards)):
            if machines.may_hold(term, mask):
                mask &= ~machines.where(self._wins(shapes, term, mask), mask)
        return 0 if self.entry.source.kind is Kind.COMPLEX else mask

    @functools.cached_property
    def is_picked(self) -> bool:
        """Whether the entry may win some DAG from the earlier rules, on some machine."""
        wins = self._wins({}, all_of(self._guards), self.enabled)
        return self.context.machines.may_hold(wins, self.enabled)

    def _wins(self, shapes: dict[Path, Tree], term: Term, among: Mask) -> Term:
        executor = self._executor(shapes)
        return _on_dag(executor.dag, term) & ~self.context.earlier.match_condition(
            self.entry, executor, among
        )

    def witness(self, condition: Term, mask: Mask) -> WitnessDag | None:
        """A DAG that the entry matches while the condition holds. One that it also wins is preferred."""
        search = self.context.search
        processor = self.context.machines.first(mask).processor
        there = search.on(processor)
        for opcode, number in self._places():
            for shapes, term in self._cases(condition):
                case = opcode, number, shapes, functools.partial(_on_dag, term=term)
                # patsel's matchers disable a rule where its instruction is absent, so try other processors.
                for among in (there, search) if condition is TRUE else (there,):
                    if found := among.winning(*case) or among.matching(*case):
                        return found._replace(mcpu=processor)
        return None


def _on_dag(dag: SymbolicDag, term: Term) -> Term:
    """The term over the symbolic DAG's variables, together with the DAG's well-formedness."""
    answer = functools.partial(dag.fact, dag.root)
    return all_of(replace_facts(part, answer) for part in conjuncts(term)) & dag.well_formed
