"""Applies a vector instruction's modifiers around a `Meaning<>` that gives only its bare operation."""

import re
from collections.abc import Sequence

from patsel.rules.model import ValueType
from patsel.semantics.arithmetic import joined, pieces
from patsel.semantics.interfaces import Modifiers
from patsel.semantics.isd.float_freedom import format_of
from patsel.semantics.registers import Execution, Immediate
from patsel.semantics.values import element_of, width_of
from patsel.targets.amdgpu import halves
from patsel.targets.amdgpu.floats.operand_access import FloatOperandAccess, NaNs
from patsel.targets.amdgpu.halves import OP_SEL_HI
from patsel.targets.amdgpu.operands import is_whole64
from patsel.targets.amdgpu.subtargets import GFX8
from patsel.terms import FALSE, Term, const, ite


def unmodified(inputs: Sequence[str], name: str) -> Immediate:
    """The value of a modifier that changes nothing. A packed source must keep its upper half in place."""
    keeps_halves = "op_sel_hi" in inputs and name.endswith("_modifiers")
    return Immediate(const(keeps_halves << OP_SEL_HI, 32))


class VectorModifiers(Modifiers):
    def __init__(self, run: Execution, named: Sequence[str]) -> None:
        """`named` are the inputs that the meaning reads itself. They may include `clamp`."""
        self._run, self._named = run, named
        self._access = FloatOperandAccess(run)
        self._is_packed = run.has("op_sel_hi")

    def source(self, name: str, type: ValueType) -> Term | None:
        run, access, width = self._run, self._access, width_of(type)
        if name == "clamp":
            return run.field(name, 1).zext(width)
        if not (found := re.fullmatch(r"src(\d)", name)) or width == 1:
            return None
        index, is_float = int(found[1]), type.kind == "float"
        modifiers = halves.modifiers(run, index)
        if isinstance(operand := run.operand(name), Immediate) and width == 64 and type.name != "f64":
            # Whether a 32-bit literal is extended by its sign varies with the instruction.
            value = operand.read(width)
            access.unspecified_if(~is_whole64(run, value) & value.uge(1 << 31))
            access.unspecified_if(modifiers.ne(0))
            return value
        if not self._is_packed:
            return access.exact(index, format_of(type) if is_float and not type.vector_length else width)
        if type.vector_length == 2:
            access.unspecified_if(FALSE if is_float else modifiers.zext(2).ne(0))
            return joined(access.packed(index, width // 2))
        # A source that is no pair has no halves to pick. Only a float's `neg` is the same in all of them.
        sign = is_float and not type.vector_length
        if run.has(f"{name}_modifiers"):
            access.unspecified_if((modifiers & ~int(sign)).ne(1 << OP_SEL_HI))
        return halves.signed_by(operand.read(width), modifiers) if sign else operand.read(width)

    def result(self, bits: Term, type: ValueType) -> Term:
        run, access = self._run, self._access
        is_clamped = FALSE if "clamp" in self._named else run.field("clamp", 1)
        is_modified = is_clamped | run.field("omod", 2).ne(0)
        if type.kind != "float" or "clamp" in self._named:
            access.unspecified_if(is_modified)  # The bare operation doesn't say how an integer saturates.
        elif is_modified is not FALSE:
            f = format_of(type)
            elements = [access.result(f, each, NaNs(FALSE)) for each in pieces(bits, element_of(type).bits)]
            bits = ite(is_modified, joined(elements), bits)
        return access.or_opaque(bits) if self._is_packed else access.register(bits, clears_until=GFX8)
