"""The cache policy bits, in an instruction's `cpol` operand and in an intrinsic's last operand."""

from patsel.semantics.context import ProofContext
from patsel.semantics.registers import Execution
from patsel.targets.amdgpu.memory import scaling
from patsel.targets.amdgpu.subtargets import GFX10, GFX12, since
from patsel.terms import FALSE, Term, concat

BITS = {
    "GLC": 1,
    "SLC": 2,
    "DLC": 4,
    "SCC": 16,
    "ALL_pregfx12": 23,
    "SWZ_pregfx12": 8,
    "ALL": 31,
    "SWZ": 64,
}
POLICY, SWIZZLE = "cache policy", "swizzle bit"
_WIDTH = 5
_LAST_USE, _SYSTEM = 3, 3  # A temporal hint and a scope of gfx12.


def of_intrinsic(context: ProofContext, bits: Term, atomic: bool, swizzles: bool = False) -> dict[str, Term]:
    """An intrinsic's policy as event operands, without an atomic's GLC, which only makes it return."""
    wide = since(context, GFX12)
    defined = BITS["ALL" if wide else "ALL_pregfx12"] & ~(BITS["GLC"] if atomic else 0)
    swizzle = (bits & BITS["SWZ" if wide else "SWZ_pregfx12"]).ne(0)
    return {POLICY: bits.zext(_WIDTH) & defined, **({SWIZZLE: swizzle} if swizzles else {})}


def read(run: Execution) -> Term:
    if not run.has("cpol"):  # Before LLVM 13, each bit was an operand.
        return concat(*(run.field(name, 1) for name in ("dlc", "slc", "glc"))).zext(_WIDTH)
    bits = run.field("cpol", 16) & ~scaling.known_bits(run)
    # Bit 5 is only a hint. Higher ones may change the address.
    if (higher := bits.lshr(_WIDTH + 1).ne(0)) is not FALSE:
        matters = run.context.opaque_bit("what the upper bits of `cpol` do")
        run.forbid(higher & matters, "sets an unknown cache bit")
    return bits.zext(_WIDTH)


def of_instruction(run: Execution, atomic: bool, swizzles: bool = False) -> dict[str, Term]:
    """An instruction's policy as event operands. Bits that it can't encode are copied from the source's."""
    bits = read(run) & ~(BITS["GLC"] if atomic else 0)
    found = {POLICY: bits, **({SWIZZLE: run.field("swz", 1)} if swizzles else {})}
    events = run.effects.world.source.events
    twin = next((event.operands for event in events if POLICY in event.operands), None)
    if twin and twin[POLICY] is not bits and (absent := _absent(run.context)):
        found[POLICY] = bits & ~absent | twin[POLICY] & absent
    if twin and not run.has("cpol"):  # Before LLVM 13, an intrinsic has no bits that its instruction lacks.
        lacking = sum(BITS[name.upper()] for name in ("glc", "slc", "dlc", "scc") if not run.has(name))
        found[POLICY] |= twin[POLICY] & lacking
        if swizzles and not run.has("swz"):
            found[SWIZZLE] = twin.get(SWIZZLE, FALSE)
    return found


def _absent(context: ProofContext) -> int:
    """The bits that the processor's encodings lack, which therefore can't matter."""
    if since(context, GFX12):
        return 0
    if since(context, GFX10):
        return BITS["SCC"]
    return BITS["DLC"] | (0 if context.fact("hasGFX90AInsts()") else BITS["SCC"])


def check_return(run: Execution) -> None:
    """Check that an atomic has GLC, which returns the old value, exactly when it has a result."""
    if run.has("cpol") or run.has("glc"):
        glc = read(run).bit(0)
        if run.instruction.outputs:
            run.forbid(~glc, "returns nothing without GLC")
        else:
            run.forbid(glc, "has GLC, and so overwrites a register that it doesn't define")


def check_plain(run: Execution) -> None:
    """Check the policy of an access to plain memory. Only gfx12's last-use hint can change a value."""
    bits = read(run)
    run.field("swz", 1)  # `swz` only keeps LLVM from merging accesses.
    last_use = bits.zext(3).eq(_LAST_USE) & bits.lshr(3).ne(_SYSTEM)
    reads_only = run.instruction.may_load and not run.instruction.may_store
    if reads_only and last_use is not FALSE and since(run.context, GFX12):
        run.forbid(last_use, "marks its data as last used, so the cache may drop what was written")
