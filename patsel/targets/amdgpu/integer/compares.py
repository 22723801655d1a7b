"""Integer compares: vector ones write a lane mask, and scalar ones SCC."""

from collections.abc import Callable
from functools import partial

from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.integer.operand_access import IntOperandAccess
from patsel.targets.amdgpu.operands import sources
from patsel.terms import Term

Relation = Callable[[Term, Term], Term]

_RELATIONS: dict[str, dict[str, Relation]] = {
    "I": {"EQ": Term.eq, "NE": Term.ne, "LT": Term.slt, "LE": Term.sle, "GT": Term.sgt, "GE": Term.sge},
    "U": {"EQ": Term.eq, "NE": Term.ne, "LT": Term.ult, "LE": Term.ule, "GT": Term.ugt, "GE": Term.uge},
}


def _vector(relation: Relation, width: int, signed: bool, run: Execution) -> list[Term]:
    access = IntOperandAccess(run)
    return lanes.write_mask(run, access.register(relation(*access.sources((width, width), signed))), after=0)


def _scalar(relation: Relation, width: int, signed: bool, run: Execution) -> list[Term]:
    run.defined["SCC"] = relation(*sources(run, (width, width), signed))
    return []


INSTRUCTIONS: dict[str, InstructionMeaning] = {
    f"{unit}_CMP_{name.replace('NE', unequal)}_{sign}{width}": partial(compare, relation, width, sign == "I")
    for unit, unequal, compare in (("V", "NE", _vector), ("S", "LG", _scalar))
    for sign, relations in _RELATIONS.items()
    for name, relation in relations.items()
    for width in (16, 32, 64)
    # Besides 32-bit compares, the scalar unit has only 64-bit equality.
    if unit == "V" or width == 32 or (width == 64 and sign == "U" and name in ("EQ", "NE"))
}
