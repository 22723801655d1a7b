"""Rules that may give a scalar instruction, or a scalar operand, a value that differs between lanes."""

from collections.abc import Iterator

from patsel.cxx.facts import Ask, Fact
from patsel.diagnostics import Note
from patsel.legality.fault import Fault
from patsel.legality.matching import Matching
from patsel.semantics.uniformity import scalar_uses
from patsel.terms import TRUE


def scalar(matching: Matching) -> Iterator[Fault]:
    survey, entry = matching.survey, matching.entry
    for use in scalar_uses(survey.rules, survey.target.selection.lanes, entry):
        if misfit := survey.legality.needs_uniform(entry, use):
            if use.operand:
                words = f"gives {use.instruction} a value that may be divergent{{on}}, as `{use.operand}`"
            else:
                words = f"takes a result that may be divergent{{on}} from {use.instruction}"
            condition = TRUE if use.path is None else Fact(Ask.DIVERGENT, use.path).term
            subject = f"{use.instruction} {use.operand or 'result'}"
            yield Fault(
                subject, words, matching.present, subject, condition, misfit.repair, Note(misfit.words)
            )
