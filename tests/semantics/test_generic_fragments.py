"""Each generic fragment, as the meaning of an instruction that a rule selects for that fragment."""

import re

import pytest

from oracles.tools import llvm_includes
from patsel import api
from patsel.files import LIBRARY
from patsel.frontend.load import load_records
from tests.verify.helpers import TOY, verdicts

HEAD = (
    TOY.replace("[i32, i16]", "[i32, i64, f32, f64, v4i32]")
    + 'def : LittleEndian; def : OrderingPass<"Fences">;'
)
# By a fragment's name: its result's type, or "" for none, and its operands.
SHAPES = {
    r"vnot": ("v4i32", "v4i32"),
    r"not|ineg": ("i32", "i32"),
    r"or_disjoint|(add|xor)_like|set(eq|ne|u?[lg][te])": ("i32", "i32 i32"),
    r"zanyext|zext_nneg|sext_like": ("i64", "i32"),
    r"undef_or_freeze_undef": ("i32", ""),
    r"set(o.*|uo|ueq|une)": ("i32", "f32 f32"),
    r"any_fsetccs?": ("i32", "f32 f32 SETOLT"),
    r"any_f(add|sub|mul|div|m(in|ax)(num|imum))|f(add|sub|mul)_contract": ("f32", "f32 f32"),
    r"any_fma": ("f32", "f32 f32 f32"),
    r"any_fldexp": ("f32", "f32 i32"),
    r"any_f(sqrt|rint|nearbyint|ceil|floor|round|roundeven|trunc)": ("f32", "f32"),
    r"any_fpround": ("f32", "f64"),
    r"any_fpextend": ("f64", "f32"),
    r"any_fp_to_.*": ("i32", "f32"),
    r"any_.*_to_fp": ("f32", "i32"),
    r"[sz]?extloadvi(8|16)": ("v4i32", "i32"),
    r"truncstorevi(8|16)": ("", "v4i32 i32"),
    r"(simple_|(aligned)?nontemporal)?load|[sz]?extloadi(1|8|16|32)": ("i64", "i32"),
    r"atomic_load_(a?[sz]?ext_(8|16)|nonext_64)": ("i64", "i32"),
    r"(simple_|((un)?aligned)?nontemporal)?store|truncstorei(1|8|16|32)|atomic_store_(8|64)": ("", "i64 i32"),
    r"atomic_(swap|load_(add|nand|umax))_i(8|64)_(monotonic|seq_cst)": ("i64", "i32 i64"),
    r"atomic_cmp_swap_i64_acq_rel": ("i64", "i32 i64 i64"),
}


def described(name, result, operands):
    inputs = [each for each in operands.split() if not each.startswith("SET")]
    typed = ", ".join(
        each if each.startswith("SET") else f"{each}:$x{n}" for n, each in enumerate(operands.split())
    )
    registers = ", ".join(f"GPR:$x{n}" for n in range(len(inputs)))
    head = f"(DO_{name} {', '.join(f'{each}:$x{n}' for n, each in enumerate(inputs))})"
    applied = f"({result} ({name} {typed}))" if result else f"({name} {typed})"
    return f"""
    def DO_{name} : Op<(ins {registers})> {{
      let OutOperandList = (outs {"GPR:$d" * bool(result)});
      let hasSideEffects = ?;
    }}
    def : Meaning<{head}, {applied}>;
    def Rule_{name} : Pat<{applied}, {head}>;
    """


@pytest.mark.parametrize("prelude", ["patsel's", "LLVM's"])
def test_a_fragment_means_what_it_matches(tmp_path, prelude):
    includes = [llvm_includes(22)] * (prelude == "LLVM's")
    (file := tmp_path / "rules.td").write_text(HEAD)
    records = load_records(file, include_dirs=includes, library=[LIBRARY, LIBRARY / "prelude"])
    every = [each.name for each in records.derived("PatFrags")]
    if includes:  # To save time, try only one of each large family again.
        every = [
            name
            for name in every
            if not re.match("any_(?!fadd|fsetcc)|set(?!eq)|atomic_(?!load_a.ext)", name)
        ]
    names = {name: shape for name in every for key, shape in SHAPES.items() if re.fullmatch(key, name)}
    file.write_text(HEAD + "".join(described(name, *shape) for name, shape in names.items()))
    report = api.load(file, include_dirs=includes).verify(jobs=1, hints=False)
    found = [each for each in report.rules if each.rule.name.startswith("Rule_")]
    assert not [(each.rule.name, each.reason) for each in found if each.status != "proved"]
    assert len(found) == len(names) > 40


def test_a_flag_in_a_meaning_leaves_the_other_values_open(tmp_path):
    text = """
    def JOIN : Op2;
    def : Meaning<(JOIN i32:$a, i32:$b), (or_disjoint $a, $b)>;
    def Overlapping : Pat<(i32 (or GPR:$a, GPR:$b)), (JOIN $a, $b)>;
    """
    assert verdicts(tmp_path, text, TOY)["Overlapping"].status == "refuted"
