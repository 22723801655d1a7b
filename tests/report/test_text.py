from patsel.diagnostics import Span
from patsel.refine.verdict import Status, Verdict
from patsel.report.verdicts_text import as_text
from patsel.rules.model import Rule
from patsel.verify.report import Report


def test_the_faulty_forms_of_a_complex_pattern_are_reported_once():
    forms = [
        Verdict(
            Rule(f"{n}", f"Mods, form {n}", Span("a.td", 1 + n // 20), (), "", ""), "other", Status.REFUTED
        )
        for n in range(40)
    ]
    text = as_text(Report([], forms))
    assert [
        line.split(": ")[2] for line in text.splitlines() if ": refuted: " in line and "a.td" in line
    ] == [
        "Mods, form 0",
        "Mods, form 20",
    ]
