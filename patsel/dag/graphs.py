"""Converts a DAG and selected code to and from `networkx`. An edge leads to what comes later."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

import networkx

from patsel.dag import write
from patsel.dag.code import Code, Instruction
from patsel.dag.model import Dag
from patsel.dag.vocabulary import Vocabulary
from patsel.diagnostics import InputError

Graph: TypeAlias = "networkx.MultiDiGraph[Any]"

_NODE_KEYS: tuple[str, ...] = ("op", "type", "value", "divergent", "flags", "mem")


def dag_to_graph(dag: Dag) -> Graph:
    """A node has the keys of the JSON, with `symbols` for the operands that are no values, by position."""
    file = write.to_json(dag)
    graph: Graph = networkx.MultiDiGraph(roots=file["roots"], mode=file.get("mode", {}))
    graph.graph |= {key: file[key] for key in ("root_names", "void") if key in file}
    for node in dag.nodes:
        keys = write.node_to_json(dag, node)
        if symbols := {number: each for number, each in enumerate(node.operands) if isinstance(each, str)}:
            keys["symbols"] = symbols
        graph.add_node(keys.pop("id"), **keys)
    for node in dag.nodes:
        for number, each in enumerate((*node.operands, *write.glue_of(dag, node))):
            if not isinstance(each, str):
                graph.add_edge(dag.nodes[each.node].id, node.id, operand=number, result=each.result)
        for before in node.chain:
            graph.add_edge(dag.nodes[before].id, node.id, chain=True)
    return graph


def graph_to_json(graph: "networkx.DiGraph[Any]", vocabulary: Vocabulary) -> dict[str, Any]:
    """Attributes that the JSON has no key for are left out, so a caller may keep its own on the graph."""
    _check_directed(graph)
    nodes = []
    for id, keys in graph.nodes(data=True):
        for key in sorted({"operands", "chain"} & keys.keys()):
            raise InputError(f"node `{id}`: a graph gives its `{key}` as edges, not as an attribute")
        operands, chain = [*keys.get("symbols", {}).items()], []
        for before, _, edge in graph.in_edges(id, data=True):
            if edge.get("chain"):
                chain.append(str(before))
            else:
                result = f":{edge['result']}" if edge.get("result") else ""
                operands.append((edge.get("operand"), f"{before}{result}"))
        if {number for number, _ in operands} != {*range(len(operands))}:
            raise InputError(f"node `{id}`: its edges need `operand` numbers from 0 up, each used once")
        node = {key: keys[key] for key in _NODE_KEYS if key in keys}
        signature = vocabulary.operators.get(str(node.get("op")))
        if chain or (signature and signature.effect):
            node["chain"] = chain
        nodes.append({"id": str(id), **node, "operands": [name for _, name in sorted(operands)]})
    roots = {key: _names(graph.graph.get(key, ()), key) for key in ("roots", "root_names")}
    return {
        "nodes": nodes,
        **roots,
        **{key: graph.graph[key] for key in ("mode", "void") if key in graph.graph},
    }


def _names(given: object, key: str) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"the graph's `{key}` must be a list")
    return [*map(str, given)]


def code_to_graph(dag: Dag, code: Code) -> Graph:
    """A node for each instruction, by its number. Any topological order of them is right."""
    graph: Graph = networkx.MultiDiGraph(roots=dict(code.roots), rules=code.rules)
    effects, last_effect = {dag.nodes[index].id for index in dag.effects}, None
    writers: dict[str, int] = {}
    readers: dict[str, list[int]] = defaultdict(list)
    for number, instruction in enumerate(code.instructions):
        graph.add_node(number, **instruction._asdict())
        for read in dict.fromkeys((*instruction.operands, *instruction.implicit_uses)):
            if isinstance(read, str):
                readers[read].append(number)
                if read in writers:
                    graph.add_edge(writers[read], number, kind="data", register=read)
        # Only a physical register is written twice.
        for written in (*instruction.defs, *instruction.implicit_defs):
            for before in {*readers.pop(written, ()), writers.get(written, number)} - {number}:
                graph.add_edge(before, number, kind="overwrite", register=written)
            writers[written] = number
        if not effects.isdisjoint(instruction.covers):
            if last_effect is not None:
                graph.add_edge(last_effect, number, kind="chain")
            last_effect = number
    return graph


def graph_to_code(graph: "networkx.DiGraph[Any]") -> Code:
    """The instructions keep the order of the graph's nodes, as far as its edges allow."""
    _check_directed(graph)
    places = {node: place for place, node in enumerate(graph)}
    if not networkx.is_directed_acyclic_graph(graph):
        raise InputError("this graph has a cycle")
    instructions = []
    for node in networkx.lexicographical_topological_sort(graph, places.__getitem__):
        keys = {key: value for key, value in graph.nodes[node].items() if key in Instruction._fields}
        for missing in (
            key for key in Instruction._fields if key not in {*keys, *Instruction._field_defaults}
        ):
            raise InputError(f"node `{node}` has no `{missing}`")
        instructions.append(Instruction(**keys))
    rules = frozenset([*graph.graph.get("rules", ()), *(each.rule for each in instructions)])
    return Code(instructions, dict(graph.graph.get("roots", {})), rules)


def _check_directed(graph: object) -> None:
    if not isinstance(graph, networkx.DiGraph):
        raise InputError("this must be a directed graph of networkx")
