"""The text of `verify`: its order, its groups, and what only `-v` has."""

import re

import pytest
from msgspec.structs import replace

from patsel import api
from patsel.cxx.facts import Site
from patsel.diagnostics import Span
from patsel.refine.verdict import Status, Verdict
from patsel.report import causes
from patsel.rules.model import Rule
from patsel.verify.finding import Cause, Finding
from patsel.verify.report import UNJUDGED, PatternSummary, Report


def verdict(line, source="(add $a, $b)", result="(V_ADD $a, $b)", status=Status.REFUTED, name="", **more):
    rule = Rule(f"{line}{source}{name}", name or f"a.td:{line}", Span("a.td", line), (), source, result)
    return Verdict(rule, "other", status, **{"reason": "values differ", **more})


def lines_of(groups):
    return [[each.rule.span.line for each in group] for group in groups]


def test_a_refutation_comes_first_and_the_rest_needs_verbose(report):
    short, long = api.format_report(report), api.format_report(report, verbose=True)
    headlines = re.findall(r"^\S.*?:\d+:\d+: (\w+): (\w+)", short, re.M)
    assert headlines == [("refuted", "LowBits"), ("refuted", "Narrow"), ("unsupported", "Lacking")]
    assert ": refuted: " in short.splitlines()[0] and short.splitlines()[-1] == long.splitlines()[-1]
    assert "`-v` lists 1 trusted rule" in short
    assert "trusted: OnTrust" in long and "OnTrust" not in short


def test_rules_are_grouped_by_what_they_share():
    canonical = "holds when `$x` isn't a signalling NaN"
    rules = [
        verdict(1, "(fcanonicalize (VOP3Mods $x, $m))", "(V_MUL_F16 $x)", hint=canonical),
        verdict(2, "(fpround (fmad $a, $b, $c))", "(V_MAD_MIXLO_F16 $a, $b, $c)"),
        verdict(3, "(fcanonicalize (fneg $x))", "(V_MUL_F32 $x)"),
        verdict(4, "(fcanonicalize $x)", "(V_MAX_F64 $x, $x)", hint=canonical),
        verdict(5, "(fpround (fmul $a, $b))", "(V_MAD_MIXLO_F16 $a, $b, 0)"),
        verdict(6, "(fmad $a, $b, $c)", "(V_MAD_MIX_F32 $a, $b, $c)"),
        verdict(7, "(fmad $a, $b, $c)", "(V_MAD_MIX_F32 $a, $b, $c)", reason="carries differ"),
        verdict(8, "(fmad $a, $b, $c)", "(V_MAD_MIX_F32 $a, $b, $c)", selector="GlobalISel"),
    ]
    assert lines_of(causes.of_rules(rules)) == [[1, 3, 4], [2, 6], [5], [7], [8]]
    text = api.format_report(Report(rules, []))
    assert "also refuted: a.td:4 at a.td:4:1" in text and "a.td:8: values differ, under GlobalISel" in text


def test_a_line_of_cxx_is_one_cause_for_all_its_patterns():
    def form(line, name):
        return verdict(line, name=name, branches=(Site("a.cpp", line, "if"),))

    forms = [form(9, "A, (fsub $c, $x)"), form(20, "A, (srl $x, 16)"), form(9, "B, (fsub $c, (fpextend $x))")]
    assert lines_of(groups := causes.of_forms(forms)) == [[9, 9], [20]]
    assert causes.other_verdicts(groups[0]) == "and 1 more with this cause, in `B`"


def test_one_processor_that_lacks_instructions_is_one_cause_across_files():
    def finding(file, *processors):
        cause = Cause("I", "error", processors)
        return Finding("missing-instruction", "error", "", Span(file, 1), None, causes=(cause,), reason=file)

    found = [
        finding("a.td", "new"),
        finding("b.td", "new"),
        finding("c.td", "x", "y"),
        finding("d.td", "x", "y"),
    ]
    groups = causes.of_findings(found)
    assert [len(group) for group in groups] == [2, 1, 1]
    assert causes.other_findings(groups[0]) == "and 1 more with this cause, from line b.td:1"


def test_many_causes_are_brief_and_many_undecided_rules_wait(verdicts):
    found = verdicts["LowBits"].counterexample
    refuted = [verdict(n, f"(op_{'x' * n} $x)", counterexample=found) for n in range(1, 21)]
    lacking = [verdict(n, status=Status.UNSUPPORTED, reason=f"n{n % 15} is odd") for n in range(100, 400)]
    text = api.format_report(Report([*lacking, *refuted], []))
    assert text.count("the source gives 0x00000001") == 20 and len(text.splitlines()) < 90
    assert "is odd" not in text and "`-v` lists what is undecided" in text
    alone = api.format_report(Report(lacking, []))
    assert alone.count("is odd") == 15 and "and 19 more with this cause" in alone


@pytest.mark.parametrize(
    ("status", "more", "advice"),
    [
        (Status.UNKNOWN, {"undecided": True}, "a larger `--timeout`"),
        (Status.UNKNOWN, {}, "add a guard"),
        (Status.UNKNOWN, {"reason": f"`f` was edited: {UNJUDGED}"}, "review and test it"),
        (Status.UNKNOWN, {"reason": "it depends on `P`, which can't be read"}, "can't read some C++"),
        (Status.UNSUPPORTED, {}, "mend what the reason names"),
        (Status.UNSUPPORTED, {"stub": "def : Meaning<...>;"}, "from the rule's stub"),
        (Status.VACUOUS, {}, "can't match"),
        (Status.VACUOUS, {"deliberate": True}, "Nothing was proved"),
    ],
)
def test_exit_3_says_why_and_what_to_do(status, more, advice):
    found = verdict(1, status=status, **more)
    text = api.format_report(Report([found], []))
    assert text.startswith(f"a.td:1:1: {status}: a.td:1: {found.reason}") and advice in text
    if not found.deliberate:
        as_form = api.format_report(Report([], [replace(found, written=True)]))
        assert found.reason in as_form and "A ComplexPattern isn't proved" in as_form


def test_forms_that_a_patch_only_narrows_are_explained():
    narrowed = PatternSummary("A", Site("a.cpp", 1, "f"), 0, 0, 0, 7, None, ())
    text = api.format_report(Report([], [], unchanged=3, complex_patterns=[narrowed]))
    assert "A form is skipped if" in text
    proved = api.format_report(Report([verdict(1, status=Status.PROVED)], [], unchanged=3))
    assert proved == "1 rule: 1 proved; 3 unchanged\n"
