"""Turns a sketch, with values for its variables, into the JSON of a DAG."""

from collections.abc import Mapping
from typing import Any

from patsel.analysis.sketch import Part, Sketch
from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.dag.model import ARG, FLAGS
from patsel.terms import mask

ROOT = "root"


def drawn(sketch: Sketch, values: Mapping[str, int]) -> dict[str, Any]:
    """It is only a candidate: what it is meant to show must be checked on it."""
    drawing = _Drawing(sketch, values)
    for part in sketch.parts:
        drawing.add(part)
    return {"nodes": drawing.nodes, "roots": drawing.roots}


class _Drawing:
    def __init__(self, sketch: Sketch, values: Mapping[str, int]) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.roots: list[str] = []
        self._sketch = sketch
        self._values = values
        self._ids: dict[Part, str] = {}

    def _node(self, op: str, types: tuple[str, ...], operands: list[str], **more: Any) -> str:
        node = {"id": f"t{len(self.nodes)}", "op": op, "type": types[0] if len(types) == 1 else [*types]}
        self.nodes.append(
            {key: value for key, value in (node | {"operands": operands} | more).items() if value != []}
        )
        return str(node["id"])

    def _value(self, part: Part, what: str, default: int = 0) -> int:
        return self._values.get(f"{part.number} {what}", default)

    def add(self, part: Part) -> None:
        if part.opcode in ("ISD::CONDCODE", "ISD::VALUETYPE"):
            self._ids[part] = part.symbol or ("SETEQ" if part.opcode == "ISD::CONDCODE" else "i8")
            return
        if part.is_constant or (part.opcode == ARG and self._value(part, Ask.CONSTANT)):
            value = self._value(part, Ask.VALUE) if part.value is None else part.value
            name = self._node(part.op if part.is_constant else "imm", part.types, [], value=hex(value))
        else:
            name = self._leaf(part) if part.opcode == ARG else self._operation(part)
        if part is self._sketch.root:
            self.nodes[-1]["id"] = name = ROOT
            unused = self._value(part, Ask.NO_USE) and not self._value(part, Ask.ONE_USE)
            self.roots += [f"{name}:{n}" if n else name for n in range(bool(unused), len(part.types))]
        elif not self._value(part, Ask.ONE_USE, 1):
            self.roots.append(name)
        self._ids[part] = name

    def _leaf(self, part: Part) -> str:
        name = self._node(ARG, part.types, [], divergent=bool(self._value(part, Ask.DIVERGENT, 1)))
        width = self._sketch.width(part)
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

    def _operation(self, part: Part) -> str:
        operands = [self._ids[operand] for operand in part.operands]
        more: dict[str, Any] = {"flags": [flag for flag in FLAGS if self._value(part, f"{Ask.FLAG} {flag}")]}
        if self._sketch.takes_glue(part):
            operands.append(self._node("addc", part.types, operands[:2]) + ":1")
        if self._sketch.accesses_memory(part):
            more["mem"] = self._memory(part)
        return self._node(part.op, part.types, operands, **more)

    def _memory(self, part: Part) -> dict[str, Any]:
        sketch = self._sketch
        memory: dict[str, Any] = {"addrspace": self._value(part, Ask.ADDRESS_SPACE)}
        stored = [*sketch.type_numbers][
            self._value(part, Ask.MEMORY_TYPE, sketch.type_numbers[sketch.moved(part)])
        ]
        if stored != sketch.moved(part) and sketch.matcher.rules.types[stored].bits:
            memory["type"] = stored
        if part.opcode.endswith("LOAD") and self._value(part, Ask.EXTENSION):
            memory["ext"] = EXTENSIONS[self._value(part, Ask.EXTENSION)]
        if f"{part.number} {Ask.ALIGNMENT}" in self._values:
            memory["align"] = 1 << (~self._value(part, Ask.ALIGNMENT) & 7)
        if self._value(part, Ask.ORDERING):
            memory["ordering"] = ORDERINGS[self._value(part, Ask.ORDERING)]
        return memory | {ask.value: True for ask in (Ask.VOLATILE, Ask.INVARIANT) if self._value(part, ask)}
