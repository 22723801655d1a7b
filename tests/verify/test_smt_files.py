import z3

from patsel import api
from patsel.cli import run

RULES = """include "AMDGPU.td"
def Right : GCNPat<(xor i32:$x, (xor i32:$x, i32:$y)), (S_OR_B32 $y, $y)>;
def "é" : GCNPat<(sub i32:$x, i32:$y), (S_ADD_I32 $x, $y)>;
def Free : GCNPat<(i64 (anyext i32:$x)), (REG_SEQUENCE SReg_64, $x, sub0, $x, sub1)>;
def "../odd\\n(name" : GCNPat<(fadd f32:$x, f32:$y), (V_ADD_F32_e64 0, $y, 0, $x)>;
"""


def test_z3_gives_each_file_the_status_of_its_verdict(tmp_path):
    (tmp_path / "a.td").write_text(RULES)
    api.load(tmp_path / "a.td").verify(hints=False)  # A cached verdict has its files too.
    assert run(["verify", str(tmp_path / "a.td"), "--emit-smt", str(tmp_path / "smt")]) == 1
    answers = {}
    for file in (tmp_path / "smt").iterdir():
        solver = z3.Solver()
        solver.from_string(text := file.read_text())
        answer = str(solver.check())
        assert f":status {answer})" in text
        answers.setdefault(file.name.partition("-")[0], set()).add(answer)
    assert answers == {"Right": {"unsat"}, "rule": {"sat"}, "Free": {"unsat"}, "odd": {"unsat"}}
