"""The addressing patterns of LLVM 22, which give a cache policy that may scale the index."""

import pytest

from patsel import api

HEAD = """
include "AMDGPU.td"
def : GCNProcessor<"gfx1250", [FeatureGFX12, Flag<"GFX1250Insts">]>;
def Scaled : ComplexPattern<iPTR, 4, "SelectGlobalSAddr", [], [], -10>;
def Load : PatFrag<(ops node:$p), (load node:$p)> { let IsLoad = 1; let AddressSpaces = [1]; }
def R : GCNPat<(i32 (Load (i64 (Scaled i64:$s, i32:$v, i32:$offset, i32:$cpol)))),
               (GLOBAL_LOAD_DWORD_SADDR $s, $v, $offset, %s)>;
"""


@pytest.mark.parametrize(
    ("cpol", "mcpu", "status"),
    [("$cpol", None, "proved"), ("0", "gfx1200", "proved"), ("0", "gfx1250", "refuted")],
)
def test_the_policy_must_be_passed_on_where_it_may_scale(tmp_path, cpol, mcpu, status):
    text = HEAD % cpol
    (tmp_path / "rule.td").write_text(text if "$" in cpol else text.replace(", i32:$cpol", ""))
    [verdict] = api.load(tmp_path / "rule.td").verify(mcpu=mcpu, hints=False, jobs=1).rules
    assert verdict.status == status
