"""Input that would be dropped without a word is refused."""

import json

import networkx
import pytest

from oracles.matchers import node
from patsel import api
from patsel.dag import read


def test_a_repeated_key_is_found_in_any_batch(library):
    lines = [json.dumps(node(f"a:{number}x", "arg")) for number in range(2500)]
    lines[2100] = lines[2100].replace('"type"', '"type": "f32", "type"')
    text = '{"roots": ["a:0x"], "nodes": [\n' + ",\n".join(lines) + "]}"
    with pytest.raises(api.InputError, match="the key `type` is given twice") as refusal:
        library.read_dag(text.encode())
    span = refusal.value.span
    assert span.line == 2102 and span.text[span.column - 1 :].startswith('"type": "i32"')


def test_a_file_with_no_repeated_key_is_decoded_once(library, monkeypatch):
    monkeypatch.delattr(read, "parse_json")
    carry = node("c", "uaddo", "x", "x", type=["i32", "i1"], flags=[])
    mem = {"addrspace": 0, "volatile": False}
    nodes = [node("x", "arg", divergent=False), carry, node("s", "store", "x", "x", mem=mem) | {"type": []}]
    file = {"nodes": nodes, "roots": ["c:1"], "root_names": [], "mode": {"ieee": True}, "void": False}
    assert library.read_dag(file).dag.roots == {"c:1": (1, 1)}


def test_the_builder_needs_a_root_or_an_effect(library):
    b = library.builder()
    x = b.arg("x", "i32")
    with pytest.raises(api.InputError, match="no `roots` and no effect"):
        b.dag()
    with pytest.raises(api.InputError, match="`ieee` of the mode must be true or false"):
        b.dag(x, ieee="false")
    _, carry = b.results("uaddo", x, x, types=["i32", "i1"], id="sum")
    with pytest.raises(api.InputError, match="two different roots would be called `sum:1`"):
        b.dag(carry, b.arg("sum:1", "i32"))
    b.store(x, x, addrspace=3)
    assert b.dag().effects


@pytest.mark.parametrize(
    ("attributes", "keys", "message"),
    [
        ({}, {}, "no `roots` and no effect"),
        ({"roots": "x"}, {}, "`roots` must be a list"),
        ({"roots": ["x"]}, {"chain": []}, "gives its `chain` as edges"),
    ],
)
def test_a_graph(library, attributes, keys, message):
    graph = networkx.DiGraph(**attributes)
    graph.add_node("x", op="arg", type="i32", **keys)
    with pytest.raises(api.InputError, match=message):
        library.dag_from_networkx(graph)


def test_a_dump_that_only_reads_a_register(library):
    lines = ["t0: ch = EntryToken", "t1: i32,ch = CopyFromReg t0, Register:i32 %0", "t2: ch = ENDPGM t1:1"]
    with pytest.raises(api.InputError, match="nothing to select"):
        library.read_dag("\n".join(lines).encode())


def test_a_function_that_does_nothing_is_read_back(library):
    pytest.importorskip("llvmlite")
    dag = library.read_dag(b"define void @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret void\n}").dag
    assert json.loads(text := api.dag_to_json(dag))["void"] is True
    assert library.read_dag(text.encode()).dag == dag == library.dag_from_networkx(api.to_networkx(dag))
