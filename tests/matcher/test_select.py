import itertools

import pytest

from oracles.matchers import encode, library, listing, load_node, node, read, store_node, uniform
from patsel.diagnostics import InputError
from patsel.matcher import CannotSelect, Matcher
from patsel.matcher.tree import blocks
from tests.matcher.toy import toy

XYZ = uniform("x", "y", "z")


def imm(id, value):
    return node(id, "imm", value=value)


def opcodes(nodes, roots=(), mcpu=None, matcher=None):
    matcher = matcher or toy()
    return [each.opcode for each in matcher.select(read(matcher, encode(nodes, roots)), mcpu).instructions]


def less(id, a="x", b="y"):
    return node(id, "setcc", a, b, "SETULT", type="i1")


@pytest.mark.parametrize(("sign", "med3"), [("s", "V_MED3_I32_e64"), ("u", "V_MED3_U32_e64")])
@pytest.mark.parametrize(("outer", "inner"), [("min", "max"), ("max", "min")])
def test_every_commuted_form_of_med3_matches_unless_an_inner_node_has_a_second_use(sign, med3, outer, inner):
    for steps in itertools.product([1, -1], repeat=4):
        nodes = [
            *(node(name, "arg") for name in "abc"),
            node("p", sign + inner, *"ab"[:: steps[0]]),
            node("q", sign + outer, *"ab"[:: steps[1]]),
            node("s", sign + inner, *"qc"[:: steps[2]]),
            node("r", sign + outer, *"ps"[:: steps[3]]),
        ]
        assert opcodes(nodes, ["r"], matcher=library()) == [med3]
        for shared in "pqs":
            assert med3 not in opcodes(nodes, ["r", shared], matcher=library())


def test_dead_nodes_are_not_selected_and_are_no_uses():
    nodes = [*XYZ, load_node("v", "x"), node("dead", "sdiv", "v", "v"), node("r", "add", "y", "v")]
    assert listing(toy(), nodes, ["r", "z"]) == ["%0 = ADDM $y $x"]


def test_a_shared_pure_node_is_folded_and_also_selected():
    nodes = [*XYZ, node("a", "and", "x", "y"), node("r", "sub", "a", "y")]
    assert opcodes(nodes, ["r", "a"]) == ["AND", "NAND", "AND", "NEG"]


def test_equal_constants_are_the_same_value():
    nodes = [
        *XYZ,
        imm("k", -1),
        imm("l", "0xffffffff"),
        node("a", "and", "x", "k"),
        node("r", "sub", "a", "l"),
    ]
    assert opcodes(nodes, ["r"]) == ["LI", "NAND", "AND", "NEG"]


def test_equal_parts_of_a_result_are_emitted_once():
    assert opcodes([*XYZ, node("r", "xor", "x", "y")], ["r"]) == ["NAND"] * 4


def test_a_bit_cast_forwards_its_value_and_still_counts_as_used():
    code = toy().select(read(toy(), encode([*XYZ, node("r", "bitconvert", "x", type="f32")], ["r"])))
    assert (code.instructions, code.roots) == ([], {"r": "$x"})
    assert [toy().rules.rules[rule].name for rule in code.rules] == ["Cast"]


def test_immediates_are_sign_extended_but_for_true_in_a_field():
    nodes = [imm("k", 0xFFFFFFFE), node("t", "imm", type="i1", value=1)]
    assert listing(toy(), nodes, ["k", "t"]) == ["%0 = LI -2", "%1 = LI 1"]


def test_an_entry_does_not_match_where_its_transform_is_undefined():
    assert listing(toy(), [*XYZ, imm("k", 4), node("r", "rotl", "x", "k")], ["r"]) == ["%0 = ROTI $x 256"]
    with pytest.raises(CannotSelect, match="`share` refuses `imm` at operand 1, with the value"):
        listing(toy(), [*XYZ, imm("k", 0), node("r", "rotl", "x", "k")], ["r"])


@pytest.mark.parametrize(
    ("narrow", "expected"),
    [
        (node("n", "srl", "x", "k"), "MUL16"),
        (node("n", "sra", "x", "k"), "SMUL16"),
        (node("n", "shl", "x", "k"), "MUL"),
        (node("n", "assertzext", "x", "i16"), "MUL16"),
        (node("n", "load", "x", mem={"addrspace": 0, "type": "i8", "ext": "sext"}), "SMUL16"),
        (node("n", "load", "x", mem={"addrspace": 0, "type": "i8"}), "MUL"),
    ],
)
def test_guards_see_known_bits(narrow, expected):
    assert opcodes([*XYZ, imm("k", 16), narrow, node("r", "mul", "n", "n")], ["r"])[-1] == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ([node("n", "toy_lane")], "VADD"),
        ([node("d", "arg"), node("n", "toy_first", "d")], "ADD"),
        ([load_node("n", "x", addrspace=5)], "VADD"),
        ([load_node("n", "x")], "ADD"),
    ],
)
def test_divergence(source, expected):
    assert opcodes([*XYZ, *source, node("r", "add", "n", "n")], ["r"])[-1] == expected


def test_a_load_with_two_uses_is_read_once():
    nodes = [*XYZ, load_node("v", "x"), node("r", "add", "y", "v")]
    assert opcodes(nodes, ["r", "v"]) == ["LW", "ADD"]


def test_a_load_is_not_folded_into_a_node_that_an_address_also_folds():
    nodes = [*XYZ, load_node("v", "x"), imm("k", 4), node("a", "add", "v", "k"), load_node("r", "a")]
    assert opcodes(nodes, ["r", "a"]) == ["LW", "LI", "ADD", "LW"]


def test_a_folded_load_keeps_its_place_before_a_store():
    nodes = [*XYZ, load_node("v", "x"), store_node("s", "y", "x"), node("r", "add", "z", "v")]
    assert opcodes(nodes, ["r"]) == ["ADDM", "SW"]


def test_no_fold_makes_a_load_wait_for_a_later_effect():
    later = node("w", "load", "x", mem={"addrspace": 0, "volatile": True})
    nodes = [*XYZ, load_node("v", "x"), store_node("s", "y", "x"), later, node("r", "add", "w", "v")]
    assert opcodes(nodes, ["r"]) == ["LW", "SW", "LW", "ADD"]


def test_two_effects_fold_only_with_none_between():
    update = [node("sum", "add", "v", "y"), store_node("s", "sum", "x")]
    assert opcodes([*XYZ, load_node("v", "x"), *update]) == ["ADDTO"]
    assert opcodes([*XYZ, load_node("v", "x"), store_node("t", "z", "z"), *update]) == ["ADDM", "SW", "SW"]


def test_a_chain_overrides_the_listed_order():
    nodes = [*XYZ, store_node("b", "y", "x", chain=["a"]), store_node("a", "z", "x")]
    assert listing(toy(), nodes) == ["SW $z $x 0", "SW $y $x 0"]


def test_an_atomic_returns_its_value_only_if_that_is_used():
    nodes = [*XYZ, node("old", "toy_fetch_add", "x", "y", mem={"addrspace": 0})]
    assert (opcodes(nodes), opcodes(nodes, ["old"])) == (["ATOMICADD"], ["FETCHADD"])


def test_several_results():
    nodes = [*XYZ, node("d", "udivrem", "x", "y", type=["i32", "i32"])]
    assert toy().select(read(toy(), encode(nodes, ["d", "d:1"]))).roots == {"d": "%1", "d:1": "%0"}


def test_glued_instructions_are_adjacent():
    nodes = [*XYZ, node("low", "addc", "x", "y"), node("d", "sub", "y", "z"), load_node("v", "z")]
    nodes.append(node("high", "adde", "v", "d", "low:1"))
    assert opcodes(nodes, ["low", "high"]) == ["LW", "SUB", "ADDC", "ADDE"]


def test_effects_keep_their_order_when_glue_pulls_one_forward():
    nodes = [*XYZ, node("low", "addc", "x", "y"), node("p", "mul", "x", "y"), load_node("v", "z")]
    nodes += [store_node("s", "low", "x", chain=[]), node("high", "adde", "v", "z", "low:1")]
    assert opcodes(nodes, ["high"]) == ["LW", "ADDC", "ADDE", "SW"]
    with pytest.raises(CannotSelect, match="glued"):
        opcodes([*nodes[:5], nodes[6], nodes[5], nodes[7]], ["high"])


def test_a_divergent_carry_makes_its_whole_group_divergent():
    nodes = [*XYZ, node("d", "arg"), node("low", "addc", "x", "y"), node("high", "adde", "d", "z", "low:1")]
    assert opcodes([*nodes, node("r", "add", "low", "x")], ["r", "high"]) == ["VADDC", "VADDE", "VADD"]


def test_glue_that_cannot_be_kept_is_refused():
    nodes = [*XYZ, node("low", "addc", "x", "y"), node("m", "mul", "low", "z")]
    with pytest.raises(CannotSelect, match="glued"):
        opcodes([*nodes, node("high", "adde", "m", "z", "low:1")], ["high"])


def test_a_value_is_copied_to_its_register_right_before_the_root():
    nodes = [*XYZ, imm("k", 7), node("m", "add", "x", "y"), node("s", "toy_send", "k", "m", type=None)]
    assert listing(toy(), nodes) == ["%0 = ADD $x $y", "MODE = COPY %0", "SEND 7"]


def test_a_compare_is_emitted_anew_for_each_reader_of_its_flag():
    nodes = [*XYZ, less("c"), node("a", "select", "c", "x", "y"), node("b", "select", "c", "a", "z")]
    assert opcodes(nodes, ["b"]) == ["LI", "ADD", "CMP", "CSELECT"] * 2


def test_a_flag_becomes_an_ordinary_value_by_the_bridge_of_the_processor():
    assert listing(toy(), [*XYZ, less("c")], ["c"]) == ["CMP $x $y 0", "%0 = GETFLAG 32"]
    assert listing(toy(), [*XYZ, less("c")], ["c"], "big")[1] == "%0 = GETFLAG 64"
    assert listing(toy(), [*XYZ, node("c", "toy_odd", "x", type="i1")], ["c"])[1] == "%0 = COPY OVERFLOW"


def test_an_ordinary_value_reaches_a_flag_by_the_bridge():
    nodes = [*XYZ, *uniform("c", type="i1"), node("r", "toy_pick", "c", "x")]
    assert listing(toy(), nodes, ["r"]) == ["MODE = COPY $x", "SETFLAG $c", "%0 = PICK"]


@pytest.mark.parametrize(
    ("offset", "mcpu", "covers"), [(255, None, ("v", "a")), (256, None, ("v",)), (256, "big", ("v", "a"))]
)
def test_a_complex_pattern_folds_what_the_processor_allows(offset, mcpu, covers):
    nodes = [*XYZ, imm("k", offset), node("a", "add", "x", "k"), load_node("v", "a")]
    assert toy().select(read(toy(), encode(nodes)), mcpu).instructions[-1].covers == covers


def test_a_complex_pattern_may_make_an_instruction():
    assert listing(toy(), [imm("k", 0x1234), load_node("v", "k")]) == ["%0 = LI 4608", "%1 = LW %0 52"]


def test_predicates_follow_the_processor():
    nodes = [*XYZ, node("r", "ctpop", "x")]
    assert [opcodes(nodes, ["r"], mcpu) for mcpu in (None, "big")] == [["POP"], ["FASTPOP"]]
    with pytest.raises(InputError, match=r"(?s)did you mean `big`.*the target has small, big"):
        opcodes(nodes, ["r"], "bigg")


def test_rules_that_need_a_host_are_listed():
    names = {toy().rules.rules[rule].name: reason for rule, reason in toy().left_out}
    assert list(names) == ["Lucky", "Scrambled", "ScaledSwap", "Leading"]
    assert "hasClz()" in names["Leading"]
    nodes = [*XYZ, *uniform("w", type="i64"), node("r", "ctlz", "x"), node("wide", "ctlz", "w", type="i64")]
    for roots, reasons in ((["r"], [names["Leading"]]), (["wide"], [])):
        assert [reason for _, reason in toy().left_out_for(read(toy(), encode(nodes, roots)))] == reasons


def test_a_rule_can_be_left_out():
    rules = toy().rules
    matcher = Matcher(rules, toy().selection, [i for i, r in enumerate(rules.rules) if r.name == "Negate"])
    nodes = [*XYZ, imm("k", 0), node("r", "sub", "k", "x")]
    assert (opcodes(nodes, ["r"]), opcodes(nodes, ["r"], matcher=matcher)) == (["NEG"], ["LI", "SUB"])


@pytest.mark.parametrize(
    ("last", "message", "note"),
    [
        (node("r", "sub", "w", "w", type="i64"), "sub(i64, i64) -> uniform i64", "`sub` is i64, not i32"),
        (node("r", "rotl", "x", "y"), "rotl(i32, i32)", "operand 1 is `arg`, not `imm`"),
        (node("r", "sext_inreg", "x", "i16"), "sext_inreg(i32, i16)", "it is for i8, not i16"),
        (node("r", "bitreverse", "x"), "bitreverse(i32)", "needs C++ that `select` can't run: guard `lucky`"),
        (node("r", "sdiv", "x", "y"), "sdiv(i32, i32)", "no rule has `sdiv` at its root"),
    ],
)
def test_a_node_with_no_rule_is_explained(last, message, note):
    with pytest.raises(CannotSelect) as failure:
        opcodes([*XYZ, *uniform("w", type="i64"), last], ["r"])
    assert f"node `r`, {message}" in failure.value.message
    assert note in failure.value.notes[0].message


def test_the_tree_is_smaller_than_its_plans():
    matcher = library()
    tests = sum(len(block.switches) for block in blocks(map(matcher.tree, matcher.opcodes)))
    assert tests < 0.6 * sum(len(plan.tests) for opcode in matcher.opcodes for plan in matcher.plans(opcode))
