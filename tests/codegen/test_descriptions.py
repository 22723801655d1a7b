"""What a generated matcher says of its instructions and of where it came from."""

import hashlib
import re

import pytest

from oracles.amdgpu.asm.assemblers import llvm_mc
from patsel import __version__, api
from tests.codegen.test_stability import HEAD

RULES = """
include "head.td"
include "patsel/Meaning.td"
let Constraints = "@earlyclobber $d, $b = $d", AsmString = "mac\\t$d, \\"$a\\" ??/", Uses = [R0] in
def MAC : Op;
def SUB : Op;
def : Meaning<(MAC i32:$a, i32:$b), (add $a, $b)>;
def Add : Pat<(add i32:$a, i32:$b), (MAC $a, $b)>;
def Wrong : Pat<(or i32:$a, i32:$b), (MAC $a, $b)>;
def Sub : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>;
"""


def generated(directory, lang):
    (directory / "include").mkdir(parents=True, exist_ok=True)
    (directory / "include/head.td").write_text(HEAD)
    (directory / "rules.td").write_text(RULES)
    patterns = api.load(directory / "rules.td", defines=["FAST"], include_dirs=[directory / "include"])
    return patterns.generate(lang, checks=api.Checks(drop_refuted=True, jobs=1)).files


@pytest.mark.parametrize(("lang", "file"), [("cpp", "matcher.h"), ("python", "matcher.py")])
def test_the_header_has_the_version_the_verdicts_and_the_inputs(tmp_path, lang, file):
    files = generated(tmp_path / "one", lang)
    lines = re.findall(r"^(?:#|//) ((?:Version|Verdicts?|Define|Input): .*)", files[file], re.MULTILINE)
    assert [line for line in lines if " patsel:" not in line] == [
        f"Version: patsel {__version__}",
        "Verdicts: 1 dropped, 1 proved, 1 unsupported",
        "Verdict: Sub is unsupported",
        "Verdict: Wrong is refuted, and dropped",
        "Define: FAST",
        f"Input: {hashlib.sha256(HEAD.encode()).hexdigest()} include/head.td",
        f"Input: {hashlib.sha256(RULES.encode()).hexdigest()} rules.td",
    ]
    assert generated(tmp_path / "elsewhere", lang) == files


def test_an_instruction_is_described_as_its_record_has_it(tmp_path):
    module = {"__name__": "matcher"}
    exec(generated(tmp_path, "python")["matcher.py"], module)
    assert module["describe"]("MAC") == (
        (("d", "GPR", "GPR", -1, True),),
        (("a", "GPR", "GPR", -1, False), ("b", "GPR", "GPR", 0, False)),
        (),
        ("R0",),
        'mac\t$d, "$a" ??/',
    )
    with pytest.raises(module["Mistake"], match="unknown instruction"):
        module["describe"]("MUL")


@pytest.mark.parametrize("mcpu", ["gfx900", "gfx1100"])
def test_the_assembler_takes_the_librarys_strings(library, mcpu):
    lines = []
    for opcode in ("S_ADD_U32", "V_ADD_U32_e64", "V_BFI_B32_e64", "V_ADDC_U32_e32", "DS_READ_B32_gfx9"):
        found = library.module.describe(opcode, mcpu)
        banks = {each.name: each.register_class[:1] for each in (*found.outputs, *found.inputs)}
        registers = {name: {"": "", "S": "s1"}.get(bank, "v1") for name, bank in banks.items()}
        registers["src0"] = "1"
        lines.append(re.sub(r"\$(\w+)", lambda match, known=registers: known[match[1]], found.asm_string))
    encoded = llvm_mc("\n".join(lines), mcpu, wave64=mcpu != "gfx900")
    assert [type(each) for each in encoded] == [bytes] * len(lines), encoded
