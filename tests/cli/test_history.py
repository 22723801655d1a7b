"""`--changed` sees an edit however the files are laid out."""

import os
import shutil
from pathlib import Path

import pytest

from tests.cli.test_patches import git
from tests.frontend.support import ERRORS

TARGET = (ERRORS / "toy.inc").read_text() + "def : Meaning<(NEG i32:$a), (sub 0, $a)>;\n"
RIGHT = "def R : Pat<(sub 0, i32:$x), (NEG $x)>;\n"
WRONG = RIGHT.replace("0", "1")
# `Old` is already wrong in the commit, so a run that treats every rule as new exits with 1.
MAIN = TARGET + 'def Old : Pat<(sub 2, i32:$x), (NEG $x)>;\ninclude "in/rule.inc"\n'


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def link(name, target):
    Path(name).unlink(missing_ok=True)
    Path(name).symlink_to(target)


def commit(directory="."):
    for command in ("init", "add -A", "commit --allow-empty -m next"):
        git("-C", directory, *command.split())


@pytest.fixture
def changed(patsel, monkeypatch):
    write("repo/main.td", MAIN)
    monkeypatch.chdir("repo")

    def run(path="main.td", ref="HEAD"):
        """Run `verify --changed`. Return the exit code and the number of rules that it verified."""
        code, output, errors = patsel(f"verify {path} --changed {ref} --no-hints -j 1")
        assert code != 2, errors
        return code, int(output.splitlines()[-1].split()[0])

    return run


QUIET, CAUGHT, ALL_NEW = (0, 0), (1, 1), (1, 2)


def test_a_submodule(changed):
    write("in/rule.inc", RIGHT)
    commit("in")
    commit()
    assert changed() == QUIET
    write("in/rule.inc", WRONG)
    assert changed() == CAUGHT
    commit("in")
    assert changed() == CAUGHT
    commit()
    assert (changed(), changed(ref="HEAD~1")) == (QUIET, CAUGHT)
    shutil.rmtree("in/.git")
    assert changed() == ALL_NEW


def test_a_path_inside_a_submodule_takes_the_ref_of_the_current_directory(changed, monkeypatch):
    write("sub/main.td", MAIN)
    write("sub/in/rule.inc", RIGHT)
    commit("sub")
    commit()
    write("sub/in/rule.inc", WRONG)
    commit("sub")
    assert changed("sub/main.td") == CAUGHT
    monkeypatch.chdir("sub")
    assert (changed(), changed(ref="HEAD~1")) == (QUIET, CAUGHT)


@pytest.mark.parametrize(
    ("name", "target", "path"),
    [
        ("in/rule.inc", "../{}/in/rule.inc", "main.td"),
        ("in", "{}/in", "main.td"),
        ("linked", "{}", "linked/main.td"),
        ("linked", "{}", "linked"),
        ("linked.td", "{}/whole.inc", "linked.td"),
    ],
)
def test_a_link_that_points_elsewhere(changed, name, target, path):
    for version, rule in (("good", RIGHT), ("bad", WRONG)):
        write(f"{version}/in/rule.inc", rule)
        write(f"{version}/main.td", MAIN)
        write(f"{version}/whole.inc", MAIN.replace('include "in/rule.inc"', rule))
    Path(name).parent.mkdir(exist_ok=True)
    link(name, target.format("good"))
    commit()
    assert changed(path) == QUIET
    link(name, target.format("bad"))
    assert changed(path) == CAUGHT


def test_an_include_that_resolves_to_another_file(changed):
    write("in/rule.inc", RIGHT)
    write("later/in/rule.inc", WRONG)
    commit()
    assert changed("main.td -I later") == QUIET
    shutil.rmtree("in")
    assert changed("main.td -I later") == CAUGHT


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_the_index_hides(changed, flag):
    write("in/rule.inc", RIGHT)
    commit()
    git("update-index", flag, "in/rule.inc")
    write("in/rule.inc", WRONG)
    assert changed() == CAUGHT


def test_filters_are_applied_to_the_earlier_text(changed):
    git("init")
    for step in ("clean", "smudge"):
        git("config", f"filter.rot.{step}", "tr a-zA-Z n-za-mN-ZA-M")
    write(".gitattributes", "*.inc filter=rot\n*.td eol=crlf\n")
    write("in/rule.inc", RIGHT)
    commit()
    assert changed() == QUIET
    write("in/rule.inc", WRONG)
    assert changed() == CAUGHT


@pytest.mark.parametrize("place", ["ignored", "outside", "other repository", "renamed directory"])
def test_a_file_with_no_history_counts_if_it_is_newer_than_the_commit(changed, place):
    directory = "build" if place == "ignored" else "../elsewhere"
    write(".gitignore", "build/\n")
    write(f"{directory}/in/rule.inc", RIGHT)
    write(f"{directory}/bad/rule.inc", WRONG)
    if place == "other repository":
        commit(directory)
    commit()
    assert changed(f"main.td -I {directory}") == QUIET
    if place == "renamed directory":
        shutil.rmtree(f"{directory}/in")
        os.rename(f"{directory}/bad", f"{directory}/in")
    else:
        write(f"{directory}/in/rule.inc", WRONG)
        os.utime(f"{directory}/in/rule.inc", (0, 0))
    assert changed(f"main.td -I {directory}") == ALL_NEW


def test_an_outside_file_that_hid_another_and_is_gone(changed):
    write("../first/in/rule.inc", RIGHT)
    write("later/in/rule.inc", WRONG)
    commit()
    assert changed("main.td -I ../first -I later") == QUIET
    os.remove("../first/in/rule.inc")
    assert changed("main.td -I ../first -I later") == ALL_NEW


def test_an_untracked_repository_inside(changed):
    commit()
    write("in/rule.inc", WRONG)
    commit("in")
    assert changed() == ALL_NEW


@pytest.mark.parametrize("work_tree", [None, "."])
def test_from_a_hook_of_a_linked_worktree(changed, monkeypatch, work_tree):
    write("dir/main.td", MAIN)
    write("dir/in/rule.inc", RIGHT)
    commit()
    git("worktree", "add", "../linked")
    write("dir/in/rule.inc", WRONG)
    commit()
    monkeypatch.chdir("../linked")
    monkeypatch.setenv("GIT_DIR", "../repo/.git/worktrees/linked")
    monkeypatch.setenv("GIT_INDEX_FILE", "../repo/.git/worktrees/linked/index")
    if work_tree:
        monkeypatch.setenv("GIT_WORK_TREE", work_tree)
    assert changed("dir/main.td") == QUIET
    write("dir/in/rule.inc", WRONG)
    assert changed("dir/main.td") == CAUGHT
    monkeypatch.chdir("dir")
    assert changed() == CAUGHT


def test_a_work_tree_that_only_the_environment_names(changed, monkeypatch):
    write("in/rule.inc", RIGHT)
    commit()
    os.rename(".git", "../store.git")
    monkeypatch.setenv("GIT_DIR", "../store.git")
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    assert changed() == QUIET
    write("in/rule.inc", WRONG)
    assert changed() == CAUGHT


@pytest.mark.parametrize("date", ["of an upstream that moved on", "in the future"])
def test_a_late_commit_hides_no_edit_to_an_ignored_file(changed, monkeypatch, date):
    write(".gitignore", "in/\n")
    write("in/rule.inc", RIGHT)
    if date == "in the future":
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2099-01-01T00:00:00")
    commit()
    write("in/rule.inc", WRONG)
    git("checkout", "-b", "upstream")
    commit()
    git("checkout", "-")
    assert changed(ref="upstream") == ALL_NEW


def test_a_replaced_object_is_read_as_it_was_committed(changed):
    write("in/rule.inc", RIGHT)
    commit()
    write("in/rule.inc", WRONG)
    commit()
    git("replace", "HEAD~1:in/rule.inc", "HEAD:in/rule.inc")
    assert changed(ref="HEAD~1") == CAUGHT


def test_a_wrong_rule_of_one_unit_does_not_hide_its_copy_in_another(changed):
    write("a.td", TARGET.replace("sub 0", "sub 1") + RIGHT)
    write("b.td", TARGET + RIGHT)
    commit()
    write("a.td", TARGET.replace("sub 0", "sub 2") + RIGHT)
    assert changed("a.td b.td") == (0, 1)
    write("b.td", TARGET.replace("sub 0", "sub 2") + RIGHT)
    assert changed("a.td b.td") == (1, 2)


@pytest.mark.parametrize("paths", ["a.td b.td", "b.td a.td"])
def test_a_baseline_holds_each_unit_to_its_own_verdict(patsel, paths):
    write("a.td", TARGET.replace("sub 0", "sub 1") + RIGHT)
    write("b.td", TARGET + RIGHT)
    patsel(f"verify {paths} -j 1 --no-hints --format json -o base.json")
    options = "-j 1 --no-hints --baseline base.json"
    assert patsel(f"verify {paths} {options}")[0] == 0
    write("b.td", TARGET.replace("sub 0", "sub 2") + RIGHT)
    assert patsel(f"verify {paths} {options}")[0] == patsel(f"verify b.td {options}")[0] == 1
