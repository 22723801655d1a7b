"""Reads and writes of a vector's element at a run-time index."""

from functools import partial

from patsel.rules.model import ValueType
from patsel.semantics.arithmetic import pieces
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.terms import FALSE, Term, concat, const, ite

_LENGTHS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32)


def _position(run: Execution, length: int) -> Term:
    """The element accessed. An in-range offset moves the base register, so a negative M0 can't undo it."""
    index, offset = run.read("idx", 32), run.field("offset", 32)
    return ite(offset.ult(length) & index.sign, index, index + offset)


def _read(length: int, run: Execution) -> list[Term]:
    position, value = _position(run, length), run.context.new_input("a register past the vector", 32)
    for number, element in enumerate(pieces(run.read("src", 32 * length), 32)):
        value = ite(position.eq(number), element, value)
    return [value]


def _write(length: int, run: Execution) -> list[Term]:
    position, value = _position(run, length), run.read("val", 32)
    run.forbid(position.uge(length), "overwrites a register past the vector's end")
    elements = enumerate(pieces(run.read("src", 32 * length), 32))
    return [concat(*reversed([ite(position.eq(number), value, element) for number, element in elements]))]


def _contract(_: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
    if type.name != "i32":  # Rules write the index as `iPTR`, and `getVectorIdxTy` makes it an i32.
        return FALSE, const(0, type.bits)
    base, offset = (output.read(type.bits) for output in outputs)
    return offset.sle(0) | ~base.sign | (base + offset).sign, base + offset


INSTRUCTIONS: dict[str, InstructionMeaning] = {
    f"SI_INDIRECT_{name}_V{length}": partial(meaning, length)
    for name, meaning in (("SRC", _read), ("DST", _write))
    for length in _LENGTHS
}

MODELS = {
    "SelectMOVRELOffset": ComplexModel(
        "ri",
        "the value is base plus offset, and a positive offset doesn't lift a negative base past zero",
        _contract,
    )
}
