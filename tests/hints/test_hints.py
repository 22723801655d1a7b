import json

import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from oracles.tools import ROOT
from patsel import api
from patsel.cli.commands import patsel
from patsel.hints import driver, samples, search
from patsel.refine.obligation import Answer, Outcome
from patsel.verify.scheduler import run_tasks
from tests.verify.helpers import TOY

INTEGER = ROOT / "tests/refine/cases/integer.td"
HEAD = 'include "AMDGPU.td"\n'
SWAPPED = "def R : GCNPat<(srl i32:$x, i32:$n), (V_LSHRREV_B32_e64 $x, $n)>;"
MASKS = """
def Mask : ImmLeaf<i32, [{ return isMask_32(Imm)%s; }]>;
def Ones : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(llvm::popcount(N->getZExtValue()), SDLoc(N), MVT::i32);
}]>;
def R : GCNPat<(and (srl i32:$x, i32:$s), Mask:$m), (V_BFE_U32_e64 $x, $s, (i32 (Ones $m)))>;
"""
NOT_32 = """
def Not32 : PatLeaf<(i32 VGPR_32:$w), [{
  KnownBits Known = CurDAG->computeKnownBits(Op);
  return (Known.Zero.getZExtValue() & 32) || (Known.One.getZExtValue() & ~32u);
}]>;
"""
PAIR = """
def R : GCNPat<({0} (shl i32:$x, (sub 32, {1}:$w)), (sub 32, {1}:$w)), (V_BFE_{2}32_e64 $x, (i32 0), $w)>;
"""
LOW = "def R : GCNPat<(and i32:$x, (srl -1, (sub 32, %s:$w))), (V_BFE_U32_e64 $x, (i32 0), $w)>;"
AVERAGE = """
def AVG : Op2;
def : Meaning<(AVG i32:$a, i32:$b), (avgflooru $a, $b)>;
def add_nuw : PatFrag<(ops node:$a, node:$b), (add $a, $b), [{ return N->getFlags().hasNoUnsignedWrap(); }]>;
def R : Pat<(i32 (srl (%s GPR:$x, GPR:$y), (i32 1))), (AVG $x, $y)>;
"""
HALF_MASK = "def R : GCNPat<(i1 (or i1:$a, i1:$b)), (S_OR_B32 $a, $b)>;"


def verdict(tmp_path, text, **options):
    file = tmp_path / "rules.td"
    file.write_text(text if "include" in text else HEAD + text)
    (found,) = api.load(file).verify(jobs=1, **{"timeout": 300, **options}).rules
    return found


def test_most_wrong_integer_rules_get_the_hint_that_mends_them():
    verdicts = api.load(INTEGER).verify(jobs=1, timeout=300).rules
    hints = {v.rule.name: v.hint for v in verdicts if v.status == "refuted"}
    assert 2 * sum(map(bool, hints.values())) >= len(hints) > 0
    assert not any(v.hint for v in verdicts if v.status != "refuted")
    assert hints["BfeShiftPair"] == hints["BfeWrongKnownBits"] == "holds when `$w` != 32"
    assert hints["FunnelSignedGuard"] == "holds when `$c` >= 0 (signed)"
    assert hints["BfiArmsSwapped"].endswith("swapped: (V_BFI_B32_e64 $x, $y, $z)")
    assert hints["MajorityWithOr"].startswith("holds with `V_XOR_B32_e64` for `V_OR_B32_e64`")
    # The hint gives the weakest bound that makes the rule right, not the first that was found.
    assert hints["FullMultiplyAsMad24"].count("< 0x1000000 (unsigned)") == 2
    # No hint: a guard could fix these rules only by excluding nearly all that they match.
    assert hints["RotateLeftAsRight"] == hints["Add64WithoutCarry"] == hints["ZeroExtendAsCopy"] == ""


BY_HAND = {
    "swap": (
        SWAPPED,
        "holds with `$x` and `$n` swapped: (V_LSHRREV_B32_e64 $n, $x)",
        SWAPPED.replace("$x, $n", "$n, $x"),
    ),
    "opcode that no rule uses": (
        (rule := "def R : GCNPat<(smin i32:$a, i32:$b), (V_MIN_U32_e64 $a, $b)>;"),
        "holds with `V_MIN_I32_e64` for `V_MIN_U32_e64`: (V_MIN_I32_e64 $a, $b)",
        rule.replace("U32", "I32"),
    ),
    "literal": (
        (rule := "def R : GCNPat<(i32 (sext_inreg i32:$x, i8)), (V_BFE_I32_e64 $x, (i32 0), (i32 7))>;"),
        "holds with 8 as `src2` of `V_BFE_I32_e64`: (V_BFE_I32_e64 $x, 0, 8)",
        rule.replace("i32 7", "i32 8"),
    ),
    "constant": (MASKS % "", "holds when `$m` != -1", MASKS % " && Imm != -1"),
    "unsigned width": (
        PAIR.format("srl", "i32", "U"),
        "holds when `$w` != 32",
        NOT_32 + PAIR.format("srl", "Not32", "U"),
    ),
    "signed width": (
        PAIR.format("sra", "i32", "I"),
        "holds when `$w` != 32",
        NOT_32 + PAIR.format("sra", "Not32", "I"),
    ),
    "width of a mask": (LOW % "i32", "holds when `$w` != 32", NOT_32 + LOW % "Not32"),
    "integer flag": (TOY + AVERAGE % "add", "holds when each `add` has `nuw`", TOY + AVERAGE % "add_nuw"),
    "machine": (
        HALF_MASK,
        "holds when the wave size is 32",
        "let WaveSizePredicate = isWave32 in " + HALF_MASK,
    ),
}


@pytest.mark.parametrize(("wrong", "hint", "mended"), BY_HAND.values(), ids=BY_HAND)
def test_a_hint_applied_by_hand_gives_a_proved_rule(tmp_path, wrong, hint, mended):
    found = verdict(tmp_path, wrong)
    assert (found.status, found.hint) == ("refuted", hint)
    assert verdict(tmp_path, mended).status == "proved"


@pytest.mark.parametrize(
    ("field", "amount", "hint"),
    [
        ("UnsignedField<4>", "$n", "8 as `n`"),
        ("SignedField<4>", "(and $n, 15)", "-8 as `n`"),
        ("", "(and $n, 15)", "8 as `n`"),
        ("", "(and (sra (shl $n, (i32 28)), (i32 28)), 15)", "-8 as `n`"),
        ("", "(i32 (zext (i8 (trunc $n))))", "8 as `n`"),
    ],
)
def test_a_hint_proposes_only_a_constant_that_its_field_holds(tmp_path, field, amount, hint):
    text = f"""
    def amount : {", ".join(filter(None, ["Operand<i32>", field]))};
    def SHL : Op<(ins GPR:$a, amount:$n)>;
    def : Meaning<(SHL i32:$a, i32:$n), (shl $a, {amount})>;
    def R : Pat<(i32 (mul GPR:$x, 256)), (SHL $x, {132 if "trunc" in amount else 12})>;
    """
    assert verdict(tmp_path, TOY + text).hint.startswith(f"holds with {hint}")


def test_a_float_flag(tmp_path):
    rule = """
    def fabs_nsz : PatFrag<(ops node:$a), (fabs $a), [{ return N->getFlags().hasNoSignedZeros(); }]>;
    def ABS : Op<(ins FPR:$a)> { let OutOperandList = (outs FPR:$d); }
    def : Meaning<(ABS f32:$a), (select (i1 (seteq (i32 (bitconvert (fabs $a))), (i32 0))), $a, (fabs $a))>;
    def R : Pat<(%s f32:$x), (ABS $x)>;
    """
    head = TOY + 'def FPR : RegisterClass<"Toy", [f32], 32, (add R0)>;'
    assert verdict(tmp_path, head + rule % "fabs").hint == "holds when each `fabs` has `nsz`"
    assert verdict(tmp_path, head + rule % "fabs_nsz").status == "proved"


def test_a_float_mode(tmp_path):
    rule = "def R : GCNPat<(fadd (fmul f32:$a, f32:$b), f32:$c), (V_MAD_F32_e64 0, $a, 0, $b, 0, $c, 0, 0)>;"
    assert verdict(tmp_path, rule).hint == "holds when f32 denormals are flushed"


def test_a_hint_covers_every_form_of_the_rule(tmp_path):
    """`S_ASHR_I32` would fix the `sra` form, but break the `srl` form."""
    found = verdict(
        tmp_path,
        """
        def shift : PatFrags<(ops node:$a, node:$n), [(srl $a, $n), (sra $a, $n)]>;
        def R : GCNPat<(shift i32:$x, i32:$n), (S_LSHR_B32 $x, $n)>;
        """,
    )
    assert found.hint == "holds when `$x` >= 0 (signed)"


def test_a_hint_covers_every_machine(tmp_path):
    """`S_OR_B32` fixes the rule only in wave32."""
    assert "S_OR_B32" not in verdict(tmp_path, HALF_MASK.replace("S_OR_B32", "S_AND_B32")).hint
    narrowed = "let WaveSizePredicate = isWave32 in " + HALF_MASK.replace("S_OR_B32", "S_AND_B32")
    assert "S_OR_B32" in verdict(tmp_path, narrowed).hint


def test_an_instruction_that_fewer_processors_have_is_no_repair(tmp_path):
    text = """
    def Sometimes : Predicate<"Subtarget->hasSub()">;
    def ADD : Op2;
    def Always : Predicate<"true">;
    let Predicates = [%s] in def SUB : Op2;
    def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
    def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
    def R : Pat<(i32 (sub GPR:$x, GPR:$y)), (ADD $x, $y)>;
    """
    assert "`SUB` for `ADD`" in verdict(tmp_path, TOY + text % "Always").hint
    assert verdict(tmp_path, TOY + text % "Sometimes").hint == ""


def test_samples_alone_never_make_a_hint(tmp_path, monkeypatch):
    monkeypatch.setattr(samples.Samples, "may_hold", lambda *_: True)
    monkeypatch.setattr(search, "_PROOFS", 100)
    assert verdict(tmp_path, "def R : GCNPat<(rotl i32:$x, i32:$n), (S_LSHL_B32 $x, $n)>;").hint == ""


def test_a_failure_that_no_sample_finds_stops_a_hint(tmp_path):
    """Swapping the operands fixes the rule for all but one input in 2^32."""
    found = verdict(
        tmp_path,
        TOY
        + """
        def SUB : Op2;
        def : Meaning<(SUB i32:$a, i32:$b),
          (select (i1 (seteq (mul $a, (i32 0x1e3779b1)), (i32 0x5bd1e995))), (i32 0), (sub $a, $b))>;
        def R : Pat<(i32 (sub GPR:$x, GPR:$y)), (SUB $y, $x)>;
        """,
    )
    assert (found.status, found.hint) == ("refuted", "")


def test_a_guard_may_not_make_two_inputs_equal(tmp_path):
    text = """def SUB : Op2; def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
    def R : Pat<(i32 (mul (sub GPR:$x, GPR:$y), (i32 1000))), (SUB $x, $y)>;"""
    assert verdict(tmp_path, TOY + text).hint == ""


def test_hints_are_cached_and_can_be_left_out(tmp_path, monkeypatch):
    first = verdict(tmp_path, SWAPPED)
    monkeypatch.setattr(search, "RepairSearch", None)
    assert first.hint
    assert verdict(tmp_path, SWAPPED) == first
    assert verdict(tmp_path, SWAPPED, hints=False) == replace(first, hint="")


@pytest.mark.parametrize("was_stopped", [False, True])
def test_a_search_that_gives_up_is_cached_unless_the_clock_stopped_it(tmp_path, monkeypatch, was_stopped):
    def giving_up(tasks, share=1, **options):
        if share == 1:
            yield from run_tasks(tasks, **options)
        for key, task in tasks if share < 1 else ():
            with pytest.raises(StopIteration) as end:
                next(task)
                task.send(Outcome(Answer.UNDECIDED, was_stopped=was_stopped))
            yield key, end.value.value

    text = (
        TOY
        + """def SUB : Op2; def : Meaning<(SUB i32:$a, i32:$b), (sub $a, $b)>;
    def R : Pat<(i32 (sub GPR:$x, GPR:$y)), (SUB $y, $x)>;"""
    )
    monkeypatch.setenv("PATSEL_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(driver, "run_tasks", giving_up)
    assert verdict(tmp_path, text).hint == ""
    monkeypatch.setattr(driver, "run_tasks", run_tasks)
    assert ("swapped" in verdict(tmp_path, text).hint) == was_stopped


def test_reports_show_the_hint():
    def run(*options):
        command = ["verify", str(ROOT / "examples/wrong-bfe.td"), "-j1", "--timeout=300", *options]
        return CliRunner().invoke(patsel, command).stdout

    assert "\n  hint: holds when `$w` != 32\n" in run()
    assert json.loads(run("--format=json"))["rules"][0]["hint"] == "holds when `$w` != 32"
    assert json.loads(run("--format=json", "--no-hints"))["rules"][0]["hint"] == ""
