"""Operations that a processor's rules cover only in part."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from patsel.cxx.facts import Ask, Fact
from patsel.diagnostics import Note
from patsel.lint.finding import Found, Subject
from patsel.matcher.formulas import facts_of
from patsel.matcher.plan import Check, Plan, Test
from patsel.rules.model import Kind, Tree
from patsel.search.reach import Reach
from patsel.search.search import rule_of
from patsel.search.symbolic_dag import SymbolicDag
from patsel.terms import TRUE, Term, any_of, variables
from patsel.verify.finding import named

_LISTED = 3
_ALIGNED = 128
_FIXED = ("ISD::TargetConstant", "ISD::CONDCODE", "ISD::VALUETYPE")


def gaps(subject: Subject) -> Iterator[Found]:
    """It asks for a node whose operands are plain values, as in a DAG that no larger pattern fits."""
    search, rules = subject.search, subject.target.rules.rules
    matcher = search.matcher
    for opcode in matcher.opcodes if subject.mcpu else ():
        plans = matcher.plans(opcode)
        shapes: dict[Tree, list[Plan]] = {}
        for plan in plans:
            if plan.entry.source.kind is Kind.NODE and search.enabled_on(plan):
                shapes.setdefault(_bare(subject, plan.entry.source), []).append(plan)
        for shape, covering in shapes.items():
            symbolic = SymbolicDag(matcher, shape)
            reach = Reach(symbolic)
            paths = [*reach.paths(matcher.tree(opcode))]
            # What the host may select is no gap.
            if any(test.check in (Check.HOST, Check.HOLDS) for _, steps, _ in paths for test, _ in steps):
                continue
            uncovered = (
                symbolic.possible()
                & _usual(reach, symbolic, covering)
                & ~any_of(condition for condition, _, _ in paths)
            )
            if witness := search.witness(symbolic, uncovered, partial(_none_match, plans)):
                operands = ", ".join(o.op if o.kind is Kind.SYMBOL else o.types[0] for o in shape.operands)
                results = f" -> {', '.join(shape.types)}" if shape.types else ""
                message = (
                    f"on {subject.mcpu}, only guarded or larger rules cover {shape.op}({operands}){results}"
                )
                first, *others = dict.fromkeys(map(rule_of, covering))
                notes = [
                    Note(f"{named(rules[each])} is another", rules[each].span) for each in others[:_LISTED]
                ]
                yield Found(message, rules[first], notes, witness)


def _bare(subject: Subject, source: Tree) -> Tree:
    def operand(tree: Tree) -> Tree:
        operator = subject.target.rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
        if tree.kind is Kind.SYMBOL or (operator and operator.opcode in _FIXED):
            return replace(tree, names=(), guards=())
        return Tree(Kind.VALUE, types=tree.types[:1])

    return Tree(Kind.NODE, source.op, source.types, tuple(map(operand, source.operands)))


def _none_match(plans: Sequence[Plan], run: Callable[[Plan], bool]) -> bool:
    return not any(map(run, plans))


def _usual(reach: Reach, symbolic: SymbolicDag, covering: Sequence[Plan]) -> Term:
    """No target has every kind of access. A gap is an aligned one, of a kind that its rules ask for."""
    if not symbolic.accesses_memory(symbolic.root):
        return TRUE
    kinds = (Ask.ADDRESS_SPACE, Ask.EXTENSION, Ask.MEMORY_TYPE)

    def of_access(test: Test) -> bool:
        return (
            isinstance(test.detail, Term)
            and test.paths == ((),)
            and all(f.ask in kinds for f in facts_of(test.detail))
        )

    asked = [reach.holds({t: o for t, o in plan.tests.items() if of_access(t)}) for plan in covering]
    # A guard that also tests other things hides its address spaces, so the other rules speak for it.
    space = symbolic.fact(symbolic.root, Fact(Ask.ADDRESS_SPACE))
    placed = [term for term in asked if set(variables(space)) & set(variables(term))]
    return any_of(placed or asked) & symbolic.fact(symbolic.root, Fact(Ask.ALIGNMENT)).uge(_ALIGNED)
