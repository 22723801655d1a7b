import html
import json
import re

from oracles.matchers import encode, load_node, node, read, store_node, uniform
from patsel.report.selection import as_dot, as_text
from tests.matcher.toy import toy


def _selected(name):
    nodes = [*uniform(name, "y"), load_node("v", name), node("r", "add", "y", "v"), store_node("s", "r", "y")]
    dag = read(toy(), encode(nodes, ["r"]))
    return dag, toy().select(dag)


def test_text():
    assert as_text(*_selected("x")).splitlines() == [
        "%0 = ADDM $y, $x  ; AddLoaded: r v",
        "SW %0, $y, 0      ; StoreWord: s",
        "; root r = %0",
    ]


def test_names_stay_text_in_a_drawing():
    name = 'a"]; é &lt; \\N \\'
    drawing = as_dot(*_selected(name))
    quoted = re.compile(r'"(?:[^"\\]|\\.)*"')
    lines = {
        line for label in quoted.findall(drawing) for line in html.unescape(json.loads(label)).split("\n")
    }
    assert {f"{name}: i32", "AddLoaded", "SW %0, $y, 0"} <= lines
    assert quoted.sub("", drawing) == quoted.sub("", as_dot(*_selected("x")))
