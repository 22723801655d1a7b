"""What LLVM's IR means on AMDGPU: its layout, conventions, address spaces and atomics."""

import re

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.target import Access, IrTarget
from patsel.dag.model import SCOPES, FloatMode
from patsel.dag.vocabulary import Mistake
from patsel.targets.amdgpu.conventions import CALLABLE, KERNELS, SHADERS
from patsel.targets.amdgpu.intrinsics import INTRINSICS
from patsel.targets.amdgpu.memory.spaces import CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE

_WIDE = (FLAT, GLOBAL, CONSTANT)  # An address means the same in each of these.
_HIGH_BITS = "amdgpu-32bit-address-high-bits"
_COARSE, _NOT_REMOTE = "!amdgpu.no.fine.grained.memory", "!amdgpu.no.remote.memory"
# A cluster lies within an agent. `one-as` orders fewer accesses, so dropping it is safe.
_SCOPES = {scope: scope for scope in SCOPES[:-1]} | {"cluster": "agent"}


def _features(function: Function) -> list[str]:
    return dict(function.attributes).get("target-features", "").split(",")


def _high_bits(function: Function) -> int:
    try:
        return int(dict(function.attributes).get(_HIGH_BITS) or "0", 0)
    except ValueError:
        raise Mistake(f'"{_HIGH_BITS}" must be a number') from None


def _excludes_private(access: Access) -> bool:
    bounds = [int(each) for each in re.findall(r"i32 (-?\d+)", access.metadata.get("!noalias.addrspace", ""))]
    return any(low <= PRIVATE < high for low, high in zip(bounds[::2], bounds[1::2], strict=False))


class AMDGPUIrTarget(IrTarget):
    architecture = "amdgcn"
    layout = (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
        "-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256"
        "-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    )
    scopes = {"": "system", "one-as": "system", **_SCOPES} | {f"{k}-one-as": v for k, v in _SCOPES.items()}
    invariant_marks = (*IrTarget.invariant_marks, "!amdgpu.noclobber")
    intrinsic_nodes = {f"amdgcn.{name}": f"AMDGPUISD::{node}" for node, name in INTRINSICS.items()}

    def __init__(self, has_global_scratch: bool) -> None:
        """`has_global_scratch` says whether some processor's flat addresses reach all lanes' scratch."""
        self._has_global_scratch = has_global_scratch

    def check_function(self, function: Function) -> None:
        if function.convention not in (*CALLABLE, *KERNELS, *SHADERS):
            raise Mistake(f"patsel doesn't know the calling convention `{function.convention}`")

    def is_uniform(self, function: Function) -> bool:
        return function.convention in KERNELS

    def extended_bits(self, function: Function) -> int:
        return 0 if function.convention in KERNELS else 32

    def mode(self, function: Function) -> FloatMode:
        attributes, default = dict(function.attributes), str(function.convention not in SHADERS).lower()
        return FloatMode(
            ieee=(attributes.get("amdgpu-ieee") or default) == "true",
            dx10_clamp=(attributes.get("amdgpu-dx10-clamp") or "true") == "true",
        )

    def wave_size(self, function: Function) -> int | None:
        sizes = [size for size in (32, 64) if f"+wavefrontsize{size}" in _features(function)]
        return sizes[-1] if sizes else None

    def check_access(self, function: Function, access: Access) -> None:
        if access.space == CONSTANT_32BIT and _high_bits(function):
            raise Mistake(f'a DAG can\'t state "{_HIGH_BITS}"; cast the pointer to address space 4')
        if access.is_atomic and "+tgsplit" in _features(function):
            raise Mistake("patsel doesn't order atomics in `tgsplit` mode")
        if access.operation in ("load", "store") or access.space not in (FLAT, GLOBAL):
            return
        if access.space == FLAT and access.bits == 64 and not _excludes_private(access):
            raise Mistake(
                "a flat atomic of 64 bits does nothing in private memory, so it needs a branch; "
                "if it can't be there, say so with `!noalias.addrspace`"
            )
        # PCIe carries only these three.
        promises = [_COARSE] if access.operation.startswith("f") else [_COARSE, _NOT_REMOTE]
        if access.operation not in ("add", "xchg", "cmpxchg") and access.metadata.keys().isdisjoint(promises):
            raise Mistake(
                f"an atomic `{access.operation}` may fail in fine-grained memory, so it needs a loop; "
                f"if it can't be there, say so with `{_COARSE}`"
            )

    def cast_pointer(self, emit: Emitter, function: Function, pointer: Value, old: int, new: int) -> Value:
        narrow, wide = emit.like(pointer.type, "i32"), emit.like(pointer.type, "i64")
        if old in _WIDE and new in (*_WIDE, CONSTANT_32BIT):
            return emit.resize(pointer, wide if new in _WIDE else narrow)
        if old == CONSTANT_32BIT and new in _WIDE:
            low, high = emit.resize(pointer, wide), _high_bits(function) << 32
            return emit.node("or", low, emit.bits(high, wide), flags=["disjoint"]) if high else low
        if old == FLAT and (new == LOCAL or (new == PRIVATE and not self._has_global_scratch)):
            # Address 0 is valid in these spaces, so a null pointer becomes -1.
            pointer = emit.settled(pointer)
            is_set = emit.compare(pointer, emit.bits(0, wide), "SETNE")
            return emit.select(is_set, emit.resize(pointer, narrow), emit.bits(-1, narrow))
        if {old, new} in ({FLAT, LOCAL}, {FLAT, PRIVATE}):
            raise Mistake(f"a cast from address space {old} to {new} needs an aperture, which no DAG has")
        return super().cast_pointer(emit, function, pointer, old, new)
