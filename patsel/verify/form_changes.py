"""Whether a form, or a path that crashes, only does what the C++ did at an earlier commit.

The earlier C++ is run on the form's own DAG, so it doesn't matter how either version is written.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from patsel.refine.cases import residues
from patsel.semantics.complex_lookup import ComplexModels
from patsel.semantics.forms.model import Exploration, Form, Stop
from patsel.terms import FALSE, TRUE, Term, all_of, any_of
from patsel.verify.prover import Prover


def stopped_before(earlier: ComplexModels, name: str, stop: Stop) -> bool:
    return earlier.is_executed(name) and all(
        any(each.crashes == stop.crashes for each in earlier.finder.on(name, seen).stops)
        for seen in stop.seen
    )


def newly_excluded(earlier: ComplexModels, name: str, stops: Iterable[Stop]) -> Iterator[Stop]:
    """Those that rule out a DAG on which the earlier C++ didn't crash."""
    for stop in stops if earlier.is_executed(name) else ():
        then = (earlier.finder.on(name, seen) for seen in stop.seen)
        if not all(each.excluded or each.stops for each in then):
            yield replace(stop, reason=f"now crashes unless {stop.reason}")


def undefined_paths(prover: Prover, name: str, found: Exploration) -> Iterator[Stop]:
    """Those of `Exploration.undefined` that a processor with a rule for the pattern can take."""
    finder, types = prover.target.complex_models.finder, prover.target.rules.types
    for stop in found.undefined:
        alike = (each for each in finder.types(name) if types[each].bits == types[stop.source.types[0]].bits)
        where = stop.where & any_of(prover.form_proofs.enabled(name, each) for each in alike)
        if any(map(finder.is_satisfiable, residues(where, prover.machines))):
            yield stop


def undefined_before(earlier: Prover, name: str, stop: Stop) -> bool:
    models = earlier.target.complex_models
    return models.is_executed(name) and any(
        undefined_paths(earlier, name, models.finder.on(name, stop.seen[0]))
    )


def same_before(earlier: ComplexModels, name: str, form: Form) -> list[Form]:
    """The earlier forms that give this one's outputs, if they do so wherever its guard holds."""
    if not (form.seen and earlier.is_executed(name)):
        return []
    alike = [*_alike(form, earlier.finder.on(name, form.seen).forms)]
    agrees = any_of(each.guard & _agrees(form, each) for each in alike)
    differs = FALSE if agrees is form.guard else form.guard & ~agrees
    return [] if not alike or earlier.finder.is_satisfiable(differs) else alike


def drops_a_copy(earlier: ComplexModels, name: str, forms: Sequence[Form]) -> bool:
    """Whether some form gives a value itself where the earlier C++ copied it, as to another bank."""
    copying = (each for each in earlier.finder.explore(name).forms if each.copies is not FALSE)
    return any(
        earlier.finder.is_satisfiable(old.copies & new.guard & ~new.copies)
        for old in copying
        for new in _alike(old, (each for each in forms if each.source == old.source))
        if new.copies is not old.copies
    )


def _alike(form: Form, others: Iterable[Form]) -> Iterable[Form]:
    def structure(each: Form) -> object:
        return each.source, each.outputs, each.made, each.misbuilt, [term.width for term in each.immediates]

    return (each for each in others if structure(each) == structure(form))


def _agrees(form: Form, earlier: Form) -> Term:
    as_defined = TRUE if form.defined is earlier.defined else form.defined | ~earlier.defined
    return as_defined & all_of(a.eq(b) for a, b in zip(form.immediates, earlier.immediates, strict=True))
