"""The constants that a matcher folds into each source operand, and the moves that they come from.

A folded immediate is the register's value, so an operand is listed only with constants that it reads alike.
"""

import functools
import re

from patsel.dag.sources import ConstantRange, Move, SourceOperand
from patsel.rules.model import Instruction, RuleSet
from patsel.semantics.selection import Peepholes
from patsel.targets.amdgpu.halves import OP_SEL
from patsel.targets.amdgpu.literals import INLINE_BITS
from patsel.targets.amdgpu.subtargets import GENERATION, GFX10, GFX11
from patsel.terms import mask, signed

_MOVES = {
    "S_MOV_B32": Move(32),
    "S_MOV_B64": Move(64, takes_any=False),
    **dict.fromkeys(("S_MOV_B64_IMM_PSEUDO", "SPLIT_B64_PSEUDO"), Move(64)),
    **dict.fromkeys(("V_MOV_B32_e32", "V_MOV_B32_e64"), Move(32, is_scalar=False)),
    "V_MOV_B64_PSEUDO": Move(64, is_scalar=False),
}
_AMBIENT = frozenset({"EXEC", "EXEC_LO", "EXEC_HI", "MODE", "SGPR_NULL", "SGPR_NULL64"})
_KIND = re.compile(r"OPERAND_REG_(IMM|INLINE_C)_(V2(?=\w+16))?(INT|FP)(16|32|64)")
# These read a constant otherwise than a register, or as their processor or their expansion has it.
_SPECIAL = re.compile(
    r"_dpp|_sdwa|_t16|_MIX|MFMA|WMMA|MOVREL|PERMLANE|PK_FMAC|V_DUAL|_BF16|_(FP|BF)[468]"
    r"|INVERSE_BALLOT|SET_INACTIVE|(?<!MOV_B64)(?<!_U64)_PSEUDO|S_(BUFFER_)?(LOAD|STORE|PREF)"
)
# A literal has 32 bits. They are a double's upper half, and a 64-bit integer extends them by its signedness.
_LITERALS = {
    "16": ConstantRange(-(1 << 15), mask(16), True),
    "32": ConstantRange(-(1 << 31), mask(31), True),
    "INT64": ConstantRange(0, mask(31), True),
    "FP64": ConstantRange(-(1 << 63), mask(63), True, mask(32)),
}
_SMALL = ConstantRange(-16, 64)


def peepholes(rules: RuleSet) -> Peepholes:
    return Peepholes(_AMBIENT, _MOVES, functools.partial(_sources, rules))


def _sources(rules: RuleSet, instruction: Instruction) -> tuple[SourceOperand, ...]:
    name, names = instruction.name, [operand.name for operand in instruction.inputs]
    types = [rules.operand_types.get(operand.record, "") for operand in instruction.inputs]
    if name.startswith(("BUFFER_", "TBUFFER_")) and "soffset" in names:
        takes = types[position := names.index("soffset")] == "OPERAND_REG_INLINE_C_INT32"
        return (SourceOperand(position, 32, (_SMALL._replace(question=GENERATION, most=GFX11),)),) * takes
    if not name.startswith(("S_", "V_")) or _SPECIAL.search(name):
        return ()
    found = []
    # An operand of any other kind may hold the literal already.
    others = (each for each in types if each.startswith("OPERAND_REG_IMM") and not _KIND.fullmatch(each))
    has_literal = any(others) or any("KIMM" in each for each in types) or "IMM32" in name
    for position, (operand, type) in enumerate(zip(instruction.inputs, types, strict=True)):
        kind, registers = _KIND.fullmatch(type), rules.register_classes.get(operand.register_class)
        if not kind or not registers or registers.size_varies or operand.name in instruction.tied:
            continue
        form, packed, number, width = kind.groups()
        if registers.bits != max(int(width), 32) or (packed and not name.startswith("V_PK_")):
            continue
        is_long = name.startswith("V_") and not name.endswith("_e32")
        constants = _constants(number, width, bool(packed), form == "IMM" and not has_literal, is_long)
        source = SourceOperand(position, registers.bits, constants)
        if not packed and (modifiers := f"{operand.name}_modifiers") in names:
            # The manuals don't say what the upper half of a constant is.
            source = source._replace(modifiers=names.index(modifiers), blocking=1 << OP_SEL)
        found.append(source)
    return tuple(found)


@functools.cache
def _constants(
    number: str, width: str, packed: bool, literal: bool, is_long: bool
) -> tuple[ConstantRange, ...]:
    found = [_SMALL]
    if width != "16" or number == "FP":
        floats = [
            signed(bits, max(int(width), 32)) for bits in INLINE_BITS["FP16" if width == "16" else width]
        ]
        found += [ConstantRange(bits, bits) for bits in floats]
        found[-1] = found[-1]._replace(question="hasInv2PiInlineImm()")
    if literal:
        allowed = _LITERALS["32" if packed else number + width if width == "64" else width]
        found.append(allowed._replace(question=GENERATION, least=GFX10) if is_long else allowed)
    return tuple(found)
