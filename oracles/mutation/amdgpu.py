"""The kinds of mutant of AMDGPU's rules, each with its oracle."""

from collections.abc import Callable, Iterable, Sequence

from oracles.mutation import llvm
from oracles.mutation.edits import Edit, Family, Oracle
from oracles.mutation.legal_code import LegalCode
from oracles.mutation.lowering import Lowering
from oracles.mutation.memory import Memory
from oracles.mutation.orderings import Orderings
from oracles.mutation.policies import Policies
from oracles.mutation.pseudocode import PseudocodeOracle
from patsel.rules.model import Entry, RuleSet
from patsel.targets import target_for


def _either(first: Oracle, second: Oracle) -> Oracle:
    def oracle(entries: Sequence[Entry]) -> list[str | None]:
        found = first(entries)
        rest = [number for number, why in enumerate(found) if not why]
        for number, why in zip(rest, second([entries[number] for number in rest]), strict=True):
            found[number] = found[number] if why is None else why
        return found

    return oracle


def families(rules: RuleSet, tools: llvm.Tools, processors: Sequence[str] = llvm.PROCESSORS) -> list[Family]:
    subtargets = llvm.Subtargets(target_for(rules), processors)
    policies, orderings, lowering = (
        each(rules, subtargets, tools) for each in (Policies, Orderings, Lowering)
    )
    memory, code = Memory(rules), LegalCode(rules)
    # A mutant whose code is legal may still compute the wrong value.
    legal_and_right = _either(lowering, PseudocodeOracle(rules))
    return [
        Family("cache policy", memory.policies, policies),
        Family("swizzle", memory.swizzles, policies),
        Family("GLC", memory.glc, policies),
        Family("idxen", memory.indexing, policies),
        Family("scalar load", memory.scalar_loads, orderings),
        Family("widened scalar", memory.scalar_atomics, orderings),
        Family("widened vector", memory.vector_atomics, orderings),
        Family("scalar volatile", memory.unguarded_scalar_loads, orderings),
        Family("no predicate", code.dropped_predicates, legal_and_right),
        Family("other predicate", code.other_predicates, legal_and_right),
        Family("register class", code.classes, legal_and_right),
        Family("subregister", code.subregisters, legal_and_right),
        Family("sibling", code.siblings, legal_and_right),
    ]


def image_families(rules: RuleSet, tools: llvm.Tools) -> list[Family]:
    policies, memory = Policies(rules, llvm.Subtargets(target_for(rules)), tools), Memory(rules)

    def of_images(edits: Callable[[Entry], Iterable[Edit]]) -> Callable[[Entry], Iterable[Edit]]:
        return lambda entry: edits(entry) if "_image_" in entry.source.op else ()

    return [
        Family("image policy", of_images(memory.policies), policies),
        Family("image GLC", of_images(memory.glc), policies),
    ]
