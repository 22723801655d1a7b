"""What the legalizer needs of AMDGPU: its types, its conventions, and rewrites into its own nodes."""

from typing import TypeAlias

from patsel.dag.function import Function
from patsel.legalize.boundary import Passing
from patsel.legalize.driver import Profile
from patsel.legalize.graph import Node
from patsel.legalize.rewriter import Context, joined, on
from patsel.legalize.simplify import without_unread
from patsel.targets.amdgpu.conventions import KERNELS, features_of, triple_of
from patsel.targets.amdgpu.memory.spaces import CONSTANT, CONSTANT_32BIT, HIGH_HALF
from patsel.targets.amdgpu.preconditions import needs_unaligned_mode
from patsel.terms import const

_TYPES = frozenset(
    [*["i1", "i16", "i32", "i64", "f16", "f32", "f64", "v2i16", "v2f16", "v2i64", "v2f64"]]
    + [f"v{count}{element}" for count in (2, 3, 4, 8, 16) for element in ("i32", "f32")]
)
# A byte of a word, or None for a zero.
_Byte: TypeAlias = tuple[Node, int] | None
_ZERO = 0x0C  # What picks a zero in a `perm`.
_DEEPEST = 6


def _bytes(context: Context, node: Node, depth: int = 0) -> list[_Byte]:
    """Where each byte of an i32 comes from."""
    own: list[_Byte] = [None if context.facts.has_zeros(node, 255 << 8 * n) else (node, n) for n in range(4)]
    if depth == _DEEPEST or node.op not in ("and", "or", "shl", "srl", "AMDGPUperm"):
        return own
    if node.op == "AMDGPUperm" and (picks := node.args[2].constant) is not None:
        sources = [*_bytes(context, node.args[1], depth + 1), *_bytes(context, node.arg, depth + 1)]
        codes = picks.to_bytes(4, "little")
        return [
            sources[n] if n < 8 else None if n == _ZERO else old for n, old in zip(codes, own, strict=True)
        ]
    if node.op == "or":
        rows = [*zip(*(_bytes(context, each, depth + 1) for each in node.args), strict=True)]
        return own if any(a and b for a, b in rows) else [a or b for a, b in rows]
    found = node.by_constant("and", "shl", "srl")
    if found and node.op == "and" and {*found[1].to_bytes(4)} <= {0, 255}:
        inner = _bytes(context, found[0], depth + 1)
        return [each if found[1] >> 8 * n & 1 else None for n, each in enumerate(inner)]
    if found and node.op != "and" and found[1] in (8, 16, 24):
        inner, zeros = _bytes(context, found[0], depth + 1), [None] * (found[1] // 8)
        return [*zeros, *inner][:4] if node.op == "shl" else [*inner, *zeros][-4:]
    return own


def _permute(context: Context, node: Node) -> Node | None:
    """An `or` of bytes from one or two words."""
    if node.type != "i32":
        return None
    found = _bytes(context, node)
    sources = [*dict.fromkeys(each[0] for each in found if each)]
    if not 0 < len(sources) <= 2 or node in sources or any(each.op == "imm" for each in sources):
        return None
    places = {each[1] - n for n, each in enumerate(found) if each}
    if len(sources) == len(places) == 1:
        moved = sources[0] >> 8 * max(*places, 0) << 8 * max(-min(places), 0)
        kept = sum(255 << 8 * n for n, each in enumerate(found) if each)
        if kept == 0xFFFF_FFFF or not node.divergent:
            return moved if kept == 0xFFFF_FFFF else moved & kept
    # One instruction does a plain `or`, and one with a shift or a mask, with no constant to load.
    direct = [each for each in node.operands if each in sources]
    if not node.divergent or (
        direct and all(o in sources or o.operands[0] in sources for o in node.operands)
    ):
        return None
    codes = bytes(4 * sources.index(each[0]) + each[1] if each else _ZERO for each in found)
    return sources[-1].apply("AMDGPUperm", sources[0], int.from_bytes(codes, "little"))


def _extract_field(context: Context, node: Node) -> Node | None:
    """A left shift and a longer one to the right, or a right shift and a sign extension."""
    if node.type != "i32" or not node.divergent or node.operands[0].is_shared:
        return None
    if node.op == "sext_inreg":
        inner = node.arg.by_constant("srl", "sra")
        if not inner or inner[1] + node.args[1].bits > 32:
            return None
        return inner[0].apply("AMDGPUbfe_i32", inner[1], node.args[1].bits)
    outer = node.by_constant(node.op)
    inner = outer and outer[0].by_constant("shl")
    if not outer or not inner or not 0 < inner[1] <= outer[1] < 32:
        return None
    return inner[0].apply(
        "AMDGPUbfe_i32" if node.op == "sra" else "AMDGPUbfe_u32", outer[1] - inner[1], 32 - outer[1]
    )


def _test_boolean(context: Context, node: Node) -> Node | None:
    """A word that is 0 or 1 needs no mask."""
    is_boolean = node.type == "i1" and node.arg.type == "i32" and context.facts.fits(node.arg, 1)
    return node.arg.compare("NE", 0) if is_boolean else None


def _multiply_24(context: Context, node: Node) -> Node | None:
    """The instruction reads 24 bits of each factor, so it needs no step that extends them."""
    if node.type != "i32" or not node.divergent:
        return None
    for signed in (False, True):
        if all(context.facts.fits(each, 24, signed) for each in node.args):
            a, b = (without_unread(each, 0xFF_FFFF) for each in map(_without_shifts, node.args))
            return a.apply(f"AMDGPUmul_{'i' if signed else 'u'}24", b)
    return None


def _without_shifts(factor: Node) -> Node:
    outer = factor.by_constant("sra")
    inner = outer and outer[0].by_constant("shl")
    return inner[0] if outer and inner and outer[1] == inner[1] <= 8 else factor


def _wide_constant_pointer(context: Context, node: Node) -> Node | None:
    memory = node.memory
    if not memory or memory.addrspace != CONSTANT_32BIT or node.arg.type != "i32":
        return None
    pointer = node.arg.resize(64, "zext")
    return context.graph.node("ld", node.type, pointer, memory=memory._replace(addrspace=CONSTANT))


def _passing(function: Function | None) -> Passing:
    if function is None:
        return Passing.AS_GIVEN
    return Passing.IN_MEMORY if function.convention in KERNELS else Passing.BY_ELEMENT


def _is_misaligned(node: Node) -> bool:
    memory = node.memory
    return memory is not None and needs_unaligned_mode(
        memory.addrspace, memory.align, node.graph.shape(memory.type).bits
    )


def _allows_misaligned(function: Function) -> bool:
    stated = [each for each in features_of(function) if each[1:] == "unaligned-access-mode"]
    return stated[-1][0] == "+" if stated else "amdhsa" in triple_of(function)


PROFILE = Profile(
    _TYPES,
    _passing,
    _is_misaligned,
    _allows_misaligned,
    first={"ld": [_wide_constant_pointer]},
    last=[
        joined(on("mul", _multiply_24), on("trunc", _test_boolean)),
        joined(on("or", _permute), on("srl sra sext_inreg", _extract_field)),
    ],
    state={HIGH_HALF: const(0, 32)},
)
