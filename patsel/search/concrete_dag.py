"""Turns a symbolic DAG, with values for its variables, into the JSON of a DAG."""

from collections.abc import Mapping
from typing import Any

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.dag.model import ARG, FLAGS
from patsel.search.symbolic_dag import SymbolicDag, SymbolicNode
from patsel.terms import mask

ROOT = "root"


def drawn(symbolic: SymbolicDag, values: Mapping[str, int]) -> dict[str, Any]:
    """It is only a candidate: what it is meant to show must be checked on it."""
    drawing = _Drawing(symbolic, values)
    for part in symbolic.parts:
        drawing.add(part)
    return {"nodes": drawing.nodes, "roots": drawing.roots}


class _Drawing:
    def __init__(self, symbolic: SymbolicDag, values: Mapping[str, int]) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.roots: list[str] = []
        self._symbolic = symbolic
        self._values = values
        self._ids: dict[SymbolicNode, str] = {}

    def _node(self, op: str, types: tuple[str, ...], operands: list[str], **more: Any) -> str:
        node = {"id": f"t{len(self.nodes)}", "op": op, "type": types[0] if len(types) == 1 else [*types]}
        self.nodes.append(
            {key: value for key, value in (node | {"operands": operands} | more).items() if value != []}
        )
        return str(node["id"])

    def _value(self, part: SymbolicNode, what: str, default: int = 0) -> int:
        return self._values.get(f"{part.number} {what}", default)

    def add(self, part: SymbolicNode) -> None:
        if part.opcode in ("ISD::CONDCODE", "ISD::VALUETYPE"):
            self._ids[part] = part.symbol or ("SETEQ" if part.opcode == "ISD::CONDCODE" else "i8")
            return
        if part.is_constant or (part.opcode == ARG and self._value(part, Ask.CONSTANT)):
            value = self._value(part, Ask.VALUE) if part.value is None else part.value
            name = self._node(part.op if part.is_constant else "imm", part.types, [], value=hex(value))
        else:
            name = self._leaf(part) if part.opcode == ARG else self._operation(part)
        if part is self._symbolic.root:
            self.nodes[-1]["id"] = name = ROOT
            unused = self._value(part, Ask.NO_USE) and not self._value(part, Ask.ONE_USE)
            self.roots += [f"{name}:{n}" if n else name for n in range(bool(unused), len(part.types))]
        elif not self._value(part, Ask.ONE_USE, 1):
            self.roots.append(name)
        self._ids[part] = name

    def _leaf(self, part: SymbolicNode) -> str:
        name = self._node(ARG, part.types, [], divergent=bool(self._value(part, Ask.DIVERGENT, 1)))
        width = self._symbolic.width(part)
        zero, one = self._value(part, Ask.KNOWN_ZERO), self._value(part, Ask.KNOWN_ONE)
        shift = min(self._value(part, Ask.SIGN_BITS, 1), width) - 1
        for op, bits, needed in (
            ("sra", shift, shift > 0),
            ("and", ~zero & mask(width), zero),
            ("or", one, one),
        ):
            if needed:
                amount = self._node("imm", ("i32",) if op == "sra" else part.types, [], value=hex(bits))
                name = self._node(op, part.types, [name, amount])
        return name

    def _operation(self, part: SymbolicNode) -> str:
        operands = [self._ids[operand] for operand in part.operands]
        more: dict[str, Any] = {"flags": [flag for flag in FLAGS if self._value(part, f"{Ask.FLAG} {flag}")]}
        if self._symbolic.takes_glue(part):
            operands.append(self._node("addc", part.types, operands[:2]) + ":1")
        if self._symbolic.accesses_memory(part):
            more["mem"] = self._memory(part)
        return self._node(part.op, part.types, operands, **more)

    def _memory(self, part: SymbolicNode) -> dict[str, Any]:
        symbolic = self._symbolic
        memory: dict[str, Any] = {"addrspace": self._value(part, Ask.ADDRESS_SPACE)}
        stored = [*symbolic.type_numbers][
            self._value(part, Ask.MEMORY_TYPE, symbolic.type_numbers[symbolic.moved(part)])
        ]
        if stored != symbolic.moved(part) and symbolic.matcher.rules.types[stored].bits:
            memory["type"] = stored
        if part.opcode.endswith("LOAD") and self._value(part, Ask.EXTENSION):
            memory["ext"] = EXTENSIONS[self._value(part, Ask.EXTENSION)]
        if f"{part.number} {Ask.ALIGNMENT}" in self._values:
            memory["align"] = 1 << (~self._value(part, Ask.ALIGNMENT) & 7)
        if self._value(part, Ask.ORDERING):
            memory["ordering"] = ORDERINGS[self._value(part, Ask.ORDERING)]
        return memory | {ask.value: True for ask in (Ask.VOLATILE, Ask.INVARIANT) if self._value(part, ask)}
