"""Rules that are enabled on a processor that lacks one of their instructions."""

from collections.abc import Iterator

from patsel.analysis.legality.fault import Fault
from patsel.analysis.legality.matching import Matching
from patsel.cxx.facts import Translation
from patsel.diagnostics import Note
from patsel.terms import TRUE


def missing(matching: Matching) -> Iterator[Fault]:
    rules, machines = matching.survey.rules, matching.survey.machines
    for needed in matching.needed:
        if not isinstance(needed.meaning, Translation):
            continue
        lacks, name = ~needed.meaning.value, needed.instruction
        if absent := matching.enabled & machines.where(lacks) & ~machines.unanswered(lacks):
            why = "has no real encoding there" if rules.has_encodings else f"needs {needed.name}"
            note = Note(f"{name} {why}", rules.instructions[name].span)
            # Where a user's option decides, the rule's own predicates must leave that choice open.
            condition = lacks if absent & machines.where(~lacks) else TRUE
            yield Fault(name, f"is enabled{{on}}, which has no {name}", absent, condition, note=note)
