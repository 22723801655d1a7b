"""The input formats and options of `select`."""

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
