"""Reads the machine code that `llc -stop-after` prints, as far as a reproducer needs."""

import re
from typing import NamedTuple

_FUNCTION = re.compile(r"^name: +(\S+)$.*?^body: +\|$(.*?)^\.\.\.", re.M | re.S)
_INSTRUCTION = re.compile(r"^    (?:([^=\n]*) = )?(?:[a-z-]+ )*([A-Z]\w*)(.*)$", re.M)
_REGISTER = re.compile(r"%\d+|\$\w+")


class MirInstruction(NamedTuple):
    opcode: str
    operands: list[str]
    sources: list[frozenset[str]]  # For each operand, the incoming registers that it is computed from.
    results: list[str]


def read(text: str) -> dict[str, list[MirInstruction]]:
    """Each function's instructions, by its name."""
    return {name: _instructions(body) for name, body in _FUNCTION.findall(text)}


def _instructions(body: str) -> list[MirInstruction]:
    found = []
    origins: dict[str, frozenset[str]] = {}
    for results, opcode, rest in _INSTRUCTION.findall(body):
        operands = [operand.strip() for operand in rest.partition(" :: ")[0].split(",")]
        sources = [
            frozenset().union(*(origins.get(name, {name}) for name in _REGISTER.findall(operand)))
            for operand in operands
        ]
        found.append(MirInstruction(opcode, operands, sources, _REGISTER.findall(results)))
        # Skip implicit operands: they are shared state, such as a mode register.
        explicit = (each for each, text in zip(sources, operands, strict=True) if "implicit" not in text)
        origins |= dict.fromkeys(found[-1].results, frozenset().union(*explicit))
    return found
