"""What LLVM's IR means on AMDGPU: its layout, conventions, address spaces and atomics."""

from collections.abc import Mapping

from patsel.dag.builder import Value
from patsel.dag.function import Function
from patsel.dag.ir.emitter import Emitter
from patsel.dag.ir.model import Variable
from patsel.dag.ir.regions import Region
from patsel.dag.ir.target import IrTarget, Refuse, Update
from patsel.dag.model import SCOPES, FloatMode
from patsel.dag.vocabulary import Mistake
from patsel.targets.amdgpu.conventions import (
    CALLABLE,
    DISPATCH,
    IMPLICIT_ARGUMENTS,
    KERNELS,
    SHADERS,
    features_of,
)
from patsel.targets.amdgpu.intrinsics import INTRINSICS
from patsel.targets.amdgpu.ir_atomics import obstacle
from patsel.targets.amdgpu.ir_buffers import FAT_POINTER, RESOURCE, Buffer
from patsel.targets.amdgpu.memory.spaces import CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION

_WIDE = (FLAT, GLOBAL, CONSTANT)  # An address means the same in each of these.
_HIGH_BITS = "amdgpu-32bit-address-high-bits"
_LOCAL_SIZE, _MOST_LOCAL = "amdgpu-lds-size", 1 << 16
# A cluster lies within an agent. `one-as` orders fewer accesses, so dropping it is safe.
_SCOPES = {scope: scope for scope in SCOPES[:-1]} | {"cluster": "agent"}
_INTRINSIC_NODES = {f"amdgcn.{name}": f"AMDGPUISD::{node}" for node, name in INTRINSICS.items()}


def _number(function: Function, attribute: str) -> int:
    """The first number in an attribute, or 0."""
    try:
        return int(dict(function.attributes).get(attribute, "").partition(",")[0] or "0", 0)
    except ValueError:
        raise Mistake(f'"{attribute}" must be a number') from None


class AMDGPUIrTarget(IrTarget):
    architecture = "amdgcn"
    implicit_arguments = (*(f"amdgcn.workgroup.id.{axis}" for axis in "xyz"), DISPATCH, IMPLICIT_ARGUMENTS)
    layout = (
        "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
        "-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256"
        "-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
    )
    scopes = {"": "system", "one-as": "system", **_SCOPES} | {f"{k}-one-as": v for k, v in _SCOPES.items()}
    invariant_marks = (*IrTarget.invariant_marks, "!amdgpu.noclobber")
    intrinsic_nodes = _INTRINSIC_NODES

    def __init__(self, processors: Mapping[str, Mapping[str, int]]) -> None:
        """`processors` has the facts of each."""
        self._processors = processors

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
        sizes = [size for size in (32, 64) if f"+wavefrontsize{size}" in features_of(function)]
        return sizes[-1] if sizes else None

    def check_space(self, function: Function, space: int) -> None:
        if space == CONSTANT_32BIT and _number(function, _HIGH_BITS):
            raise Mistake(f'a DAG can\'t state "{_HIGH_BITS}"; cast the pointer to address space 4')

    def check_ordered(self, function: Function) -> None:
        if "+tgsplit" in features_of(function):
            raise Mistake("patsel doesn't order atomics in `tgsplit` mode")

    def check_update(self, function: Function, update: Update, refuse: Refuse) -> None:
        in_kernel = function.convention in KERNELS
        refuse({name: obstacle(update, in_kernel, facts) for name, facts in self._processors.items()})

    def is_private(self, space: int, refuse: Refuse) -> bool:
        if space == PRIVATE:
            self._refuse_global_scratch(refuse)
        return space == PRIVATE

    def _refuse_global_scratch(self, refuse: Refuse) -> None:
        reason = "patsel doesn't model private memory that other lanes reach by flat addresses"
        refuse({name: reason * facts["hasGFX1250Insts()"] for name, facts in self._processors.items()})

    def may_overlap(self, space: int, other: int) -> bool:
        return space == other or FLAT in (space, other) or {space, other}.isdisjoint((REGION, LOCAL, PRIVATE))

    def starts_coherent(self, function: Function, space: int) -> bool:
        """The scalar cache is invalidated before a kernel or a shader starts."""
        return space == GLOBAL and function.convention in (*KERNELS, *SHADERS)

    def place_variable(self, function: Function, variable: Variable) -> tuple[int, Function] | None:
        """A kernel without calls is the only user of its local memory."""
        if variable.type.space != LOCAL or function.convention not in KERNELS:
            return None
        taken = _number(function, _LOCAL_SIZE)
        start = taken + -taken % variable.align
        if start + variable.size > _MOST_LOCAL:
            raise Mistake(f"with `@{variable.name}`, the kernel has over {_MOST_LOCAL} bytes of local memory")
        attributes = dict(function.attributes) | {_LOCAL_SIZE: str(start + variable.size)}
        return start, function._replace(attributes=tuple(attributes.items()))

    def open_region(self, emit: Emitter, pointer: Value, old: int, new: int) -> Region | None:
        return Buffer(emit, pointer) if (old, new, pointer.type) == (RESOURCE, FAT_POINTER, "i128") else None

    def cast_pointer(
        self, emit: Emitter, function: Function, pointer: Value, old: int, new: int, refuse: Refuse
    ) -> Value:
        narrow, wide = emit.like(pointer.type, "i32"), emit.like(pointer.type, "i64")
        if old in _WIDE and new in (*_WIDE, CONSTANT_32BIT):
            return emit.resize(pointer, wide if new in _WIDE else narrow)
        if old == CONSTANT_32BIT and new in _WIDE:
            low, high = emit.resize(pointer, wide), _number(function, _HIGH_BITS) << 32
            return emit.node("or", low, emit.bits(high, wide), flags=["disjoint"]) if high else low
        if old == FLAT and new in (LOCAL, PRIVATE):
            if new == PRIVATE:
                self._refuse_global_scratch(refuse)
            # Address 0 is valid in these spaces, so a null pointer becomes -1.
            pointer = emit.settled(pointer)
            is_set = emit.compare(pointer, emit.bits(0, wide), "SETNE")
            return emit.select(is_set, emit.resize(pointer, narrow), emit.bits(-1, narrow))
        if {old, new} in ({FLAT, LOCAL}, {FLAT, PRIVATE}):
            raise Mistake(f"a cast from address space {old} to {new} needs an aperture, which no DAG has")
        return super().cast_pointer(emit, function, pointer, old, new, refuse)
