from pathlib import Path

import pytest

from patsel import api
from tests.verify.helpers import expectations, outcomes

CASES = Path(__file__).with_name("flags.td")


def test_every_rule_gets_its_expected_verdict():
    found, expected = outcomes(api.load(CASES).verify(jobs=1, hints=False)), expectations(CASES)
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}


def test_a_proof_for_any_condition_lists_the_codes_that_it_covers():
    text = """
    def one_way : SDNode<"CpuISD::ONE_WAY", SDTypeProfile<0, 2, [SDTCisVT<0, OtherVT>, SDTCisVT<1, OtherVT>]>,
                         [SDNPHasChain, SDNPInGlue]>;
    def : Meaning<(one_way SETEQ, bb:$to), (brcond (equal FLAGS), $to)>;
    def AnyCode : Pat<(one_way cond, bb:$to), (JEQ bb:$to)>;
    """
    [verdict] = api.loads(CASES.read_text() + text).verify(only=["AnyCode"], jobs=1).rules
    assert verdict.assumptions == ("the condition of `one_way` is one with a meaning: SETEQ",)


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("(NEW i32:$a), (outs $a, $a)", "has 1 results, but its meaning has 2"),
        ("(NEW i32:$a), (set FLAGS, $a)", "has 1 results, but its meaning has 0"),
        ("(NEW i32:$a), (outs $a, (set $a, $a))", "takes a physical register and a value"),
        ("(NEW i32:$a), (outs $r, (set FLAGS, (add $a, 1):$r))", "is used before the node that it names"),
        ("(NEW i32:$a), (add (add $a, $s):$r, (add $a, $r):$s)", "needs its own value"),
        ("(NEW i32:$a), (add (add $a, 2):$r, (add $a, 1):$r)", "names two nodes"),
        ("(NEW SETEQ), (i32 0)", "must be written `type:\\$name`"),
        ("(pure i32:$a), (outs $a, (brind $a))", "branches, so `pure` needs SDNPHasChain"),
        ("(W0), (add (i32 W1), 1)", "can't use a register"),
    ],
)
def test_a_malformed_meaning_is_an_error(meaning, message):
    text = f"""
    def NEW : Op<(outs W:$d), (ins W:$a), [FLAGS]>;
    def pure : SDNode<"CpuISD::PURE", SDTIntUnaryOp>;
    def : Meaning<{meaning}>;
    """
    with pytest.raises(api.InputError, match=message):
        api.loads(CASES.read_text() + text)
