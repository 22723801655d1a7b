"""The ComplexPattern that turns a tree of bitwise operations into `V_BITOP3`'s operands."""

from patsel.rules.model import ValueType
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.targets.amdgpu.integer.operations import by_table
from patsel.terms import Term


def _contract(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    *sources, table = outputs
    return table.read(32).ult(256), by_table(table.read(8), *(each.read(type.bits) for each in sources))


_PROMISE = "each bit of the value is the entry of an 8-bit table that the three sources' bits index"
MODELS = {"SelectBITOP3": ComplexModel("rrri", _PROMISE, _contract)}
