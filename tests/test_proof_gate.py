"""`select` and `gen` refuse a rule whose values are right and whose code is illegal."""

import pytest

from patsel import api

RULES = """
include "AMDGPU.td"
def TooWide : GCNPat<(i32 (trunc i64:$a)), (V_MOV_B32_e32 (COPY $a))>;
def Low : GCNPat<(i32 (trunc i64:$a)), (V_MOV_B32_e32 (V_MOV_B32_e32 (i32 (EXTRACT_SUBREG $a, sub0))))>;
"""
DAG = api.Expression("(i32 (trunc i64:$a))")


def test_illegal_code_is_refused_or_dropped(tmp_path):
    (tmp_path / "a.td").write_text(RULES)
    patterns = api.load(tmp_path / "a.td")
    checks, dropping = api.Checks(jobs=1), api.Checks(jobs=1, drop_refuted=True)
    for use in (
        lambda: patterns.select(DAG, checks=checks),
        lambda: patterns.generate("python", checks=checks),
    ):
        with pytest.raises(api.Refused) as refused:
            use()
        [verdict] = refused.value.verdicts
        assert verdict.rule.name == "TooWide" and "its code is illegal" in verdict.reason
    assert {each.rule_name for each in patterns.select(DAG, checks=dropping).code.instructions} == {"Low"}
