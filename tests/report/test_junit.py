from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from patsel import api, files
from tests.report.conftest import SHOWN


def parsed(report):
    return ElementTree.fromstring(files.encode(api.format_report(report, "junit")))


def outcomes(root):
    return {case.get("name"): "".join(child.tag for child in case) for case in root.iter("testcase")}


def test_each_rule_is_a_case(report):
    root = parsed(report)
    assert outcomes(root) == {
        "Good": "",
        "LowBits": "failure",
        "Lacking": "error",
        "OnTrust": "skipped",
        "Off": "skipped",
        "Narrow": "failure",
    }
    totals = [[each.get(key) for key in ("tests", "failures", "errors", "skipped")] for each in (root, *root)]
    assert totals == [["6", "2", "1", "2"], ["5", "1", "1", "2"], ["1", "1", "0", "0"]]
    assert "the source gives 0x00000001" in root.find(".//testcase[@name='LowBits']/failure").text


def test_only_what_sets_the_exit_code_fails(verdicts):
    low = verdicts["LowBits"]
    rules = [replace(low, change=change) for change in (api.Change.KNOWN, api.Change.WORSENED)]
    assert outcomes(parsed(api.Report(rules, [replace(low, unnamed=True), low], unfinished=2))) == {
        "LowBits": "skipped",
        "LowBits #2": "failure",
        "LowBits #3": "skipped",
        "LowBits #4": "failure",
        "all rules were tried": "error",
    }


def test_hostile_text_stays_text(hostile):
    case = parsed(hostile).find(".//testcase")
    assert case.get("name") == SHOWN
    assert f"hint: {SHOWN}" in case.find("failure").text


def test_an_unknown_format_is_an_error(report):
    with pytest.raises(api.InputError, match="did you mean `junit`"):
        api.format_report(report, "unit")
