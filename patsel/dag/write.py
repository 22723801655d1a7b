"""Writes a DAG as the JSON that `read.py` reads."""

import json
from typing import Any

from patsel.dag.model import ARG, CONSTANTS, FLAGS, FLOAT_CONSTANT, Dag, DagValue, FloatMode, Node

_PLAIN = {"ld": "load", "st": "store"}


def spelled(dag: Dag, value: DagValue | str) -> str:
    return (
        value
        if isinstance(value, str)
        else dag.nodes[value.node].id + f":{value.result}" * bool(value.result)
    )


def node_to_json(dag: Dag, node: Node) -> dict[str, Any]:
    """Its keys other than `operands` and `chain`."""
    found: dict[str, Any] = {"id": node.id, "op": _PLAIN.get(node.op, node.op)}
    if node.types:
        found["type"] = node.types[0] if len(node.types) == 1 else [*node.types]
    if node.opcode in CONSTANTS:
        # A number would be a float's value, and other readers of JSON round a large one.
        is_small = node.opcode != FLOAT_CONSTANT and node.value < 256
        found["value"] = node.value if is_small else hex(node.value)
    if node.opcode == ARG:
        found["divergent"] = node.divergent
    if node.flags:
        found["flags"] = [flag for flag in FLAGS if flag in node.flags]
    if node.memory:
        found["mem"] = node.memory.to_json()
    return found


def glue_of(dag: Dag, node: Node) -> list[DagValue]:
    """Glue is its producer's last result, and its user's last operand."""
    return [] if node.glue is None else [DagValue(node.glue, len(dag.nodes[node.glue].types))]


def to_json(dag: Dag) -> dict[str, Any]:
    nodes, effects = [], {*dag.effects}
    unchained: tuple[int, ...] = ()  # An effect with no `chain` follows the last one that had none.
    for index, node in enumerate(dag.nodes):
        found = node_to_json(dag, node)
        if operands := [spelled(dag, each) for each in (*node.operands, *glue_of(dag, node))]:
            found["operands"] = operands
        if index in effects and node.chain == unchained:
            unchained = (index,)
        elif index in effects:
            found["chain"] = [dag.nodes[each].id for each in node.chain]
        nodes.append(found)
    file: dict[str, Any] = {"nodes": nodes, "roots": [spelled(dag, root) for root in dag.roots.values()]}
    if file["roots"] != [*dag.roots]:
        file["root_names"] = [*dag.roots]
    if not (dag.roots or dag.effects):
        file["void"] = True
    mode = {key: value for key, value in dag.mode._asdict().items() if value != getattr(FloatMode(), key)}
    return file | {"mode": mode} if mode else file


def json_text(dag: Dag) -> str:
    """The JSON, with one node on each line."""
    file = to_json(dag)
    nodes = ",".join(f"\n  {json.dumps(node)}" for node in file.pop("nodes"))
    rest = "".join(f',\n "{key}": {json.dumps(value)}' for key, value in file.items())
    return f'{{"nodes": [{nodes}]{rest}}}\n'
