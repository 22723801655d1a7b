import json

import pytest

from oracles.amdgpu.llc_errors import PERM, cannot_select
from oracles.matchers import node
from patsel import api
from patsel.api import Expression
from patsel.report.explanations import as_json, as_text

RULES = """include "AMDGPU.td"
def small : ImmLeaf<i32, [{ return Imm >= 0 && Imm < 8; }]>;
def lone_and : PatFrag<(ops node:$a, node:$b), (and node:$a, node:$b), [{ return N->hasOneUse(); }]>;
def And : GCNPat<(and i32:$x, i32:$y), (V_AND_B32_e64 $x, $y)>;
def Sub : GCNPat<(sub i32:$x, i32:$y), (V_SUB_U32_e64 $x, $y)>;
def Constant : GCNPat<(i32 imm:$n), (S_MOV_B32 imm:$n)>;
def SubAnd : GCNPat<(sub i32:$z, (lone_and i32:$x, i32:$y)), (V_BFI_B32_e64 $x, $y, $z)>;
let SubtargetPredicate = isGFX11Plus in
def Newer : GCNPat<(xor i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;
def Shift : GCNPat<(shl i32:$x, small:$n), (V_LSHLREV_B32_e64 imm:$n, $x)>;
def Same : GCNPat<(or i32:$x, i32:$x), (COPY $x)>;
def Scalar : GCNPat<(UniformBinFrag<srl> i32:$x, i32:$y), (S_LSHR_B32 $x, $y)>;
def One : GCNPat<(smin i32:$x, i32:$y), (V_MIN_I32_e64 $x, $y)>;
def Two : GCNPat<(smin i32:$x, i32:$y), (V_MIN_I32_e64 (V_MIN_I32_e64 $x, $y), $y)>;
"""
ARGS = [node(name, "arg") for name in "xyz"]


@pytest.fixture(scope="module")
def patterns(tmp_path_factory):
    (path := tmp_path_factory.mktemp("explain") / "rules.td").write_text(RULES)
    return api.load(path)


def sub_of_and(*roots):
    return {"nodes": [*ARGS, node("a", "and", "x", "y"), node("r", "sub", "z", "a")], "roots": [*roots]}


def test_the_winner_says_why_it_outranks_the_next(patterns):
    (found,) = patterns.explain(sub_of_and("r"))
    assert (found.winner.name, found.runner_up.rule.name) == ("SubAnd", "Sub")
    assert found.runner_up.why == "its complexity is 3, against 7"
    (found,) = patterns.explain(Expression("(smin i32:$x, i32:$y)"))
    assert (found.winner.name, found.runner_up.why) == ("One", "its result costs 2 instructions, against 1")


def test_a_better_rule_that_missed_is_shown_beside_the_winner(patterns):
    (found,) = patterns.explain(sub_of_and("r", "a"), "r")
    assert found.winner.name == "Sub"
    assert "missed SubAnd" in (text := as_text([found])) and "`and` at operand 1 has 2 uses" in text
    assert json.loads(json.dumps(as_json([found])))[0]["misses"][0]["line"] == 7


@pytest.mark.parametrize(
    ("dag", "rule", "words"),
    [
        ("(xor i32:$x, i32:$y)", "Newer", "needs gfx1100"),
        ("(shl i32:$x, (i32 9))", "Shift", "`small` refuses `imm` at operand 1, with the value 0x9"),
        ("(shl i32:$x, i32:$y)", "Shift", "operand 1 is `arg`, not `imm`"),
        ("(or i32:$x, i32:$y)", "Same", "are different values"),
        ("(srl i32:$x, i32:$y)", "Scalar", "`srl` is divergent"),
        ("(and i64:$x, i64:$y)", "And", "`and` is i64, not i32"),
    ],
)
def test_a_miss_names_the_first_test_that_failed(patterns, dag, rule, words):
    found = patterns.explain(Expression(dag))[-1]
    assert (found.winner, found.outcome) == (None, "no rule matches")
    assert found.misses[0].rule.name == rule and words in found.misses[0].why


def test_a_miss_weighs_all_the_predicates_of_a_rule(tmp_path):
    def rule(name, predicates, operand="(i32 srcvalue)"):
        pattern = f"GCNPat<(xor i32:$x, {operand}), (V_NOT_B32_e32 $x)>"
        return f"let OtherPredicates = [{predicates}]<Predicate> in def {name} : {pattern};\n"

    (path := tmp_path / "rules.td").write_text(
        'include "AMDGPU.td"\n'
        + rule("Far", "isGFX11Plus", "(i32 7)")
        + rule("Near", "", "(i32 8)")
        + rule("Two", "isGFX11Plus")
        + rule("One", "isGFX11Plus, isGFX12Plus")
        + rule("None", "isGFX11Plus, isWave64")
    )
    found = api.load(path).explain(Expression("(xor i32:$x, 9):$r"), "r", mcpu="gfx900")[0]
    why = {miss.rule.name: miss.why for miss in found.misses}
    assert [*why][-2:] == ["Near", "Far"]
    assert why["Two"].startswith("needs gfx1100 or gfx1200: ") and why["One"].startswith("needs gfx1200: ")
    assert why["None"].endswith("no processor meets all of the rule's predicates in its default mode")


def test_a_folded_node_leads_to_the_match_that_covers_it(patterns):
    folded, root = patterns.explain(sub_of_and("r"), "a")
    assert (folded.outcome, root.winner.name) == ("it is part of the match at `r`", "SubAnd")


def test_an_unknown_node_is_a_mistake(patterns):
    with pytest.raises(api.InputError, match="--explain"):
        patterns.explain(sub_of_and("r"), "nowhere")


def test_it_says_why_a_real_llc_could_not_select(tmp_path):
    (path := tmp_path / "perm.td").write_text(
        'include "AMDGPU.td"\nlet SubtargetPredicate = isGFX11Plus in\n'
        "def Perm : GCNPat<(AMDGPUperm i32:$a, i32:$b, i32:$c), (V_PERM_B32_e64 $a, $b, $c)>;"
    )
    (found,) = api.load(path).explain(cannot_select(22, PERM), mcpu="gfx900")
    assert found.outcome == "no rule matches" and found.misses[0].why.startswith("needs gfx1100")
