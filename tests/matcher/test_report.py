import subprocess
from xml.etree import ElementTree

from patsel.report.selection import dot, text
from tests.matcher.targets import encode, load_node, node, read, store_node, toy, uniform
from tests.tools import tool


def _selected(name):
    nodes = [*uniform(name, "y"), load_node("v", name), node("r", "add", "y", "v"), store_node("s", "r", "y")]
    dag = read(toy(), encode(nodes, ["r"]))
    return dag, toy().select(dag)


def test_text():
    assert text(*_selected("x")).splitlines() == [
        "%0 = ADDM $y, $x  ; AddLoaded: r v",
        "SW %0, $y, 0      ; StoreWord: s",
        "; root r = %0",
    ]


def test_names_stay_text_in_a_drawing():
    name = 'a"]; é &lt; \\N \\'
    drawn = subprocess.run(
        [tool("dot"), "-Tsvg"], input=dot(*_selected(name)).encode(), capture_output=True, check=True
    )
    labels = [each.text for each in ElementTree.fromstring(drawn.stdout).findall(".//{*}text")]
    assert {f"{name}: i32", "AddLoaded", "SW %0, $y, 0"} <= set(labels)
