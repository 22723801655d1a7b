"""Every field of every record, against llvm-tblgen."""

import pytest

from oracles.tblgen_records import Refusal, differences, tblgen_json
from oracles.tools import llvm_includes, tool
from patsel.diagnostics import InputError
from patsel.gc_pause import paused_gc
from patsel.tablegen import dump_json, load
from tests.tablegen.helpers import HERE, read

FILES = sorted((HERE / "language").glob("*.td"))


def oracle(file, include_dirs=()):
    dump = tblgen_json(tool("llvm-tblgen-22"), file, include_dirs)
    assert not isinstance(dump, Refusal), dump
    return dump


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_feature(file):
    assert differences(load([file]), oracle(file)) == []


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_order_of_reading_makes_no_difference(file):
    records = read(f'include "{file.name}"', include_dirs=[file.parent])
    for record in reversed(list(records)):
        for field in reversed(list(record.fields())):
            record.reduced(field)
    assert differences(records, oracle(file)) == []


def test_generic_target_with_all_intrinsics():
    includes = llvm_includes(22)
    file = includes / "llvm/Target/Target.td"
    with paused_gc():
        records = load([file], include_dirs=[includes])
        assert len(records.derived("Intrinsic")) > 10_000
        assert differences(records, oracle(file, [includes])) == []


def test_json_is_the_same_to_the_letter_without_anonymous_values(tmp_path):
    file = tmp_path / "plain.td"
    file.write_text(
        "class A<int n> { int x = n; }\nmulticlass M { def _a : A<1>; }\ndefm X : M;\ndef : A<2>;"
    )
    assert dump_json(load([file])) == oracle(file)


@pytest.mark.parametrize(
    "ours",
    [
        "class A<int n> { int x = n; } def : A<1>; def X { A a = A<3>; }",
        "class A<int n> { int x = n; } def : A<4>; def X { A a = A<2>; }",
        "class A<int n> { int x = n; } /* def : A<1>; */ def X { A a = A<2>; }",
        "class A<int n> { int x = n; } def : A<1>; def Y { A a = A<2>; }",
    ],
)
def test_comparison_notices_a_difference(tmp_path, ours):
    file = tmp_path / "file.td"
    file.write_text("class A<int n> { int x = n; } def : A<1>; def X { A a = A<2>; }")
    theirs = oracle(file)
    file.write_text(ours)
    assert differences(load([file]), theirs)


def test_spellings_of_llvm_9():
    records = read("""
        class Node; def other; def true; def if;
        defvar n = "a" ## "b";
        multiclass M<Node op> {
          def _m { dag d = !setop((if true, if), !getop((op))); code c = !cast<code>(n); }
        }
        defm X : M<other>;
    """)
    assert str(records.get("X_m")["d"]) == "(other true, if)"
    assert records.get("X_m")["c"] == "ab"


def test_only_old_trees_may_give_a_multiclass_a_record_of_another_class():
    text = "class A; class B; def b : B; multiclass M<A a> { def _x; } def iPTRAny; {} defm X : M<b>;"
    assert "X_x" in [record.name for record in read(text.replace("{}", ""))]
    with pytest.raises(InputError, match="needs type 'A'"):
        read(text.replace("{}", "def i64x8;"))
