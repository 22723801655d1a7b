"""Rules that are enabled on a processor that lacks one of their instructions or registers."""

import functools
from collections.abc import Iterator

from patsel.cxx.facts import Translation
from patsel.diagnostics import Note
from patsel.frontend.records.encodings import is_encoding_test
from patsel.legality.fault import Fault
from patsel.legality.matching import Matching
from patsel.rules.guards import Condition
from patsel.rules.model import Kind
from patsel.rules.walk import walk
from patsel.terms import TRUE


def missing(matching: Matching) -> Iterator[Fault]:
    for needed in matching.needed:
        yield from _instruction(matching, needed)
    survey = matching.survey
    for _, tree in walk(matching.entry.result):
        if tree.kind in (Kind.REGISTER, Kind.SYMBOL):
            has = functools.partial(survey.legality.has_registers, tree.op)
            for is_there, mask in survey.machines.partition(has, matching.enabled):
                if not is_there:
                    yield Fault(tree.op, f"is enabled{{on}}, which has no {tree.op}", mask, tree.op)


def _instruction(matching: Matching, needed: Condition) -> Iterator[Fault]:
    survey, name = matching.survey, needed.instruction
    rules, machines = survey.rules, survey.machines
    why = "has no real encoding there" if is_encoding_test(needed.name) else f"needs {needed.name}"
    note = Note(f"{name} {why}", rules.instructions[name].span)
    fault = Fault(name, f"is enabled{{on}}, which has no {name}", matching.enabled, why, note=note)
    # patsel's matchers test the instruction's predicates themselves, and LLVM's doesn't.
    untold = f"patsel can't tell which processors have {needed.name}"
    if not isinstance(needed.meaning, Translation):
        if survey.is_llvm:
            yield fault._replace(undecided=untold)
        return
    lacks = ~needed.meaning.value
    absent, unanswered = matching.enabled & machines.where(lacks), machines.unanswered(lacks)
    # Whatever the answers are, an instruction is absent if the rule's predicates contradict its own.
    if absent & unanswered and (not survey.is_llvm or matching.admits(needed.meaning.value)):
        if survey.is_llvm:
            yield fault._replace(machines=absent & unanswered, condition=lacks, undecided=untold)
        absent &= ~unanswered
    if absent:
        # Where a user's option decides, the rule's own predicates must leave that choice open.
        fault = fault._replace(condition=lacks if absent & machines.where(~lacks) else TRUE)
        if is_encoding_test(needed.name):
            why = " ".join(machines.processors(machines.where(lacks)))
        fault = fault._replace(reason=" ".join([why, *matching.entry.predicates]))
        reached = survey.legal_nodes.where(matching.entry, absent) if survey.legal_nodes else absent
        yield fault._replace(machines=reached)
        undecided = "the legalizer, which patsel doesn't read, may keep the rule away"
        yield fault._replace(machines=absent & ~reached, undecided=undecided)
