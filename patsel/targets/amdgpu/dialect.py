"""The AMDGPU specifics of a reproducer: `llc`'s options, and the IR for target nodes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from patsel.rules.model import ValueType
from patsel.semantics.context import Machine
from patsel.semantics.ir import IrBody, IrDialect, IrNode, Setup
from patsel.targets.amdgpu import intrinsics, subtargets
from patsel.targets.amdgpu.floats import modes
from patsel.targets.amdgpu.memory import spaces
from patsel.targets.amdgpu.subtargets import GENERATION, GFX10, GFX12, TRUE16, WAVE_SIZE

# Unlike HSA, PAL has every generation and both graphics and compute intrinsics.
_TRIPLE = "amdgcn-amd-amdpal"
# For each subtarget option: its LLVM feature, and the option's value when that feature is on.
_FEATURES = {
    subtargets.UNALIGNED: ("unaligned-access-mode", True),
    subtargets.D16_PRESERVES: ("sramecc", False),
    subtargets.FLAT_SCRATCH: ("enable-flat-scratch", True),
    "useFlatForGlobal()": ("flat-for-global", True),
    subtargets.FLAT_SCRATCH_RENAMED: ("enable-flat-scratch", True),
    "isXNACKEnabled()": ("xnack", True),
    "hasAtomicCSubNoRtnInsts()": ("atomic-csub-no-rtn-insts", True),
}
_PLUMBING = re.compile(r"[SV]_MOV_B(16|32|64)(_|$)|SI_RETURN|S_ENDPGM|V_READFIRSTLANE_B32")
# The parts of an opcode that name an encoding or a processor, which later passes may change.
_ENCODING = re.compile(r"_(e32|e64|t16|fake16|vi|si|ci|gfx\w+|sdwa|dpp8?|vgprcd|mac|vcd|acd|NUM)(?=_|$)")


def _denormals(mode: int) -> str:
    return ",".join("preserve-sign" if mode & bit else "ieee" for bit in (2, 1))  # Outputs, then inputs.


class AMDGPUDialect(IrDialect):
    # Later passes move scalar instructions to the vector unit and expand pseudos.
    selector = "amdgpu-isel"
    combiners = (("amdgpu-prelegalizer-combiner", False), ("amdgpu-postlegalizer-combiner", True))
    has_lanes = True
    scope = 'syncscope("agent")'
    promises = (
        "!amdgpu.no.fine.grained.memory !0",
        "!amdgpu.ignore.denormal.mode !0",
        "!noalias.addrspace !1",
    )
    metadata = ("!0 = !{}", "!1 = !{i32 5, i32 6}")
    spell = staticmethod(intrinsics.spell)

    def setup(self, machine: Machine, state: Callable[[str], int | None]) -> Setup:
        facts, features = machine.facts, []
        if facts[GENERATION] >= GFX10:
            features.append(f"+wavefrontsize{facts[WAVE_SIZE]}")
        if facts.get("hasTrue16BitInsts()"):
            features.append(f"{'+' if facts[TRUE16] else '-'}real-true16")
        for option, (feature, when) in _FEATURES.items():
            if (answer := state(f"subtarget {option}")) is not None:
                features.append(f"{'+' if bool(answer) == when else '-'}{feature}")
        attributes = {}
        single, other = state(modes.flushing_label(True)), state(modes.flushing_label(False))
        if other:
            attributes["denormal-fp-math"] = _denormals(other)
        if single or other:  # Without its own attribute, f32 follows the other types.
            attributes["denormal-fp-math-f32"] = _denormals(single or 0)
        if state(modes.IEEE_OFF_LABEL) and facts[GENERATION] < GFX12:
            attributes["amdgpu-ieee"] = "false"
        if state(modes.CLAMP_LABEL) == 0 and facts[GENERATION] < GFX12:
            attributes["amdgpu-dx10-clamp"] = "false"
        if state("subtarget TM.Options.NoNaNsFPMath"):
            attributes["no-nans-fp-math"] = "true"
        # Sanitized, since the name comes from the user's files and goes into a command line.
        processor = re.sub(r"[^A-Za-z0-9_-]", "_", machine.processor)
        return Setup(_TRIPLE, processor, tuple(features), tuple(attributes.items()))

    def as_generic(self, body: IrBody, access: IrNode) -> IrNode:
        if access.opcode != "AMDGPUISD::ATOMIC_CMP_SWAP":
            return access
        expected, new = (body.emit(access.type, f"extractelement {access.args[0]}, i32 {n}") for n in (1, 0))
        return replace(
            access, opcode="ISD::ATOMIC_CMP_SWAP", args=[expected, new], arg_types=[*access.types] * 2
        )

    def address_index(self, opcode: str) -> int | None:
        return 0 if intrinsics.ADDRESSED.search(opcode) else None

    def address_spaces(self, bits: int) -> Sequence[int]:
        narrow = spaces.LOCAL, spaces.PRIVATE, spaces.CONSTANT_32BIT, spaces.REGION
        # Flat and scalar rules accept the global space too, but there a global rule wins.
        return {32: narrow, 64: (spaces.FLAT, spaces.CONSTANT, spaces.GLOBAL)}.get(bits, ())

    def takes_constant(self, opcode: str, is_last: bool, type: ValueType) -> bool:
        if re.match(r"int_amdgcn_(s?wmma|sudot)", opcode):
            return type.name == "i1"
        return is_last and bool(re.match(r"int_amdgcn_(wave_reduce_|bitop3)|AMDGPUISD::FDOT2", opcode))

    def is_emitted_as(self, selected: str, emitted: str) -> bool:
        return _ENCODING.sub("", selected) == _ENCODING.sub("", emitted)

    def is_boilerplate(self, instruction: str) -> bool:
        return bool(_PLUMBING.match(instruction))
