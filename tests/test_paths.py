"""Paths as Windows has them: on several drives, and with a colon in them."""

import ntpath
import os
from pathlib import Path, PureWindowsPath
from unittest import mock

from patsel import files
from patsel.diagnostics import Span
from patsel.frontend.paths import resolve
from patsel.report import page, sarif
from patsel.rules.choose import is_named
from patsel.rules.model import Rule


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", lambda path: ntpath.relpath(path, r"C:\work"))
    assert str(files.relative(Path(r"C:\work\llvm"))) == "llvm"
    assert str(files.relative(Path(r"D:\llvm"))) == r"D:\llvm"


def test_a_link_to_a_checkout_on_another_drive_finds_its_includes(tmp_path, monkeypatch):
    for name in ("include/llvm/Target/Target.td", "lib/Target/Toy/Toy.td"):
        files.write({tmp_path / "llvm" / name: ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os.path, "relpath", lambda _: ntpath.relpath(r"D:\llvm", r"C:\work"))
    assert tmp_path.resolve() / "llvm/include" in resolve(Path("llvm/lib/Target/Toy"), [], []).include_dirs


class InWork(PureWindowsPath):
    @classmethod
    def cwd(cls):
        return cls(r"C:\work")


def test_sarif_names_a_file_on_any_drive(monkeypatch):
    monkeypatch.setattr(sarif, "Path", InWork)
    monkeypatch.setattr(sarif, "os", mock.Mock(path=ntpath, fsencode=os.fsencode))
    assert sarif._artifact(r"c:\Work\my rules\a.td") == {"uri": "my%20rules/a.td", "uriBaseId": "SRCROOT"}
    assert sarif._artifact(r"D:\llvm\a.td") == {"uri": "file:///D:/llvm/a.td"}


def test_the_page_shortens_only_what_files_share(monkeypatch):
    monkeypatch.setattr(page, "os", ntpath)
    for other, expected in [(r"C:\work\b\b.td", "a.td"), (r"D:\work\b.td", r"C:\work\a.td")]:
        assert page._shortener({r"C:\work\a.td", other})[1](r"C:\work\a.td") == expected


def test_the_colon_of_a_drive_starts_no_line_number():
    rule = Rule("", "", Span(r"D:\llvm\a.td", 12), (), "", "")
    named = [is_named(rule, [r"D:\llvm\a.td" + line]) for line in ("", ":12", ":13")]
    assert named == [True, True, False]
