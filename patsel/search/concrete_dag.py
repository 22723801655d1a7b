"""Turns a symbolic DAG, with values for its variables, into the JSON of a DAG."""

from collections.abc import Mapping
from typing import Any

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.dag.model import ARG, FLAGS
from patsel.search.symbolic_dag import AMPLE_ALIGNMENT, SymbolicDag, SymbolicNode
from patsel.terms import mask

ROOT = "root"


def concretize(dag: SymbolicDag, values: Mapping[str, int]) -> dict[str, Any]:
    """A candidate only: the caller must run the matcher on it, to confirm what it is meant to show."""
    builder = _DagBuilder(dag, values)
    for node in dag.nodes:
        builder.add(node)
    return {"nodes": builder.nodes, "roots": builder.roots}


class _DagBuilder:
    def __init__(self, dag: SymbolicDag, values: Mapping[str, int]) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.roots: list[str] = []
        self._dag = dag
        self._values = values
        self._ids: dict[SymbolicNode, str] = {}

    def _node(self, op: str, types: tuple[str, ...], operands: list[str], **more: Any) -> str:
        name = f"t{len(self.nodes)}"
        fields = {
            "id": name,
            "op": op,
            "type": types[0] if len(types) == 1 else [*types],
            "operands": operands,
        }
        self.nodes.append({key: value for key, value in (fields | more).items() if value != []})
        return name

    def _value(self, node: SymbolicNode, what: str, default: int = 0) -> int:
        return self._values.get(f"{node.number} {what}", default)

    def add(self, node: SymbolicNode) -> None:
        if node.opcode in ("ISD::CONDCODE", "ISD::VALUETYPE"):
            self._ids[node] = node.symbol or ("SETEQ" if node.opcode == "ISD::CONDCODE" else "i8")
            return
        if node.is_constant or (node.opcode == ARG and self._value(node, Ask.CONSTANT)):
            value = self._value(node, Ask.VALUE) if node.value is None else node.value
            name = self._node(node.op if node.is_constant else "imm", node.types, [], value=hex(value))
        else:
            name = self._leaf(node) if node.opcode == ARG else self._operation(node)
        if node is self._dag.root:
            self.nodes[-1]["id"] = name = ROOT
            unused = self._value(node, Ask.NO_USE) and not self._value(node, Ask.ONE_USE)
            self.roots += [f"{name}:{n}" if n else name for n in range(bool(unused), len(node.types))]
        elif not self._value(node, Ask.ONE_USE, 1):
            self.roots.append(name)
        self._ids[node] = name

    def _leaf(self, node: SymbolicNode) -> str:
        """An argument, under the operations that give it the wanted known bits and sign bits."""
        name = self._node(ARG, node.types, [], divergent=bool(self._value(node, Ask.DIVERGENT, 1)))
        width = self._dag.width(node)
        zero, one = self._value(node, Ask.KNOWN_ZERO), self._value(node, Ask.KNOWN_ONE)
        shift = min(self._value(node, Ask.SIGN_BITS, 1), width) - 1
        steps = ("sra", shift, shift > 0), ("and", ~zero & mask(width), zero), ("or", one, one)
        for op, bits, needed in steps:
            if needed:
                amount = self._node("imm", ("i32",) if op == "sra" else node.types, [], value=hex(bits))
                name = self._node(op, node.types, [name, amount])
        return name

    def _operation(self, node: SymbolicNode) -> str:
        operands = [self._ids[operand] for operand in node.operands]
        more: dict[str, Any] = {"flags": [flag for flag in FLAGS if self._value(node, f"{Ask.FLAG} {flag}")]}
        if self._dag.takes_glue(node):
            operands.append(self._node("addc", node.types, operands[:2]) + ":1")
        if self._dag.accesses_memory(node):
            more["mem"] = self._memory(node)
        return self._node(node.op, node.types, operands, **more)

    def _memory(self, node: SymbolicNode) -> dict[str, Any]:
        dag, accessed = self._dag, self._dag.accessed_type(node)
        memory: dict[str, Any] = {"addrspace": self._value(node, Ask.ADDRESS_SPACE)}
        stored = [*dag.type_numbers][self._value(node, Ask.MEMORY_TYPE, dag.type_numbers[accessed])]
        if stored != accessed and dag.matcher.rules.types[stored].bits:
            memory["type"] = stored
        if node.opcode.endswith("LOAD") and self._value(node, Ask.EXTENSION):
            memory["ext"] = EXTENSIONS[self._value(node, Ask.EXTENSION)]
        if f"{node.number} {Ask.ALIGNMENT}" in self._values:
            memory["align"] = 1 << (self._value(node, Ask.ALIGNMENT) ^ AMPLE_ALIGNMENT)
        if self._value(node, Ask.ORDERING):
            memory["ordering"] = ORDERINGS[self._value(node, Ask.ORDERING)]
        return memory | {ask.value: True for ask in (Ask.VOLATILE, Ask.INVARIANT) if self._value(node, ask)}
