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
        tests = [(each, _tests(target, each, index)) for each in old]
        if any(tested and all(tested.values()) for _, tested in tests):
            untested = {
                (each.source, each.outputs[index], value)
                for each, tested in tests
                for value in tested
                if not tested[value]
            }
            for form in new:
                lacking = (value for value, is_tested in _tests(target, form, index).items() if not is_tested)
                if any((form.source, form.outputs[index], value) not in untested for value in lacking):
                    yield form, operand


def _scalar_outputs(target: Target, name: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for entry in (each for entries in target.complex_models.uses[name].values() for each in entries):
        places = [path for path, tree in walk(entry.source) if tree.kind is Kind.COMPLEX and tree.op == name]
        for use in scalar_uses(target.rules, target.selection.lanes, entry):
            if use.path and use.path[:-1] in places and use.operand:
                found.setdefault(use.path[-1], str(use))
    return found


def _tests(target: Target, form: Form, index: int) -> dict[str, bool]:
    """For each value in an output, whether the guard makes it uniform."""
    names = {name for tree in subtrees(form.outputs[index]) if tree.kind is Kind.VALUE for name in tree.names}
    values = [(path, tree) for path, tree in walk(form.source) if tree.op not in ("imm", "timm", "fpimm")]
    places = {name: [path for path, tree in values if name in tree.names] for name in sorted(names)}
    is_satisfiable = target.complex_models.finder.is_satisfiable
    return {
        name: not is_satisfiable(form.guard & form.matches & ~any_of(_uniform(target, form, paths)))
        for name, paths in places.items()
        if paths
    }


def _uniform(target: Target, form: Form, paths: list[tuple[int, ...]]) -> Iterator[Term]:
    """The answers that say that the value at these paths, or a user of it, is uniform."""
    lanes, own = target.selection.lanes, target.rules.global_isel
    for fact in facts_of(form.guard & form.matches):
        is_new = fact.detail in target.rules.register_classes  # It asks about a register that the C++ makes.
        if not is_new and any(path[: len(fact.path)] == fact.path for path in paths):
            if fact.ask is Ask.DIVERGENT:
                yield ~fact.term
            elif (fact.ask, fact.detail) == (Ask.OPCODE, "ISD::FrameIndex"):
                yield fact.term
            elif fact.ask is Ask.BANK and lanes and own and lanes.scalar_bank in own.banks:
                yield fact.term.eq(own.banks.index(lanes.scalar_bank))
