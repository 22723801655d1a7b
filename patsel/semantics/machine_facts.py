"""The part of a machine that a proof can read, so that other features and processors don't count."""

import re
from collections.abc import Collection, Sequence

from patsel.semantics.context import Machine
from patsel.semantics.target import Target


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
