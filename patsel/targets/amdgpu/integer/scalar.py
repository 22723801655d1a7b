"""The scalar ALU's integer instructions, with the value that each writes to SCC."""

import operator
from functools import partial

from patsel.semantics import arithmetic as math
from patsel.semantics.registers import Execution, InstructionMeaning
from patsel.targets.amdgpu import lanes
from patsel.targets.amdgpu.integer import operations as ops
from patsel.targets.amdgpu.integer.operand_access import TermFunction
from patsel.targets.amdgpu.operands import computes, sources
from patsel.terms import FALSE, Term, concat, ite

_LOGIC: dict[str, TermFunction] = {
    "AND": operator.and_,
    "OR": operator.or_,
    "XOR": operator.xor,
    "NAND": lambda a, b: ~(a & b),
    "NOR": lambda a, b: ~(a | b),
    "XNOR": lambda a, b: ~(a ^ b),
    "ANDN2": lambda a, b: a & ~b,
    "ORN2": lambda a, b: a | ~b,
}


def _scc(run: Execution) -> Term:
    return lanes.own_bit(run.context, run.implicit("SCC"))


def _sets(
    function: TermFunction, flag: TermFunction | None, *widths: int, signed: bool = False
) -> InstructionMeaning:
    """An instruction that sets SCC to `flag` of the sources, or by default to `result != 0`."""

    def meaning(run: Execution) -> list[Term]:
        operands = sources(run, widths, signed)
        result = function(*operands)
        run.defined["SCC"] = flag(*operands) if flag else result.ne(0)
        return [result]

    return meaning


def _with_carry(function: TermFunction, carry: TermFunction) -> InstructionMeaning:
    def meaning(run: Execution) -> list[Term]:
        (a, b), before = sources(run, (32, 32)), _scc(run)
        run.defined["SCC"] = carry(a, b, before)
        return [function(function(a, b), before.zext(32))]

    return meaning


def _overflows(function: TermFunction, a: Term, b: Term) -> Term:
    return ~math.fits(math.exactly(function, a, b, signed=True), 32, True)


def _shift_add(count: int) -> InstructionMeaning:
    def wide(a: Term, b: Term) -> Term:
        return (a.zext(40) << count) + b.zext(40)

    return _sets(lambda a, b: (a << count) + b, lambda a, b: wide(a, b).extract(32, 8).ne(0), 32, 32)


def _field(signed: bool, a: Term, packed: Term) -> Term:
    return ops.field(a, packed, packed.extract(16, 7), signed)


def _bit_test(value: int, width: int, run: Execution) -> list[Term]:
    a, index = sources(run, (width, 32))
    run.defined["SCC"] = ops.shift_right(a, index, signed=False).bit(0).eq(value)
    return []


def _by_width(width: int) -> dict[str, InstructionMeaning]:
    return {
        **{f"{name}_B{width}": _sets(function, None, width, width) for name, function in _LOGIC.items()},
        **{f"BITCMP{value}_B{width}": partial(_bit_test, value, width) for value in (0, 1)},
        f"MOV_B{width}": computes(lambda a: a, width),
        f"NOT_B{width}": _sets(operator.invert, None, width),
        f"WQM_B{width}": _sets(ops.whole_quads, None, width),
        f"QUADMASK_B{width}": _sets(ops.quad_mask, None, width),
        f"BREV_B{width}": computes(Term.reverse, width),
        f"BCNT0_I32_B{width}": _sets(lambda a: (~a).popcount().zext(32), None, width),
        f"BCNT1_I32_B{width}": _sets(lambda a: a.popcount().zext(32), None, width),
        f"FF0_I32_B{width}": computes(lambda a: ops.first_from_bottom(~a), width),
        f"FF1_I32_B{width}": computes(ops.first_from_bottom, width),
        f"FLBIT_I32_B{width}": computes(ops.first_from_top, width),
        f"LSHL_B{width}": _sets(ops.shift_left, None, width, 32),
        f"LSHR_B{width}": _sets(partial(ops.shift_right, signed=False), None, width, 32),
        f"ASHR_I{width}": _sets(partial(ops.shift_right, signed=True), None, width, 32, signed=True),
        f"BFE_U{width}": _sets(partial(_field, False), None, width, 32),
        f"BFE_I{width}": _sets(partial(_field, True), None, width, 32, signed=True),
        f"BFM_B{width}": computes(partial(ops.field_mask, width=width), 32, 32),
        f"CSELECT_B{width}": lambda run: [ite(_scc(run), *sources(run, (width, width)))],
    }


def _by_sign(signed: bool) -> dict[str, InstructionMeaning]:
    type = "I32" if signed else "U32"
    return {
        f"MIN_{type}": _sets(partial(math.minimum, signed=signed), partial(math.less, signed=signed), 32, 32),
        # Generations disagree on SCC when the two are equal, so it is left arbitrary.
        f"MAX_{type}": computes(partial(math.maximum, signed=signed), 32, 32),
        f"MUL_HI_{type}": computes(partial(math.high_product, signed=signed), 32, 32),
    }


def _pack(low: int, high: int) -> InstructionMeaning:
    return computes(lambda a, b: concat(b.extract(high, 16), a.extract(low, 16)), 32, 32)


_BY_NAME: dict[str, InstructionMeaning] = {
    **_by_width(32),
    **_by_width(64),
    **_by_sign(True),
    **_by_sign(False),
    **{f"LSHL{count}_ADD_U32": _shift_add(count) for count in (1, 2, 3, 4)},
    "ADD_U32": _sets(operator.add, lambda a, b: math.carry(a, b, FALSE), 32, 32),
    "SUB_U32": _sets(operator.sub, lambda a, b: math.borrow(a, b, FALSE), 32, 32),
    "ADD_I32": _sets(operator.add, partial(_overflows, operator.add), 32, 32),
    "SUB_I32": _sets(operator.sub, partial(_overflows, operator.sub), 32, 32),
    "ADDC_U32": _with_carry(operator.add, math.carry),
    "SUBB_U32": _with_carry(operator.sub, math.borrow),
    "ADD_U64": computes(operator.add, 64, 64),
    "SUB_U64": computes(operator.sub, 64, 64),
    "MUL_I32": computes(operator.mul, 32, 32),
    "MUL_U64": computes(operator.mul, 64, 64),
    "ABS_I32": _sets(math.absolute, None, 32),
    "ABSDIFF_I32": _sets(lambda a, b: math.absolute(a - b), None, 32, 32),
    "FLBIT_I32": computes(ops.first_unlike_sign, 32),
    "FLBIT_I32_I64": computes(ops.first_unlike_sign, 64, signed=True),
    "BITREPLICATE_B64_B32": computes(ops.doubled_bits, 32),
    "SEXT_I32_I8": computes(lambda a: a.sext(32), 8),
    "SEXT_I32_I16": computes(lambda a: a.sext(32), 16),
    "PACK_LL_B32_B16": _pack(0, 0),
    "PACK_LH_B32_B16": _pack(0, 16),
    "PACK_HL_B32_B16": _pack(16, 0),
    "PACK_HH_B32_B16": _pack(16, 16),
}

INSTRUCTIONS: dict[str, InstructionMeaning] = {
    **{f"S_{name}": meaning for name, meaning in _BY_NAME.items()},
    "SPLIT_B64": lambda run: math.pieces(run.read("src0", 64), 32),
    "SPLIT_B96": lambda run: [run.read("src0", 64), run.read("src0", 96).extract(64, 32)],
}
