"""Decides whether `llc` holds a form's DAG when it starts to select, from the error that prints that DAG."""

import os
import struct
import subprocess
from collections.abc import Sequence

from benchmarks.support.form_ir import OPAQUE, has_opcode, is_shuffle
from patsel.cxx.facts import Ask
from patsel.dag.dump import details
from patsel.dag.dump.lines import START, DumpNode, Reference, parse
from patsel.diagnostics import InputError, Span
from patsel.refine.source import Matched
from patsel.refine.trace import Valuation
from patsel.reproduce.placement import Placement
from patsel.reproduce.scene import Scene
from patsel.semantics.target import Target
from patsel.terms import mask

_PACKING = {"f32": "<f", "f64": "<d"}


def dag_of(llc: str, flags: Sequence[str], module: str) -> dict[str, DumpNode]:
    """The nodes by their ids, the unselectable one first. Empty if `llc` stops for another reason."""
    command = [llc, *flags, "-dag-dump-verbose", "-o", os.devnull]
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    errors = subprocess.run(command, input=module, capture_output=True, text=True, env=environment).stderr
    lines = [line for line in errors.splitlines() if START.search(line)]
    if not lines or "FFBH_I32" not in lines[0]:
        return {}
    try:
        return {node.id: node for node in (parse(Span("llc", 0, 0, line)) for line in lines)}
    except InputError:
        return {}


def _plain(name: str) -> str:
    return (
        name.rpartition("::")[2]
        .removeprefix("llvm.")
        .removeprefix("int_")
        .replace("_", "")
        .replace(".", "")
        .lower()
    )


class FormShape:
    def __init__(self, target: Target, placement: Placement, scene: Scene, dag: dict[str, DumpNode]) -> None:
        self._operators, self._placement, self._dag = target.rules.operators, placement, dag
        self._values = Valuation(scene.inputs)
        self._bound: dict[Matched, str] = {}

    def is_there(self) -> bool:
        """Whether the form is the right operand of a node like the one that the host has above it."""
        path, candidates = self._placement.host.path, list(self._dag.values())
        if path:
            user = self._operators[self._placement.source.at(path[:-1]).tree.op]
            index = path[-1] + ("SDNPHasChain" in user.properties) + user.opcode.startswith("int_")
            users = (each for each in candidates if _plain(each.name) == _plain(user.opcode))
            candidates = [self._operand(each, index) for each in users]
        else:  # The form is the result, below the unselectable node and the extension to its type.
            top = self._operand(candidates[0], 0)
            candidates = [self._operand(top, 0) if top and top.name == "zero_extend" else top]
        return any(map(self._is_whole, candidates))

    def _operand(self, node: DumpNode, index: int) -> DumpNode | None:
        found = node.operands[index] if index < len(node.operands) else None
        return self._dag.get(found.id) if isinstance(found, Reference) else found

    def _is_whole(self, theirs: DumpNode | None) -> bool:
        self._bound = {}
        if not self._matches(self._placement.at(()), theirs):
            return False
        # The C++ may compare two nodes, so those that the form names apart must be apart.
        named = [id for node, id in self._bound.items() if node.tree.names and node.tree.op != "undef"]
        return len(named) == len(set(named))

    def _matches(self, ours: Matched, theirs: DumpNode | None) -> bool:
        if theirs is None or self._bound.setdefault(ours, theirs.id) != theirs.id:
            return False
        if ours.constant:
            return self._is_constant(ours, theirs)
        if theirs.types[0] != ours.value.type.name or not self._has_facts(ours, theirs):
            return False
        if not ours.operands and ours.tree.op != "undef":
            is_masked = any(self._values(term) for (ask, _), term in ours.facts.items() if "known" in ask)
            return theirs.name in (("and", "or") if is_masked else (f"llvm.{OPAQUE}",))
        name = _plain(self._operators[ours.tree.op].opcode)
        if (
            name == "buildvector"
            and has_opcode(self._placement.form, "ISD::VECTOR_SHUFFLE")
            and is_shuffle(ours)
        ):
            picks = ",".join(
                str(each.operands[1].tree.value) if each.operands else "u" for each in ours.operands
            )
            vector = next(each.operands[0] for each in ours.operands if each.operands)
            is_alike = (theirs.name, theirs.details) == ("vector_shuffle", f"<{picks}>")
            return is_alike and self._matches(vector, self._operand(theirs, 0))
        return _plain(theirs.name).replace("poison", "undef") == name and all(
            self._matches(each, self._operand(theirs, n)) for n, each in enumerate(ours.operands)
        )

    def _has_facts(self, ours: Matched, theirs: DumpNode) -> bool:
        given = {(Ask.DIVERGENT, ""): bool(theirs.divergent)}
        given |= {(ask, flag): flag in theirs.flags for ask, flag in ours.facts if ask is Ask.FLAG}
        return all(
            self._values(ours.facts[key]) == value for key, value in given.items() if key in ours.facts
        )

    def _is_constant(self, ours: Matched, theirs: DumpNode) -> bool:
        type, bits = ours.value.type, self._values(ours.value.bits)
        if "Constant" not in theirs.name or theirs.name.endswith("FP") != (type.kind == "float"):
            return False
        if type.kind == "int":
            return int(details.integer(theirs.details)) & mask(type.bits) == bits
        printed, _ = details.real(theirs.details, type.name)
        if isinstance(printed, str):
            return int(printed, 16) == bits
        (number,) = struct.unpack(_PACKING[type.name], bits.to_bytes(type.bits // 8, "little"))
        return f"{number:e}" == f"{printed:e}"
