"""The operand rules: patsel names each operand that it refuses, and llvm-mc refuses it too."""

import json

import pytest

from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import Builder
from oracles.matchers import read
from patsel.dag.assembly import CannotAssemble, IllegalOperand
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.semantics.assembly_job import AssemblyJob
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.registers import Execution, Immediate
from patsel.semantics.registers import Register as Held
from patsel.targets.amdgpu import asm
from patsel.targets.amdgpu.asm import sources
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.printer import Printer
from patsel.targets.amdgpu.asm.syntax import Syntax
from patsel.terms import const
from tests.targets.amdgpu.asm import machine
from tests.targets.amdgpu.asm.intrinsics import image


def statement(isa, op):
    """The text of an instruction that may be illegal."""
    syntax = Syntax(isa, op.real)
    return syntax.statement([syntax.operand(op, desc) for desc in op.real.all_operands], b"")


def v(first, size=1):
    return Register("v", first, size)


def s(first, size=1):
    return Register("s", first, size)


def op(isa, opcode, **given):
    """Build an instruction. Fields default to 0, and registers to ones that don't overlap."""
    real = isa.reals[opcode]
    operands = {
        desc.name: Register(desc.banks[0], 16 * n, isa.size(desc)) if desc.banks else 0
        for n, desc in enumerate(each for each in real.all_operands if each.banks)
    } | {desc.name: 0 for desc in real.all_operands if not desc.banks}
    operands |= {real.tied: given.get("vdst", operands["vdst"])} if real.tied else {}
    return MachineInstr(real, operands | given, None)


def _sparse(name, wave):
    return f"V_SWMMAC_{name}_w{wave}_twoaddr"


HALVES, BYTES = "F32_16X16X32_F16", "I32_16X16X32_IU8"


@pytest.mark.parametrize(
    ("opcode", "operand", "text", "allowed"),
    [
        (_sparse(HALVES, 32), "index_key_16bit", "index_key:{}", [0, 1]),
        (_sparse(BYTES, 32), "index_key_16bit", "index_key:{}", [0, 1]),
        (_sparse(HALVES, 64), "index_key_8bit", "index_key:{}", [0, 1, 2, 3]),
        (_sparse(HALVES, 32), "neg_lo", "neg_lo:[{1},{2},{3}]", [0, 1, 2, 3]),
        (_sparse(HALVES, 32), "neg_hi", "neg_hi:[{1},{2},{3}]", [0, 1, 2, 3]),
        (_sparse(BYTES, 64), "neg_lo", "neg_lo:[{1},{2},{3}]", [0, 1, 2, 3]),
        (_sparse(HALVES, 32), "src0_modifiers", "neg_lo:[{1},0,0] neg_hi:[{2},0,0]", [0, 1, 2, 3]),
        (_sparse(BYTES, 32), "src0_modifiers", "neg_lo:[{1},0,0] neg_hi:[{2},0,0]", [0, 1]),
    ],
)
def test_patsel_and_llvm_mc_allow_the_same_keys_and_signs(opcode, operand, text, allowed):
    wave64 = "_w64" in opcode
    isa, target = assemblers.isa("gfx1200", wave64), assemblers.target()
    instruction = target.instructions[opcode]
    (desc,) = (each for each in instruction.inputs if each.name == operand)
    limit = target.legality.operand_limit(instruction, desc, assemblers.facts("gfx1200"))
    values = range(-1, 6) if "key" in operand else range(4 if "modifiers" in operand else 8)
    assert [value for value in values if limit.allows(value)] == allowed

    plain = statement(isa, op(isa, opcode))
    spelled = (text.format(value, *(value >> n & 1 for n in range(3))) for value in values)
    source = "".join(f"{plain} {each.replace('neg_hi:[0,0,0]', '')}\n" for each in spelled)
    theirs = dict(zip(values, assemblers.llvm_mc(source, "gfx1200", wave64), strict=True))
    ours = {value: asm.line(isa, op(isa, opcode, **{operand: value})).encoding for value in allowed}
    assert {value: found for value, found in theirs.items() if isinstance(found, bytes)} == ours


IMAGE = {"dmask": 3}
# The processor, the instruction, the operand at fault, all that is given, and a processor where it is legal.
FAULTS = [
    ("gfx90a", "V_LSHLREV_B64_e64", "vdst", {"vdst": v(1, 2)}, "gfx900"),
    ("gfx90a", "V_ADD_F64_e64", "src1", {"src1": v(3, 2)}, "gfx900"),
    ("gfx90a", "GLOBAL_LOAD_DWORDX3", "vdst", {"vdst": v(5, 3)}, "gfx900"),
    ("gfx90a", "GLOBAL_STORE_DWORD", "vaddr", {"vaddr": v(7, 2)}, "gfx900"),
    ("gfx90a", "DS_WRITE_B128_gfx9", "data0", {"data0": v(1, 4)}, "gfx900"),
    ("gfx90a", "IMAGE_LOAD_V2_V2_gfx90a", "vdata", {"vdata": v(1, 2), **IMAGE}, None),
    ("gfx90a", "IMAGE_STORE_V2_V2_gfx90a", "vaddr", {"vaddr": v(3, 2), **IMAGE}, None),
    ("gfx900", "S_LOAD_DWORDX4_IMM", "sdst", {"sdst": s(2, 4)}, None),
    ("gfx900", "V_AND_B32_e32", "src1", {"src1": s(1)}, None),
    ("gfx900", "S_AND_B32", "src0", {"src0": v(1)}, None),
    ("gfx900", "GLOBAL_LOAD_DWORD", "vaddr", {"vaddr": v(2)}, None),
    ("gfx900", "V_AND_B32_e64", "src1", {"src0": s(0), "src1": s(1)}, "gfx1030"),
    ("gfx900", "V_AND_B32_e64", "src0", {"src0": 1000}, "gfx1030"),
    ("gfx900", "V_ADDC_U32_e32", "src0", {"src0": s(0)}, "gfx1030"),
    ("gfx1030", "V_BFI_B32_e64", "src2", {"src0": s(0), "src1": 1000, "src2": s(2)}, None),
    ("gfx1100", "V_LSHLREV_B64_e64", "src1", {"src0": s(0), "src1": s(2, 2)}, None),
    ("gfx1100", "S_ADD_U32", "src1", {"src0": 1000, "src1": 1001}, None),
    ("gfx900", "GLOBAL_LOAD_DWORD", "cpol", {"cpol": 4}, "gfx1030"),
    ("gfx900", "GLOBAL_ATOMIC_ADD_RTN", "cpol", {"cpol": 0}, None),
    ("gfx1200", "DS_READ_B32", "gds", {"gds": 1}, "gfx1100"),
    ("gfx1100", "LDS_PARAM_LOAD", "attr", {"attr": 33}, None),
]


@pytest.mark.parametrize(("mcpu", "opcode", "operand", "given", "legal_on"), FAULTS)
def test_llvm_mc_refuses_what_patsel_does(mcpu, opcode, operand, given, legal_on):
    isa = assemblers.isa(mcpu)
    faulty = op(isa, opcode, **given)
    with pytest.raises(IllegalOperand, match=f"operand `{operand}` of {opcode}"):
        asm.line(isa, faulty)
    assert isinstance(assemblers.llvm_mc(statement(isa, faulty) + "\n", mcpu)[0], str)
    if legal_on:
        other = assemblers.isa(legal_on)
        assert assemblers.disagreements([asm.line(other, op(other, opcode, **given))], legal_on) == []


@pytest.mark.parametrize(
    ("given", "fault"),
    [({"srcTiedDef": v(100, 8)}, "`srcTiedDef`.* tied"), ({"src2": v(7)}, "`src2`.* overlaps")],
)
def test_a_sparse_result_is_its_sum_and_none_of_its_factors(given, fault):
    isa = assemblers.isa("gfx1200")
    with pytest.raises(IllegalOperand, match=fault):
        asm.line(isa, op(isa, _sparse(HALVES, 32), **given))


@pytest.mark.parametrize(("mcpu", "moves"), [("gfx900", 2), ("gfx1030", 1)])
def test_only_the_scalars_that_the_bus_cannot_carry_are_moved(mcpu, moves):
    build = Builder()
    operands = [build.node("arg", type="f32", divergent=False) for _ in range(3)]
    lines = assemblers.listing(build.dag(build.node("fma", *operands, type="f32")), mcpu).lines
    assert [line.text.split()[0] for line in lines] == ["v_mov_b32_e32"] * moves + ["v_fma_f32"]


def _assigned_as_divergent(dag, mcpu):
    """Select the DAG, then assign registers as if every node were divergent.

    The matcher itself would never produce such code.
    """
    graph = read(assemblers.matcher(), json.dumps(dag).encode())
    code = assemblers.matcher().select(graph, mcpu)
    graph = graph._replace(nodes=tuple(node._replace(divergent=True) for node in graph.nodes))
    job = AssemblyJob(graph, code, {node.id for node in graph.nodes}, mcpu)
    return asm.assign(assemblers.target(), assemblers.isa(mcpu), job)


def test_a_divergent_value_is_never_read_from_its_first_lane():
    with pytest.raises(IllegalOperand, match=r"`srsrc` of IMAGE_LOAD_V1_V1 is divergent"):
        _assigned_as_divergent(image("load", "1d", "f32", 1), "gfx900")
    build = Builder()
    loaded = build.node("load", build.node("arg", divergent=False), mem={"addrspace": 3})
    dag = build.dag(build.node("int_amdgcn_lds_direct_load", loaded))
    texts = [line.text for line in assemblers.listing(dag, "gfx1100").lines]
    assert texts[2:5] == ["s_waitcnt lgkmcnt(0)", "v_readfirstlane_b32 s0, v0", "s_mov_b32 m0, s0"]
    with pytest.raises(IllegalOperand, match="`M0` of COPY is divergent"):
        _assigned_as_divergent(dag, "gfx1100")


def test_a_region_access_gets_m0_back_after_a_load_by_m0():
    build = Builder()
    first = build.node("int_amdgcn_lds_direct_load", build.node("arg", divergent=False))
    second = build.node("load", build.node("arg"), mem={"addrspace": 2})
    assembly = assemblers.listing(build.dag(first, second), "gfx1100")
    assert assembly.inherited == ("m0",)
    assert [line.text for line in assembly.lines if not line.text.startswith("s_wait")] == [
        "s_mov_b32 s1, m0",
        "s_mov_b32 m0, s0",
        "lds_direct_load v1 wait_vdst:0",
        "s_mov_b32 m0, s1",
        "ds_load_b32 v0, v0 gds",
    ]


@pytest.mark.parametrize(("divergent", "kind", "count"), [(True, "vector", 256), (False, "scalar", 102)])
def test_running_out_of_registers_is_an_error(divergent, kind, count):
    def live(values):
        build = Builder()
        x = build.node("arg", divergent=divergent)
        chain = [x]
        while len(chain) < values:
            chain.append(build.node("sub", chain[-1], x))
        return build.dag(*chain)

    assert len(set(assemblers.listing(live(count), "gfx900").roots.values())) == count
    with pytest.raises(CannotAssemble, match=f"node `n{count}`.* out of {kind} registers"):
        assemblers.listing(live(count + 1), "gfx900")


def test_a_wide_literal_is_moved_as_the_proofs_extend_it():
    isa, wave = assemblers.isa("gfx1100"), machine.Wave("gfx1100", False, 0, None)
    wide = [
        (real, desc) for real in isa.reals.values() for desc in real.inputs if desc.constants == "IMM_INT64"
    ]
    for real, desc in wide:
        outputs, inputs = (
            tuple(Operand(p.name, p.record) for p in each) for each in (real.outputs, real.inputs)
        )
        instruction = Instruction(real.pseudo, Span("", 0), outputs, inputs)
        for literal in (-1000, 0x8000_0001):
            moved = const(sources.extended(real, desc, literal), 64)
            results = []
            for given in (Immediate(const(literal, 64)), Held(wave.context, "moved", moved)):
                others = (
                    Held(wave.context, "other", const(33, 64)) if p.banks else Immediate(const(0, 64))
                    for p in real.inputs
                )
                operands = [
                    given if p is desc else other for p, other in zip(real.inputs, others, strict=True)
                ]
                run = Execution(
                    wave.effects, wave.target.rules, instruction, operands, {"SCC": wave.held(const(1, 1))}
                )
                made = Interpreter(wave.target, wave.effects).execute(run)
                results.append([*(each.read(each.written) for each in made), *run.defined.values()])
            assert results[0] == results[1], (real.pseudo, desc.name)
    assert len(wide) > 50


@pytest.mark.parametrize(
    ("opcode", "modifiers", "value", "expected"),
    [
        ("V_ADD_F16_e64", 0, 0xABCD_3C00, "1.0"),
        ("V_ADD_F16_e64", 0, 0x3F80_0000, "0"),
        ("V_ADD_F16_e64", 0, 0xFFFF_C200, "0xc200"),
        ("V_CMP_LT_I16_e64", 0, 0xFFF0, "-16"),
        ("V_CMP_LT_I16_e64", 0, 0x3C00, "0x3c00"),
        ("V_PK_ADD_F16", 8, 0x3C00, "1.0"),
        ("V_PK_ADD_F16", 8, 0x3C00_3C00, "0x3c003c00"),
        ("V_PK_ADD_U16", 8, 0xFFFF, "0xffff"),
        ("V_PK_ADD_U16", 8, 0xFFFF_FFFF, "-1"),
        ("V_PK_ADD_U16", 8, 0x3F80_0000, None),
        ("V_FMA_F16_gfx9_e64", 4, 0x3C00_0000, None),
        ("V_FMA_MIX_F32", 0, 0x3F80_0000, None),
        ("V_ADD_F64_e64", 0, 0x4008 << 48, "0x40080000"),
        ("V_ADD_F64_e64", 1, 0x4008 << 48, "neg(0x1.80p+1)"),
        ("V_ADD_F64_e64", 0, 0x4008 << 48 | 1, None),
        ("V_ADD_F64_e64", 0, 1 << 32, None),
        ("V_CMP_LT_I64_e64", 0, 0x7FFF_FFFF, "0x7fffffff"),
        ("V_CMP_LT_I64_e64", 0, 0x8000_0000, None),
    ],
)
def test_a_constant_is_an_operand_only_where_it_is_read_as_a_register_would_be(
    opcode, modifiers, value, expected
):
    isa = assemblers.isa("gfx1030")
    made = op(isa, opcode, src0=value, src0_modifiers=modifiers)
    desc = next(each for each in made.real.inputs if each.name == "src0")
    assert sources.takes(isa, made, desc, value) == bool(expected)
    assert not expected or statement(isa, made).split(", ")[1] == expected


def test_operands_that_were_printed_before_are_still_checked_and_spelled_together():
    isa = assemblers.isa("gfx900")
    given = [{"src0": s(0)}, {"src1": s(1)}, {"src0": s(0), "src0_modifiers": 1}]
    ops = [op(isa, "V_ADD_F32_e64", **each) for each in given]
    assert Printer(isa).lines(ops) == [asm.line(isa, each) for each in ops]
    with pytest.raises(IllegalOperand, match="constant bus"):
        Printer(isa).lines([*ops, op(isa, "V_ADD_F32_e64", src0=s(0), src1=s(1))])
