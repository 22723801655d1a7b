"""When an entry matches: on which machines, and whether it can while some condition holds of its source.

A condition is a term over facts whose paths start at the source's root, as a guard is.
"""

import functools
import operator
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.dag.model import CONSTANTS
from patsel.legality.legal_nodes import LegalNodes
from patsel.legality.machines import Machines, Mask
from patsel.legality.rivals import Rivals
from patsel.matcher.formulas import facts_of
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.search.search import Search, has_shape
from patsel.search.symbolic_dag import SymbolicDag
from patsel.semantics.backend import UnreadBackend
from patsel.semantics.selection import Alternative
from patsel.semantics.target import Target
from patsel.terms import FALSE, TRUE, Op, Term, all_of, any_of, const, substitute
from patsel.terms.conjunctions import conjuncts
from patsel.verify.finding import Witness


class _Case(NamedTuple):
    """A condition, with a ComplexPattern that it asks about replaced by one of its alternatives."""

    shapes: dict[Path, Tree]
    condition: Term


class Survey:
    """What the entries of one rule set share."""

    def __init__(self, target: Target, search: Search) -> None:
        self.target = target
        self.rules = target.rules
        self.legality = target.legality
        self.is_llvm = target.backend.is_llvm
        self.search = search
        self.guards = search.matcher.planner.guards
        self.machines = Machines(search)
        self.rivals = Rivals(search.matcher)
        self.offered = functools.cache(self._offered)
        self.expand = functools.cache(self._expand)
        self.where_output = functools.cache(self._where_output)

    @functools.cached_property
    def legal_nodes(self) -> LegalNodes | None:
        """None if there is no legalizer, or if the target says what it keeps away."""
        if not isinstance(self.target.backend, UnreadBackend):
            return None
        return LegalNodes(self.rules, lambda entry, given: Matching(self, entry, entry).surely_present(given))

    def alternatives(self, pattern: Tree) -> Sequence[Alternative] | None:
        return self.search.matcher.selection.alternatives.get((pattern.op, pattern.types[0]))

    def is_constant(self, tree: Tree) -> bool:
        return tree.kind is Kind.INT or (
            tree.kind is Kind.NODE and self.rules.operators[tree.op].opcode in _IMMEDIATES
        )

    def _offered(self, name: str, type: str) -> Mask:
        """The machines on which a ComplexPattern can match."""
        alternatives = self.alternatives(Tree(Kind.COMPLEX, name, (type,)))
        if alternatives is None:
            can_match = functools.partial(self.legality.can_match, self.rules.complex_patterns[name])
            return sum(mask for can, mask in self.machines.partition(can_match, self.machines.all) if can)
        residues = self.machines.residues(any_of(each.guard for each in alternatives))
        return sum(mask for left, mask in residues if left is not FALSE)

    def _expand(self, name: str, type: str, path: Path, condition: Term) -> list[tuple[Tree, Term]]:
        """For each alternative of the ComplexPattern at `path`: its source, and the condition on that."""
        found = []
        asked = [fact for fact in facts_of(condition) if fact.path[:-1] == path and fact.path != path]
        for each in self.alternatives(Tree(Kind.COMPLEX, name, (type,))) or ():
            answers = {fact.term: self._of_output(each, fact, path) for fact in asked}
            found.append((each.source, substitute(condition, answers) & _moved(each.guard, path)))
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
            return _moved(value, path).sext(64) if fact.ask is Ask.VALUE else TRUE
        return fact.term.like(0)


_IMMEDIATES = (*CONSTANTS, "ISD::ConstantFP", "ISD::TargetConstantFP")


def _moved(term: Term, path: Path) -> Term:
    facts = (fact for fact in facts_of(term) if fact.ask is not Ask.SUBTARGET)
    return substitute(term, {f.term: Fact(f.ask, (*path, *f.path), f.detail).term for f in facts})


def _holds(conditions: Sequence[Condition]) -> Term:
    meanings = (each.meaning for each in conditions if isinstance(each.meaning, Translation))
    return all_of(meaning.value & meaning.defined for meaning in meanings)


class Matching:
    def __init__(self, survey: Survey, entry: Entry, written: Entry) -> None:
        """`entry` is `written` with its pointer type settled."""
        self.survey = survey
        self.entry = entry
        self.written = written
        self.parts = dict(walk(entry.source))
        machines, conditions = survey.machines, survey.guards.conditions(entry)
        self._own = [each for each in conditions if not each.instruction]
        self.needed = [each for each in conditions if each.instruction]
        self._predicates = _holds([each for each in self._own if each.kind == "predicate"])
        self._complex = {path: tree for path, tree in self.parts.items() if tree.kind is Kind.COMPLEX}
        # The machines that enable the entry, and those of them that have its instructions.
        self.enabled = 0 if any(each.never for each in self._own) else machines.where(self._predicates)
        for tree in self._complex.values():
            self.enabled &= survey.offered(tree.op, tree.types[0])
        self.present = self.enabled & machines.where(self._predicates & _holds(self.needed))

    def admits(self, predicate: Term) -> bool:
        """Whether it can hold together with the entry's own predicates, on some machine."""
        return bool(self.survey.machines.where(self._predicates & predicate))

    def surely_present(self, given: Collection[str]) -> Mask:
        """Where it is enabled and has its instructions, if the predicates with these names hold."""
        conditions = (*self._own, *self.needed)
        predicates = [each for each in conditions if each.kind == "predicate" and each.name not in given]
        if not all(isinstance(each.meaning, Translation) for each in predicates):
            return 0
        return self.present & ~self.survey.machines.unanswered(_holds(predicates))

    @functools.cached_property
    def paths(self) -> dict[str, Path]:
        """By name. That of a whole ComplexPattern stands for its first output."""
        found: dict[str, Path] = {}
        for path, tree in sorted(self.parts.items(), key=lambda part: part[1].kind is Kind.VALUE):
            for name in tree.names:
                found.setdefault(name, (*path, 0) if tree.kind is Kind.COMPLEX else path)
        return found

    def is_output(self, path: Path) -> bool:
        return bool(path) and path[:-1] in self._complex

    def where(self, condition: Term, mask: Mask) -> Mask:
        """Those of `mask` on which the entry may match while the condition holds."""
        machines = self.survey.machines
        if self._is_uniform(condition):
            return 0
        # Most conditions fail whatever the guards are, and many entries share them.
        if asked := self._pattern_in(condition):
            mask &= self.survey.where_output(*asked, condition)
        if not mask:
            return 0
        found = 0
        for shapes, term in self._cases(condition, all_of(self._guards)):
            if found != mask and mask & machines.where(term):
                found |= mask & machines.where(_answered(self._sketch_with(shapes), term))
        return found

    def undecided_on(self, condition: Term, is_partial: bool) -> tuple[str, Mask]:
        """What patsel can't read that may rule out just the inputs at fault, and on which machines.

        A predicate can rule out just the machines at fault only if `is_partial`: some others are left.
        """
        machines = self.survey.machines
        asked = [fact.path for fact in facts_of(condition) if fact.ask is not Ask.SUBTARGET]
        for each in self._own:
            sees = any(path[: len(each.path)] == each.path for path in asked)
            if not isinstance(each.meaning, Translation) and (sees if each.kind == "guard" else is_partial):
                return f"`{each.name}`, which patsel can't translate, may rule that out", machines.all
        unanswered = machines.unanswered(self._predicates) if is_partial else 0
        return "patsel can't tell whether the rule's predicates hold there", unanswered

    def _is_uniform(self, condition: Term) -> bool:
        """Whether the condition is a value's divergence, which a guard denies. This spares most sketches."""
        if condition.op is not Op.VAR or (fact := facts_of(condition)[0]).ask is not Ask.DIVERGENT:
            return False
        always_uniform, path = self.survey.target.selection.always_uniform, fact.path
        # An operand of a uniform node is uniform too, unless the node is so whatever its operands are.
        while ~Fact(Ask.DIVERGENT, path).term not in self._guards:
            if not path:
                return False
            operator = self.survey.rules.operators.get(self.parts[path := path[:-1]].op)
            if operator and operator.opcode in always_uniform:
                return False
        return True

    def _sketch_with(self, shapes: dict[Path, Tree]) -> SymbolicDag:
        return (
            SymbolicDag(self.survey.search.matcher, self.entry.source, shapes) if shapes else self._symbolic
        )

    @functools.cached_property
    def _guards(self) -> list[Term]:
        return [part for each in self._own for part in conjuncts(_holds([each]))]

    @functools.cached_property
    def _symbolic(self) -> SymbolicDag:
        return SymbolicDag(self.survey.search.matcher, self.entry.source)

    def _pattern_in(self, condition: Term) -> tuple[str, str, Path] | None:
        """The name, type and path of the ComplexPattern whose outputs the condition asks about."""
        for fact in facts_of(condition) if self._complex else ():
            if self.is_output(fact.path):
                pattern = self._complex[fact.path[:-1]]
                return pattern.op, pattern.types[0], fact.path[:-1]
        return None

    def _cases(self, condition: Term, guards: Term = TRUE) -> Iterator[_Case]:
        if asked := self._pattern_in(condition):
            for source, term in self.survey.expand(*asked, condition & guards):
                yield _Case({asked[2]: source}, term)
        else:
            yield _Case({}, condition & guards)

    def _places(self) -> list[tuple[str, int]]:
        """Its plans, by opcode and number."""
        matcher, entry = self.survey.search.matcher, self.entry
        return [
            (opcode, number)
            for opcode in matcher.planner.root_opcodes(entry.source)
            for number, plan in enumerate(matcher.plans(opcode))
            if plan.entry.rule == entry.rule and plan.entry == entry and has_shape(plan)
        ]

    def outranked(self, condition: Term, mask: Mask) -> Mask:
        """Those of `mask` on which earlier rules take every DAG where the condition holds."""
        for shapes, term in self._cases(condition, all_of(self._guards)):
            mask = mask and mask & ~self._wins(self._sketch_with(shapes), term)
        return 0 if self.entry.source.kind is Kind.COMPLEX else mask

    @functools.cached_property
    def is_picked(self) -> bool:
        """Whether earlier rules may leave it some DAG, on some machine."""
        return bool(self._wins(self._symbolic, all_of(self._guards)) & self.enabled)

    def _wins(self, symbolic: SymbolicDag, term: Term) -> Mask:
        taken = self.survey.rivals.take(self.entry, symbolic)
        return self.survey.machines.where(_answered(symbolic, term) & ~taken)

    def witness(self, condition: Term, mask: Mask) -> Witness | None:
        """A DAG that the entry matches while the condition holds. If the entry can win one, it wins this."""
        search = self.survey.search
        processor = self.survey.machines.first(mask).processor
        there = search.on(processor)
        for opcode, number in self._places():
            for shapes, term in self._cases(condition):
                # A rule that lacks an instruction matches only on other processors, in patsel's matchers.
                for among in (there, search) if condition is TRUE else (there,):
                    also = functools.partial(_answered, term=term)
                    if found := among.winning(opcode, number, shapes, also) or among.matching(
                        opcode, number, shapes, also
                    ):
                        return found._replace(mcpu=processor)
        return None


def _answered(symbolic: SymbolicDag, term: Term) -> Term:
    """On the sketch's variables, which only a well-formed DAG's values satisfy."""

    def answered(part: Term) -> Term:
        facts = [fact for fact in facts_of(part) if fact.ask is not Ask.SUBTARGET]
        return (
            substitute(part, {fact.term: symbolic.fact(symbolic.root, fact) for fact in facts})
            if facts
            else part
        )

    return all_of(map(answered, conjuncts(term))) & symbolic.possible()
