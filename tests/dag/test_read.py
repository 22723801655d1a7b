import codecs
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.matchers import encode, load_node, node, read, store_node
from patsel.cxx import facts
from patsel.dag import model
from patsel.dag.constants import constant_bits
from patsel.dag.model import DagValue, Memory
from patsel.dag.vocabulary import DagType, Mistake
from patsel.diagnostics import InputError
from tests.dag.mistakes import CONSTANTS, LOW, MISTAKES, X, constant_file
from tests.matcher.toy import toy


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_refused_in_words(message):
    with pytest.raises(InputError) as refusal:
        read(toy(), MISTAKES[message])
    assert message in refusal.value.message
    assert str(refusal.value).startswith("dag.json:")
    if b'"id": "n"' in MISTAKES[message] and "JSON" not in message:
        assert refusal.value.message.startswith("node `n`: ")


def test_an_error_points_at_its_node():
    text = json.dumps({"nodes": [X, node("é", "add", "x")]}, indent=1, ensure_ascii=False)
    with pytest.raises(InputError) as refusal:
        read(toy(), text.encode())
    span = refusal.value.span
    assert text.splitlines()[span.line - 1][span.column - 1 :] == '"é",'


def test_a_byte_order_mark_and_crlf_change_nothing():
    text = json.dumps({"nodes": [X], "roots": ["x"]}, indent="\t")
    assert read(toy(), codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()) == read(toy(), text.encode())


@pytest.mark.parametrize(("type", "value", "bits"), CONSTANTS)
def test_constants(type, value, bits):
    assert read(toy(), constant_file(type, value)).nodes[0].value == bits


@given(st.floats(allow_nan=False, allow_infinity=False) | st.floats(-1e5, 1e5), st.sampled_from("efd"))
def test_floats_round_as_struct_rounds_them(value, code):
    bits = 8 * struct.calcsize(code)
    type = DagType(f"f{bits}", "float", bits)
    try:
        expected = int.from_bytes(struct.pack(f">{code}", value))
    except OverflowError:
        with pytest.raises(Mistake):
            constant_bits(value, type)
    else:
        assert constant_bits(value, type) == expected


def test_memory_has_defaults():
    nodes = [
        X,
        load_node("word", "x"),
        node("byte", "load", "x", mem={"addrspace": 3, "type": "i8"}),
        node("cut", "store", "x", "x", type=None, mem={"addrspace": 1, "type": "i16", "volatile": True}),
        load_node("atomic", "x", ordering="acquire"),
    ]
    dag = read(toy(), encode(nodes))
    assert [each.memory for each in dag.nodes[1:]] == [
        Memory(0, 4, "i32"),
        Memory(3, 1, "i8", "anyext"),
        Memory(1, 2, "i16", "anyext", volatile=True),
        Memory(0, 4, "i32", ordering="acquire"),
    ]
    assert dag.nodes[4].opcode == "ISD::ATOMIC_LOAD"


def test_results_glue_and_chains():
    nodes = [
        node("high", "adde", "x", "wide:1", "low:1", type=["i32", "glue"]),
        X,
        LOW,
        node("wide", "umullohi", "x", "x", type=["i32", "i32"]),
        store_node("a", "x", "x"),
        store_node("b", "x", "x", chain=["c"]),
        store_node("c", "x", "x"),
    ]
    dag = read(toy(), encode(nodes, ["wide:1", "a"]))
    assert (dag.nodes[0].operands, dag.nodes[0].glue) == ((DagValue(1), DagValue(3, 1)), 2)
    assert [dag.nodes[index].chain for index in dag.effects] == [(), (6,), (4,)]
    assert dag.roots == {"wide:1": DagValue(3, 1)}


def test_guards_number_extensions_and_orderings_as_the_dag_does():
    assert (model.EXTENSIONS, model.ORDERINGS) == (facts.EXTENSIONS, facts.ORDERINGS)


def test_a_type_needs_no_record():
    wide = node("k", "imm", type="i200", value=hex(1 << 199))
    nodes = [wide, node("t", "trunc", "k", type="i24"), node("v", "bitconvert", "t", type="v3i8")]
    dag = read(toy(), encode(nodes, ["v"]))
    assert [(each.types, each.value) for each in dag.nodes[::2]] == [(("i200",), 1 << 199), (("v3i8",), 0)]
    with pytest.raises(InputError, match=r"must have the size of operand 0 \(i24\)"):
        read(toy(), encode([*nodes[:2], node("v", "bitconvert", "t", type="v5i8")], ["v"]))


@pytest.mark.parametrize("late", ["x", "carry:1"])
def test_an_operand_may_be_listed_long_after_its_user(library, late):
    nodes = [{"id": f"a{number}", "op": "arg", "type": "i1"} for number in range(1500)]
    nodes[:3] = [
        {"id": "w", "op": "arg", "type": "i32"},
        {"id": "carry", "op": "uaddo", "type": ["i32", "i1"], "operands": ["w", "w"]},
        {"id": "r", "op": "zext", "type": "i32", "operands": [late]},
    ]
    nodes[-1]["id"] = late
    assert library.read_dag({"nodes": nodes, "roots": ["r"]}).dag.nodes[2].operands == ((1499, 0),)


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"operands": ["x", "carry:1"]}, "must have the type of"),
        ({"operands": ["x", "carry:2"]}, "is no value"),
        ({"operands": ["x", "stored"]}, "is no value"),
        ({"operands": ["x"]}, "takes 2 operands"),
        ({"operands": ["x", "n"]}, "on a cycle"),
        ({"value": 0}, "takes no `value`"),
        ({"chain": []}, "takes no `chain`"),
        ({"flags": ["nws"]}, "unknown flag"),
        ({"divergent": None}, "got `null`"),
    ],
)
def test_a_node_is_checked_although_it_is_like_an_earlier_one(library, changed, message):
    carry = node("carry", "uaddo", "x", "x", type=["i32", "i1"])
    good = node("good", "add", "x", "carry:0")
    nodes = [X, carry, store_node("stored", "x", "x"), good, good | {"id": "n"} | changed]
    with pytest.raises(InputError, match=f"node `n`: .*{message}"):
        library.read_dag({"nodes": nodes})
