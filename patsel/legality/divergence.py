"""Rules that may give a scalar instruction, or a scalar operand, a value that differs between lanes."""

from collections.abc import Iterator

from patsel.cxx.facts import Ask, Fact
from patsel.diagnostics import Note
from patsel.legality.matching import Fault, Matching
from patsel.semantics.uniformity import scalar_uses
from patsel.terms import TRUE


def faults(matching: Matching) -> Iterator[Fault]:
    context, entry = matching.context, matching.entry
    for use in scalar_uses(context.rules, context.target.selection.lanes, entry):
        if misfit := context.legality.needs_uniform(entry, use):
            if use.operand:
                message = f"gives {use.instruction} a value that may be divergent{{on}}, as `{use.operand}`"
            else:
                message = f"takes a result that may be divergent{{on}} from {use.instruction}"
            condition = TRUE if use.path is None else Fact(Ask.DIVERGENT, use.path).term
            subject, note = f"{use.instruction} {use.operand or 'result'}", Note(misfit.words)
            yield Fault(subject, message, matching.present, subject, condition, misfit.repair, note)
