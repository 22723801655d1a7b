"""Layout, the decision tree, and what Jupyter shows."""

import itertools
import json
import re
import subprocess
from xml.etree import ElementTree

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.tools import ROOT, tool
from patsel import api
from patsel.report import graphs, svg
from patsel.report.picture import Box, Link, Picture
from tests.report.conftest import HOSTILE, SHOWN

_SVG = "{http://www.w3.org/2000/svg}"


def drawings(value):
    found = re.findall("<svg.*?</svg>", value._repr_html_())
    return [[text.text for text in ElementTree.fromstring(each).iter(f"{_SVG}text")] for each in found]


@given(
    st.lists(st.tuples(st.text(max_size=60), st.lists(st.integers(0, 99), max_size=3)), max_size=14),
    st.booleans(),
)
def test_boxes_never_overlap_or_leave_the_drawing(nodes, roots_on_top):
    picture = Picture("any", roots_on_top=roots_on_top)
    for index, (text, operands) in enumerate(nodes):
        picture.boxes[index] = Box((text,))
        picture.links += [Link(index, each % index) for each in operands if index]
    root = ElementTree.fromstring(svg.draw(picture))
    left, _, width, height = map(float, root.get("viewBox").split())
    boxes = [[float(r.get(key)) for key in ("x", "y", "width", "height")] for r in root.iter(f"{_SVG}rect")]
    assert len(boxes) == len(nodes)
    assert all(left <= x <= left + width - w and 0 <= y <= height - h for x, y, w, h in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert any(one[k] + one[k + 2] <= other[k] for one, other in ((a, b), (b, a)) for k in (0, 1))


def test_a_pattern_has_one_box_for_a_name():
    picture = graphs.pattern("source", "(or (Frag<and, Pair<1>> $x, imm:$k):$n, (f), $x)")
    edges = [(picture.boxes[link.start].lines[0], picture.boxes[link.end].lines[0]) for link in picture.links]
    inner = "Frag<and, Pair<1>>"
    assert edges == [("or", inner), (inner, "$x"), (inner, "imm:$k"), ("or", "f"), ("or", "$x")]
    assert len(picture.boxes) == 5


def test_public_values_draw_themselves(patterns, report, verdicts):
    sides = [["and", "$a", "$b"], ["V_AND_B32_e64", "$a", "$b"]]
    assert drawings(verdicts["Good"].rule) == drawings(verdicts["Good"]) == sides
    assert sides in map(drawings, patterns.rule_set.entries)
    low = verdicts["LowBits"]
    assert drawings(low) == drawings(low.counterexample) == drawings(report)[:2]
    assert {"%0 = V_BFE_U32_e64 $x, 0, $w", "0x00000020"} <= set(drawings(low)[1])
    read = patterns.read_dag(api.Expression("(and i32:$p, $q)"), uniform=["q"])
    assert drawings(read) == drawings(read.dag) == [["t0: i32", "and", "p: i32", "q: i32", "uniform"]]
    assert drawings(patterns.select(read)) == [["%0 = V_AND_B32_e64 $p, $q", "Good", "$p", "$q"]]


def test_hostile_text_stays_text_in_a_notebook(hostile):
    for value in (hostile, *hostile.rules, hostile.rules[0].rule):
        html = value._repr_html_()
        assert "&lt;img" in html and html.startswith('<div class="tex2jax_ignore')
        assert not re.search("<img|</script|\x00|\x1b|\udc80", html)


def test_a_large_dag_is_not_drawn(patterns):
    nodes = [{"id": f"a{n}", "op": "arg", "type": "i32"} for n in range(1000)]
    assert "1,000 boxes" in patterns.read_dag({"nodes": nodes, "void": True})._repr_html_()


def graphviz(text, format):
    return subprocess.run(
        [tool("dot"), f"-T{format}"], input=text.encode(), capture_output=True, check=True
    ).stdout


def test_hostile_text_stays_text_in_dot():
    picture = Picture(HOSTILE, {0: Box((HOSTILE,)), 1: Box(("b",))}, [Link(0, 1, HOSTILE)])
    laid_out = json.loads(graphviz(picture.dot(), "json"))
    for part in (laid_out["objects"][0], laid_out["edges"][0]):
        assert [step["text"] for step in part["_ldraw_"] if step["op"] == "T"] == [SHOWN]


def tree(patterns, opcode=None):
    read = json.loads(graphviz(patterns.decision_tree(opcode).dot(), "dot_json"))
    labels = [node["label"].split("\\n") for node in read["objects"]]
    return labels, networkx.DiGraph((edge["tail"], edge["head"], edge) for edge in read["edges"])


def test_the_tree_leads_to_each_rule_through_its_tests(patterns):
    labels, graph = tree(patterns)
    assert [node for node, degree in graph.in_degree if not degree] == [0]
    ends = {labels[node][-1]: node for node, degree in graph.out_degree if not degree}
    rules = ("Good", "LowBits", "Lacking", "OnTrust", "Narrow")
    assert set(ends) == {*(f"by {name}" for name in rules), "no rule can match"}
    way = networkx.shortest_path(graph, 0, ends["by LowBits"])
    assert graph.edges[way[0], way[1]]["label"] == "srl"
    tests = {line for node in way for line in labels[node]}
    assert {"N.0 is `shl`", "N.1.0 is 32", "N.0.1.1 == N.1.1", "type of N is i32", "V_BFE_U32_e64"} <= tests
    # The rule for any operand is tried when the one for a 1 fails.
    assert graph.edges[networkx.shortest_path(graph, 0, ends["by Lacking"])[-2:]]["label"] == "else"


def test_the_tree_of_one_opcode(patterns):
    assert tree(patterns, "and")[0] == [["N is `and`", "type of N is i32"], ["V_AND_B32_e64", "by Good"]]
    assert patterns.decision_tree("ISD::AND").dot() == patterns.decision_tree("and").dot()
    assert "address_space(N)" in patterns.decision_tree("store").svg()
    for opcode, message in (("mul", "no rule has `mul` at its root"), ("srll", "did you mean `srl`")):
        with pytest.raises(api.InputError, match=message):
            patterns.decision_tree(opcode)


def test_the_tree_names_every_rule_of_a_file_with_guards_and_complex_patterns():
    patterns = api.load(ROOT / "patterns/local-memory.td")
    named = set(re.findall(r'by ([^"]+)"', patterns.decision_tree().dot()))
    assert named == {patterns.rule_set.rules[entry.rule].name for entry in patterns.rule_set.entries}
