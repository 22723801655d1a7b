"""Language features that only LLVM's main has.

No packaged llvm-tblgen supports them, so each case is paired with an equivalent that LLVM 22 accepts.
"""

import pytest

from oracles.tblgen_records import differences
from patsel.tablegen import load
from tests.tablegen.helpers import read, refusal
from tests.tablegen.test_language import oracle

HEAD = """
def op;
class Item<string n, int w> { string name = n; int weight = w; }
def P : Item<"pear", 2>; def F : Item<"Fig", -1>; def A : Item<"apple", 2>;
class Base<int n = 1> { list<int> l = [n]; string s = "b" # n; dag d = (op n:$n); list<int> u = ?;
  bits<4> b = 0; }
"""

PAIRS = {
    "sort is stable": ("def X { list<Item> v = !sort(i, [P, F, A], i.weight); }", "[F, P, A]"),
    "sort goes by bytes": ("def X { list<Item> v = !sort(i, [P, A, F], i.name); }", "[F, A, P]"),
    "sort of nothing": ("def X { list<int> v = !sort(i, []<int>, i); }", "[]"),
    "sort in a class": (
        "class C<list<int> l, int k> { list<int> v = !sort(i, l, !mul(i, k)); } def X : C<[1, 10, 9], -1>;",
        "class C { list<int> v = [10, 9, 1]; } def X : C;",
    ),
    "switch": (
        'class C<int k> { string v = !switch(k, 1: "a", 0b10: "b", 1: "c", "z"); }'
        "def X : C<1>; def Y : C<2>; def Z : C<3>;",
        'class C<string k> { string v = k; } def X : C<"a">; def Y : C<"b">; def Z : C<"z">;',
    ),
    "switch on records": ("def X { list<int> v = !switch(A, P: [1], F: [], []); }", "[]"),
    "switch leaves other arms alone": (
        'class C<string k> { int v = !switch(k, "a": 1, !div(1, !sub(!size(k), 1))); } def X : C<"a">;',
        "class C { int v = 1; } def X : C;",
    ),
    "append down a hierarchy": (
        "class M<int k> : Base<!add(k, 1)> { let append l = [k]; let prepend s = !cast<string>(k); }"
        "def X : M<5> { let prepend l = [0]; let append d = (op 7); let append u = [3]; }",
        'class M : Base<6>; def X : M { let l = [0, 6, 5]; let s = "5b6";'
        " let d = (op 6:$n, 7); let u = [3]; }",
    ),
    "append around defs and defms": (
        "multiclass M<int k> { let append l = [k] in def _a : Base<k>; }"
        "multiclass N<int k> { let prepend l = [k] in defm _b : M<!add(k, 1)>; }"
        "let append l = [8] in let append l = [9], append u = [4] in defm X : N<2>;",
        "def X_b_a : Base<3> { let l = [2, 3, 3, 8, 9]; let u = [4]; }",
    ),
    "a let around two multiclasses adds at each step": (
        'let append s = "+" in { multiclass M { def _a : Base; } multiclass N { defm _b : M; }'
        " multiclass O { defm _c : N; } } defm X : O;",
        'def X_c_b_a : Base { let s = "b1+++"; }',
    ),
    "a field named append": (
        "class C { list<int> append = [1]; } def X : C { let append = [2]; let append append = [3]; }",
        "class C { list<int> append = [2, 3]; } def X : C;",
    ),
    "bits of an outer let": ("let b{2...1} = 2 in def X : Base;", "let b<2...1> = 2 in def X : Base;"),
}


@pytest.mark.parametrize(("new", "old"), PAIRS.values(), ids=PAIRS)
def test_a_new_form_means_what_its_old_spelling_does(tmp_path, new, old):
    file = tmp_path / "file.td"
    file.write_text(HEAD + (old if "def" in old else f"{new.partition('=')[0]}= {old}; }}"))
    expected = oracle(file)
    file.write_text(HEAD + new)
    assert differences(load([file]), expected) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("defvar v = !sort(i, [P], i);", "a number or a string as its key"),
        ("defvar v = !sort(i, (op), 1);", "needs list"),
        ("defvar v = !switch(1, 1: 2);", "needs a default"),
        ("defvar v = !switch(1, 2);", "at least one"),
        ('defvar v = !switch(1, "a": 2, 3);', "key of type"),
        ('defvar v = !switch(1, 1: 2, "a");', "mixes the types"),
        ("defvar v = !switch(1, 1: 2, (", "expected"),
        ("def X : Base { let append b = 1; }", "no list, string or dag"),
        ("def X : Base { let append b{0} = 1; }", "some bits"),
        ("def X : Base { let prepend d = (P); }", "different operators"),
    ],
)
def test_mistakes_are_named(text, cause):
    assert cause in refusal(HEAD + text).message


def test_a_value_that_stays_open_is_shown():
    record = read("def X { field list<int> a = ?; field list<int> v = !sort(i, a, i); }").get("X")
    assert record.reduced("v").text == "!sort(i, a, i)"
