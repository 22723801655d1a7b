"""C++ files in any state give verdicts, and no traceback."""

import random
import re
from pathlib import Path

import pytest

from tests.backend.conftest import CONSTANTS, HEADER, HELPERS, SELECTOR, SUBTARGET, SWAPPED, by_name

FILES = SELECTOR, HEADER, SUBTARGET, HELPERS, CONSTANTS
ENCODINGS = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "BOM": lambda text: b"\xef\xbb\xbf" + text,
    "bad bytes in a comment": lambda text: text.replace(b";\n", b"; // \xff\xfe\0\n"),
}
DAMAGE = {
    "an open brace": lambda text: text.replace(b"}", b"", 1),
    "a closing brace": lambda text: text.replace(b"{", b"", 1),
    "an open comment": lambda text: text.replace(b"{", b"{ /*", 1),
    "bad bytes": lambda text: text.replace(b"{", b"{ \xff\0"),
    "UTF-16": lambda text: text.decode().encode("utf-16"),
    "cut short": lambda text: text[: len(text) // 2],
}


def rewrite(file, change):
    Path(file).write_bytes(change(Path(file).read_bytes()))


@pytest.mark.parametrize("change", ENCODINGS.values(), ids=ENCODINGS)
def test_an_encoding_changes_nothing(toy, change):
    toy.commit(SWAPPED)
    before = toy.verify()
    for file in FILES:
        rewrite(file, change)
    assert toy.verify() == before
    assert toy.verify("--changed", "HEAD")[0] == 0


@pytest.mark.parametrize("change", DAMAGE.values(), ids=DAMAGE)
@pytest.mark.parametrize("file", [SELECTOR, HEADER, HELPERS])
def test_damage_hides_no_fault(toy, file, change):
    toy.edit(SWAPPED)
    rewrite(file, change)
    assert_fault_shows(toy)


@pytest.mark.parametrize("file", FILES)
def test_a_missing_file_hides_no_fault(toy, file):
    toy.edit(SWAPPED)
    Path(file).unlink()
    assert_fault_shows(toy)


def assert_fault_shows(toy):
    """The wrong form is refuted, or else the rule says that its contract wasn't checked."""
    _, report = toy.verify("--only", "Load")
    said = str(by_name(report["rules"])["Load"]["assumptions"])
    assert "refuted forms" in said or "not checked against the C++" in said


def test_random_edits_give_a_report(toy):
    rng, codes = random.Random(0), set()
    toy.commit()
    for _ in range(8):
        file = Path(rng.choice([SELECTOR, *FILES]))
        text = file.read_text()
        tokens = [*re.finditer(r"\w+|\S", text)]
        start, end = rng.choice(tokens).span()
        file.write_text(text[:start] + rng.choice(["", rng.choice(tokens)[0]]) + text[end:])
        codes.add(toy.verify("--changed", "HEAD")[0])
        file.write_text(text)
    assert {0, 3} <= codes
