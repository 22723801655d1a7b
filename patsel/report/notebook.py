"""How each public value looks in Jupyter."""

from collections.abc import Sequence

from patsel.dag.code import Code
from patsel.dag.model import Dag
from patsel.refine.verdict import Counterexample, Status, Verdict
from patsel.report import graphs, markup, tallies
from patsel.report.picture import Picture
from patsel.rules.model import Entry, Rule
from patsel.rules.show import show
from patsel.verify.report import Report

_MOST_BOXES = 600  # A larger picture is unreadable, and makes a notebook slow to open.
_MOST_ROWS = 40
_MOST_DRAWN = 3


def as_html(value: object) -> str:
    # These classes stop MathJax from taking the text between two names, as in `$x, $y`, for a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{_markup(value)}</div>'


def _figure(*pictures: Picture) -> str:
    if (boxes := sum(len(picture.boxes) for picture in pictures)) > _MOST_BOXES:
        return markup.part("too_large", pictures[0].title, boxes)
    return markup.part("figures", pictures)


def _patterns(source: str, result: str) -> Sequence[Picture]:
    return graphs.pattern("source", source), graphs.pattern("result", result)


def _markup(value: object) -> str:
    match value:
        case Picture():
            return _figure(value)
        case Dag():
            return _figure(graphs.dag(value))
        case Code():
            return _figure(graphs.code(value))
        case Entry():
            return _figure(*_patterns(show(value.source), show(value.result)))
        case Rule():
            return markup.part("rule", value, _patterns(value.source, value.result))
        case Counterexample():
            return markup.part("counterexample", value)
        case Verdict():
            return markup.part("verdict", value, _patterns(value.rule.source, value.rule.result))
        case Report():
            return _report(value)
    raise TypeError(f"a {type(value).__name__} has no drawing")


def _report(report: Report) -> str:
    every = [*report.rules, *report.faults]
    listed = sorted(every, key=lambda verdict: (verdict.status is not Status.REFUTED, verdict.acceptable))
    drawn = [verdict for verdict in listed if verdict.status is Status.REFUTED][:_MOST_DRAWN]
    more = max(0, len(listed) - _MOST_ROWS)
    return markup.part("report", tallies.summary(report.rules), listed[:_MOST_ROWS], more, drawn)
