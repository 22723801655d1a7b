"""Adds `_repr_html_`, which Jupyter displays, to the public classes.

Those classes are in lower layers and can't import this one, so the method is set from here.
"""

from patsel.dag.code import Code
from patsel.dag.model import Dag
from patsel.refine.verdict import Counterexample, Verdict
from patsel.rules.model import Entry, Rule
from patsel.verify.report import Report


def as_html(value: object) -> str:
    # Imported late: templates and graph layout are slow to load, and most commands need neither.
    from patsel.report import notebook

    return notebook.as_html(value)


def install() -> None:
    for cls in (Code, Counterexample, Dag, Entry, Report, Rule, Verdict):
        type.__setattr__(cls, "_repr_html_", as_html)
