"""C++ files in any state give verdicts or an error, and no traceback."""

import random
import re
from pathlib import Path

import pytest

from patsel import api
from patsel.cli import run
from patsel.files import DISK
from patsel.frontend.paths import resolve, with_global_isel
from tests.backend.conftest import CONSTANTS, HEADER, HELPERS, SELECTOR, SUBTARGET, SWAPPED, by_name

FILES = SELECTOR, HEADER, SUBTARGET, HELPERS, CONSTANTS
ENCODINGS = {
    "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
    "BOM and CR": lambda text: b"\xef\xbb\xbf" + text.replace(b";\n", b"; // So.\n").replace(b"\n", b"\r"),
    "odd spaces": lambda text: text.replace(b" ", b"\xc2\xa0").replace(b"\n", b"\n\f").rstrip(),
    "bad bytes in a comment": lambda text: text.replace(b";\n", b"; // \xff\xfe\0\n"),
}
DAMAGE = {
    "never closed": lambda text: text.replace(b"}", b"", 1),
    "closes nothing": lambda text: text.replace(b"{", b"", 1),
    "comment never ends": lambda text: text.replace(b"{", b"{ /*", 1),
    "not UTF-8": lambda text: text.replace(b"{", b"{ \xff"),
    "UTF-16": lambda text: text.decode().encode("utf-16"),
    "stray character U.201C": lambda text: text.replace(b'"', "\u201c".encode()),
    "is never closed": lambda text: text[: text.index(b"}")],
    "merge conflict": lambda text: b"<<<<<<< HEAD\n" + text + b"=======\n>>>>>>> other\n",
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


@pytest.mark.parametrize("message", DAMAGE)
@pytest.mark.parametrize("file", [SELECTOR, HEADER, HELPERS])
def test_damage_is_an_error_in_its_file(toy, file, message):
    rewrite(file, DAMAGE[message])
    with pytest.raises(api.InputError, match=message) as raised:
        api.load(".").verify(only=["Load"], jobs=1)
    assert Path(raised.value.span.file) == Path(file)


@pytest.mark.parametrize("message", ["UTF-16", "merge conflict"])
def test_what_was_damaged_at_the_commit_counts_as_edited(toy, message):
    text = Path(HELPERS).read_bytes()
    rewrite(HELPERS, DAMAGE[message])
    toy.commit()
    Path(HELPERS).write_bytes(text.replace(b"Value >= 0 && ", b""))
    assert toy.verify("--changed", "HEAD")[0] == 1


@pytest.mark.parametrize("file", FILES)
def test_a_missing_file_hides_no_fault(toy, file):
    """The wrong form is refuted, or else the rule says that its contract wasn't checked."""
    toy.edit(SWAPPED)
    Path(file).unlink()
    _, report = toy.verify("--only", "Load")
    said = str(by_name(report["rules"])["Load"]["assumptions"])
    assert "refuted forms" in said or "not checked against the C++" in said


@pytest.mark.parametrize("end", [b"#include", b"bool ToyDAGToDAGISel::selectAddress"])
def test_a_selector_that_ends_between_two_functions_is_not_passed(toy, end):
    rewrite(SELECTOR, lambda text: text[: text.index(end)])
    code, output = toy.run("verify", ".", "--only", "Load")
    assert code == 3 and "`selectAddress` has no definition" in output


def test_a_copy_beside_the_selector_is_not_taken_for_it(toy):
    Path(f"Old{SELECTOR}").write_text(f'#include "{HEADER}"\n// "ToyGenDAGISel.inc"\n')
    Path(f"._{SELECTOR}").write_bytes(b"\0\5\26\7")
    toy.edit(SWAPPED)
    assert toy.verify("--only", "Address")[0] == 1


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffset(LLVM_TARGET_DEFINITIONS B.td)",
        '# set(LLVM_TARGET_DEFINITIONS A.td)\rSET (LLVM_TARGET_DEFINITIONS\xa0"B.td")\r',
        "#[[\nset(LLVM_TARGET_DEFINITIONS A.td)\n]]\nset(LLVM_TARGET_DEFINITIONS # Why.\n  B.td)",
    ],
)
def test_cmake_names_the_root(tmp_path, text):
    for name, content in {"A.td": "", "B.td": "", "CMakeLists.txt": text}.items():
        (tmp_path / name).write_bytes(content.encode())
    assert resolve(tmp_path, (), ()).roots == [tmp_path / "B.td"]


def test_global_isels_root_may_have_a_byte_order_mark(toy):
    Path("ToyGISel.td").write_bytes('\ufeffinclude\xa0"Toy.td"'.encode())
    assert with_global_isel(resolve(Path(), (), ()), DISK)[0].roots == [Path("ToyGISel.td")]


def test_random_edits_give_a_report(toy):
    rng, codes = random.Random(0), set()
    toy.commit()
    for _ in range(8):
        file = Path(rng.choice([SELECTOR, *FILES]))
        text = file.read_text()
        tokens = [*re.finditer(r"\w+|\S", text)]
        start, end = rng.choice(tokens).span()
        file.write_text(text[:start] + rng.choice(["", rng.choice(tokens)[0]]) + text[end:])
        codes.add(run(["verify", ".", "--changed", "HEAD", "--no-hints", "-j", "1"]))
        file.write_text(text)
    assert {0, 3} <= codes <= {0, 1, 2, 3}
