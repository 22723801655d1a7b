"""llc's verifier takes the machine IR of every instruction, and of whole programs."""

import contextlib
import itertools
import json
import re

import pytest

from oracles.amdgpu import dags
from oracles.amdgpu.asm import assemblers, llc_model
from oracles.amdgpu.asm.llc_calls import FROM_MIR, functions, llc
from oracles.amdgpu.dags import PROCESSORS, Builder
from oracles.amdgpu.memory_dags import random_program
from patsel.dag.assembly import CannotAssemble
from patsel.dag.code import Code, Instruction
from patsel.dag.machine_ir import module_text
from patsel.dag.model import ARG, Dag, DagValue, Node
from patsel.diagnostics import InputError
from patsel.matcher import CannotSelect
from patsel.semantics.assembly_job import AssemblyJob
from patsel.targets.amdgpu import mir
from tests.cli.conftest import patsel  # noqa: F401 (a fixture)
from tests.targets.amdgpu.mir.conftest import UNVERIFIED

MACHINES = [(mcpu, mcpu == "gfx1100") for mcpu in PROCESSORS]


def _selected(real, constant):
    """Return `real` on arguments, with a constant as the first source that takes one."""
    operands = []
    for desc in real.inputs:
        if not desc.banks:
            returns = "_ATOMIC_" in real.pseudo and len(real.outputs)
            fields = {"cpol": int(returns), "dmask": (1 << real.all_operands[0].words) - 1}
            if desc.name == "dim":
                fields["dim"] = [0, 1, 2, 7][int(re.search(r"_V\d_V(\d)", real.pseudo)[1]) - 1]
            operands.append(fields.get(desc.name, 0))
        elif desc.constants and constant is not None and "DIV_SCALE" not in real.pseudo:
            operands.append(constant)
            constant = None
        else:
            operands.append(f"${desc.banks[0]}")
    defs = tuple(f"%{real.pseudo}{desc.name}" for desc in real.outputs)
    return Instruction(real.pseudo, defs, tuple(operands), 0, "Rule", ("n",), real.implicit_defs)


@pytest.mark.parametrize(("mcpu", "wave64"), MACHINES)
def test_each_instruction_of_the_library_reaches_an_object(mcpu, wave64):
    isa, target, made = assemblers.isa(mcpu, wave64), assemblers.target(), []
    reals = [r for name, r in isa.reals.items() if name in target.instructions and r.wave in (0, isa.wave)]
    reals = [real for real in reals if "_MIP_" not in real.pseudo]  # `dim` below counts no level.
    arguments = tuple(Node(bank, ARG, ARG, ("v16i32",), divergent=bank == "v") for bank in "vs")
    constants = itertools.cycle([None, -1, 1000, None, 0x3C00])
    for start in range(0, len(reals), 30):
        listed = []
        for real in reals[start : start + 30]:
            listed += [_selected(isa.reals["S_CMP_EQ_U32"], None)] * ("SCC" in real.implicit_uses)
            listed += [Instruction("COPY", ("VCC",), ("$s",), 0, "Rule", ("n",))] * (
                "VCC" in real.implicit_uses
            )
            listed.append(_selected(real, next(constants)))
        roots = {name: name for each in listed for name in each.defs if name != "VCC"}
        dag = Dag((*arguments, Node("r", "undef", "", ("i32",))), dict.fromkeys(roots, DagValue(2)))
        job = AssemblyJob(dag, Code(listed, roots, frozenset()), (), mcpu)
        made.append(mir.machine_function(target, isa, job, f"f{start}"))
    text = module_text(made)
    assert llc(text, mcpu, *FROM_MIR, "-filetype=obj").startswith("\x7fELF")
    assert len(set(re.findall(r"\b[A-Z]+_\w+", text))) > 0.9 * len(reals) > 400


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100"])
def test_programs_are_taken_from_any_pass_after_selection(patterns, mcpu):
    made = []
    for seed in range(6):
        for dag in (dags.random_dag(seed), random_program(seed)[0], llc_model.random_dag(seed, mcpu)):
            with contextlib.suppress(CannotSelect):
                selected = patterns.select(dag, mcpu=mcpu, checks=UNVERIFIED)
                made.append(patterns.machine_function(selected, f"f{len(made)}"))
    text = patterns.machine_ir(*made)
    assert len(made) > 13
    for start in ("-start-after=amdgpu-isel", "-start-after=finalize-isel", "-run-pass=none"):
        assert f"f{len(made) - 1}" in llc(text, mcpu, "-x", "mir", start, "-verify-machineinstrs")


@pytest.mark.parametrize("mcpu", ["gfx90a", "gfx1200"])
def test_fences_and_accesses_mean_to_llc_what_they_do_in_its_ir(patterns, mcpu):
    pytest.importorskip("llvmlite")
    # The atomic names a scope before any fence does, which would shift their numbers.
    body = """%v = load atomic i32, ptr addrspace(1) %p syncscope("{other}") monotonic, align 4
      fence syncscope("{scope}") {ordering}
      store volatile i32 %v, ptr addrspace(1) %p
      ret void"""
    kinds = itertools.product(["", "wavefront", "workgroup", "agent"], ["acquire", "release", "seq_cst"])
    text = "".join(
        f"define void @f{n}(ptr addrspace(1) %p) {{\n"
        f"{body.format(other=llc_model.SCOPES[n % 3 + 1], scope=scope, ordering=ordering)}\n}}\n"
        for n, (scope, ordering) in enumerate(kinds)
    )
    module = patterns.read_ir(text.encode())
    selected = [patterns.select(module.read(f"f{n}"), mcpu=mcpu, checks=UNVERIFIED) for n in range(12)]
    ours = functions(llc(patterns.machine_ir(*selected), mcpu, *FROM_MIR))
    theirs = functions(llc(text, mcpu, "-mtriple=amdgcn-amd-amdhsa"))
    for name, wanted in theirs.items():
        assert re.findall(r"^\t[a-z].*", ours[name], re.M) == re.findall(r"^\t[a-z].*", wanted, re.M)


def test_only_a_load_of_constant_memory_may_move_past_stores(patterns):
    build = Builder()
    pointer = build.node("arg", type="i64", divergent=False)
    loads = [build.node("load", pointer, mem={"addrspace": space, "invariant": True}) for space in (1, 4)]
    text = patterns.machine_ir(patterns.select(build.dag(*loads), checks=UNVERIFIED))
    assert re.findall(r":: \((invariant)?.*addrspace (\d)", text) == [("", "1"), ("invariant", "4")]


def test_a_kernels_arguments_take_few_loads_and_a_callee_unpacks_its_ids(patterns):
    pytest.importorskip("llvmlite")
    text = """define {} void @f(ptr addrspace(1) %p, i32 %a, i16 %b, i16 %c, [40 x i32] %unread, i32 %d) {{
      %id = call i32 @llvm.amdgcn.workitem.id.y()
      %e = zext i16 %c to i32
      %x = xor i32 %a, %d
      %y = xor i32 %x, %e
      %z = xor i32 %y, %id
      store i32 %z, ptr addrspace(1) %p
      ret void
    }}"""
    kernel, callee = (
        patterns.machine_function(patterns.select(text.format(convention).encode(), checks=UNVERIFIED))
        for convention in ("amdgpu_kernel", "")
    )
    fetches = [re.findall(r"= (\w+) .*; argument", each.document) for each in (kernel, callee)]
    assert fetches[0] == ["S_LOAD_DWORDX4_IMM", "S_LOAD_DWORD_IMM", "S_LSHR_B32"]
    assert fetches[1] == ["BUFFER_LOAD_DWORD_OFFEN", "V_BFE_U32_e64"]
    assert (kernel.prologue, callee.prologue) == (3, 2)
    assert re.search(r"v_bfe_u32 v\d+, v31, 10, 10", llc(patterns.machine_ir(callee), "gfx900", *FROM_MIR))
    with pytest.raises(CannotAssemble, match="has no work-item ids"):
        patterns.machine_ir(patterns.select(text.format("amdgpu_gfx").encode(), checks=UNVERIFIED))
    with pytest.raises(InputError, match="2 functions are named `f`"):
        patterns.machine_ir(kernel, callee)


def test_names_stay_text(patterns, patsel):  # noqa: F811
    build = Builder()
    name = "x\"'\\\n...\n---\r\u2028é😀 S_ENDPGM 0 ; #"
    dag = build.dag(build.node("sub", build.node("arg", id=name), name, id=name + "!"))
    code, out, _ = patsel("select dag.json --format mir --no-verify", dag_json=json.dumps(dag))
    assert code == 0 and "s_endpgm" not in llc(out, "gfx900", *FROM_MIR)
    renamed = patterns.machine_function(patterns.select(dag, checks=UNVERIFIED), name)
    assert name in llc(patterns.machine_ir(renamed), "gfx900", *FROM_MIR, "-filetype=obj")


@pytest.mark.parametrize("convention", ["amdgpu_kernel", ""])
def test_a_work_group_id_comes_from_the_register_that_llc_reads(patterns, convention):
    pytest.importorskip("llvmlite")
    text = f"""target triple = "amdgcn-amd-amdhsa"
    define {convention} void @f(ptr addrspace(1) %p) "amdgpu-no-dispatch-ptr" {{
      %id = call i32 @llvm.amdgcn.workgroup.id.z()
      store i32 %id, ptr addrspace(1) %p
      ret void
    }}"""
    ours = patterns.machine_ir(patterns.select(text.encode(), checks=UNVERIFIED))
    found = [
        re.findall(r"v_mov_b32_e32 v\d, (s\d+)", each)
        for each in (llc(ours, "gfx900", *FROM_MIR), llc(text, "gfx900"))
    ]
    assert found[0] == found[1] != []


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100"])
@pytest.mark.parametrize("name", ["dispatch", "implicitarg"])
@pytest.mark.parametrize(
    ("system", "convention"), [("amdhsa", ""), *((s, "amdgpu_kernel") for s in ("amdhsa", "mesa3d"))]
)
def test_a_hidden_pointer_is_where_llc_has_it(patterns, mcpu, name, system, convention):
    text = f"""target triple = "amdgcn-amd-{system}"
    define {convention} void @f(i64 %unused, i8 %odd) {{
      %p = call ptr addrspace(4) @llvm.amdgcn.{name}.ptr()
      %v = load volatile i32, ptr addrspace(4) %p
      store i32 %v, ptr addrspace(3) null
      ret void
    }}"""
    ours = patterns.machine_ir(patterns.select(text.encode(), mcpu=mcpu, checks=UNVERIFIED))

    def address(code):
        if found := re.search(r"s_add_u32 \w+, s(\d+), (\w+)", code):
            return int(found[1]), int(found[2], 0)
        if found := re.search(r"s_load_\w+ \w+, s\[(\d+):\d+\], (\w+)", code):
            return int(found[1]), int(found[2], 0)
        found = re.search(r"global_load_.*s\[(\d+):\d+\](?: offset:(\d+))?", code)
        return int(found[1]), int(found[2] or 0)

    assert address(llc(ours, mcpu, *FROM_MIR)) == address(llc(text, mcpu))


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx90a", "gfx1100"])
def test_a_barrier_waits_as_in_llc(patterns, mcpu):
    text = """define amdgpu_kernel void @f(ptr addrspace(3) %p) {
      store i32 1, ptr addrspace(3) %p
      call void @llvm.amdgcn.s.barrier()
      store i32 2, ptr addrspace(3) %p
      ret void
    }"""
    selected = patterns.select(text.encode(), mcpu=mcpu)
    listing = "\n".join(line.text for line in patterns.assemble(selected).lines)
    codes = listing, llc(patterns.machine_ir(selected), mcpu, *FROM_MIR), llc(text, mcpu, "-mtriple=amdgcn")
    found = [re.findall(r"ds_(?:write|store)|s_waitcnt(?=.*\s+s_barrier)|s_barrier", each) for each in codes]
    assert found[0] == found[1] == found[2] and len(found[0]) == 3 + (mcpu == "gfx900")


def test_a_wide_product_tells_a_host_that_its_result_overlaps_no_source(patterns):
    for name in ("V_MAD_U64_U32_e64", "V_MAD_I64_I32_e64"):
        assert "@earlyclobber $vdst" in patterns.rule_set.instructions[name].constraints
