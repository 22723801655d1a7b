"""The input formats and options of `select`."""

from pathlib import Path

import pytest

from patsel.cli import run
from patsel.dag import inputs, limits
from patsel.dag.dump import log

LOG = "t0: ch = EntryToken\nt1: i32,ch = CopyFromReg t0, Register:i32 %0\nt2: i32 = add t1, t1\n"


def test_a_large_file_is_refused_unread(patsel, tmp_path):
    with open(tmp_path / "big.json", "wb") as file:
        file.truncate(100 * limits.MAX_BYTES)
    code, _, told = patsel("select big.json")
    assert code == 2 and "big.json:1:1: error: this DAG is too large: the limit is 250,000,000 bytes" in told


@pytest.mark.parametrize(
    ("module", "limit", "what"),
    [
        (log, "MAX_NODES", "nodes"),
        (log, "MAX_OPERANDS", "operands"),
        (inputs, "MAX_MARKS", "lines"),
    ],
)
def test_llvms_text_is_counted_before_it_is_parsed(patsel, monkeypatch, module, limit, what):
    monkeypatch.setattr(module, limit, 2)
    code, _, told = patsel("select dag.txt", dag_txt=LOG.replace("add", "<"))
    assert code == 2 and f"the limit is 2 {what}" in told


def test_an_empty_input_is_not_taken_for_json(patsel):
    code, _, told = patsel("select dag.txt", dag_txt="\n")
    assert code == 2 and "the input is empty" in told


def test_a_tablegen_dag_may_start_with_comments(patsel):
    assert patsel("select dag.txt", dag_txt="// A sum.\r\n/* Of\ntwo. */ (add i32:$x, 5)")[0] == 0


def test_a_long_line_takes_linear_time(patsel):
    code, _, told = patsel("select dag.txt", dag_txt=LOG + "t3: i32 = add" + " t1," * 100_000 + " t1")
    assert code == 2 and "is given 100001" in told


def test_paths_may_have_spaces(tmp_path, capfd):
    (directory := tmp_path / "my rules é").mkdir()
    (directory / "a rule.td").write_text(
        'include "AMDGPU.td"\ndef Add : GCNPat<(add i32:$a, i32:$b), (S_ADD_I32 $a, $b)>;'
    )
    (dag := directory / "a dag.txt").write_text(LOG)
    assert run(["select", str(dag), "-p", str(directory), "-o", str(directory / "the code")]) == 0
    assert "S_ADD_I32 $t1, $t1" in (directory / "the code").read_text()


def test_rules_that_are_left_out_are_listed_by_shape_and_line(patsel):
    rules = """
def odd : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return isOdd(N); }]>;
def : GCNPat<(add i32:$a, i32:$b), (S_ADD_I32 $a, $b)>;
foreach i = [S_ADD_U32, S_OR_B32] in def : GCNPat<(odd i32:$a, i32:$b), (i $a, $b)>;
def Wide : GCNPat<(odd i64:$a, i64:$b), (S_OR_B64 $a, $b)>;
def Deep : GCNPat<(odd (not i32:$a), i32:$b), (S_OR_B32 $a, $b)>;
"""
    code, _, told = patsel("select dag.txt -p r.td --no-verify", r_td=rules, dag_txt=LOG)
    assert code == 0 and told.count("left out") == 1 and told.startswith("r.td:5:")


def test_select_warns_of_no_rule_that_could_not_have_won(patsel):
    rules = """
def odd : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return isOdd(N); }]>;
let AddedComplexity = 5 in def : GCNPat<(add i32:$a, i32:$b), (V_ADD_U32_e64 $a, $b)>;
def Outranked : GCNPat<(odd i32:$a, i32:$b), (V_OR_B32_e64 $a, $b)>;
let AddedComplexity = 9 in {
  let OtherPredicates = [isGFX11Plus] in def Newer : GCNPat<(odd i32:$a, i32:$b), (V_AND_B32_e64 $a, $b)>;
  def Folded : GCNPat<(odd i32:$a, (i32 imm:$b)), (V_XOR_B32_e64 $a, $b)>;
}
def Dead : GCNPat<(xor imm:$a, i32:$b), (V_XOR_B32_e64 $b, $a)>;
"""
    Path("dag.txt").write_text("(add i32:$x, i32:$y)")
    assert patsel("select dag.txt -p r.td --no-verify --mcpu gfx900", r_td=rules)[::2] == (0, "")
    told = patsel("select dag.txt -p r.td --no-verify --mcpu gfx1100")[2]
    assert told.count("warning") == 1 and "left out Newer" in told
    Path("dag.txt").write_text("(xor i32:$x, 5)")
    assert "can never match" in patsel("select dag.txt -p r.td --no-verify")[2]
