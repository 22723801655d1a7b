"""The cache policy bits, in an instruction's `cpol` operand and in an intrinsic's last."""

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
    """The operands of its event. Whether an atomic returns is the instruction's business."""
    wide = since(context, GFX12)
    kept = BITS["ALL" if wide else "ALL_pregfx12"] & ~(BITS["GLC"] if atomic else 0)
    swizzle = (bits & BITS["SWZ" if wide else "SWZ_pregfx12"]).ne(0)
    return {POLICY: bits.zext(_WIDTH) & kept, **({SWIZZLE: swizzle} if swizzles else {})}


def read(run: Execution) -> Term:
    if not run.has("cpol"):  # Before LLVM 13, each bit was an operand.
        return concat(*(run.field(name, 1) for name in ("dlc", "slc", "glc"))).zext(_WIDTH)
    bits = run.field("cpol", 16) & ~scaling.known_bits(run)
    # Bit 5 is only a hint. Higher ones may change the address.
    if (higher := bits.lshr(_WIDTH + 1).ne(0)) is not FALSE:
        run.forbid(
            higher & run.context.opaque_bit("what the upper bits of `cpol` do"), "sets an unknown cache bit"
        )
    return bits.zext(_WIDTH)


def of_instruction(run: Execution, atomic: bool, swizzles: bool = False) -> dict[str, Term]:
    """The operands of its event."""
    bits = read(run) & ~(BITS["GLC"] if atomic else 0)
    found = {POLICY: bits, **({SWIZZLE: run.field("swz", 1)} if swizzles else {})}
    twin = next(
        (event.operands for event in run.effects.world.source.events if POLICY in event.operands), None
    )
    if twin and twin[POLICY] is not bits and (absent := _absent(run.context)):
        found[POLICY] = bits & ~absent | twin[POLICY] & absent
    if twin and not run.has("cpol"):  # The intrinsics of such a tree have no other bits.
        lacking = sum(BITS[name.upper()] for name in ("glc", "slc", "dlc", "scc") if not run.has(name))
        found[POLICY] |= twin[POLICY] & lacking
        if swizzles and not run.has("swz"):
            found[SWIZZLE] = twin.get(SWIZZLE, FALSE)
    return found


def _absent(context: ProofContext) -> int:
    """The bits that the processor's encodings lack, and that so can't matter."""
    if since(context, GFX12):
        return 0
    if since(context, GFX10):
        return BITS["SCC"]
    return BITS["DLC"] | (0 if context.fact("hasGFX90AInsts()") else BITS["SCC"])


def check_return(run: Execution) -> None:
    """Of an atomic: it writes the old value to its register just when GLC is set."""
    if run.has("cpol") or run.has("glc"):
        glc = read(run).bit(0)
        if run.instruction.outputs:
            run.forbid(~glc, "returns nothing without GLC")
        else:
            run.forbid(glc, "has GLC, and so overwrites a register that it doesn't define")


def check_plain(run: Execution) -> None:
    """Of an access to plain memory. Its bits only steer the caches, but for one hint."""
    bits = read(run)
    run.field("swz", 1)  # It only keeps LLVM from merging accesses.
    last_use = bits.zext(3).eq(_LAST_USE) & bits.lshr(3).ne(_SYSTEM)
    reads_only = run.instruction.may_load and not run.instruction.may_store
    if reads_only and last_use is not FALSE and since(run.context, GFX12):
        run.forbid(last_use, "marks its data as last used, so the cache may drop what was written")
