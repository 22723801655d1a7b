"""A node's type profile, applied to the operands of the generic instruction that stands for the node."""

from collections.abc import Callable, Sequence

from patsel.rules.model import Operator, RuleSet, ValueType
from patsel.semantics.gisel.signature import (
    ATTRIBUTE,
    FLOAT_WIDTHS,
    PREDICATE,
    as_float,
    as_register,
    is_element,
    size,
)

_SATURATING = ("G_FPTOSI_SAT", "G_FPTOUI_SAT")  # The importer drops the node's last operand, a type.
_RELATIONS: dict[str, Callable[[ValueType, ValueType], bool]] = {
    "SDTCisSameAs": lambda a, b: a == b,
    "SDTCisOpSmallerThanOp": lambda a, b: size(a) < size(b),
    "SDTCisEltOfVec": is_element,
    "SDTCisSubVecOfVec": lambda a, b: size(a) == size(b) and 0 < a.vector_length < b.vector_length,
    "SDTCisSameNumEltsAs": lambda a, b: a.vector_length == b.vector_length,
    "SDTCisSameSizeAs": lambda a, b: a.bits == b.bits,
}


class Profile:
    def __init__(
        self, rules: RuleSet, node: Operator, slots: Sequence[str], defs: int, on_floats: bool = False
    ) -> None:
        """`on_floats` makes the node's first operand a float, whatever the instruction takes it for."""
        self._node, self._slots, self._defs = node, slots, defs
        # For each of the node's results and operands, the instruction's. A predicate moves to the end.
        self._order = [n for n, slot in enumerate(slots) if slot not in (PREDICATE, ATTRIBUTE)]
        self._order += [n for n, slot in enumerate(slots) if slot == PREDICATE]
        self._constraints = [
            (name, [self._order[n] for n in numbers], rules.types.get(type))
            for name, numbers, type in node.constraints
            if max(numbers) < len(self._order)
        ]
        self._on_floats = self._order[defs : defs + 1] * on_floats

    @property
    def written(self) -> list[ValueType]:
        return [
            type for _, _, type in self._constraints if type and type.kind != "other" and not type.scalable
        ]

    def fits_counts(self, opcode: str) -> bool:
        count, node = len(self._order) - self._defs, self._node
        return node.results == self._defs and node.operands in (-1, count, count + (opcode in _SATURATING))

    def is_type_operand(self, index: int) -> bool:
        return any(name == "SDTCisVTSmallerThanOp" and at[0] == index for name, at, _ in self._constraints)

    def types(self, registers: Sequence[ValueType]) -> list[ValueType] | None:
        """The node's type for each operand of the instruction. None if it can't have these registers."""
        kinds = dict.fromkeys(self._on_floats, "float")
        for name, at, type in self._constraints:
            is_register = [self._slots[n][0].isalpha() for n in at]
            is_symbol = name == "SDTCisVT" and type is not None and type.kind == "other"
            if is_symbol and is_register[0] and type and type.name == "OtherVT":
                return None
            if is_symbol or not all(is_register):
                continue
            first = registers[at[0]]
            if name in _RELATIONS and not _RELATIONS[name](first, registers[at[1]]):
                return None
            if name in ("SDTCisVec", "SDTCVecEltisVT") and not first.vector_length:
                return None
            if name == "SDTCisPtrTy" and first.vector_length:
                return None
            if name == "SDTCisVT" and type and (type.scalable or as_register(type) != first):
                return None
            kind = type.kind if type else {"SDTCisInt": "int", "SDTCisFP": "float"}.get(name)
            if kind:
                kinds.setdefault(at[0], kind)
        alike = [at for name, at, _ in self._constraints if name in ("SDTCisSameAs", "SDTCisEltOfVec")]
        for at in alike * len(alike):
            kinds = {n: kinds[known] for known in at if known in kinds for n in at} | kinds
        found = []
        for index, (slot, register) in enumerate(zip(self._slots, registers, strict=True)):
            is_float = kinds.get(index, "float" if slot.isupper() or "f" in slot else "int") == "float"
            if is_float and size(register) not in FLOAT_WIDTHS:
                return None
            found.append(as_float(register) if is_float else register)
        return found
