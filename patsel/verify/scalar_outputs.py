"""Whether an edit lets a ComplexPattern give a divergent value to a scalar operand.

A contract speaks of one lane, so no proof shows that. And the C++ needn't test an output that an earlier pass
made uniform. So this asks only that an edit keep the tests that the commit had.
"""

from collections.abc import Iterable, Iterator

from patsel.cxx.facts import Ask, facts_of
from patsel.rules.model import Kind
from patsel.rules.walk import subtrees, walk
from patsel.semantics.forms.model import Form
from patsel.semantics.target import Target
from patsel.semantics.uniformity import scalar_uses
from patsel.terms import Term, any_of


def loosened(
    target: Target, name: str, old: Iterable[Form], new: Iterable[Form]
) -> Iterator[tuple[Form, str]]:
    """The new forms that don't test such an output, each with the operand that gets it."""
    old, new = [*old], [*new]
    for index, operand in _scalar_outputs(target, name).items() if new else ():
        tested = [(each, _is_tested(target, each, index)) for each in old]
        if any(is_tested for _, is_tested in tested):
            untested = {
                (each.source, each.outputs[index]) for each, is_tested in tested if is_tested is False
            }
            for form in new:
                if (form.source, form.outputs[index]) not in untested and _is_tested(
                    target, form, index
                ) is False:
                    yield form, operand


def _scalar_outputs(target: Target, name: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for entry in (each for entries in target.complex_models.uses[name].values() for each in entries):
        places = [path for path, tree in walk(entry.source) if tree.kind is Kind.COMPLEX and tree.op == name]
        for use in scalar_uses(target.rules, target.selection.lanes, entry):
            if use.path and use.path[:-1] in places and use.operand:
                found.setdefault(use.path[-1], str(use))
    return found


def _is_tested(target: Target, form: Form, index: int) -> bool | None:
    """Whether the guard makes each value in an output uniform. None if the output has no such value."""
    names = {name for tree in subtrees(form.outputs[index]) if tree.kind is Kind.VALUE for name in tree.names}
    values = [(path, tree) for path, tree in walk(form.source) if tree.op not in ("imm", "timm", "fpimm")]
    places = [[path for path, tree in values if name in tree.names] for name in sorted(names)]
    if not any(places):
        return None
    is_satisfiable = target.complex_models.finder.is_satisfiable
    return not any(
        is_satisfiable(form.guard & ~any_of(_uniform(target, form, each))) for each in places if each
    )


def _uniform(target: Target, form: Form, paths: list[tuple[int, ...]]) -> Iterator[Term]:
    """The answers that say that the value at these paths, or a user of it, is uniform."""
    lanes, own = target.selection.lanes, target.rules.global_isel
    for fact in facts_of(form.guard):
        if any(path[: len(fact.path)] == fact.path for path in paths):
            if fact.ask is Ask.DIVERGENT:
                yield ~fact.term
            elif fact.ask is Ask.BANK and lanes and own and lanes.scalar_bank in own.banks:
                yield fact.term.eq(own.banks.index(lanes.scalar_bank))
