"""Conditions as ANDs and ORs of sets of values: the form that `case_split` searches.

A condition is asked about several *worlds* at once, such as processors. Each fixes some of its variables.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from patsel.smt.value_sets import EMPTY, FULL, ValueSet, ValueSets, is_blasted
from patsel.terms import FALSE, TRUE, Op, Term, substitute, var
from patsel.terms.fold import fold

Mask: TypeAlias = int  # A bit for each world.
# What is left of a term once a world's variables are fixed, with the worlds that leave that.
Residues: TypeAlias = Callable[[Term], Sequence[tuple[Term, Mask]]]
Choice: TypeAlias = tuple["Formula", ...]  # One of these holds.

_CONNECTIVES = frozenset((Op.NOT, Op.AND, Op.OR, Op.XOR, Op.EQ, Op.ITE))
_MOST_SPLIT_BITS = 4  # In one comparison. Each doubles its cases.
_MOST_NODES = 300  # Of two sets that are joined into one.
_DEEPEST = 40  # Negating and evaluating recurse once for each level.


class Formula:
    """The world is one of `worlds`, each subject's value is in its set, and each choice holds.

    A subject is a variable, or a term that sets can't express, such as a product. Such a term is taken to
    be independent of its operands. So where a formula can't hold, its condition can't either.
    """

    __slots__ = ("choices", "depth", "negation", "sets", "worlds")

    def __init__(
        self, worlds: Mask, sets: Mapping[Term, ValueSet], choices: tuple[Choice, ...] = (), depth: int = 0
    ) -> None:
        self.worlds = worlds
        self.sets = sets
        self.choices = choices
        self.depth = depth
        self.negation: Formula | None = None

    def as_choice(self) -> Choice | None:
        """Its one choice, if it says no more than that."""
        if len(self.choices) != 1 or self.sets or any(each.worlds & ~self.worlds for each in self.choices[0]):
            return None
        return self.choices[0]


class Formulas:
    """Translates terms. A formula depends on its term alone, and not on what was translated before."""

    def __init__(self, worlds: Mask, residues: Residues) -> None:
        self.values = ValueSets()
        self._worlds = worlds
        self._residues = residues
        self._true, self._false = Formula(worlds, {}), Formula(0, {})
        self._done = {TRUE: self._true, FALSE: self._false}

    def of(self, condition: Term) -> Formula:
        return fold(condition, self._done, self._translate, _connected)

    def _translate(self, term: Term, args: list[Formula]) -> Formula:
        if not args:
            return self._by_world(term, self._on_subjects)
        if max(each.depth for each in args) > _DEEPEST:
            return self._by_world(term, self._opaque)
        a, b = args[0], args[-1]
        match term.op:
            case Op.NOT:
                return self._not(a)
            case Op.AND:
                return self._all(args)
            case Op.OR:
                return self._either(a, b)
            case Op.XOR:
                return self._ite(a, self._not(b), b)
            case Op.EQ:
                return self._ite(a, b, self._not(b))
        return self._ite(*args)

    def _by_world(self, term: Term, translate: Callable[[Term], Formula]) -> Formula:
        return self._any(
            self._all([Formula(worlds, {}), translate(term) if left is term else self.of(left)])
            for left, worlds in self._residues(term)
        )

    def _on_subjects(self, term: Term) -> Formula:
        subjects = _below(term, lambda each: not is_blasted(each))
        if len(subjects) == 1 and subjects[0] is not term:
            # Many comparisons differ only in their subjects.
            anonymous = var("", subjects[0].width)
            found = self.values.where(substitute(term, {subjects[0]: anonymous}), anonymous)
            if found is not None:
                return self._member(subjects[0], found)
        narrow = _below(term, lambda each: each.width == 1 and each is not term)
        narrow = narrow or [each for each in subjects if each.width <= _MOST_SPLIT_BITS and each is not term]
        if not 0 < sum(each.width for each in narrow) <= _MOST_SPLIT_BITS:
            return self._equality(term) or self._opaque(term)
        # A case for each value of one narrow part may leave one subject in each.
        part, values = narrow[0], map(narrow[0].like, range(1 << narrow[0].width))
        return self._any(self.of(part.eq(each) & substitute(term, {part: each})) for each in values)

    def _equality(self, term: Term) -> Formula | None:
        """A test for a constant, as a set of its operand's values, so that tests for others exclude it.

        Not one for 0: that often has to fail, and the operand may never have the next value, 1.
        """
        if term.op is not Op.EQ or not is_blasted(term):
            return None
        subject, value = term.args
        if not (value.is_const and value.value):
            return None
        anonymous = var("", subject.width)
        found = self.values.where(anonymous.eq(value), anonymous)
        return None if found is None else self._member(subject, found)

    def _opaque(self, term: Term) -> Formula:
        is_set = self.values.where(bit := var("", 1), bit)
        assert is_set is not None
        return self._member(term, is_set)

    def _member(self, subject: Term, values: ValueSet) -> Formula:
        if values in (EMPTY, FULL):
            return self._true if values == FULL else self._false
        return Formula(self._worlds, {subject: values})

    def _ite(self, test: Formula, then: Formula, otherwise: Formula) -> Formula:
        return self._either(self._all([test, then]), self._all([self._not(test), otherwise]))

    def _all(self, parts: Iterable[Formula]) -> Formula:
        worlds, depth = self._worlds, 0
        sets: dict[Term, ValueSet] = {}
        choices: list[Choice] = []
        for part in parts:
            worlds &= part.worlds
            if not worlds:
                return self._false
            depth = max(depth, part.depth)
            choices += part.choices
            for subject, values in part.sets.items():
                both = self._joined(Op.AND, sets[subject], values) if subject in sets else values
                if both == EMPTY:
                    return self._false
                if both is None:
                    choices.append((self._member(subject, values),))
                else:
                    sets[subject] = both
        return Formula(worlds, sets, tuple(dict.fromkeys(choices)), depth)

    def _joined(self, op: Op, a: ValueSet, b: ValueSet) -> ValueSet | None:
        """None for large sets. A union of many masks would grow much faster than a choice of them."""
        if a != b and self.values.size(a) + self.values.size(b) > _MOST_NODES:
            return None
        return self.values.choose(a, b, EMPTY) if op is Op.AND else self.values.choose(a, FULL, b)

    def _any(self, options: Iterable[Formula]) -> Formula:
        found = self._false
        for option in options:
            found = self._either(found, option)
        return found

    def _either(self, a: Formula, b: Formula) -> Formula:
        for one, other in (a, b), (b, a):
            if not one.worlds or not (other.sets or other.choices or one.worlds & ~other.worlds):
                return other
        if merged := self._merged(a, b):
            return merged
        options = (a.as_choice() or (a,)) + (b.as_choice() or (b,))
        return Formula(a.worlds | b.worlds, {}, (options,), 1 + max(each.depth for each in options))

    def _merged(self, a: Formula, b: Formula) -> Formula | None:
        """Their OR without a choice, if they differ only in their worlds or in one subject's set."""
        if a.choices != b.choices or a.sets.keys() != b.sets.keys():
            return None
        differing = [subject for subject, values in a.sets.items() if values != b.sets[subject]]
        if not differing:
            return Formula(a.worlds | b.worlds, a.sets, a.choices, a.depth)
        subject = differing[0]
        if len(differing) > 1 or a.worlds != b.worlds:
            return None
        if (union := self._joined(Op.OR, a.sets[subject], b.sets[subject])) is None:
            return None
        sets = {**a.sets, subject: union}
        if union == FULL:
            del sets[subject]
        return Formula(a.worlds, sets, a.choices, a.depth)

    def _not(self, formula: Formula) -> Formula:
        formula.negation = formula.negation or self._any(self._violations(formula))
        return formula.negation

    def _violations(self, formula: Formula) -> Iterator[Formula]:
        if not formula.as_choice():
            yield Formula(self._worlds & ~formula.worlds, {})
        for subject, values in formula.sets.items():
            yield self._member(subject, self.values.others(values))
        for choice in formula.choices:
            yield self._all(map(self._not, choice))


def _connected(term: Term) -> Sequence[Term]:
    """The conditions that a connective joins. A comparison of wider terms has none."""
    return term.args if term.op in _CONNECTIVES and term.args[-1].width == 1 else ()


def _below(root: Term, is_wanted: Callable[[Term], bool]) -> list[Term]:
    """The outermost subterms that are wanted, other than constants."""
    seen: dict[Term, None] = {}
    fold(root, seen, lambda *_: None, lambda term: () if is_wanted(term) else term.args)
    return [term for term in seen if is_wanted(term) and not term.is_const]
