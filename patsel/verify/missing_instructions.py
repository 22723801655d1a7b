"""Whether an edit lets a ComplexPattern lead to an instruction on a processor that lacks it.

No proof shows that: a form is proved where its rules' instructions exist, and by its instructions' meanings.
"""

import functools
from collections.abc import Iterator, Sequence

from patsel.refine.cases import predicates_hold, residues
from patsel.rules.model import Entry, Kind, Tree
from patsel.semantics.forms.model import Form
from patsel.terms import any_of
from patsel.verify.prover import Prover


def newly_missing(now: Prover, then: Prover, name: str, forms: Sequence[Form]) -> Iterator[tuple[Form, str]]:
    """Those of the forms that lead to what no earlier form did, each with the instruction and the machine."""
    if found := _missing(now, name, forms):
        known = _missing(then, name, then.target.complex_models.finder.explore(name).forms)
        yield from ((form, what) for what, form in found.items() if what not in known)


def _missing(prover: Prover, name: str, forms: Sequence[Form]) -> dict[str, Form]:
    models, guards = prover.target.complex_models, prover.verifier.guards
    grouped = functools.cache(lambda where: residues(where, prover.machines))
    found: dict[str, Form] = {}
    for type in models.finder.types(name):
        entries = {(each.predicates, each.result): each for each in models.uses[name][type]}.values()
        # LLVM's matcher tests only a rule's own predicates, and not those of its instructions.
        lacking = any_of(
            predicates_hold([*map(guards.predicate, each.predicates)])
            & ~predicates_hold(guards.predicates(each))
            for each in entries
        )
        enabled = prover.form_proofs.enabled(name, type)
        for form in (each for each in forms if each.source.types[0] == type):
            built = Entry(-1, form.source, Tree(Kind.COMPLEX, name, (), form.outputs), (), 0, ())
            lacked = [("a rule's instruction", lacking)]
            lacked += ((c.instruction, enabled & ~predicates_hold([c])) for c in guards.predicates(built))
            for instruction, where in lacked:
                for rest, machines in grouped(where).items():
                    keys = {m.name: f"{instruction} on {m.name or 'a processor'}" for m in machines}
                    left = residues(rest & form.guard, [m for m in machines if keys[m.name] not in found])
                    for term in filter(models.finder.is_satisfiable, left):
                        found |= {keys[each.name]: form for each in left[term]}
    return found
