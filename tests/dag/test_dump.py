"""A DAG as the text that LLVM prints."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.amdgpu.llc_errors import PERM, STORE, cannot_select
from patsel import api
from patsel.dag.dump import details
from patsel.dag.dump.read import _DumpReader
from patsel.dag.model import Memory
from tests.dag.test_expression import spelled


@pytest.fixture(scope="module")
def library():
    return api.load()


def anonymous(dag):
    return re.sub(r"\$\w+", "$", spelled(dag))


@pytest.mark.parametrize(("version", "options"), [(14, ["-dag-dump-verbose"]), (19, []), (22, [])])
def test_an_error_of_a_real_llc(library, version, options):
    read = library.read_dag(cannot_select(version, PERM, *options))
    assert anonymous(read.dag) == (
        "(AMDGPUperm:i32 (select:i32 (setcc:i1 f32:$ (0x40200000:f32) SETOLT)"
        " (add:i32 nsw nuw (ld:i32 i32:$) i32:$) (0xfffffffb:i32))"
        " (atomic_load_add:i32 i32:$ i32:$) (0x4d:i32))"
    )
    nodes = read.dag.nodes
    assert {nodes[index].memory for index in read.dag.effects} == {
        Memory(3, 1, "i8", "zext", volatile=True),
        Memory(3, 4, "i32", ordering="monotonic"),
    }
    # LLVM 14 ignores `inreg` here.
    assert sorted(node.divergent for node in nodes if node.op == "arg") == [version == 14, *[True] * 4]
    assert [*read.dag.roots] == [nodes[-1].id]


@pytest.mark.parametrize("version", [14, 19])
def test_an_atomic_store_has_its_value_first_whatever_printed_it(library, version):
    read = library.read_dag(cannot_select(version, STORE))
    pair = "(build_pair:i64 i32:$ i32:$)"
    assert anonymous(read.dag) == f"(atomic_store (add:i64 {pair} (0x3:i64)) {pair})"
    warnings = " ".join(note.message for note in read.warnings)
    assert ("-dag-dump-verbose" in warnings) == (version == 14)
    code = library.select(read, checks=api.Checks(verify=False)).code
    assert code.instructions[-1].opcode == "FLAT_STORE_DWORDX2"


BLOCK = """\
SelectionDAG has 19 nodes:
  t0: ch,glue = EntryToken
  t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
  t4: i32,ch = CopyFromReg t0, Register:i32 %1
    t20: i32 = AssertZext # D:1 t2, ValueType:ch:i10
  t5: i32,ch = load<(dereferenceable load (s16) from %ir."a, b>" + 2, align 8, !tbaa !4, addrspace 3), sext from i16> # D:1 t0, t20, undef:i32, my file.c:3:10
  t6: i32,glue = addc t4, Constant:i32<-1>
        t21: i32 = AssertAlign<4> t4
      t7: i32,glue = adde t21, t4, t6:1, a.c:4:1 @[ b.c:9:2 ]
        t8: ch = store<(store (s8) into %ir.volatile, addrspace 3), trunc to i8> t0, t6, t4, undef:i32
      t9: ch = TokenFactor t5:1, t8
    t10: ch = store<(store (s32) into %ir.q, addrspace 3)> t9, t7, t4, undef:i32
      t11: i32,ch = llvm.amdgcn.ds.swizzle # D:1 t10, TargetConstant:i64<2900>, t5, TargetConstant:i32<31>
    t12: i32 = MUL_U24 # D:1 t11, t5
  t13: ch,glue = CopyToReg # D:1 t11:1, Register:i32 $vgpr0, t12
  t14: ch = AMDGPUISD::RET_GLUE t13, Register:i32 $vgpr0, t13:1
"""  # noqa: E501


def token_factors(count, staircase):
    """Stores that a chain of `TokenFactor`s joins. In a staircase, each store follows the last factor."""
    lines = ["t0: ch,glue = EntryToken", "t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0"]
    store, last = "ch = store<(store (s32) into %ir.q, addrspace 3)>", "t0"
    for number in range(2, 2 * count + 2, 2):
        lines.append(f"t{number}: {store} {last if staircase else 't0'}, t1, t1, undef:i32")
        lines.append(f"t{number + 1}: ch = TokenFactor {last}, t{number}")
        last = f"t{number + 1}"
    return "\n".join([*lines, f"t{2 * count + 2}: {store} {last}, t1, t1, undef:i32"]).encode()


@pytest.mark.parametrize("staircase", [False, True])
def test_a_chain_of_token_factors_takes_linear_work(library, monkeypatch, staircase):
    steps, real = [], _DumpReader._chained
    monkeypatch.setattr(_DumpReader, "_chained", lambda *given: steps.append(1) or real(*given))
    dag = library.read_dag(token_factors(600, staircase)).dag
    assert len(steps) + sum(len(node.chain) for node in dag.nodes) < 20 * 600
    *earlier, last = dag.effects
    assert [dag.nodes[each].id for each in dag.effects][-2:] == ["t1200", "t1202"]
    assert dag.nodes[last].chain == tuple(earlier[-1:] if staircase else earlier)


def stage(title, block, body):
    return f"{title} selection DAG: %bb.{block}\n{body}\n\n"


OTHER = "  t1: i32,ch = CopyFromReg t0, Register:i32 %0\n  t2: i32 = ctpop t1\n"
LOG = "".join(
    [
        "=== f\n",
        stage("Initial", "0 'f:entry'", OTHER),
        stage("Optimized legalized", "0 'f:entry'", BLOCK),
        "===== Instruction selection begins: %bb.0 'entry'\n",
        "ISEL: Starting selection on root node: t14: ch = RET_GLUE t13\n",
        stage("Selected", "0 'f:entry'", "  t2: i32 = S_BCNT1_I32_B32 t1\n"),
    ]
)


def test_a_block_of_a_debug_log(library):
    read = library.read_dag(LOG.encode())
    nodes = {node.id: node for node in read.dag.nodes}
    ids = [*nodes]
    assert [*read.dag.roots] == ["t12"]
    assert nodes["t5"].memory == Memory(3, 8, "i16", "sext")
    assert nodes["t8"].memory == Memory(3, 1, "i8", "anyext")
    assert {ids[index] for index in nodes["t10"].chain} == {"t5", "t8"}
    assert (nodes["t5"].chain, nodes["t8"].chain) == ((), ())
    assert (ids[nodes["t7"].glue], [ids[each.node] for each in nodes["t7"].operands]) == ("t6", ["t4", "t4"])
    assert (nodes["t2"].divergent, nodes["t4"].divergent, nodes["t20"].operands[1]) == (True, False, "i16")
    assert (nodes["t11"].op, nodes["t12"].op) == ("int_amdgcn_ds_swizzle", "AMDGPUmul_u24")
    assert [note.message for note in read.warnings] == [
        "left out `AMDGPUISD::RET_GLUE`, since a DAG has no control flow"
    ]
    opcodes = [
        each.opcode for each in library.select(read, checks=api.Checks(verify=False)).code.instructions
    ]
    assert opcodes[-2:] == ["DS_SWIZZLE_B32", "V_MUL_U32_U24_e64"]


@pytest.mark.parametrize(
    "soil",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("  ", "\t").replace(", t", ",\tt"),
        lambda text: text[: text.index("\n\n\n=====")],
        lambda text: re.sub(r"\bt\d+", "\x1b[0;31m\\g<0>\x1b[0m", text),
        lambda text: re.sub("(?m)^", "; ", text),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: BLOCK,
    ],
)
def test_pasted_text_reads_as_clean_text(library, soil):
    assert library.read_dag(soil(LOG).encode()).dag == library.read_dag(LOG.encode()).dag


def test_one_of_several_blocks(library):
    log = LOG + stage("Legalized", "1 'f:'", OTHER)
    with pytest.raises(api.InputError, match=r"(?s)pick one with --block.*f:0, f:1"):
        library.read_dag(log.encode())
    assert [*library.read_dag(log.encode(), block="f:0").dag.roots] == ["t12"]
    ended = log + "LLVM ERROR: Cannot select: intrinsic %llvm.amdgcn.sdot4\n"
    assert spelled(library.read_dag(ended.encode()).dag) == "(ctpop:i32 i32:$t1)"


def test_an_error_names_its_processor_and_shows_only_so_much(library):
    text = """fatal error: error in backend: Cannot select: t9: f16 = fp_round t8, TargetConstant:i32<0>
      t8: f32 = fmul # D:1 t7, ConstantFP:f32<1.000000e-01>
        t7: f32 = fadd # D:1 t5, t6
    In function: f
    0.\tProgram arguments: clang -cc1 -target-cpu gfx1100 a.c"""
    read = library.read_dag(text.encode())
    assert (spelled(read.dag), read.mcpu) == ("(fpround:f16 (fmul:f32 f32:$t7 (0x3dcccccd:f32)))", "gfx1100")
    assert [(note.span.line, note.message[:14]) for note in read.warnings] == [
        (2, "LLVM prints to"),
        (3, "`t7` is taken "),
    ]


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        ("f16<APFloat(15360)>", 0x3C00),
        ("f32<-INF>", 0xFF800000),
        ("f64<nan>", 0x7FF8 << 48),
        ("f32<-0.000000e+00>", 1 << 31),
    ],
)
def test_float_constants(library, constant, bits):
    dag = library.read_dag(f"t1: {constant[:3]} = fneg ConstantFP:{constant}".encode()).dag
    assert dag.nodes[0].value == bits


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("t2: i32 = ^X86ISD::CMOV t1, t1", "define no node `X86ISD::CMOV`"),
        ("t2: i32 = ^llvm.amdgcn.sad.u8 TargetConstant:i64<1>, t1", "no rule uses the intrinsic"),
        ("t2: i32 = ^<<Unknown Target Node #5>> t1", "printed no name"),
        ("t2: i32 = add t1, ^t7", "`t7` isn't defined"),
        ("t2: i32 = add t1, ^t1:2", "has no result 2"),
        ("t2: i32 = add t1, ^five", "expected an operand"),
        ("t2: i32 = add t1, Constant:i32^<5", "isn't closed"),
        ("t2: i32 = add t1, ^Constant:i32<4294967296>", "doesn't fit"),
        ("t2: i32 = ^add t1, t2", "on a cycle"),
        ("t2: q24 = ^truncate t1", "unknown type `q24`"),
        ("t2: i64 = ^add t1, t1", "must have the type of"),
        ("t1: i32 = ^ctpop t1", "defined twice"),
        ("t2: i32,i32,ch = ^load<(load (s32)), <post-inc>> t1:1, t1, t1", "indexed access"),
        ("t2: v2i16 = ^vector_shuffle<1,u> undef:v2i16, undef:v2i16", "vector_shuffle"),
        ("LLVM ERROR: ^Cannot select: intrinsic %llvm.amdgcn.sdot4", "prints no operands"),
    ],
)
def test_an_error_points_at_its_cause(library, line, message):
    with pytest.raises(api.InputError) as caught:
        library.read_dag(f"t1: i32,ch = CopyFromReg t0, Register:i32 %0\n{line.replace('^', '')}".encode())
    assert message in caught.value.message
    assert (caught.value.span.line, caught.value.span.column) == (2, line.index("^") + 1)


def test_a_branch_leaves_its_condition_as_a_root(library):
    text = """t1: i32,ch = CopyFromReg t0, Register:i32 %0
        t2: i1 = setcc t1, Constant:i32<6>, setugt:ch
      t3: ch = brcond t0, t2, BasicBlock:ch<if.then 0x52cd3f8>
    t4: ch = br t3, BasicBlock:ch< 0x52cd338>"""
    read = library.read_dag(text.encode())
    assert ([*read.dag.roots], len(read.warnings)) == (["t2"], 2)


def test_a_gap_in_a_block_is_an_error(library):
    with pytest.raises(api.InputError, match="was a line wrapped") as caught:
        library.read_dag(LOG.replace("  t6: i32,glue", "...\n  t6: i32,glue").encode())
    assert caught.value.span.text == "..."


def test_an_unknown_node_as_an_input(library):
    text = b"t1: i32 = PC_ADD_REL_OFFSET TargetGlobalAddress:i32<ptr @g> + 4 [TF=3]\nt2: i32 = ctpop t1"
    read = library.read_dag(text, unknown_as_input=True)
    assert (spelled(read.dag), len(read.warnings)) == ("(ctpop:i32 i32:$t1)", 1)


_WORDS = re.findall(r"\w+|\W", BLOCK)


@given(
    st.lists(
        st.tuples(st.integers(0, len(_WORDS) - 1), st.sampled_from(["", *sorted(set(_WORDS))])), max_size=3
    )
)
def test_damaged_text_is_read_or_refused(library, edits):
    text = "".join(dict(edits).get(index, word) for index, word in enumerate(_WORDS))
    with contextlib.suppress(api.InputError):
        assert library.read_dag(text.encode()).dag.nodes


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ('load syncscope("agent") acquire', {"ordering": "acquire", "scope": "agent"}),
        ('store syncscope("workgroup-one-as") release', {"ordering": "release", "scope": "workgroup"}),
        ('load syncscope("one-as") seq_cst', {"ordering": "seq_cst"}),
        ('load syncscope("cluster") seq_cst', {"ordering": "seq_cst"}),
        ("load store monotonic acquire", {"ordering": "acquire"}),
        ("load store release acquire", {"ordering": "acq_rel"}),
        ("load store acquire seq_cst", {"ordering": "seq_cst"}),
        ("load store seq_cst monotonic", {"ordering": "seq_cst"}),
        ("dereferenceable invariant load", {"invariant": True}),
        ('"amdgpu-noclobber" load', {"invariant": True}),
    ],
)
def test_an_access_keeps_its_ordering_scope_and_invariance(printed, expected):
    mem, _ = details.memory(f'<({printed} (s32) on %ir."syncscope invariant load", addrspace 1)>')
    assert mem == {"addrspace": 1, "volatile": False, **expected}
