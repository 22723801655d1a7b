"""The subtarget facts that a term or a proof reads of a machine."""

import re
from collections.abc import Collection, Mapping, Sequence

from patsel.cxx.facts import Ask, Fact
from patsel.semantics.context import Machine
from patsel.semantics.target import Target
from patsel.terms import Term, const, substitute, variables

_SUBTARGET = f"{Ask.SUBTARGET}/"


def subtarget_facts(term: Term) -> dict[Term, str]:
    """The term's variables that are `Ask.SUBTARGET` facts, each with its detail."""
    return {each: Fact.of(each).detail for each in variables(term) if each.name.startswith(_SUBTARGET)}


def residue(term: Term, asked: Mapping[Term, str], facts: Mapping[str, int]) -> Term:
    """What is left of the term on a machine with these facts. `asked` is the term's `subtarget_facts`."""
    known = {v: const(a, v.width) for v, detail in asked.items() if (a := facts.get(detail)) is not None}
    return substitute(term, known)


def readable(target: Target, machines: Sequence[Machine], words: Collection[str]) -> list[object]:
    """For each machine, the facts that patsel's own meanings and checks read, or C++ with these words."""
    words = {*words, *re.findall(r"\w+", target.environment.stand_ins)}
    details = {detail for machine in machines for detail in machine.facts}
    read = [each for each in details if each in target.built_in_facts or last_word(each) in words]
    return [
        frozenset((each, machine.facts[each]) for each in read if each in machine.facts)
        for machine in machines
    ]


def last_word(text: str) -> str:
    return "".join(re.findall(r"\w+", text)[-1:])
