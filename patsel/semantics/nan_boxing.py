"""NaN boxing: in some register files, the bits above a narrow float are all ones, which makes a wide NaN."""

from patsel.rules.model import Kind, RuleSet, Tree, ValueType
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Immediate, Register
from patsel.terms import TRUE, Term, concat, const, floats, ite


class BoxedRegister(Register):
    """A register of such a file. If it was written wider than it is read, its box may be wrong."""

    def _unwritten(self, label: str, width: int) -> Term:
        return const(-1, width) if self.by_instruction else super()._unwritten(label, width)


def may_be_boxed(rules: RuleSet, tree: Tree, type: ValueType) -> bool:
    """Whether this value of a source may be in such a file. Any float may, unless it names another class."""
    if tree.kind is Kind.VALUE and tree.op:
        return tree.op in rules.nan_boxed
    return bool(rules.nan_boxed) and type.kind == "float" and not type.vector_length


def _is_boxed(register: Register, width: int) -> Term:
    spare = register.written - width
    return register.read(register.written).extract(width, spare).eq(-1) if spare > 0 else TRUE


def unboxed(operand: Register | Immediate, type: ValueType) -> Term:
    """What an instruction that checks the box takes the operand for."""
    bits, f = operand.read(type.bits), floats.FORMATS.get(type.name)
    return ite(_is_boxed(operand, f.width), bits, f.nan) if f and isinstance(operand, Register) else bits


def low_part(context: ProofContext, whole: Register, width: int) -> Register:
    """A subregister. If its box is wrong its bits are unknown, since any copy may turn it into a NaN."""
    if whole.written <= width:
        return whole
    bits, junk = whole.read(whole.written), context.new_input("a float that isn't NaN-boxed", width)
    low = ite(_is_boxed(whole, width), bits.zext(width), junk)
    return BoxedRegister(context, "a narrower float", concat(bits.extract(width, bits.width - width), low))
