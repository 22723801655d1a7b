import functools

import pytest

from patsel import api
from patsel.verify.workers import Workers, deciding_with
from tests.verify import faults
from tests.verify.helpers import TOY, verdicts

SHIFT_PAIR = """
def Pair : GCNPat<(srl (shl_oneuse i32:$x, (sub 32, i32:$w)), (sub 32, i32:$w)),
                  (V_BFE_U32_e64 $x, (i32 0), $w)>;
"""
EASY = "def Easy : GCNPat<(sub i32:$x, (not i32:$y)), (V_ADD3_U32_e64 $x, $y, (i32 1))>;\n"


def test_a_counterexample_is_small_and_shows_every_step(tmp_path):
    found = verdicts(tmp_path, SHIFT_PAIR)["Pair"].counterexample
    assert found.inputs == {"x": "0x00000001", "w": "0x00000020"}
    assert (found.source, found.result, found.state) == ("0x00000001", "0x00000000", {})
    assert [(step.op, int(step.value, 16)) for step in found.source_steps] == [
        ("sub", 0),
        ("shl", 1),
        ("sub", 0),
        ("srl", 1),
    ]
    assert [(step.op, step.operands) for step in found.result_steps] == [("V_BFE_U32_e64", ("$x", "0", "$w"))]


def test_a_counterexample_names_the_upper_bits_and_the_lane_that_it_needs(tmp_path):
    found = verdicts(
        tmp_path,
        """def Upper : GCNPat<(i32 (zext i16:$x)), (COPY $x)>;
           def Lane : GCNPat<(i1 (and i1:$a, i1:$b)), (S_AND_B32 $a, $b)>;""",
    )
    assert found["Upper"].counterexample.state == {"$x[31:16]": "0x0001"}
    assert int(found["Lane"].counterexample.state["lane index"], 16) >= 32
    assert "wave64" in found["Lane"].counterexample.machine


def test_an_operand_that_a_meaning_ignores_is_never_taken_for_harmless(tmp_path):
    found = verdicts(
        tmp_path,
        """def V_XOR_B32_e64 : Op<(ins GPR:$src0, GPR:$src1, i32imm:$surprise)>;
           def Zero : Pat<(xor i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y, 0)>;
           def One : Pat<(xor i32:$x, (not i32:$y)), (V_XOR_B32_e64 $x, $y, 1)>;""",
        head=TOY.replace("def Toy :", "def AMDGPU :"),
    )
    assert found["Zero"].status == "proved"
    assert (found["One"].status, found["One"].reason) == (
        "unsupported",
        "V_XOR_B32_e64 has no meaning for its operand `surprise`",
    )


def test_a_rule_must_hold_for_all_that_a_meaning_leaves_open(tmp_path):
    found = verdicts(
        tmp_path,
        """def SLL : Op2; def DIV : Op2; def ADDH : Op2;
           def : Meaning<(SLL i32:$a, i32:$b), (shl $a, $b)>;
           def : Meaning<(DIV i32:$a, i32:$b), (udiv $a, $b)>;
           def : Meaning<(ADDH i16:$a, i16:$b), (i16 (add $a, $b))>;
           def Shift : Pat<(shl i32:$x, i32:$n), (SLL $x, $n)>;
           def Poison : Pat<(select (i32 (setcc i32:$n, (i32 32), SETULT)), (shl i32:$x, i32:$n), (i32 0)),
                            (SLL $x, $n)>;
           def Divide : Pat<(udiv i32:$x, i32:$y), (DIV $x, $y)>;
           def Traps : Pat<(i32 (and (udiv i32:$y, (or i32:$y, 1)), 0)), (DIV (i32 0), $y)>;
           def Half : Pat<(add i16:$x, i16:$y), (ADDH $x, $y)>;
           def Whole : Pat<(i32 (zext (add i16:$x, i16:$y))), (ADDH $x, $y)>;""",
        head=TOY,
    )
    assert {name: verdict.status for name, verdict in found.items()} == {
        "Shift": "proved",
        "Poison": "refuted",
        "Divide": "proved",
        "Traps": "refuted",
        "Half": "proved",
        "Whole": "refuted",
    }
    assert found["Traps"].reason == "the result has undefined behaviour"


def test_a_node_of_ones_own_takes_its_meaning_from_a_record(tmp_path):
    found = verdicts(
        tmp_path,
        """def andn : SDNode<"ToyISD::ANDN", SDTIntBinOp>;
           def loop : SDNode<"ToyISD::LOOP", SDTIntBinOp>;
           def bare : SDNode<"ToyISD::BARE", SDTIntBinOp>;
           def ANDN : Op2;
           def : Meaning<(ANDN i32:$a, i32:$b), (and $a, (not $b))>;
           def : Meaning<(andn i32:$a, i32:$b), (xor (or $a, $b), $b)>;
           def : Meaning<(loop i32:$a, i32:$b), (loop $b, $a)>;
           def Right : Pat<(andn i32:$x, i32:$y), (ANDN $x, $y)>;
           def Swapped : Pat<(andn i32:$x, (not i32:$y)), (ANDN $y, $x)>;
           def Circle : Pat<(loop i32:$x, i32:$y), (ANDN $x, $y)>;
           def Bare : Pat<(bare i32:$x, i32:$y), (ANDN $x, $y)>;""",
        head=TOY,
    )
    assert [verdict.status for verdict in found.values()] == [
        "proved",
        "refuted",
        "unsupported",
        "unsupported",
    ]
    assert found["Bare"].reason == "bare has no meaning"


def test_trust_outweighs_neither_a_proof_nor_a_counterexample(tmp_path):
    found = verdicts(
        tmp_path,
        """def Right : GCNPat<(add i32:$x, i32:$y), (S_ADD_I32 $x, $y)>, Trusted<"sure">;
           def Wrong : GCNPat<(sub i32:$x, i32:$y), (S_ADD_I32 $x, $y)>, Trusted<"sure">;""",
    )
    assert found["Right"].status == "proved"
    assert (found["Wrong"].status, found["Wrong"].reason) == ("refuted", "values differ")


def test_a_second_run_solves_nothing(tmp_path, monkeypatch):
    first = verdicts(tmp_path, SHIFT_PAIR + EASY)
    monkeypatch.setattr(Workers, "start", None)
    assert verdicts(tmp_path, SHIFT_PAIR + EASY) == first


def test_a_worker_that_is_killed_once_costs_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path))
    with deciding_with(functools.partial(faults.die_once, str(tmp_path / "mark"))):
        assert verdicts(tmp_path, EASY)["Easy"].status == "proved" and (tmp_path / "mark").exists()


def test_a_dead_or_stuck_solver_costs_one_verdict_and_is_not_remembered(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path))
    for fault, reason in [(faults.die, "the solver's process died"), (faults.hang, "time ran out")]:
        with deciding_with(functools.partial(faults.on_variable, "w", fault)):
            found = verdicts(tmp_path, SHIFT_PAIR + EASY, timeout=60 if "died" in reason else 0.1)
        assert (found["Pair"].status, found["Pair"].reason) == ("unknown", reason)
        assert found["Easy"].status == "proved"
    assert verdicts(tmp_path, SHIFT_PAIR)["Pair"].status == "refuted"


def test_a_counterexample_that_does_not_replay_refutes_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path))
    with deciding_with(faults.always_fails):
        assert verdicts(tmp_path, EASY)["Easy"].status == "unknown"


def test_an_exception_in_a_solver_is_no_verdict(tmp_path, monkeypatch):
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path))
    with deciding_with(faults.recurse), pytest.raises(api.InternalError, match="RecursionError"):
        verdicts(tmp_path, EASY)


def test_a_proof_lists_what_it_assumes(tmp_path):
    (verdict,) = verdicts(
        tmp_path,
        """def Small : PatLeaf<(i32 VGPR_32:$v), [{ return CurDAG->SignBitIsZero(SDValue(N, 0)); }]>;
           def : GCNPat<(sra Small:$x, i32:$n), (S_LSHR_B32 $x, $n)>;""",
    ).values()
    assert verdict.status == "proved"
    assert verdict.assumptions == ("where a guard asks about result 0 of a node, the rule uses that result",)


def test_a_register_is_no_immediate(tmp_path):
    found = verdicts(
        tmp_path,
        """def ADDI : Op<(ins GPR:$a, i32imm:$k)>;
           def : Meaning<(ADDI i32:$a, i32:$k), (add $a, $k)>;
           def Constant : Pat<(add i32:$x, imm:$k), (ADDI $x, imm:$k)>;
           def Variable : Pat<(add i32:$x, i32:$y), (ADDI $x, $y)>;""",
        head=TOY,
    )
    assert [verdict.status for verdict in found.values()] == ["proved", "unsupported"]
