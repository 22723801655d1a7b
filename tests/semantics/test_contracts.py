"""A ComplexPattern whose contract and alternatives are written in TableGen."""

import json
import random
import re
import subprocess
import sys

import pytest

from patsel import api
from patsel.matcher import CannotSelect
from tests.semantics.custom_target import ADDRESS, LOAD, loaded, verdict, written


@pytest.mark.parametrize(
    ("contract", "outputs", "status"),
    [
        ("(Address i32:$b, Short:$k), (add $b, $k)", "(Address i32:$b, i32:$k)", "proved"),
        ('(Address i32:$b, Fits<"isUInt<11>(Imm)">:$k), (or $b, $k)', "(Address i32:$b, i32:$k)", "refuted"),
        ('(Address i32:$b, Fits<"isInt<13>(Imm)">:$k), (add $b, $k)', "(Address i32:$b, i32:$k)", "refuted"),
        ("(Address i32:$b, (i32 imm:$k)), (add $b, $k)", "(Address i32:$b, i32:$k)", "refuted"),
        ("(Address i32:$b, (i32 imm:$k)), (add $b, $k)", "(Address i32:$b, Short:$k)", "proved"),
        ("(Address i32:$b, i32:$k), (add $b, $k)", "(Address i32:$b, i32:$k)", "unsupported"),
        # A rule must hold for every value of the contract's unspecified bits.
        (
            "(Address i32:$b, Short:$k), (i32 (anyext (i16 (trunc (add $b, $k)))))",
            "(Address i32:$b, i32:$k)",
            "refuted",
        ),
    ],
)
def test_a_rule_is_proved_against_the_contract(tmp_path, contract, outputs, status):
    text = f"""def Address : ComplexPattern<iPTR, 2, "selectAddress">; def : Meaning<{contract}>;
               def R : Pat<(i32 (load {outputs})), (LW $b, $k)>;"""
    found = verdict(tmp_path, text)
    assert found.status == status, found.reason
    assert status != "proved" or "selectAddress: it matches (add $b, $k)" in found.assumptions


def test_a_narrow_type_on_an_output_proves_nothing_of_its_value(tmp_path):
    text = """def Address : ComplexPattern<i32, 2, "selectAddress">;
              def : Meaning<(Address i32:$b, (i32 imm:$k)), (add $b, $k)>;
              def s16 : Operand<i16>, SignedField<16>; def L : Op<(ins GPR:$b, s16:$k)>;
              def : Meaning<(L i32:$b, i16:$k), (i32 (load (add $b, (i32 (sext $k)))))>;
              def R : Pat<(i32 (load (Address i32:$b, i16:$k))), (L $b, $k)>;"""
    assert "narrower than i32" in verdict(tmp_path, text).reason


HIGH, LOW = 'Make<"(Imm + 2048) >> 12">', 'Make<"SignExtend64<12>(Imm)">'
BROKEN, DIFFERS = "the outputs aren't as the contract promises", "values differ"


@pytest.mark.parametrize(
    ("source", "outputs", "fault"),
    [
        ("(add i32:$b, Short:$k)", "$b, $k", ""),
        ("(or_disjoint i32:$b, Short:$k)", "$b, $k", ""),
        ("(or i32:$b, Short:$k)", "$b, $k", DIFFERS),
        ('(add i32:$b, Fits<"Imm >= -2048 && Imm <= 2048">:$k)', "$b, $k", BROKEN),
        ('(sub i32:$b, Fits<"isInt<12>(-Imm)">:$k)', '$b, (Make<"-Imm"> $k)', ""),
        ("(sub i32:$b, Short:$k)", '$b, (Make<"-Imm"> $k)', BROKEN),
        ("(Short:$k)", "R0, $k", ""),
        ("(i32 imm:$k)", f"(LUI ({HIGH} $k)), ({LOW} $k)", ""),
        ("(i32 imm:$k)", f'(LUI (Make<"Imm >> 12"> $k)), ({LOW} $k)', DIFFERS),
        ("(i32 GPR:$b)", "$b, 0", ""),
        ("(i32 GPR:$b)", "$b, 4", DIFFERS),
        ("(i32 GPR:$b)", "(ADDI $b, -2048), 2048", BROKEN),
    ],
)
def test_an_alternative_is_proved_against_the_contract(tmp_path, source, outputs, fault):
    text = f"{ADDRESS}{LOAD}def A : ComplexAlternative<{source}, (Address {outputs})>;"
    report = loaded(tmp_path, text).verify(jobs=1)
    assert [each.status for each in report.rules] == ["proved"]
    found = [(each.rule.name, each.status, each.reason, each.rule.span.text[:5]) for each in report.faults]
    assert found == [("Address, A", "refuted", fault, "def A")] * bool(fault)


def target(first):
    return f"""{ADDRESS}{LOAD}
    def First : ComplexAlternative<{first}, (Address $b, $k)>;
    def Last : ComplexAlternative<(i32 GPR:$b), (Address $b, 0)>;
    def Add : Pat<(add i32:$a, Short:$k), (ADDI $a, $k)> {{ let AddedComplexity = 20; }}
    def Or : Pat<(or i32:$a, 0), (ADDI $a, 0)>;
    """


def load_from(op, constant):
    nodes = [
        {"id": "p", "op": "arg", "type": "i32"},
        {"id": "k", "op": "imm", "type": "i32", "value": constant},
        {"id": "a", "op": op, "type": "i32", "operands": ["p", "k"]},
        {"id": "v", "op": "load", "type": "i32", "operands": ["a"], "mem": {"addrspace": 0}},
    ]
    return {"nodes": nodes, "roots": ["v"]}


def opcodes(selected):
    return [each["opcode"] for each in json.loads(selected.code.json_text())["instructions"]]


def test_a_wrong_alternative_is_refused_or_dropped_even_after_a_right_one_was_cached(tmp_path):
    assert opcodes(loaded(tmp_path, target("(add i32:$b, Short:$k)")).select(load_from("add", 4))) == ["LW"]
    wrong = loaded(tmp_path, target("(or i32:$b, Short:$k)"))
    for use in (lambda: wrong.select(load_from("or", 0)), lambda: wrong.generate("python")):
        with pytest.raises(api.Refused, match="Address, First"):
            use()
    for checks in (api.Checks(drop_refuted=True), api.Checks(verify=False)):
        selected = wrong.select(load_from("or", 0), checks=checks)
        assert opcodes(selected) == ["ADDI", "LW"]
        for outcome in (selected, wrong.generate("python", checks=checks)):
            assert [each.rule.name for each in outcome.dropped] == ["Address, First"]


def test_a_wrong_alternative_sets_the_exit_code_unless_it_is_known(tmp_path):
    def status(*words):
        command = [sys.executable, "-m", "patsel", "verify", "rules.td", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode

    def git(*words):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *words], cwd=tmp_path, check=True)

    def commit():
        git("add", "rules.td")
        git("commit", "-qm", "rules")

    git("init", "-q")
    written(tmp_path, target("(add i32:$b, Short:$k)"))
    commit()
    written(tmp_path, target("(or i32:$b, Short:$k)"))
    assert status("--changed", "HEAD") == 1
    assert status("--format", "json", "-o", "known.json") == 1
    assert status("--baseline", "known.json") == 0
    commit()
    written(
        tmp_path,
        target("(or i32:$b, Short:$k)")
        .replace("def Last", "def Final")
        .replace("(i32 GPR:$b)", "(or i32:$b, 0)"),
    )
    assert status("--changed", "HEAD") == 0


def test_alternatives_commute_and_obey_their_predicates(tmp_path):
    text = """
    def Scaled : ComplexPattern<i32, 2, "selectScaled">;
    def : Meaning<(Scaled i32:$b, i32:$i), (add $b, (shl $i, (i32 2)))>;
    def : ComplexAlternative<(add (shl i32:$i, (i32 2)), i32:$b), (Scaled $b, $i)>, Requires<[HasFast]>;
    def : ComplexAlternative<(i32 GPR:$b), (Scaled $b, R0)>;
    def LX : Op2; def : Meaning<(LX i32:$b, i32:$i), (i32 (load (add $b, (mul $i, 4))))>;
    def : Pat<(i32 (load (Scaled i32:$b, i32:$i))), (LX $b, $i)>;
    def : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;
    def : Pat<(shl i32:$a, (i32 imm:$k)), (SLLI $a, $k)>;
    """
    dag = load_from("shl", 2)
    dag["nodes"][3:] = [
        {"id": "s", "op": "add", "type": "i32", "operands": ["p", "a"]},
        dag["nodes"][3] | {"operands": ["s"]},
    ]
    patterns = loaded(tmp_path, text)
    assert opcodes(patterns.select(dag, mcpu="fast")) == ["LX"]
    assert opcodes(patterns.select(dag, mcpu="slow")) == ["SLLI", "ADD", "LX"]


@pytest.mark.parametrize("source", ["i32:$b, Short:$k", "Short:$k, i32:$b"])
def test_a_constant_matches_on_either_side(tmp_path, source):
    text = f"""
    def : ComplexAlternative<(add {source}), (Address $b, $k)>;
    def : ComplexAlternative<(i32 GPR:$b), (Address $b, 0)>;
    def : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;
    def : Pat<(i32 Short:$k), (ADDI (i32 R0), $k)>;
    """
    patterns, dag = loaded(tmp_path, ADDRESS + LOAD + text), load_from("add", 8)
    for _ in range(2):
        assert opcodes(patterns.select(dag)) == ["LW"]
        dag["nodes"][2]["operands"].reverse()


def test_with_no_alternative_the_host_does_the_matching(tmp_path):
    generated = loaded(tmp_path, ADDRESS + LOAD).generate("python")
    assert [each.name for each in generated.callbacks] == ["Address"] and not generated.unproved


def test_a_node_is_not_selected_as_its_own_base(tmp_path):
    text = f"""{ADDRESS}
    def : ComplexAlternative<(add i32:$b, Short:$k), (Address $b, $k)>;
    def : ComplexAlternative<(i32 GPR:$b), (Address $b, 0)>;
    def : Pat<(i32 (Address i32:$b, i32:$k)), (ADDI $b, $k)>;"""
    near, far = ({"nodes": load_from("add", k)["nodes"][:3], "roots": ["a"]} for k in (4, 4096))
    assert opcodes(loaded(tmp_path, text).select(near)) == ["ADDI"]
    with pytest.raises(CannotSelect):
        loaded(tmp_path, text).select(far)


def test_a_damaged_description_is_used_or_refused(tmp_path):
    valid = f"""{ADDRESS}{LOAD}
    def S : Store<(ins GPR:$v, GPR:$p)>; def : Meaning<(S i32:$v, i32:$p), (truncstorei8 $v, (add $p, 1))>;
    def : Meaning<(R1), (i32 (not (i32 0)))>;
    def Store8 : Pat<(truncstorei8 i32:$v, i32:$p), (S $v, (i32 (ADD $p, (i32 R1))))>;
    def High : {HIGH}; def Low : {LOW};
    def : ComplexAlternative<(add i32:$b, imm:$k), (Address (ADD $b, (LUI (High $k))), (Low $k))>;
    def : ComplexAlternative<(Short:$k), (Address R0, imm:$k)>;
    """
    assert not loaded(tmp_path, valid).generate("python").unproved
    words = list(re.finditer(r"(?<=[(<, ])(\$?\w+(:\$\w+)?)(?=[ ,)])(?! [:\w]+<)", valid))
    words = [word for word in words if word[0] not in ("def", "ins")]
    spare = ["?", "(ops)", "srcvalue", "SETEQ", "i8", "undef", "zero_reg", "f32:$b", "iPTR:$p", "Address:$k"]
    spare += [word[0] for word in words]
    chance, outcomes = random.Random(0), set()
    for _ in range(50):
        word = chance.choice(words)
        try:
            patterns = loaded(tmp_path, valid[: word.start()] + chance.choice(spare) + valid[word.end() :])
            patterns.generate("python", checks=api.Checks(drop_refuted=True, jobs=1))
            outcomes.add("used")
        except api.InputError as error:
            assert error.span is not None
            outcomes.add("refused")
    assert outcomes == {"used", "refused"}
