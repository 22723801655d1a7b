"""Rules that are enabled on a processor that lacks one of their instructions or registers."""

import functools
from collections.abc import Iterator

from patsel.cxx.facts import Translation
from patsel.diagnostics import Note
from patsel.frontend.records.encodings import is_encoding_test
from patsel.legality.matching import Fault, Matching
from patsel.rules.guards import Condition
from patsel.rules.model import Kind
from patsel.semantics.values import SPLATS
from patsel.terms import TRUE


def faults(matching: Matching) -> Iterator[Fault]:
    for needed in matching.needed:
        yield from _instruction(matching, needed)
    context = matching.context
    for tree in matching.result_trees:
        if tree.kind in (Kind.REGISTER, Kind.SYMBOL):
            has = functools.partial(context.legality.has_registers, tree.op)
            for is_there, mask in context.machines.partition(has, matching.enabled):
                if not is_there:
                    yield Fault(tree.op, f"is enabled{{on}}, which has no {tree.op}", mask, tree.op)


def _instruction(matching: Matching, needed: Condition) -> Iterator[Fault]:
    context, name = matching.context, needed.instruction
    rules, machines = context.rules, context.machines
    why = "has no real encoding there" if is_encoding_test(needed.name) else f"needs {needed.name}"
    advice = "; add one, or give the rule a predicate that leaves that processor out"
    note = Note(f"{name} {why}{advice * is_encoding_test(needed.name)}", rules.instructions[name].span)
    fault = Fault(name, f"is enabled{{on}}, which has no {name}", matching.enabled, why, note=note)
    # patsel's matchers test the instruction's predicates themselves, and LLVM's doesn't.
    unknown = f"patsel can't tell which processors have {needed.name}"
    if not isinstance(needed.meaning, Translation):
        if context.is_llvm:
            yield fault._replace(why_undecided=unknown)
        return
    lacks = ~needed.meaning.value
    absent, unanswered = matching.enabled & machines.where(lacks), context.unanswered(lacks)
    # If the rule's predicates contradict the instruction's, it is absent whatever the unknown facts are.
    if absent & unanswered and (not context.is_llvm or matching.admits(needed.meaning.value)):
        if context.is_llvm:
            yield fault._replace(machines=absent & unanswered, condition=lacks, why_undecided=unknown)
        absent &= ~unanswered
    if absent:
        # If a user's option decides whether the instruction exists, the rule must allow the bad setting.
        fault = fault._replace(condition=lacks if absent & machines.where(~lacks) else TRUE)
        if is_encoding_test(needed.name):
            why = " ".join(machines.processors(machines.where(lacks)))
        fault = fault._replace(reason=" ".join([why, *matching.entry.predicates]))
        reached = context.legal_nodes.where(matching.entry, absent) if context.legal_nodes else absent
        trees = matching.nodes.values()
        if any(each.op in SPLATS and not rules.types[each.types[0]].vector_length for each in trees):
            reached = 0  # Only a bit cast of a vector matches this, and vectors may be illegal there.
        yield fault._replace(machines=reached)
        unread = "the legalizer, which patsel doesn't read, may keep the rule away"
        yield fault._replace(machines=absent & ~reached, why_undecided=unread)
