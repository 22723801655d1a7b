"""The tests that all three matchers add to a rule's own: uniformity, preconditions, carries and M0."""

from pathlib import Path

import pytest

from oracles import matchers
from oracles.generated_matchers import Programs, run
from oracles.matchers import encode, load_node, node, read
from oracles.naive_matcher import Naive
from patsel.matcher import CannotSelect, Matcher
from patsel.targets import target_for


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    rules = matchers.load(Path(__file__).parents[1] / "matcher" / "unguarded.td")
    matcher = Matcher(rules, target_for(rules).selection)
    return Programs(matcher, tmp_path_factory.mktemp("unguarded"), flags=())


ARGS = [
    node(f"{name}{suffix}", "arg", type=type, divergent=name == "d")
    for name in "du"
    for suffix, type in (("", "i32"), ("1", "i1"), ("64", "i64"), ("f", "f32"))
]


def _file(nodes, mode=None):
    return encode([*ARGS, *nodes], [nodes[-1]["id"]], mode)


def selected(programs, *nodes, mcpu=None, mode=None):
    status, code = programs.agreed(_file(nodes, mode), mcpu)
    assert status == 0
    naive = Naive(programs.matcher.rules, programs.matcher.selection)
    picks = naive.picks(read(programs.matcher, _file(nodes, mode)), mcpu)
    names = {programs.matcher.rules.rules[entry.rule].name for entry in picks.values()}
    assert names == {each["rule"] for each in code["instructions"]}
    return [" ".join([*i["defs"], i["opcode"], *map(str, i["operands"])]) for i in code["instructions"]]


def refused(programs, words, *nodes, mcpu=None, mode=None):
    data = _file(nodes, mode)
    with pytest.raises(CannotSelect, match=words):
        programs.matcher.select(read(programs.matcher, data), mcpu)
    with pytest.raises(programs.module.Stuck, match=words):
        programs.module.select_dag(programs.module.read_dag(data), mcpu=mcpu)
    done = run(programs.binary, "-", *["--mcpu", mcpu] * bool(mcpu), data=data)
    assert done.returncode == 1 and words in done.stderr.decode()


@pytest.mark.parametrize(
    ("root", "opcode"),
    [
        (node("r", "xor", "u", "u"), "S_XOR_B32"),
        (node("r", "xor", "u", "d"), "V_XOR_B32_e64"),
        (node("r", "or", "u", "u"), "S_OR_B32"),
        (node("r", "or", "d", "u"), "V_OR_B32_e64"),
        (node("r", "select", "u1", "u", "u"), "S_CSELECT_B32"),
        (node("r", "select", "d1", "u", "u"), "V_CNDMASK_B32_e64"),
        (load_node("r", "u64", addrspace=4), "S_LOAD_DWORD_IMM"),
        (load_node("r", "d64", addrspace=4), "GLOBAL_LOAD_DWORD"),
        (node("r", "and", "d1", "d1", type="i1"), "S_AND_B64"),
    ],
)
def test_a_divergent_value_goes_to_the_next_rule(programs, root, opcode):
    assert opcode in selected(programs, root)[-1].split()


def test_with_no_next_rule_the_error_says_why(programs):
    words = "divergent value in a scalar register"
    refused(programs, words, node("r", "and", "d", "u"))
    refused(programs, words, node("r", "int_amdgcn_lds_direct_load", "d"), mcpu="gfx1100")


def test_a_copy_of_a_divergent_value_names_a_vector_class(programs):
    assert "SReg_64" in selected(programs, node("r", "zext", "u", type="i64"))[-1]
    assert "VReg_64" in selected(programs, node("r", "zext", "d", type="i64"))[-1]


def test_a_freeze_is_folded_only_into_its_one_user(programs):
    frozen = [node("a", "freeze", "d"), node("b", "freeze", "d"), node("r", "xor", "a", "b")]
    assert selected(programs, *frozen) == ["%0 V_XOR_B32_e64 $d $d"]
    assert "%2 V_XOR_B32_e64 %0 %1" in selected(programs, *frozen, node("s", "or", "r", "a"))


def test_fmad_needs_a_mode_that_flushes(programs):
    root = node("r", "fmad", "df", "df", "df", type="f32")
    refused(programs, "only where denormals are flushed", root)
    refused(programs, "only where denormals are flushed", root, mode={"flush_f64_f16": True})
    assert "V_MAD_F32_e64" in selected(programs, root, mode={"flush_f32": True})[-1]


def test_a_signalling_nan_reaches_only_an_instruction_that_signals(programs):
    root = node("r", "fminnum_ieee", "df", "df", type="f32")
    assert selected(programs, root)
    refused(programs, "no signalling NaN", root, mode={"ieee": False})
    refused(programs, "no signalling NaN", root, mcpu="gfx1200")
    quiet = [node("q", "fadd", "df", "df", type="f32"), node("r", "fminnum_ieee", "q", "q", type="f32")]
    assert selected(programs, *quiet, mcpu="gfx1200")


def test_an_access_that_the_legalizer_would_change_is_refused(programs):
    refused(programs, "LDS accesses are aligned", load_node("r", "d", addrspace=3, align=2))
    refused(programs, "is widened", node("r", "load", "d64", type="i1", mem={"addrspace": 1}))


def test_an_immediate_that_a_rule_writes_as_any_value_must_be_a_constant(programs):
    swizzle = node("r", "int_amdgcn_ds_swizzle", "d", "k")
    assert selected(programs, node("k", "imm", value=31), swizzle) == ["%0 SWIZZLE $d 31"]
    refused(programs, "register in an immediate", node("k", "arg", divergent=False), swizzle)


def test_a_carry_must_be_read_where_it_was_left(programs):
    nodes = node("low", "addc", "u", "u"), node("high", "adde", "u", "u", "low:1")
    refused(programs, "leaves its carry in another register", *nodes)


def test_m0_holds_what_each_reader_needs(programs):
    region, local = load_node("a", "d", addrspace=2), load_node("b", "d", addrspace=3)
    direct, again = node("c", "int_amdgcn_lds_direct_load", "u"), load_node("e", "d", addrspace=2)
    assert selected(programs, region) == ["%0 DS_READ_B32 $d 0 1"]
    assert selected(programs, region, local, {**local, "id": "b2"}, direct, again, mcpu="gfx1100") == [
        "%5 COPY M0",
        "%0 DS_READ_B32 $d 0 1",
        "M0 COPY -1",
        "%1 DS_READ_B32 $d 0 0",
        "%2 DS_READ_B32 $d 0 0",
        "M0 COPY $u",
        "%3 LDS_DIRECT_LOAD 0",
        "M0 COPY %5",
        "%4 DS_READ_B32 $d 0 1",
    ]


def test_an_instruction_carries_the_mem_of_its_node(programs):
    given = {
        "addrspace": 1,
        "align": 8,
        "type": "i32",
        "ordering": "acquire",
        "scope": "agent",
        "volatile": True,
    }
    narrow = {"addrspace": 1, "align": 1, "type": "i8", "ext": "sext", "volatile": False, "invariant": True}
    nodes = [load_node("a", "d64", **given), load_node("b", "u64", **narrow), node("r", "xor", "a", "b")]
    _, code = programs.agreed(_file(nodes))
    assert [each["mem"] for each in code["instructions"] if "mem" in each] == [given, narrow]
    assert all(("mem" in each) == ("LOAD" in each["opcode"]) for each in code["instructions"])


@pytest.mark.parametrize(
    ("op", "operands", "given", "taken"),
    [
        ("load", ["d64"], "release", "seq_cst"),
        ("load", ["d64"], "acq_rel", "seq_cst"),
        ("load", ["d64"], "unordered", "unordered"),
        ("atomic_swap", ["d64", "d"], "unordered", "monotonic"),
    ],
)
def test_an_ordering_that_does_not_fit_is_made_stronger(programs, op, operands, given, taken):
    _, code = programs.agreed(_file([node("r", op, *operands, mem={"addrspace": 1, "ordering": given})]))
    assert code["instructions"][-1]["mem"]["ordering"] == taken


def test_the_volatile_bit_of_a_buffer_node_needs_a_volatile_mem(programs):
    def nodes(policy, **mem):
        return (
            node("rsrc", "arg", type="v4i32", divergent=False),
            node("zero", "timm", value=0),
            node("off", "timm", type="i1", value=0),
            node("policy", "timm", value=policy),
            node("r", "SIbuffer_load", "rsrc", "zero", "d", "u", "zero", "policy", "off", **mem),
        )

    assert selected(programs, *nodes(0))
    assert selected(programs, *nodes(1 << 31, mem={"addrspace": 8, "volatile": True}))
    refused(programs, "has a volatile `mem`", *nodes(1 << 31))
    refused(programs, "has a volatile `mem`", *nodes(1 << 31, mem={"addrspace": 8}))


@pytest.mark.parametrize("users", [[], [node("r", "bitreverse", "v")]])
def test_an_access_with_no_chain_carries_its_mem_too(programs, users):
    _, code = programs.agreed(_file([node("v", "SIsbuffer_load", "u64", mem={"addrspace": 4}), *users]))
    assert [each.get("mem", {}).get("addrspace") for each in code["instructions"]] == [
        4,
        *[None] * len(users),
    ]
