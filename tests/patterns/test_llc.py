"""Small functions, already legal and canonical, get the opcodes that `llc -stop-after=amdgpu-isel` picks."""

from collections import Counter

import pytest

from oracles.amdgpu.dags import PROCESSORS, Builder
from oracles.amdgpu.llvm_ir import COPIES, selected_by_llc
from oracles.amdgpu.memory_dags import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION

GFX11_UP = ("gfx1100", "gfx1200")


class Function(Builder):
    def arg(self, type="i32", divergent=True):
        return self.node("arg", type=type, divergent=divergent)

    def uniform(self, type="i32"):
        return self.arg(type, divergent=False)

    def pointer(self, space, offset, divergent):
        type = "i64" if space in (FLAT, GLOBAL, CONSTANT) else "i32"
        base = self.arg(type, divergent)
        op, flag = ("ptradd", "inbounds") if space == FLAT else ("add", "nuw")
        return self.node(op, base, self.imm(offset, type), type=type, flags=[flag]) if offset else base

    def load(self, space, result="i32", offset=0, divergent=True, **mem):
        pointer = self.pointer(space, offset, divergent)
        return self.node("load", pointer, type=result, mem={"addrspace": space, **mem})

    def indexed(self, space, divergent, offset=0, shift=0):
        index = self.arg(divergent=divergent)
        index = self.node("zext", self.node("shl", index, self.imm(shift)) if shift else index, type="i64")
        pointer = self.node("add", self.uniform("i64"), index, type="i64")
        pointer = self.node("add", pointer, self.imm(offset, "i64"), type="i64") if offset else pointer
        return self.node("load", pointer, mem={"addrspace": space})

    def store(self, space, value="i32", offset=0, high=False, **mem):
        value = self.node("srl", self.arg(), self.imm(16)) if high else self.arg(value)
        self.node(
            "store", value, self.pointer(space, offset, True), type=None, mem={"addrspace": space, **mem}
        )

    def atomic(self, op, space, type="i32", used=True):
        operands = [self.pointer(space, 8, True), *(self.arg(type) for _ in range(1 + (op == "cmp_swap")))]
        old = self.node(f"atomic_{op}", *operands, type=type, mem={"addrspace": space})
        return old if used else None

    def buffer(self, op, *data, type="i32", index=False, offset=None, used=True):
        lane = (
            self.node("add", self.arg(), self.imm(16), flags=["nuw"]) if offset is None else self.imm(offset)
        )
        address = [self.uniform("v4i32"), *([self.arg()] if index else []), lane, self.uniform(), self.imm(0)]
        name = f"int_amdgcn_{'struct' if index else 'raw'}_buffer_{op}"
        result = self.node(name, *map(self.arg, data), *address, type=type)
        return result if used and type else None

    def binary(self, op, type="i32", divergent=True):
        return self.node(op, self.arg(type, divergent), self.arg(type, divergent), type=type)

    def compare(self, code, type="i32", divergent=True):
        return self.node("setcc", self.arg(type, divergent), self.arg(type, divergent), code, type="i1")

    def select(self, condition, type="i32", divergent=True):
        return self.node("select", condition, self.arg(type, divergent), self.arg(type, divergent), type=type)


FUNCTIONS = {
    "local_load": lambda f: f.load(LOCAL, offset=65532),
    "local_load_too_far": lambda f: f.load(LOCAL, offset=65536),
    "local_signed_byte": lambda f: f.load(LOCAL, type="i8", ext="sext"),
    "local_halves": lambda f: f.load(LOCAL, "i64", 8, align=4),
    "local_96": lambda f: f.load(LOCAL, "v3i32"),
    "local_128": lambda f: f.load(LOCAL, "v4i32"),
    "local_store_halves": lambda f: f.store(LOCAL, "v4i32", align=8),
    "local_store_high": lambda f: f.store(LOCAL, high=True, type="i16"),
    "global_load": lambda f: f.load(GLOBAL, offset=2044),
    "global_load_too_far": lambda f: f.load(GLOBAL, offset=1 << 24),
    "global_short": lambda f: f.load(GLOBAL, type="i16", ext="zext"),
    "global_uniform_base": lambda f: f.load(GLOBAL, "v4f32", 16, divergent=False),
    "global_lane_offset": lambda f: f.indexed(GLOBAL, True, 32),
    "global_store": lambda f: f.store(GLOBAL, "v2f32", 8),
    "global_store_high_byte": lambda f: f.store(GLOBAL, high=True, type="i8"),
    "flat_load": lambda f: f.load(FLAT, "f64", 16),
    "flat_store_byte": lambda f: f.store(FLAT, type="i8"),
    "scratch_load": lambda f: f.load(PRIVATE, offset=16),
    "scratch_uniform_base": lambda f: f.load(PRIVATE, offset=16, divergent=False),
    "scratch_store": lambda f: f.store(PRIVATE, "v4i32"),
    "scalar_load": lambda f: f.load(CONSTANT, offset=64, divergent=False),
    "scalar_256": lambda f: f.load(CONSTANT, "v8i32", divergent=False),
    "scalar_register_offset": lambda f: f.indexed(CONSTANT, False),
    "scalar_both_offsets": lambda f: f.indexed(CONSTANT, False, 32, shift=2),
    "scalar_byte": lambda f: f.load(CONSTANT, divergent=False, type="i8", ext="zext"),
    "constant_divergent": lambda f: f.load(CONSTANT),
    "atomic_load": lambda f: f.load(GLOBAL, ordering="monotonic"),
    "atomic_store": lambda f: f.store(LOCAL, "i64", ordering="monotonic"),
    "local_add": lambda f: f.atomic("load_add", LOCAL),
    "local_add_unused": lambda f: f.atomic("load_add", LOCAL, used=False),
    "local_swap_unused": lambda f: f.atomic("swap", LOCAL, used=False),
    "local_compare_swap": lambda f: f.atomic("cmp_swap", LOCAL),
    "local_fadd": lambda f: f.atomic("load_fadd", LOCAL, "f32"),
    "local_fmax": lambda f: f.atomic("load_fmax", LOCAL, "f64"),
    "region_add": lambda f: f.atomic("load_add", REGION),
    "global_umax": lambda f: f.atomic("load_umax", GLOBAL, "i64"),
    "global_and_unused": lambda f: f.atomic("load_and", GLOBAL, used=False),
    "global_compare_swap": lambda f: f.atomic("cmp_swap", GLOBAL, "i64"),
    "global_fadd": lambda f: f.atomic("load_fadd", GLOBAL, "f32"),
    "global_fmin": lambda f: f.atomic("load_fmin", GLOBAL, "f32"),
    "flat_min": lambda f: f.atomic("load_min", FLAT),
    "flat_wrapping_increment": lambda f: f.atomic("load_uinc_wrap", FLAT, used=False),
    "buffer_load": lambda f: f.buffer("load", type="v4f32"),
    "buffer_load_constant": lambda f: f.buffer("load", offset=64),
    "buffer_load_indexed": lambda f: f.buffer("load", index=True, offset=0),
    "buffer_store": lambda f: f.buffer("store", "v2i32", type=None, index=True),
    "buffer_add": lambda f: f.buffer("atomic_add", "i32"),
    "buffer_add_unused": lambda f: f.buffer("atomic_add", "i32", used=False),
    "buffer_compare_swap": lambda f: f.buffer("atomic_cmpswap", "i32", "i32", index=True),
    "permute": lambda f: f.node("int_amdgcn_ds_permute", f.arg(), f.arg()),
    "bpermute": lambda f: f.node("int_amdgcn_ds_bpermute", f.pointer(LOCAL, 4, True), f.arg()),
    "swizzle": lambda f: f.node("int_amdgcn_ds_swizzle", f.arg(), f.imm(0x801F)),
    "parameter": lambda f: f.node("int_amdgcn_lds_param_load", f.imm(1), f.imm(2), f.uniform(), type="f32"),
    "direct": lambda f: f.node("int_amdgcn_lds_direct_load", f.uniform(), type="f32"),
    "add64": lambda f: f.binary("add", "i64"),
    "sub64_uniform": lambda f: f.binary("sub", "i64", False),
    "fmul_uniform": lambda f: f.binary("fmul", "f32", False),
    "select_uniform": lambda f: f.select(f.compare("SETLT", divergent=False), divergent=False),
    "select_uniform64": lambda f: f.select(f.compare("SETEQ", "i64", False), "i64", False),
    "select_divergent": lambda f: f.select(f.compare("SETULT")),
    "select_by_scc": lambda f: f.select(f.compare("SETLT", divergent=False)),
    "masks": lambda f: f.select(f.node("and", f.compare("SETLT"), f.compare("SETUGT"), type="i1")),
    "extend_scc": lambda f: f.node("zext", f.compare("SETLT", divergent=False)),
}

# The processors that have the function's instruction, if not all do.
ONLY = {
    "region_add": ("gfx900", "gfx1030", "gfx1100"),
    "global_fadd": GFX11_UP,
    "global_fmin": ("gfx1030", *GFX11_UP),
    "parameter": GFX11_UP,
    "direct": GFX11_UP,
}

# The opcodes that only patsel has, and those that only llc has. A mask has the wave's size.
DIFFERENT = {
    # LLVM splits an offset that is too large, and adds the rest with the pseudo's two-instruction expansion.
    "global_load_too_far": ("V_ADD_U64_PSEUDO", "V_ADDC_U32_e64 V_ADD_CO_U32_e64"),
    # LLVM sets M0 to the size of the region, which only the whole function knows.
    "region_add": ("", "SI_INIT_M0"),
    # LLVM splits a 64-bit select before selection.
    "select_uniform64": ("S_CSELECT_B64", "S_CSELECT_B32 S_CSELECT_B32"),
    # LLVM leaves a COPY from SCC, which a later pass turns into S_CSELECT.
    "select_by_scc": ("S_CSELECT_{mask}", ""),
    # LLVM folds an offset that may be unaligned, although the load drops the low bits of each part.
    "scalar_register_offset": ("S_MOV_B32 S_ADD_U64_PSEUDO S_LOAD_DWORD_IMM", "S_LOAD_DWORD_SGPR_IMM"),
    # LLVM has no scalar rule for this.
    "extend_scc": ("S_CSELECT_B32", "V_CNDMASK_B32_e64"),
}


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_the_opcodes_are_those_of_llc(select, mcpu):
    dags = {}
    for name, write in FUNCTIONS.items():
        if mcpu in ONLY.get(name, PROCESSORS):
            root = write(function := Function())
            dags[name] = function.dag(*filter(None, [root]))
    theirs = selected_by_llc(dags, mcpu)
    for name, dag in dags.items():
        opcodes = [i["opcode"] for i in select(dag, mcpu)["instructions"] if i["opcode"] not in COPIES]
        # LLVM takes the short encoding in a later pass.
        ours = Counter(opcode.replace("V_ADD_U32_e32", "V_ADD_U32_e64") for opcode in opcodes)
        mask = "B64" if mcpu.startswith("gfx9") else "B32"
        expected = [Counter(side.format(mask=mask).split()) for side in DIFFERENT.get(name, ("", ""))]
        # LLVM folds constants into operands in a later pass.
        theirs[name]["S_MOV_B32"] = min(theirs[name]["S_MOV_B32"], ours["S_MOV_B32"])
        assert ours and [ours - theirs[name], theirs[name] - ours] == expected, name
