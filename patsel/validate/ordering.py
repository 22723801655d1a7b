"""Checks that selected code keeps each atomic or volatile access in its place, and with its `mem`."""

from collections.abc import Sequence

from patsel.dag.code import Code
from patsel.dag.model import ORDERINGS, SCOPES, Dag, Memory, Node
from patsel.semantics.target import Target


def ordering_fault(target: Target, dag: Dag, effects: Sequence[int], code: Code) -> str:
    """Describes the first fault, or returns "". `effects` are the DAG's, in execution order."""
    nodes = [dag.nodes[index] for index in effects]
    places = {node.id: place for place, node in enumerate(nodes)}
    carried: set[int] = set()
    latest = barrier = -1  # The highest place of any effect so far, and of an atomic or volatile one.
    for listed in code.instructions:
        instruction = target.instructions.get(listed.opcode)
        accesses = instruction is not None and (instruction.may_load or instruction.may_store)
        if not (listed.mem or accesses or (instruction and instruction.has_side_effects)):
            continue
        for place in sorted(places[name] for name in listed.covers if name in places):
            node = nodes[place]
            if place < barrier or (place < latest and _is_ordered(node)):
                other = nodes[barrier if place < barrier else latest]
                return f"`{other.id}` is done before `{node.id}`"
            latest, barrier = max(latest, place), place if _is_ordered(node) else barrier
            if node.memory and _is_ordered(node) and (listed.mem or accesses):
                if lacking := _lacking(node.memory, listed.mem):
                    return f"{listed.opcode} doesn't carry the {lacking} of `{node.id}`"
                carried.add(place)
    missing = (n for place, n in enumerate(nodes) if n.memory and _is_ordered(n) and place not in carried)
    return next((f"no instruction carries the `mem` of `{node.id}`" for node in missing), "")


def _is_ordered(node: Node) -> bool:
    memory = node.memory
    return node.opcode == "ISD::ATOMIC_FENCE" or bool(
        memory and (memory.volatile or memory.ordering != "none")
    )


def _lacking(wanted: Memory, given: Memory | None) -> str:
    if given is None or given.addrspace != wanted.addrspace:
        return "`mem`"
    if wanted.volatile and not given.volatile:
        return "volatility"
    if wanted.ordering == "none":
        return ""
    weaker = ORDERINGS.index(given.ordering) < ORDERINGS.index(wanted.ordering)
    if weaker or (wanted.ordering, given.ordering) == ("acquire", "release"):
        return "ordering"
    return "scope" if SCOPES.index(given.scope) < SCOPES.index(wanted.scope) else ""
