"""Whether a form only does what the C++ did at an earlier commit.

The earlier C++ is run on the form's own DAG, so it doesn't matter how either version is written.
"""

from collections.abc import Iterable

from patsel.semantics.complex_lookup import ComplexModels
from patsel.semantics.forms.model import Form, Stop
from patsel.terms import FALSE, TRUE, Term, all_of, any_of


def stopped_before(earlier: ComplexModels, name: str, stop: Stop) -> bool:
    return earlier.is_executed(name) and all(
        any(each.crashes == stop.crashes for each in earlier.finder.on(name, seen).stops)
        for seen in stop.seen
    )


def same_before(earlier: ComplexModels, name: str, form: Form) -> list[Form]:
    """The earlier forms that give this one's outputs, if they do so wherever its guard holds."""
    if not (form.seen and earlier.is_executed(name)):
        return []
    alike = [*_alike(form, earlier.finder.on(name, form.seen).forms)]
    agrees = any_of(each.guard & _agrees(form, each) for each in alike)
    differs = FALSE if agrees is form.guard else form.guard & ~agrees
    return [] if not alike or earlier.finder.is_satisfiable(differs) else alike


def _alike(form: Form, others: Iterable[Form]) -> Iterable[Form]:
    def structure(each: Form) -> object:
        return each.source, each.outputs, each.made, [term.width for term in each.immediates]

    return (each for each in others if structure(each) == structure(form))


def _agrees(form: Form, earlier: Form) -> Term:
    as_defined = TRUE if form.defined is earlier.defined else form.defined | ~earlier.defined
    return as_defined & all_of(a.eq(b) for a, b in zip(form.immediates, earlier.immediates, strict=True))
