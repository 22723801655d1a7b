"""The proof of an image rule notices each operand that is out of place."""

import pytest

from patsel import api

LOAD = "(v2f32 (int_amdgcn_image_load_2d (i32 5), i32:$s, i32:$t, v8i32:$d, (i32 0), (i32 timm:$bits)))"
ADD = "(i32 (int_amdgcn_image_atomic_add_1d i32:$v, i32:$s, v8i32:$d, (i32 0), (i32 0)))"
SWAP = "(i32 (int_amdgcn_image_atomic_cmpswap_1d i32:$v, i32:$w, i32:$s, v8i32:$d, (i32 0), (i32 0)))"
POLICY = "(extract_cpol $bits)"
PAIR = "(i64 (REG_SEQUENCE VReg_64, {}, sub0, {}, sub1))"


def load(inst="LOAD_V2_V2", address="$s, $t", dmask=5, dim=1, flags="0, 0, 0, 0", policy=POLICY):
    return LOAD, f"(IMAGE_{inst}_gfx12 {address}, $d, {dmask}, {dim}, {policy}, {flags})"


def old_load(unorm=1, da=0):
    return LOAD, f"(IMAGE_LOAD_V2_V2 {PAIR.format('$s', '$t')}, $d, 5, {unorm}, {POLICY}, 0, 0, 0, {da}, 0)"


def add(inst="ADD", cpol=1):
    return ADD, f"(IMAGE_ATOMIC_{inst}_V1_V1_gfx12 $v, $s, $d, 1, 0, {cpol}, 0, 0, 0)"


def swap(first="$v", second="$w", part="sub0"):
    whole = f"(IMAGE_ATOMIC_CMPSWAP_V2_V1_gfx12 {PAIR.format(first, second)}, $s, $d, 3, 0, 1, 0, 0, 0)"
    return SWAP, f"(EXTRACT_SUBREG (v2i32 {whole}), {part})"


CASES = {
    "Load": (load(), "proved"),
    "Transposed": (load(address="$t, $s"), "refuted"),
    "OtherChannels": (load(dmask=3), "refuted"),
    "AsAnArray": (load(dim=4), "refuted"),
    "AsALevel": (load("LOAD_MIP_V2_V2"), "refuted"),
    "Halves": (load(flags="0, 0, 0, 1"), "unsupported"),
    "WithGlc": (load(policy="(extract_cpol_set_glc $bits)"), "refuted"),
    "OldLoad": (old_load(), "proved"),
    "Layered": (old_load(da=1), "refuted"),
    "Normalized": (old_load(unorm=0), "refuted"),
    "Add": (add(), "proved"),
    "Subtract": (add("SUB"), "refuted"),
    "SubtractAsAdd": (
        (
            ADD.replace("add", "sub").replace("i32:$v", "(i32 1)"),
            add()[1].replace("$v", "(V_MOV_B32_e32 (i32 -1))"),
        ),
        "proved",
    ),
    "LevelZero": ((LOAD.replace("load", "load_mip").replace("v8i32", "(i32 0), v8i32"), load()[1]), "proved"),
    "LevelOne": ((LOAD.replace("load", "load_mip").replace("v8i32", "(i32 1), v8i32"), load()[1]), "refuted"),
    "OneChannel": ((f"(f32 (vector_extract {LOAD}, (i32 1)))", load("LOAD_V1_V2", dmask=4)[1]), "proved"),
    "AnotherChannel": (
        (f"(f32 (vector_extract {LOAD}, (i32 1)))", load("LOAD_V1_V2", dmask=2)[1]),
        "refuted",
    ),
    "NoGlc": (add(cpol=0), "refuted"),
    "Swap": (swap(), "proved"),
    "ExpectedFirst": (swap("$w", "$v"), "refuted"),
    "WrongHalf": (swap(part="sub1"), "refuted"),
}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    file = tmp_path_factory.mktemp("images") / "rules.td"
    rules = (f"def {name} : GCNPat<{source}, {result}>;\n" for name, ((source, result), _) in CASES.items())
    file.write_text('include "AMDGPU.td"\n' + "".join(rules))
    return {each.rule.name: each for each in api.load(file).verify(hints=False, jobs=1).rules}


@pytest.mark.parametrize("name", CASES)
def test_verdict(verdicts, name):
    assert verdicts[name].status == CASES[name][1], verdicts[name].reason
    assert CASES[name][1] != "proved" or "wiring only" in verdicts[name].assumptions
