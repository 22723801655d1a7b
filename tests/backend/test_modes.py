"""Hardware modes, features, guards on users and atomics' orderings, on an invented back end."""

import shutil
from pathlib import Path

import pytest

from patsel import api
from tests.backend.conftest import Toy, by_name
from tests.verify.helpers import expectations, outcomes

DUO = Path(__file__).with_name("Duo")
RECORDS, SELECTOR, LOWERING = "Duo.td", "DuoISelDAGToDAG.cpp", "DuoISelLowering.cpp"


@pytest.fixture(scope="module")
def report():
    return api.load(DUO).verify(jobs=1, hints=False)


@pytest.fixture
def duo(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(DUO, tmp_path / "Duo"))
    (found := Toy(capfd)).commit()
    return found


def test_every_rule_gets_its_expected_verdict(report):
    found, expected = outcomes(report), expectations(DUO / RECORDS)
    assert found.keys() == expected.keys()
    assert {name: found[name] for name, allowed in expected.items() if found[name].isdisjoint(allowed)} == {}


def test_the_forms_are_proved_in_each_mode(report):
    assert {each.name: each.proved for each in report.complex_patterns} == {"Address": 4, "Differs": 2}
    assert not report.models


def test_a_finding_names_the_features_that_lack_the_instruction(report):
    [finding] = (each for each in report.findings if each.rule.name == "NotImplied")
    assert (finding.lint, finding.level) == ("missing-instruction", "error")
    assert "+mul, which has no MULX" in finding.message


def test_a_proof_names_the_cxx_that_it_trusts(report):
    assumed = {each.rule.name: " ".join(each.assumptions) for each in report.rules}
    assert "`readsWord`" in assumed["WordUsers"]
    assert "`wantsFences`" in assumed["Fenced"]


def test_rules_on_vectors_are_only_counted(report):
    assert [each.name for each in report.left_out] == ["VectorAdd"]
    assert "1 on vectors, and left out" in api.format_report(report)


@pytest.mark.parametrize(
    ("edit", "code", "name"),
    [
        ((SELECTOR, "Count > 0", "Count > 1"), 3, "WordUsers"),
        ((LOWERING, "!Subtarget.has", "Subtarget.has"), 3, "Fenced"),
        ((RECORDS, "(v4i32 (add Vector", "(v4i32 (sub Vector"), 3, "VectorAdd"),
        ((RECORDS, ", [FeatureMul]>", ">"), 3, "Implied"),
        ((SELECTOR, "!= ISD::SETEQ", "!= ISD::SETLE"), 1, "Differs"),
        ((SELECTOR, "Duo::SUB", "Duo::ADDW"), 1, "Differs"),
    ],
)
def test_a_wrong_edit_does_not_pass(duo, edit, code, name):
    duo.edit(edit)
    found, output = duo.run("verify", ".", "--changed", "HEAD", "--no-hints")
    assert found == code
    assert name in output


def test_a_function_that_is_declared_unread_ends_a_path(duo):
    duo.edit((RECORDS, "def : LittleEndian;", 'def : UnreadFunction<"selectEqual">;'))
    [summary] = duo.verify("--only", "Equal")[1]["complex_patterns"]
    assert (summary["proved"], len(summary["untranslated"])) == (0, 1)


def test_a_baseline_excuses_only_the_vector_rules_that_it_lists(duo, tmp_path, report):
    (baseline := tmp_path / "baseline.json").write_text(api.format_report(report, "json"))
    assert duo.verify("--baseline", str(baseline))[0] == 0
    duo.edit((RECORDS, "(v4i32 (add Vector", "(v4i32 (sub Vector"))
    code, found = duo.verify("--baseline", str(baseline))
    assert (code, by_name(found["rules"])["VectorAdd"]["verdict"]) == (3, "unsupported")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('UsersGuard<"f", 0>', "at least one bit"),
        ('FencedAtomics<"f", "read", []>', "`read` is none of load"),
        ('ImpliedOrdering<"load", "strong">', "`strong` is none of monotonic"),
        ('SignedField<8>, FieldOf<"GPR">', "no `Operand` named `GPR`"),
        ("Meaning<(VADD v4i32:$a, v4i32:$c), (add $a, $c)>, OperandsByName", "no input named `\\$c`"),
        ('Meaning<(VADD v4i32:$a, v4i32:$b), (add $a, $b)>, WithOrdering<"$c">', "`\\$c` is none of"),
        (
            'Meaning<(pick Word:$a, Word:$b, SETEQ), (add $a, $b)>, WithOrdering<"acquire">',
            "only for the meaning",
        ),
    ],
)
def test_a_malformed_record_is_an_error(text, message):
    with pytest.raises(api.InputError, match=message):
        api.loads(f"{(DUO / RECORDS).read_text()}def : {text};")
