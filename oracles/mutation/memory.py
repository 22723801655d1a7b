"""Mutants of a memory rule's cache policy, swizzle, indexing, atomicity and volatility."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from oracles.mutation.edits import Edit, in_result, in_source, instructions, literal, operand_named
from oracles.mutation.nodes import GLC, flag_and_index, is_atomic_access, is_plain_access, opcode_of
from patsel.rules.model import Entry, GuardCall, Kind, RuleSet, Tree

_TRANSFORMS = ("extract_cpol", "extract_swz", "extract_cpol_set_glc", "extract_cpol_clear_glc")
_GLOBAL = (1, 4, 6)  # The global address space and the two constant ones.
_POLICIES = (0, 1, 2, 4, 16)
_SCALAR_WIDTHS = {"UBYTE": "U8", "SBYTE": "I8", "USHORT": "U16", "SSHORT": "I16"}


class Memory:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._transforms = [name for name in _TRANSFORMS if name in rules.transforms]
        self._first_rank = min(entry.rank for entry in rules.entries)
        # The fragments of atomic loads and stores, by what they access and in which address spaces.
        self._atomic_roots: dict[object, dict[tuple[str, tuple[GuardCall, ...]], None]] = defaultdict(dict)
        for root in (entry.source for entry in rules.entries if is_atomic_access(rules, entry)):
            key = self._access(root), self._fields(root).get("AddressSpaces")
            self._atomic_roots[key][root.op, root.guards] = None

    def _computed(self, entry: Entry, name: str, constants: tuple[int, ...]) -> Iterator[Edit]:
        found = operand_named(self._rules, entry, name)
        if found and found[1].kind is Kind.TRANSFORM:
            path, tree, _ = found
            for value in constants:
                yield f"{name} from {tree.op} to {value}", in_result(entry, path, **literal(value))
            for other in self._transforms:
                if other != tree.op:
                    yield f"{name} from {tree.op} to {other}", in_result(entry, path, op=other)
            bare = structs.asdict(tree.operands[0])
            yield f"{name} without {tree.op}", in_result(entry, path, **bare)

    def policies(self, entry: Entry) -> Iterator[Edit]:
        return self._computed(entry, "cpol", _POLICIES)

    def swizzles(self, entry: Entry) -> Iterator[Edit]:
        return self._computed(entry, "swz", (0, 1))

    def glc(self, entry: Entry) -> Iterator[Edit]:
        found = operand_named(self._rules, entry, "cpol")
        if found and "ATOMIC" in found[2].name:
            path, tree, instruction = found
            words = f"GLC of {instruction.name} flipped"
            if tree.kind is Kind.INT:
                yield words, in_result(entry, path, value=tree.value ^ GLC)
            elif tree.kind is Kind.TRANSFORM:
                other = "extract_cpol" if tree.op == "extract_cpol_set_glc" else "extract_cpol_set_glc"
                yield words, in_result(entry, path, op=other)

    def indexing(self, entry: Entry) -> Iterator[Edit]:
        if "buffer" not in opcode_of(self._rules, entry).lower():
            return
        for path, tree, _ in instructions(self._rules, entry):
            for old, new in (("OFFEN", "IDXEN"), ("IDXEN", "OFFEN")):
                if old in tree.op and (name := tree.op.replace(old, new)) in self._rules.instructions:
                    yield f"{tree.op} to {name}", in_result(entry, path, op=name)
        if (places := flag_and_index(self._rules, entry)) is None:
            return
        flag, index = (entry.source.operands[place] for place in places)
        if flag.kind is Kind.INT:
            yield "idxen from 0 to 1", in_source(entry, (places[0],), value=-1)
            yield "idxen from 0 to any", in_source(entry, (places[0],), kind=Kind.NODE, op="timm")
        else:
            yield "idxen from any to 0", in_source(entry, (places[0],), **literal(0))
            yield "promoted", structs.replace(entry, rank=(self._first_rank[0] - 1, *entry.rank[1:]))
        if index.kind is Kind.INT:
            yield "index from 0 to 1", in_source(entry, (places[1],), value=1)
            yield "index from 0 to any", in_source(entry, (places[1],), kind=Kind.VALUE)

    def scalar_loads(self, entry: Entry) -> Iterator[Edit]:
        """Replace a vector atomic load by the scalar load that has the same operands."""
        match = re.fullmatch(r"(?:GLOBAL|FLAT)_LOAD_([A-Z2]+)(_SADDR)?", entry.result.op)
        if match and is_atomic_access(self._rules, entry):
            name = f"S_LOAD_{_SCALAR_WIDTHS.get(match[1], match[1])}{'_SGPR' if match[2] else ''}_IMM"
            if name in self._rules.instructions:
                yield f"{entry.result.op} to {name}", in_result(entry, (), op=name)

    def _made_atomic(self, entry: Entry, scalar: bool) -> Iterator[Edit]:
        """Replace the plain load or store at the source's root by the matching atomic fragment."""
        source = entry.source
        if not is_plain_access(self._rules, entry) or entry.result.op.startswith("S_") != scalar:
            return
        in_code = tuple(call for call in source.guards if self._rules.guards[call.name].code.strip())
        spaces = self._fields(source).get("AddressSpaces", _GLOBAL)
        for op, guards in self._atomic_roots[self._access(source), spaces]:
            for remaining in dict.fromkeys([(), in_code]):
                words = " and ".join(call.name for call in (guards[-1], *remaining))
                yield f"widened to {words}", in_source(entry, (), op=op, guards=(*guards, *remaining))

    def _fields(self, root: Tree) -> dict[str, object]:
        return dict(pair for call in root.guards for pair in self._rules.guards[call.name].fields)

    def _access(self, root: Tree) -> object:
        fields, value = self._fields(root), (root.types or root.operands[0].types)[0]
        extension = [name for name in ("IsSignExtLoad", "IsZeroExtLoad", "IsAnyExtLoad") if fields.get(name)]
        return len(root.operands), value, fields.get("MemoryVT", value), *extension

    def scalar_atomics(self, entry: Entry) -> Iterator[Edit]:
        return self._made_atomic(entry, scalar=True)

    def vector_atomics(self, entry: Entry) -> Iterator[Edit]:
        return self._made_atomic(entry, scalar=False)

    def unguarded_scalar_loads(self, entry: Entry) -> Iterator[Edit]:
        """Drop the guard that restricts a scalar load to memory that is neither volatile nor written."""
        guards = entry.source.guards
        remaining = tuple(call for call in guards if not call.name.startswith("smrd_"))
        if remaining != guards and is_plain_access(self._rules, entry):
            yield "its smrd_ guard dropped", in_source(entry, (), guards=remaining)
