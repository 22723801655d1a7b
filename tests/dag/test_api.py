"""Building, evaluating and converting DAGs, as a compiler's author does."""

import json
import math
import random
from dataclasses import replace

import networkx
import pytest

from oracles.tools import ROOT
from patsel import api
from patsel.cli import run

UNCHECKED = api.Checks(verify=False)


@pytest.fixture(scope="module")
def mixed(library):
    """A DAG with every kind of operand and key."""
    b = library.builder()
    p, x = b.arg("p", "i32"), b.arg("x", "i32", divergent=False)
    byte = b.load("i32", p, addrspace=3, ext="sext", type="i8", volatile=True)
    total, carry = b.results("uaddo", byte, x, types=["i32", "i1"], id="sum")
    b.store(b.node("shl", total, b.constant(3, "i32"), flags=["nuw"]), p, addrspace=3)
    return b.dag(
        carry, b.node("setcc", b.constant(0.1, "f32"), b.arg("f", "f32"), "SETOLT", type="i1"), ieee=False
    )


def test_the_builder_refuses_a_bad_node_and_goes_on(library):
    b = library.builder()
    x, y = b.arg("x", "i32"), b.arg("y", "i64")
    for make, message in [
        (lambda: b.node("add", x, y), "must have the type of"),
        (lambda: b.node("addd", x, x), "did you mean `add`"),
        (lambda: b.node("add", x, 5), "5 is no value"),
        (lambda: b.node("add", x, library.builder().arg("z", "i32")), "no value of this builder"),
        (lambda: b.arg("x", "i32"), "an earlier node has this id"),
        (lambda: b.constant(256, "i8"), "doesn't fit"),
        (lambda: b.load("i32", x), "addrspace"),
        (lambda: b.constant(1, ["i32"]), "expected `str`, got `array`"),
        (lambda: b.node("add", x, x, flags=5), "expected `str`, got `int`"),
        (lambda: b.node("load", x, mem=5), "expected `object`, got `int`"),
        (lambda: b.dag("i32"), "no value of this builder"),
        (lambda: b.dag(x, flush=True), "unknown key of the mode"),
    ]:
        with pytest.raises(api.InputError, match=message):
            make()
    dag = b.dag(b.node("xor", x, x, id="r"))
    assert [node.id for node in dag.nodes] == ["x", "y", "r"]
    assert library.explain(dag, "r")


def test_rules_from_a_string():
    text = (ROOT / "examples/toy.td").read_text()
    assert len(api.loads(text).rule_set.rules) == len(api.load(ROOT / "examples/toy.td").rule_set.rules)
    with pytest.raises(api.InputError, match="<stdin>:2:"):
        api.loads("\ndef X : Nothing;")
    with pytest.raises(api.InputError, match="no rules"):
        api.loads("")


def test_json_and_networkx_give_the_dag_back(library, mixed):
    glued = {"id": "c", "op": "addc", "type": "i32", "operands": ["x", "x"]}
    user = {"id": "e", "op": "adde", "type": "i32", "operands": ["x", "x", "c:1"]}
    loads = [
        {"id": id, "op": "load", "type": "i32", "operands": ["x"], "mem": {"addrspace": 3}} for id in "lm"
    ]
    nodes = [user, glued, {"id": "x", "op": "arg", "type": "i32"}, loads[0] | {"chain": ["m"]}, loads[1]]
    for dag in (mixed, library.read_dag({"nodes": nodes, "roots": ["e"]}).dag):
        assert library.read_dag(api.dag_to_json(dag).encode()).dag == dag
        assert library.dag_from_networkx(api.to_networkx(dag)) == dag


def test_a_graph_of_ones_own(library):
    graph = networkx.MultiDiGraph(roots=[2])
    graph.add_nodes_from([0, 1], op="arg", type="i8", colour="red")
    graph.add_node(2, op="sub", type="i8")
    graph.add_edges_from([(0, 2, {"operand": 1}), (1, 2, {"operand": 0})])
    assert library.evaluate(library.dag_from_networkx(graph), {"0": 1, "1": 5}).roots["2"].value == 4
    graph.add_edge(0, 2)
    with pytest.raises(api.InputError, match="node `2`: its edges need `operand`"):
        library.dag_from_networkx(graph)


def test_select_prints_the_dag_that_it_matched(library, capfd):
    assert run(["select", "-e", "(sub i32:$x, i32:$y)", "--format", "dag", "--no-verify"]) == 0
    dag = json.loads(capfd.readouterr().out)
    assert [each.value for each in library.evaluate(dag, {"x": 9, "y": 2}).roots.values()] == [7]


def test_every_order_of_the_codes_graph_gives_the_same_values(library):
    source = b"""define i64 @f(i64 inreg %a, i64 inreg %b, ptr addrspace(3) %p) {
      %c = add i64 %a, %b
      %d = sub i64 %b, 77
      store i64 %c, ptr addrspace(3) %p
      %e = load volatile i64, ptr addrspace(3) %p
      store i64 %d, ptr addrspace(3) %p
      ret i64 %e }"""
    selected, rng = library.select(source, mcpu="gfx1030", checks=UNCHECKED), random.Random(0)
    graph, arguments = api.to_networkx(selected), {"a": -5, "b": 9, "p": 8}
    assert api.code_from_networkx(graph).to_json() == selected.code.to_json()
    expected, orders = library.evaluate(source, arguments), set()
    for _ in range(20):
        shuffled = networkx.MultiDiGraph(**graph.graph)
        shuffled.add_nodes_from(rng.sample([*graph.nodes(data=True)], len(graph)))
        shuffled.add_edges_from(graph.edges(data=True))
        code = api.code_from_networkx(shuffled)
        orders.add(tuple(code.instructions))
        assert not expected.differences(library.evaluate(replace(selected, code=code), arguments))
    assert len(orders) > 3


def test_a_dag_on_values(library, mixed):
    found = library.evaluate(mixed, {"p": 4, "x": 3, "f": math.inf}, {(3, 4): b"\xff"})
    assert [each.value for each in found.roots.values()] == [1, 1]
    assert found.bytes_at(3, 4, 4) == b"\x10\0\0\0" and not found.undefined
    assert library.evaluate(mixed, {"p": 4, "x": 0, "f": 0.0}, fill=lambda *_: 0xFF).written[3, 4].poison
    assert library.evaluate(mixed, {"p": 4, "x": 0, "f": 0.0}).roots["sum:1"].value == 0
    assert library.evaluate(mixed, {"p": 4, "x": 1, "f": 0.0}).roots["sum:1"].unknown
    assert library.evaluate(mixed, {"p": 5, "x": 0, "f": 0.0}).undefined


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("(fsub f32:$x, $x)", math.inf, api.Bits("f32", 0x7FC00000, free=0x807FFFFF)),
        ("(fsin f32:$x)", 2.0, api.Bits("f32", 0, free=0xFFFFFFFF, unknown=0xFFFFFFFF)),
        ("(i32 (anyext i16:$x))", -1, api.Bits("i32", 0xFFFF, free=0xFFFF0000)),
        # Free only where the upper half has one value, which no sample hits.
        ("(i32 (zext (i1 (seteq (i32 (anyext i16:$x)), 0x12340005))))", 5, api.Bits("i32", 0, free=1)),
        ("(shl i32:$x, (i32 32))", 1, api.Bits("i32", 0, poison=0xFFFFFFFF)),
    ],
)
def test_bits_without_one_value(library, text, x, expected):
    assert [*library.evaluate(api.Expression(text), {"x": x}).roots.values()] == [expected]


def test_the_float_mode_counts(library):
    text = api.Expression("(fcanonicalize f32:$x)")
    modes = (library.read_dag(text, mode={"flush_f32": on}) for on in (False, True))
    assert [bits.bits for each in modes for bits in library.evaluate(each, {"x": 1}).roots.values()] == [1, 0]


def test_the_code_takes_the_given_arguments_and_wrong_code_differs(library):
    source = b"""define <3 x i8> @f(<3 x i8> %a, i24 %b) {
      %c = bitcast i24 %b to <3 x i8>
      %d = udiv <3 x i8> %a, %c
      ret <3 x i8> %d }"""
    selected, arguments = library.select(source, checks=UNCHECKED), {"a": [200, 9, 255], "b": 0x100307}
    found = library.evaluate(selected, arguments)
    assert selected.parts.roots and found.roots["d"].value == (28, 3, 15)
    assert not library.evaluate(source, arguments).differences(found)
    swapped = dict(zip(selected.code.roots, reversed(selected.code.roots.values()), strict=True))
    wrong = library.evaluate(replace(selected, code=selected.code._replace(roots=swapped)), arguments)
    assert library.evaluate(source, arguments).differences(wrong) == [
        "`d` is v3i8 0x1c030f, and should be v3i8 0xf031c"
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "`x` needs a value"),
        ({"x": 1, "xx": 1}, "unknown argument `xx`"),
        ({"x": 1 << 32}, "doesn't fit"),
        ({"x": 1.5}, "no value of type v2i16"),
        ({"x": [1]}, "no value of type v2i16"),
        ({"x": [1, 1.5]}, "not an integer"),
    ],
)
def test_bad_arguments(library, arguments, message):
    with pytest.raises(api.InputError, match=message):
        library.evaluate(api.Expression("(add v2i16:$x, $x)"), arguments)


def test_a_misaligned_access_implies_unaligned_mode(library):
    source = b"define i32 @f(ptr addrspace(1) %p) { %x = load i32, ptr addrspace(1) %p, align 1  ret i32 %x }"
    found = library.evaluate(
        library.select(source, checks=UNCHECKED), {"p": 3}, fill=lambda _, address: address
    )
    assert not found.undefined and found.roots["x"].value == 0x06050403


@pytest.mark.parametrize(("value", "bits"), [(math.nan, 0x7E00), (-math.inf, 0xFC00)])
def test_a_constant_may_be_a_nan_or_an_infinity(library, value, bits):
    b = library.builder()
    assert b.dag(b.constant(value, "f16")).nodes[0].value == bits


def test_the_parts_of_a_legal_root_keep_their_names_even_if_they_are_one_value(library):
    text = b"""define <2 x i8> @f(<2 x i8> %x) {
      %r = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> zeroinitializer
      ret <2 x i8> %r
    }"""
    legal = library.select(text, checks=UNCHECKED).dag
    assert [*legal.roots] == ["r.0", "r.1"]
    assert library.read_dag(api.dag_to_json(legal).encode()).dag == legal
    assert library.dag_from_networkx(api.to_networkx(legal)) == legal


def test_a_lone_name_or_path_is_a_list_of_one(tmp_path):
    (tmp_path / "inner.td").write_text('include "AMDGPU.td"')
    text = """include "inner.td"
    #ifdef WANTED
    def Kept : GCNPat<(and i32:$x, i32:$y), (V_AND_B32_e64 $x, $y)>;
    #endif
    """
    patterns = api.loads(text, include_dirs=tmp_path, defines="WANTED")
    assert [each.rule.name for each in patterns.verify(only="Kept", jobs=1).rules] == ["Kept"]
    given = patterns.read_dag(api.Expression("(and i32:$left, $right)"), uniform="left")
    assert [each.divergent for each in given.dag.nodes[:2]] == [False, True]


def test_an_argument_that_would_have_no_effect_is_refused(library):
    with pytest.raises(api.InputError, match="rust"):
        library.generate("rust")
    with pytest.raises(api.InputError, match="uniform"):
        library.read_dag(library.read_dag(api.Expression("(and i32:$x, $y)")), uniform=["x"])
