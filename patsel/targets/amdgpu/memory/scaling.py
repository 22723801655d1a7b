"""gfx1250's scaled offsets: with a bit of `cpol`, an index register counts in units of the access's size.

Since LLVM 22, the ComplexPatterns that may set that bit give `cpol` as one more output, on every processor.
"""

from collections.abc import Iterable, Mapping

from patsel.rules.model import ComplexPattern, ValueType
from patsel.semantics.complex_model import ComplexModel, Outputs
from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution
from patsel.terms import FALSE, Term, ite

_BIT = 11

_SCALED = "but for gfx1250's bit that scales the index"
_WINDOW = "; on gfx1250 the offset stays in the base's window, if a flat instruction needs that"

# For each C++ function: the function whose model it extends, and the other `cpol` bits that it sets.
FUNCTIONS = {
    "SelectGlobalSAddr": ("SelectGlobalSAddr", 0),
    "SelectGlobalSAddrGLC": ("SelectGlobalSAddr", 1),
    "SelectScratchSVAddr": ("SelectScratchSVAddr", 0),
    "SelectSMRDSgpr": ("SelectSMRDSgpr", 0),
    "SelectSMRDSgprImm": ("SelectSMRDSgprImm", 0),
}


def is_offered(context: ProofContext) -> bool:
    return bool(context.fact("hasGFX1250Insts()"))


def known_bits(run: Execution) -> int:
    """The mask of the scale bit if this instruction has an index that it can scale, and otherwise 0."""
    name = run.instruction.name
    if name.startswith("S_LOAD_"):
        indexed = "SGPR" in name
    else:
        indexed = run.has("vaddr") and (run.has("saddr") or name.startswith("SCRATCH_"))
    return 1 << _BIT if indexed and run.has("cpol") and is_offered(run.context) else 0


def of_instruction(run: Execution, index: Term, size: int) -> Term:
    return ite(run.field("cpol", 16).bit(_BIT) if known_bits(run) else FALSE, index * size, index)


def of_pattern(context: ProofContext, cpol: Outputs, index: Term) -> Term:
    """Scale `index` as a pattern's `cpol` says. `cpol` is its last output, or empty before LLVM 22."""
    if not cpol or not is_offered(context):
        return index
    size, reason = context.access_size, "the size of the access"
    scaled = index * size if size else context.new_opaque("scaled index", index.width, reason)
    return ite(cpol[0].read(32).bit(_BIT), scaled, index)


def _is_policy(context: ProofContext, outputs: Outputs, bits: Term | int) -> Term:
    free = 1 << _BIT if is_offered(context) else 0
    return (outputs[-1].read(32) | free).eq(bits | free)


def passing_policy(model: ComplexModel, index: int) -> ComplexModel:
    """Add a `cpol` output, which is the operand at `index` of the intrinsic that uses the address."""

    def contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
        holds, address = model.contract(context, type, outputs)
        return holds & _is_policy(context, outputs, context.user_operand(index).zext(32)), address

    promise = f"{model.promise}; the cache policy is the intrinsic's, {_SCALED}"
    return ComplexModel(f"{model.outputs}i", promise, contract)


def _extended(model: ComplexModel, bits: int, windowed: bool) -> ComplexModel:
    def contract(context: ProofContext, type: ValueType, outputs: Outputs) -> tuple[Term, Term]:
        holds, address = model.contract(context, type, outputs)
        return holds & _is_policy(context, outputs, bits), address

    policy = f"; the cache policy is {'GLC' if bits else '0'}, {_SCALED}{_WINDOW * windowed}"
    return ComplexModel(f"{model.outputs}i", model.promise + policy, contract)


def models(plain: Mapping[str, ComplexModel], patterns: Iterable[ComplexPattern]) -> dict[str, ComplexModel]:
    """The extended models, for the patterns that have the extra `cpol` output."""
    found = ((each, *FUNCTIONS[each.function]) for each in patterns if each.function in FUNCTIONS)
    return {
        pattern.function: _extended(plain[base], bits, base == "SelectGlobalSAddr")
        for pattern, base, bits in found
        if pattern.outputs == len(plain[base].outputs) + 1
    }
