"""The variables of a symbolic DAG's nodes, and what holds of those of a memory access."""

import functools
from collections.abc import Iterator, Mapping

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.rules.model import ValueType
from patsel.terms import Term, all_of, any_of, ite, var


@functools.lru_cache(maxsize=1 << 12)
def unknown(node: int, what: str, width: int) -> Term:
    return var(f"{node} {what}", width)


class Accesses:
    def __init__(self, types: Mapping[str, ValueType]) -> None:
        self.type_numbers = {name: number for number, name in enumerate(types)}
        self._types = types
        self.well_formed = functools.cache(self._well_formed)

    def _well_formed(self, node: int, opcode: str, accessed: str) -> Term:
        return all_of(self._constraints(node, opcode, accessed))

    def _constraints(self, node: int, opcode: str, accessed: str) -> Iterator[Term]:
        types = self._types
        extension, ordering = unknown(node, Ask.EXTENSION, 2), unknown(node, Ask.ORDERING, 3)
        stored = unknown(node, Ask.MEMORY_TYPE, 16)
        yield stored.ult(len(types)) & ordering.ult(len(ORDERINGS))
        if opcode.startswith("ISD::ATOMIC_"):
            yield ordering.ne(0)
        if opcode not in ("ISD::LOAD", "ISD::STORE", "ISD::ATOMIC_LOAD", "ISD::ATOMIC_STORE"):
            yield extension.eq(0)
            return
        whole = types[accessed]
        alike = (t for t in types.values() if (t.kind, t.vector_length) == (whole.kind, whole.vector_length))
        narrower = any_of(stored.eq(self.type_numbers[t.name]) for t in alike if 0 < t.bits < whole.bits)
        yield ite(extension.eq(0), stored.eq(self.type_numbers[accessed]), narrower)
        if opcode.endswith("STORE") or whole.kind != "int":
            yield extension.ule(EXTENSIONS.index("anyext"))
        if "ATOMIC" not in opcode:
            yield ordering.eq(0)
