"""Gives the public values their look in Jupyter.

Their classes lie below this layer and can't import it, so the method is added from here.
"""

from patsel.dag.code import Code
from patsel.dag.model import Dag
from patsel.refine.verdict import Counterexample, Verdict
from patsel.rules.model import Entry, Rule
from patsel.verify.report import Report


def as_html(value: object) -> str:
    # Templates and layout are slow to import, and a command needs neither.
    from patsel.report import notebook

    return notebook.as_html(value)


def install() -> None:
    for drawn in (Code, Counterexample, Dag, Entry, Report, Rule, Verdict):
        type.__setattr__(drawn, "_repr_html_", as_html)
