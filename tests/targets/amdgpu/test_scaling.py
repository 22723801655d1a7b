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
HALF = """
def HighNode : SDNode<"AMDGPUISD::LOAD_D16_HI", SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>,
                      [SDNPMayLoad, SDNPMemOperand, SDNPHasChain]>;
def High : PatFrag<(ops node:$p, node:$old), (HighNode $p, $old),
                   [{ return cast<MemSDNode>(N)->getAddressSpace() == 1; }]>;
def Half : GCNPat<(v2i16 (High (i64 (Scaled i64:$s, i32:$v, i32:$offset, i32:$cpol)), v2i16:$old)),
                  (GLOBAL_LOAD_SHORT_D16_HI_SADDR $s, $v, $offset, $cpol, $old)>;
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


def test_a_load_of_one_half_scales_by_the_bytes_that_it_reads(tmp_path):
    (tmp_path / "rule.td").write_text(HEAD % "$cpol" + HALF)
    [verdict] = (
        api.load(tmp_path / "rule.td").verify(only=["Half"], mcpu="gfx1250", hints=False, jobs=1).rules
    )
    assert verdict.status == "proved", verdict.reason
