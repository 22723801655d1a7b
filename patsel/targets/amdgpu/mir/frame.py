"""What llc's own selection would have recorded about a function: its attributes, the registers that
its environment sets, and its stack.
"""

import re
from collections.abc import Collection
from typing import TypeAlias

from patsel.dag.assembly import CannotAssemble
from patsel.dag.function import Function
from patsel.dag.model import FloatMode
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.conventions import GRAPHICS, KERNELS, SHADERS, features_of, triple_of
from patsel.targets.amdgpu.subtargets import GFX11, GFX12

Field: TypeAlias = "str | int | bool | dict[str, Field]"

# The features that say how the code is run. The processor implies the others.
_SETTINGS = re.compile(r"[-+](xnack|sramecc|cumode|tgsplit|enable-flat-scratch|precise-memory)")
_FLAT_SCRATCH = "+enable-flat-scratch"
# What a caller passes in fixed scalar registers, unless the callee has one of these "amdgpu-no-" attributes.
_PASSED = {
    "dispatch-ptr": (4, 5),
    "queue-ptr": (6, 7),
    "implicitarg-ptr": (8, 9),
    "dispatch-id": (10, 11),
    "lds-kernel-id": (15,),
}
_FIRST_GROUP_ID, _STACK_POINTER, _MERGED_WAVE_OFFSET = 12, 32, 5
_INITIALIZED_ON_GFX1100 = 16


def register(bank: str, first: int, size: int = 1) -> str:
    return "$" + "_".join(f"{bank}gpr{number}" for number in range(first, first + size))


def input_name(intrinsic: str) -> str:
    """What attributes call the input that it reads."""
    return intrinsic.removeprefix("amdgcn.").replace(".", "-")


class Frame:
    def __init__(self, isa: Isa, function: Function, uses_scratch: bool, item_ids: Collection[int]) -> None:
        """`item_ids` are the numbers of the vector registers in which the code expects work-item ids."""
        self.isa, self.convention = isa, function.convention
        self.is_kernel, self.is_shader = self.convention in KERNELS, self.convention in SHADERS
        self.is_entry = self.is_kernel or self.is_shader
        self.is_graphics = self.is_shader or self.convention == GRAPHICS
        self.triple = triple_of(function)
        self.system = next((os for os in ("amdhsa", "amdpal", "mesa3d") if os in self.triple), "")
        self.attributes = dict(function.attributes)
        self.has_packed_ids = isa.is_gfx90a or isa.level >= GFX11
        for axis in item_ids:
            self.attributes.pop(f"amdgpu-no-workitem-id-{'xyz'[axis]}", None)
        for name, _ in function.implicit:
            self.attributes.pop(f"amdgpu-no-{input_name(name)}", None)
        # The scalar register of each axis's work-group id. A kernel's are found with its other inputs.
        self.group_ids = dict(zip("xyz", range(_FIRST_GROUP_ID, _FIRST_GROUP_ID + 3), strict=True))
        self.pointers = {name: numbers[0] for name, numbers in _PASSED.items()}  # Likewise.
        if isa.level < GFX12:
            self.attributes.pop("amdgpu-dynamic-vgpr-block-size", None)
        self._features = [*filter(_SETTINGS.fullmatch, features_of(function))]
        # Scratch instructions need only the base of scratch, which an HSA kernel sets up for its callees.
        inherits_base = self._is_compute and not self.is_entry and not self.is_graphics
        if uses_scratch and isa.level < GFX11 and not inherits_base:
            self._features.append(_FLAT_SCRATCH)
        if uses_scratch:
            self.attributes.pop("amdgpu-no-flat-scratch-init", None)
        scratch = [each for each in self._features if each[1:] == _FLAT_SCRATCH[1:]]
        self.has_flat_scratch = isa.level >= GFX11 or scratch[-1:] == [_FLAT_SCRATCH]
        self.info: dict[str, Field] = {}  # The fields of `machineFunctionInfo`.
        self.inputs: dict[str, Field] = {}  # Those of its `argumentInfo`.
        self.taken: dict[str, set[int]] = {"s": set(), "v": set()}  # The registers that carry something in.
        self.stack_slots: list[int] = []  # The offset of each argument on the stack that is read.

    @property
    def _is_compute(self) -> bool:
        return self.system == "amdhsa" or (self.system == "mesa3d" and not self.is_shader)

    def _wants(self, name: str) -> bool:
        return f"amdgpu-no-{name}" not in self.attributes

    def _wants_group_id(self, axis: str) -> bool:
        return self._wants(f"workgroup-id-{axis}") or self._wants(f"cluster-id-{axis}")

    def number(self, attribute: str) -> int:
        """The first number in an attribute, or 0."""
        text = self.attributes.get(attribute, "").partition(",")[0].strip() or "0"
        if not re.fullmatch(r"[0-9]{1,9}|0x[0-9a-fA-F]{1,8}", text):
            raise CannotAssemble(f'the attribute "{attribute}" must be a number')
        return int(text, 16 if "x" in text else 10)

    def first_free(self, bank: str, start: int = 0) -> int:
        while start in self.taken[bank]:
            start += 1
        return start

    def _add_input(self, name: str, size: int = 1) -> int:
        first = self.first_free("s")
        self.taken["s"].update(range(first, first + size))
        self.inputs[name] = {"reg": register("s", first, size)}
        return first

    def before_arguments(self, has_parameters: bool) -> int:
        """Take the registers that come first. Returns that of a kernel's pointer to its arguments."""
        if not self.is_entry:
            self._reserve_for_caller()
            return 0
        has_base = self.has_flat_scratch or (
            self._is_compute and self.is_kernel and self._wants("flat-scratch-init")
        )
        has_implicit = (
            self._wants("implicitarg-ptr") and self.attributes.get("amdgpu-implicitarg-num-bytes") != "0"
        )
        has_buffer = self._is_compute and not self.has_flat_scratch
        wanted = {
            "implicitBufferPtr": self.system == "mesa3d" and self.is_shader,
            "privateSegmentBuffer": has_buffer,
            "dispatchPtr": self.is_kernel and self._wants("dispatch-ptr"),
            "queuePtr": self.is_kernel and self._wants("queue-ptr"),
            "kernargSegmentPtr": self.is_kernel and (has_parameters or has_implicit),
            "dispatchID": self.is_kernel and self._wants("dispatch-id"),
            "flatScratchInit": has_base and self.isa.level < GFX11 and self.system != "amdpal",
        }
        sizes = {name: 4 if name == "privateSegmentBuffer" else 2 for name, on in wanted.items() if on}
        firsts = {name: self._add_input(name, size) for name, size in sizes.items()}
        names = {"dispatchPtr": "dispatch-ptr", "kernargSegmentPtr": "implicitarg-ptr"}
        self.pointers = {names[name]: first for name, first in firsts.items() if name in names}
        return firsts.get("kernargSegmentPtr", 0)

    def _reserve_for_caller(self) -> None:
        if self.is_graphics:
            return
        self.taken["v"].add(31)
        self.taken["s"].update(() if self.has_flat_scratch else range(4))
        self.taken["s"].update(n for name, numbers in _PASSED.items() if self._wants(name) for n in numbers)
        self.taken["s"].update(n for axis, n in self.group_ids.items() if self._wants_group_id(axis))

    def after_arguments(self) -> None:
        if not self.is_kernel:
            self.info |= {f"numWaveDispatch{bank.upper()}GPRs": self.first_free(bank) for bank in "sv"}
        if self.is_kernel:
            self._add_ids()
        if self.is_entry and self.isa.level < GFX11:
            if self.convention in ("amdgpu_hs", "amdgpu_gs"):
                self.inputs["privateSegmentWaveByteOffset"] = {"reg": register("s", _MERGED_WAVE_OFFSET)}
            else:
                self._add_input("privateSegmentWaveByteOffset")

    def _add_ids(self) -> None:
        groups = [axis for axis in "xyz" if axis == "x" or self._wants_group_id(axis)]
        padding = _INITIALIZED_ON_GFX1100 - len(groups) - self.first_free("s")
        if self.isa.processor == "gfx1100" and self.isa.wave == 32 and padding > 0:
            # An erratum asks for more user registers. Machine IR can count them only as preloaded ones.
            self.inputs["firstKernArgPreloadReg"] = {"reg": register("s", self.first_free("s"))}
            self.info["numKernargPreloadSGPRs"] = padding
            self.taken["s"].update(range(self.first_free("s") + padding))
        for axis in groups if self.isa.level < GFX12 else ():
            self.group_ids[axis] = self._add_input(f"workGroupID{axis.upper()}")
        count = 3 if self._wants("workitem-id-z") else 2 if self._wants("workitem-id-y") else 1
        for n, axis in enumerate("XYZ"[:count]):
            packed: dict[str, Field] = {"reg": "$vgpr0", "mask": 0x3FF << 10 * n}
            is_packed = self.has_packed_ids and count > 1
            self.inputs[f"workItemID{axis}"] = packed if is_packed else {"reg": register("v", n)}

    def function_info(self, mode: FloatMode) -> dict[str, Field]:
        info = dict(self.info, isEntryFunction=self.is_entry)
        info |= {
            f"{kind}Size": size for kind in ("lds", "gds") if (size := self.number(f"amdgpu-{kind}-size"))
        }
        if not self.has_flat_scratch:
            # An entry function that is given no descriptor builds one, in registers that llc picks again.
            info["scratchRSrcReg"] = register("s", 0 if self._is_compute or not self.is_entry else 96, 4)
        if not self.is_entry:
            info["frameOffsetReg"] = register("s", _STACK_POINTER + 1)
        info["stackPtrOffsetReg"] = register("s", self.first_free("s", _STACK_POINTER))
        flushes = {"fp32": mode.flush_f32, "fp64-fp16": mode.flush_f64_f16}
        bits: dict[str, Field] = {"ieee": mode.ieee, "dx10-clamp": mode.dx10_clamp}
        bits |= {f"{k}-{side}-denormals": not on for k, on in flushes.items() for side in ("input", "output")}
        return info | ({"argumentInfo": self.inputs} if self.inputs else {}) | {"mode": bits}

    def final_attributes(self, mode: FloatMode) -> dict[str, str]:
        """The function's own, with the machine and the float mode that the code was selected for."""
        isa, attributes = self.isa, dict(self.attributes)
        # The library keeps a 16-bit value in a whole register.
        features = [*self._features, f"+wavefrontsize{isa.wave}", *["-real-true16"] * (isa.level >= GFX11)]
        attributes |= {"target-cpu": isa.processor, "target-features": ",".join(features)}
        stated = "ieee"
        for key, flush in (
            ("denormal-fp-math", mode.flush_f64_f16),
            ("denormal-fp-math-f32", mode.flush_f32),
        ):
            stated = attributes.get(key) or stated
            if ({*stated.split(",")} == {"preserve-sign"}) != flush:
                stated = attributes[key] = "preserve-sign,preserve-sign" if flush else "ieee,ieee"
        for key, on, usual in (
            ("ieee", mode.ieee, not self.is_shader),
            ("dx10-clamp", mode.dx10_clamp, True),
        ):
            if on != usual or f"amdgpu-{key}" in attributes:
                attributes[f"amdgpu-{key}"] = str(on).lower()
        return attributes
