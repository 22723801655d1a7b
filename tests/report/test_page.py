"""The HTML report, in headless Chromium."""

import pytest
from msgspec.structs import replace
from selenium import webdriver
from selenium.webdriver.support.select import Select

from oracles.tools import tool
from patsel import api, files
from tests.report.conftest import SHOWN

_FLAGS = ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,900")
_OFFLINE = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = tool("chromium")
    for flag in (*_FLAGS, *_OFFLINE):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(tool("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def one(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.browser.execute_script(script, selector)

    def names(self):
        return self.texts("#rules .name")

    def choose(self, menu, value):
        Select(self.one(f"[name={menu}]")).select_by_value(value)

    def drawn(self, selector):
        """Wait for `selector`, and return its texts.

        A row's body is filled asynchronously after the click.
        """
        self.browser.implicitly_wait(30)
        self.one(selector)
        self.browser.implicitly_wait(0)
        return self.texts(selector)


@pytest.fixture
def show(browser, tmp_path):
    def opened(report):
        files.write({tmp_path / "report.html": api.format_report(report, "html")})
        browser.get((tmp_path / "report.html").as_uri())
        return Page(browser)

    yield opened
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_worst_come_first_with_both_sides_drawn(show, report, verdicts):
    page = show(report)
    assert page.names() == ["LowBits", "Narrow", "Lacking", "Off", "OnTrust", "Good"]
    assert page.texts("#summary b") == ["2", "0", "1", "1", "1", "1"]
    assert page.drawn("#rules .wrong") == ["gives0x00000001", "gives0x00000000"]
    assert page.texts("[aria-label=result] .input") == ["$x0x00000001", "$w0x00000020"]
    assert "t3 = srl t1, t20x00000001" in page.texts("[aria-label=source] .step")
    assert {verdicts["LowBits"].hint, "my rules.td:6"} <= set(page.texts("#rules dd"))
    page.one("#rules > :nth-child(2) summary").click()
    assert all("writes" in text for text in page.drawn("#rules > :nth-child(2) .wrong"))


def test_filters_combine_and_survive_a_reload(show, report):
    page = show(report)
    page.choose("verdict", "refuted")
    assert page.names() == ["LowBits", "Narrow"]
    page.choose("kind", "memory")
    assert page.names() == ["Narrow"]
    page.browser.refresh()
    assert (page.names(), page.texts("#count")) == (["Narrow"], ["1 of 6 rules, the worst first."])
    page.choose("file", "my rules.td")
    assert (page.names(), page.texts("#count")) == ([], ["No rule matches."])
    page.one("[type=reset]").click()
    assert len(page.names()) == 6
    page.one("[name=search]").send_keys("v_or_b32 MYSTERY\n")
    assert page.names() == ["Lacking", "OnTrust"]
    for expected in (["OnTrust"], ["Lacking", "OnTrust"]):
        page.one("#summary [data-verdict=trusted]").click()
        assert page.names() == expected
    assert not page.one("[name=change]").is_displayed()


def test_changes_and_models(show, verdicts):
    rules = [
        replace(verdicts["LowBits"], change=api.Change.KNOWN),
        replace(verdicts["Narrow"], change=api.Change.NEW),
    ]
    page = show(api.Report(rules, [replace(verdicts["Lacking"], written=True)]))
    assert page.one("#models .name").text == "Lacking"
    page.choose("change", "new")
    assert (page.names(), page.texts("#models .count")) == (["Narrow"], ["0 of 1"])


def test_a_large_report_makes_elements_only_for_what_is_shown(show, verdicts):
    good = verdicts["Good"]
    page = show(api.Report([replace(good, rule=replace(good.rule, name=f"R{n}x")) for n in range(8000)], []))
    assert len(page.names()) == 200
    page.one("#more").click()
    assert page.names()[-1] == "R399x"
    page.one("[name=search]").send_keys("r7999x")
    assert page.names() == ["R7999x"]
    assert not page.one("#more").is_displayed()


def test_hostile_text_stays_text(show, hostile):
    page = show(hostile)
    assert page.names() == [SHOWN, SHOWN]
    assert page.drawn("#rules dd").count(SHOWN) == 5
    assert page.texts(".warning") == [SHOWN]
    assert page.texts("img") == []
    assert page.browser.execute_script("return window.hacked") is None


def test_an_empty_report(show):
    assert show(api.Report([], [], unchanged=7)).texts("header p") == [
        "7 more are unchanged, and were not tried."
    ]
