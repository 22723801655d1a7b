"""Verdicts as JUnit XML: a suite for each file, and a case for each rule.

The cases that fail or err are those that set the exit code.
"""

from collections import Counter
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from patsel.report.escape import printable, printable_lines
from patsel.report.verdicts import describe
from patsel.verify.verdict import Change, Report, Status, Verdict

_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(report: Report) -> str:
    root = Element("testsuites", name="patsel verify")
    suites: dict[str, Element] = {}
    names: Counter[tuple[str, str]] = Counter()
    listed = [*((v, True) for v in report.rules), *((v, v.written) for v in report.models)]
    for verdict, counts in listed:
        file, name = printable(verdict.rule.span.file), printable(verdict.rule.name)
        if file not in suites:
            suites[file] = SubElement(root, "testsuite", name=file)
        # Viewers merge cases of one name, and the anonymous rules of a line share theirs.
        names[file, name] += 1
        name += f" #{names[file, name]}" * (names[file, name] > 1)
        line = str(verdict.rule.span.line)
        case = SubElement(suites[file], "testcase", name=name, classname=file, file=file, line=line)
        _explain(case, verdict, counts)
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
