"""Verdicts as JUnit XML: a suite for each file, and a case for each rule and each finding.

A case is a failure or an error exactly if it makes the exit code nonzero.
"""

from collections import Counter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from patsel.diagnostics import Span
from patsel.refine.verdict import Change, Status, Verdict
from patsel.report import lint
from patsel.report.escape import printable, printable_lines
from patsel.report.verdicts import describe
from patsel.verify.finding import Finding
from patsel.verify.report import Report

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(report: Report) -> str:
    root = Element("testsuites", name="patsel verify")
    suites: dict[str, Element] = {}
    names: Counter[tuple[str, str]] = Counter()

    def add_case(title: str, span: Span) -> Element:
        file, name = printable(span.file), printable(title)
        if file not in suites:
            suites[file] = SubElement(root, "testsuite", name=file)
        # Viewers merge cases with the same name, as anonymous rules from one line have, so number them.
        names[file, name] += 1
        name += f" #{names[file, name]}" * (names[file, name] > 1)
        return SubElement(suites[file], "testcase", name=name, classname=file, file=file, line=str(span.line))

    for verdict, counts in (*((v, True) for v in report.rules), *((v, v.is_fault) for v in report.models)):
        _explain(add_case(verdict.rule.name, verdict.rule.span), verdict, counts)
    for finding in report.findings:
        title = f"{finding.rule and finding.rule.name} [{finding.lint}]"
        _explain_finding(add_case(title, finding.span), finding)
    if report.unfinished:
        suite = SubElement(root, "testsuite", name="patsel")
        case = SubElement(suite, "testcase", name="all rules were tried", classname="patsel")
        SubElement(case, "error", type="interrupted", message=f"{report.unfinished} rules were not reached")
    for parent in (root, *root):
        parent.attrib |= {total: str(len([*parent.iter(tag)])) for total, tag in _TOTALS.items()}
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _explain(case: Element, verdict: Verdict, counts: bool) -> None:
    if verdict.status is Status.PROVED:
        return
    message = printable(f"{verdict.status}: {verdict.reason}")
    if verdict.acceptable:
        SubElement(case, "skipped", message=message)
        return
    if counts and verdict.change is not Change.KNOWN:
        tag = "failure" if verdict.status is Status.REFUTED else "error"
        outcome = SubElement(case, tag, type=verdict.status.value, message=message)
    else:
        why = "no worse than before" if counts else "a built-in model, which no matcher uses"
        outcome = SubElement(case, "skipped", message=f"{message} ({why})")
    outcome.text = printable_lines(describe([verdict]))


def _explain_finding(case: Element, finding: Finding) -> None:
    message = printable(f"{finding.level}: {finding.message}")
    if (finding.level == "error" or finding.undecided) and not finding.known:
        tag = "error" if finding.undecided else "failure"
        outcome = SubElement(case, tag, type=finding.lint, message=message)
    else:
        message += " (no worse than before)" * bool(finding.known)
        outcome = SubElement(case, "skipped", message=message)
    outcome.text = printable_lines(lint.describe([finding]))
