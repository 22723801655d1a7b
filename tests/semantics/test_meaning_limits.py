"""Meanings that use each other end in a verdict, however they do so."""

import pytest

from patsel.semantics import body
from tests.verify.helpers import TOY, verdicts


def verdict(tmp_path, count, use, first="(add $a, $b)"):
    """`count` nodes, each defined by `use` of the one before."""
    text = "def ADD : Op2; def R : Pat<(add i32:$x, i32:$y), (ADD $x, $y)>;"
    for n in range(count):
        text += f"""def n{n} : SDNode<"Toy::N{n}", SDTIntBinOp>;
            def : Meaning<(n{n} i32:$a, i32:$b), {use.replace("@", f"n{n - 1}") if n else first}>;"""
    return verdicts(tmp_path, f"{text} def : Meaning<(ADD i32:$a, i32:$b), (n{count - 1} $a, $b)>;", TOY)["R"]


def test_meanings_nest_up_to_the_limit(tmp_path):
    assert verdict(tmp_path, 15, "(@ $b, $a)").status == "proved"


@pytest.mark.parametrize(
    ("count", "use", "message"),
    [
        (16, "(@ $b, $a)", "more than 16 deep"),
        (6, "(add " * 60 + "(@ $a, $b)" + ", $a)" * 60, "100 deep"),
        (15, "(@ (@ (@ $a, $b), $b), $b)", "500 nodes"),
    ],
    ids=["meanings", "depth", "nodes"],
)
def test_past_a_limit_a_rule_is_unsupported(tmp_path, monkeypatch, count, use, message):
    monkeypatch.setattr(body, "MAX_NODES", 500)
    found = verdict(tmp_path, count, use)
    assert found.status == "unsupported" and message in found.reason


def test_a_register_whose_meaning_leads_back_to_it(tmp_path):
    text = """def ADD : Op2; def LOOP : Register<"loop">; def own : SDNode<"Toy::OWN", SDTIntUnaryOp>;
        def Loops : RegisterClass<"Toy", [i32], 32, (add LOOP)>;
        def : Meaning<(own i32:$a), (add $a, LOOP)>;
        def : Meaning<(LOOP), (i32 (own (i32 1)))>;
        def : Meaning<(ADD i32:$a, i32:$b), (add $a, LOOP)>;
        def R : Pat<(add i32:$x, i32:$y), (ADD $x, $y)>;"""
    assert "more than 16 deep" in verdicts(tmp_path, text, TOY)["R"].reason
