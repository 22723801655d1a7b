"""What the rest of patsel sees of a record."""

import gc

import pytest

from patsel.diagnostics import InputError
from patsel.gc_pause import paused_gc
from patsel.tablegen import BitRef, Bits, Code, Dag, dump_json
from tests.tablegen.helpers import read, read_lazily

TEXT = """\
class Base { int cost = 1; }
class Rule<dag d> : Base { dag source = d; code guard = [{ return true; }]; }
def op;
multiclass Inner {
  def _r : Rule<!con((op:$top 1:$a), (op $b))>;
}
multiclass Outer { defm _in : Inner; }
let cost = 5 in
defm X : Outer;
def : Base;
"""


def place(span):
    return span.line, span.column


def test_record():
    records = read(TEXT)
    assert [(record.name, record.index, record.anonymous) for record in records] == [
        ("op", 0, False),
        ("X_in_r", 1, False),
        ("anonymous_0", 2, True),
    ]
    rule = records.get("X_in_r")
    assert (rule.classes, list(rule.fields())) == (("Base", "Rule"), ["cost", "source", "guard"])
    assert rule.is_a("Base") and not rule.is_a("Inner") and rule.has("cost") and not rule.has("size")
    assert records.derived("Base") == list(records)[1:] and records.derived("Absent") == []
    assert records.has_class("Rule") and not records.has_class("Inner") and records.get("Rule") is None
    with pytest.raises(InputError, match="'X_in_r' has no field 'size'"):
        rule["size"]


def test_places():
    rule = read(TEXT).get("X_in_r")
    assert (rule.span.file, place(rule.span), rule.span.text) == ("<stdin>", (5, 7), TEXT.split("\n")[4])
    assert [place(span) for span in rule.instantiated_at] == [(7, 31), (9, 10)]
    assert place(rule.field_span("cost")) == (8, 5)
    assert place(rule["source"].span) == (5, 22)
    assert isinstance(rule["guard"], Code) and place(rule["guard"].span) == (2, 59)


def test_dag():
    records = read(TEXT)
    dag = records.get("X_in_r")["source"]
    assert isinstance(dag, Dag)
    assert (dag.operator, dag.name, dag.args, dag.names) == (records.get("op"), "top", (1, None), ("a", "b"))


def test_bits():
    record = read("def X { bits<2> r; bits<4> Inst; bits<3> n = -1; let Inst{2-0} = {r, 1}; }").get("X")
    assert isinstance(record["n"], Bits) and (record["n"].width, record["n"].to_int()) == (3, 7)
    assert record["Inst"].to_int() is None
    assert record["Inst"].bits == (1, BitRef("r", 0), BitRef("r", 1), None)


def test_unresolved_field_is_never_handed_out():
    record = read("def X { int u; field int v = !add(u, 1); }").get("X")
    with pytest.raises(InputError, match=r"can't be resolved: !add\(u, 1\)"):
        record["v"]


def test_derived_finds_values_that_no_one_has_read(tmp_path):
    text = """
        class Rule<int n> { int cost = n; }
        class Group<int n> { list<Rule> rules = [Rule<n>]; }
        class Holder<int n> { Group group = Group<n>; }
        defvar constant = Rule<1>;
        multiclass M<int n> { defvar unused = Rule<!add(n, 1)>; def _h : Holder<n>; }
        defm X : M<2>;
        def Named : Rule<9>;
    """
    records = read_lazily(tmp_path, text)
    assert [rule.name for rule in records.defs("Rule")] == ["Named"]
    assert sorted(rule["cost"] for rule in records.derived("Rule")) == [1, 2, 9]


def test_dump_is_collected_and_not_printed(capsys):
    records = read('class A<int n> { dump "n = " # n; }\ndef : A<1>;\ndump "top";')
    assert [message.split("\n")[0] for message in records.messages] == [
        "<stdin>:1:18: note: n = 1",
        "<stdin>:3:1: note: top",
    ]
    assert capsys.readouterr() == ("", "")


def test_json_of_one_class():
    dump = dump_json(read(TEXT), "Rule")
    assert list(dump) == ["!instanceof", "!tablegen_json_version", "X_in_r"]
    assert dump["!instanceof"] == {"Base": ["X_in_r"], "Rule": ["X_in_r"]}


def test_paused_gc_nests():
    with paused_gc():
        read(TEXT)
        assert not gc.isenabled()
    assert gc.isenabled()


def test_a_repeated_parent_follows_what_its_names_mean_at_each_def():
    records = read("""
        class Plain { int n = 1; } class Other { int n = 2; } class Take<int v> { int got = v; }
        def A : Plain, Take<n>;
        def B : Other, Take<n>;
        def One : Plain;
        class Of<Plain p> { int got = p.n; }
        defvar x = One;
        def C : Of<x>;
        def x : Plain { let n = 3; }
        def D : Of<x>;
        foreach i = [4] in def E : Take<i>;
        foreach i = [5] in def F : Take<i>;
        class Late;
        def G : Late;
        class Late { int got = 6; }
        def H : Late;
    """)
    assert [records.get(name)["got"] for name in "ABCDEFH"] == [1, 2, 1, 3, 4, 5, 6]


def test_a_repeated_parent_keeps_the_place_of_its_dag_and_its_code():
    records = read(
        "def op; class C<dag d> { dag D = d; } class T<code c> { code Text = c; }\n"
        "def A : C<(op)>; def B : T<[{ }]>;\n"
        "def X : C<(op)>; def Y : T<[{ }]>;"
    )
    assert [records.get(name)["D"].span.line for name in "AX"] == [2, 3]
    assert [records.get(name)["Text"].span.line for name in "BY"] == [2, 3]
