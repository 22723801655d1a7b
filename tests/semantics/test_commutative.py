"""Each opcode whose operands a matcher may swap commutes by its built-in meaning."""

from oracles.matchers import library
from patsel.cache import Cache
from patsel.dag.model import ARG, DagValue, FloatMode, Node
from patsel.legalize.meanings import Meanings
from patsel.legalize.proof import Instance, proof_task
from patsel.targets import target_for
from patsel.verify.prover import Budget, Prover

A, B, C, CARRY = map(DagValue, range(4))


def swap(opcode):
    """Return the rewrite of a node to one with its first two operands swapped."""
    operator = next(each for each in library().rules.operators.values() if each.opcode == opcode)
    is_float = opcode.partition("::")[2].removeprefix("STRICT_").startswith("F")
    type = "f32" if is_float else "i32" if opcode.startswith("AMDGPU") else "i8"
    types = (type, type if opcode.endswith("LOHI") else "i1")[: operator.results]
    others = (CARRY if opcode.endswith("CARRY") else C,)[: operator.operands - 2]
    nodes = [
        Node(name, ARG, ARG, (each,)) for name, each in zip("abcd", (type, type, type, "i1"), strict=True)
    ]
    for pair in ((A, B), (B, A)):
        if opcode in ("ISD::ADDC", "ISD::ADDE"):  # Each carry shows in the next sum.
            nodes.append(Node("low", "addc", "ISD::ADDC", types, pair))
            for _ in range(2):
                nodes.append(Node("high", "adde", "ISD::ADDE", types, pair, glue=len(nodes) - 1))
        else:
            nodes.append(Node("node", operator.name, opcode, types, (*pair, *others)))
    count = (len(nodes) - 4) // 2
    old = range(4, 4 + count)
    pairs = tuple((DagValue(i, r), DagValue(i + count, r)) for i in old for r in range(len(types)))
    return Instance("swap", tuple(nodes), old, pairs, (), keeps_marks=True)


def test_each_swapped_opcode_commutes():
    target = target_for(library().rules)
    prover, meanings = (
        Prover(target, Cache(None), Budget(20, 1)),
        Meanings(target, "gfx900", None, FloatMode(), {}),
    )
    opcodes = [*target.selection.commutative, "ISD::SUB", "ISD::FSUB"]
    found = {opcode: prover.run(proof_task(swap(opcode), meanings)).status for opcode in opcodes}
    unproved = {opcode: status for opcode, status in found.items() if status != "proved"}
    assert unproved == {"ISD::SUB": "refuted", "ISD::FSUB": "refuted"}
