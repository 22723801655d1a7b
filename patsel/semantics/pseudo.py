"""The target-independent instructions that copy and assemble registers."""

from patsel.rules.model import SubRegIndex
from patsel.semantics.arithmetic import insert
from patsel.semantics.nan_boxing import BoxedRegister, low_part
from patsel.semantics.registers import (
    ClearedRegister,
    Execution,
    Immediate,
    InstructionMeaning,
    Register,
    UndefRegister,
)
from patsel.terms import Term, const, ite


def _subregister(run: Execution, index: int) -> SubRegIndex:
    name = run.symbol(index)
    found = run.rules.subregisters.get(name)
    if found is None or found.bits <= 0 or found.offset < 0:
        raise run.unsupported(f"has no meaning with `{name}`, whose size or offset is unknown")
    return found


def _class_bits(run: Execution, index: int) -> int:
    name = run.symbol(index)
    found = run.rules.register_classes.get(name)
    if found is None or found.bits <= 0:
        raise run.unsupported(f"has no meaning with `{name}`, whose size is unknown")
    return max(found.bits, run.word_bits) if found.size_varies else found.bits


def _copy(run: Execution) -> list[Term | Register]:
    operand = run.operand(0)
    return [operand.value if isinstance(operand, Immediate) else operand]


def _copy_to_class(run: Execution) -> list[Term | Register]:
    bits = _class_bits(run, 1)
    # A one-bit class is a placeholder for wherever the target keeps truth values.
    operand = run.operand(0)
    if run.symbol(1) in run.rules.nan_boxed:
        if isinstance(operand, BoxedRegister):
            return [low_part(run.context, operand, bits)]
        return [BoxedRegister(run.context, "COPY_TO_REGCLASS", run.read(0, bits))]
    is_same = isinstance(operand, Register) and operand.by_instruction and operand.written == bits
    return _copy(run) if bits == 1 or is_same else [run.read(0, bits)]


def _extract(run: Execution) -> list[Term | Register]:
    whole, part = run.operand(0), _subregister(run, 1)
    if isinstance(whole, BoxedRegister) and not part.offset:
        return [low_part(run.context, whole, part.bits)]
    return [run.read(0, part.offset + part.bits).extract(part.offset, part.bits)]


def _insert(run: Execution) -> list[Register]:
    whole, part = run.operand(0), _subregister(run, 2)
    if isinstance(inner := run.operand(1), BoxedRegister) and not part.offset:
        return [inner]  # A write of the part replaces the whole with its box.
    width = max(whole.written if isinstance(whole, Register) else 0, part.offset + part.bits)
    rest = whole.read(width)
    if part.name in run.rules.cleared_around and width > part.bits:
        # LLVM takes the other bits to be kept, but any instruction that writes the part clears them.
        rest = ite(run.context.new_input(f"the write of {part.name} clears the rest", 1), rest.like(0), rest)
    bits = insert(rest, run.read(1, part.bits), part.offset)
    return [UndefRegister(run.effects.world, "INSERT_SUBREG", bits)]


def _widen(run: Execution) -> list[Register]:
    # SUBREG_TO_REG is no code, so the other bits are what the instruction before it left there.
    *claim, value, index = range(len(run.operands))  # Older versions of LLVM take a claim of those bits.
    for each in claim:
        run.operand(each)
    part, inner = _subregister(run, index), run.operand(value)
    if isinstance(inner, BoxedRegister) and not part.offset:
        return [inner]
    is_whole_write = isinstance(inner, Register) and inner.by_instruction and inner.written == part.bits
    is_copy = isinstance(inner, Register) and inner.may_be_copy
    if is_whole_write and not is_copy and part.name in run.rules.cleared_around:
        bits = insert(const(0, part.offset + part.bits), inner.read(part.bits), part.offset)
        return [ClearedRegister(run.context, "SUBREG_TO_REG", bits)]
    rest = run.effects.world.undef_input("unset bits", part.offset + part.bits)
    bits = insert(rest, inner.read(part.bits), part.offset)
    return [UndefRegister(run.effects.world, "SUBREG_TO_REG", bits)]


def _sequence(run: Execution) -> list[Term]:
    whole = run.effects.world.undef_input("unset bits", _class_bits(run, 0))
    taken = 0
    for index in range(1, len(run.operands), 2):
        part = _subregister(run, index + 1)
        bits = ((1 << part.bits) - 1) << part.offset
        if part.offset + part.bits > whole.width or taken & bits:
            raise run.unsupported(f"has no meaning: `{part.name}` lies outside the class, or overlaps")
        taken |= bits
        whole = insert(whole, run.read(index, part.bits), part.offset)
    return [whole]


INSTRUCTIONS: dict[str, InstructionMeaning] = {
    "COPY": _copy,
    "COPY_TO_REGCLASS": _copy_to_class,
    "EXTRACT_SUBREG": _extract,
    "INSERT_SUBREG": _insert,
    "SUBREG_TO_REG": _widen,
    "REG_SEQUENCE": _sequence,
    "IMPLICIT_DEF": lambda run: [UndefRegister(run.effects.world, "IMPLICIT_DEF")],
}
