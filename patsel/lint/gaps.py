"""Operations that a processor's rules cover only in part."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from patsel.cxx.facts import Ask, Fact, facts_of
from patsel.diagnostics import Note
from patsel.lint.context import LintContext, Problem
from patsel.matcher.plan import Check, Plan, Test
from patsel.rules.model import Kind, Tree
from patsel.search.dag_search import Claim
from patsel.search.executor import SymbolicExecutor
from patsel.search.plan_sets import members
from patsel.terms import FALSE, TRUE, Term, any_of, variables
from patsel.verify.finding import named

_MOST_NOTES = 3
_ALIGNED = 128  # An alignment, in bytes, that is enough for any access.
_FIXED = ("ISD::TargetConstant", "ISD::CONDCODE", "ISD::VALUETYPE")  # Operands that can't be registers.


def gaps(context: LintContext) -> Iterator[Problem]:
    """Finds nodes that no rule may match when their operands are plain values, which no rule can fold."""
    search, rules = context.search, context.target.rules.rules
    for opcode in context.opcodes if context.mcpu else ():
        index = search.index(opcode)
        shapes: dict[Tree, list[Plan]] = {}
        for plan in index.plans:
            if plan.entry.source.kind is Kind.NODE and search.enabled_on(plan):
                shapes.setdefault(_with_plain_operands(context, plan.entry.source), []).append(plan)
        for shape, covering in shapes.items():
            if not any(plan.entry.rule in context.indices for plan in covering):
                continue
            executor = search.executors.of(shape)
            # A host's callback may select the node, so a gap can't be shown.
            if _asks_host(executor, [index.plans[number] for number in members(executor.fitting(index))]):
                continue
            ordinary = executor.dag.well_formed & _ordinary_access(executor, covering)
            uncovered = ordinary & ~executor.any_matches(index, index.all)
            if witness := search.witness(executor.dag, uncovered, Claim(index, failing=index.all)):
                operands = ", ".join(o.op if o.kind is Kind.SYMBOL else o.types[0] for o in shape.operands)
                results = f" -> {', '.join(shape.types)}" if shape.types else ""
                node = f"{shape.op}({operands}){results}"
                message = f"on {context.mcpu}, only guarded or larger rules cover {node}"
                first, *others = (rules[n] for n in dict.fromkeys(plan.entry.rule for plan in covering))
                notes = [Note(f"{named(rule)} is another", rule.span) for rule in others[:_MOST_NOTES]]
                yield Problem(message, first, notes, witness)


def _with_plain_operands(context: LintContext, source: Tree) -> Tree:
    """The source's root node without guards, and with a plain value for each operand that can be one."""

    def operand(tree: Tree) -> Tree:
        operator = context.target.rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
        if tree.kind is Kind.SYMBOL or (operator and operator.opcode in _FIXED):
            return replace(tree, names=(), guards=())
        return Tree(Kind.VALUE, types=tree.types[:1])

    return Tree(Kind.NODE, source.op, source.types, tuple(map(operand, source.operands)))


def _asks_host(executor: SymbolicExecutor, plans: Sequence[Plan]) -> bool:
    """Whether a plan with a callback may be reached. An earlier one with some of its tests hides it."""
    return any(
        any(test.check in (Check.HOST, Check.HOLDS) for test in plan.tests)
        and executor.holds(plan.tests) is not FALSE
        and not any(other.tests.items() <= plan.tests.items() for other in plans[:number])
        for number, plan in enumerate(plans)
    )


def _ordinary_access(executor: SymbolicExecutor, covering: Sequence[Plan]) -> Term:
    """Limits a gap to aligned accesses of the kinds that the rules test for. No target has every kind."""
    dag = executor.dag
    if not dag.accesses_memory(dag.root):
        return TRUE
    kinds = (Ask.ADDRESS_SPACE, Ask.EXTENSION, Ask.MEMORY_TYPE)

    def of_access(test: Test) -> bool:
        is_root_term = isinstance(test.detail, Term) and test.paths == ((),)
        return is_root_term and all(fact.ask in kinds for fact in facts_of(test.detail))

    asked = [executor.holds({t: o for t, o in plan.tests.items() if of_access(t)}) for plan in covering]
    # A guard that mixes in other tests was skipped above, so prefer rules that do name an address space.
    space = dag.fact(dag.root, Fact(Ask.ADDRESS_SPACE))
    placed = [term for term in asked if set(variables(space)) & set(variables(term))]
    return any_of(placed or asked) & dag.fact(dag.root, Fact(Ask.ALIGNMENT)).uge(_ALIGNED)
