"""A load that reuses a commit's rules must give what a plain load gives."""

import functools
import random
from pathlib import Path

import pytest

from oracles.edits import EditedDisk, compare, random_edit
from patsel.cache import Cache
from patsel.files import DISK
from patsel.frontend.load import load_rules, load_snapshot
from patsel.tablegen.lexer import Lexer
from tests.frontend.support import ERRORS

ROOT = Path(__file__).with_name("edited.td")
FILE = ROOT.with_suffix(".inc")
SEARCH = {"include_dirs": [ERRORS]}
FIRST = "def : Rule<(add (ctpop"


@functools.cache
def snapshot():
    return load_snapshot(ROOT, cache=Cache(None), disk=DISK, **SEARCH)


def edited(before, after):
    text = FILE.read_text()
    assert before in text
    return compare(ROOT, SEARCH, snapshot(), EditedDisk(FILE, text.replace(before, after, 1)))


REUSED = {
    "a variant loses its winner": ("i32:$y, (ctpop i32:$x)", "i32:$y, (cttz i32:$x)"),
    "a twin's id moves": ("def : Plain<sub, ADD>;\n", ""),
    "an instruction comes and a guard goes": (
        "(Single<shl> Source:$x, i32:$y), (MUL",
        "(shl i32:$x, i32:$y), (SPARE",
    ),
    "a let": ("let Predicates = [Slow]", "let Predicates = []<Predicate>"),
    "a multiclass": ("(cttz i32:$a), i32:$b), (ADD $b, $a)", "(cttz i32:$a), i32:$b), (MUL $b, $a)"),
    "a variable": ("Bonus = 2", "Bonus = 5"),
    "lines move": (FIRST, f"def : Plain<mul, ADD>;\n\n{FIRST}"),
}
NOT_REUSED = {
    "an idle include's name is defined": (FIRST, f"def spare#1 : Plain<mul, ADD>;{FIRST}"),
    "an idle include's name is asked for": ("Bonus = 2", 'Bonus = !exists<Intrinsic>("int_" # "foreign")'),
    "an idle include's class is defined": (FIRST, f"class Foreign<int n>;{FIRST}"),
    "an idle include's records are listed": ("Bonus = 2", "Bonus = !size(!instances<Intrinsic>())"),
    "an idle include shifts a number": (
        FIRST,
        f"multiclass M {{ def x : Predicate<NAME>; let Predicates = [!cast<Predicate>(NAME # x)] in "
        f"def : Plain<mul, ADD>; }} defm : M; {FIRST}",
    ),
    "a fragment": ("Imm < 8", "Imm < 9"),
    "a rule that is looked up": ("def Tagged", "def Other"),
    "a warning's first rule": ("(Idle i32:$x)", "(ctlz i32:$x)"),
    "an anonymous rule's place": ("defm : Both<and>;", ""),
    "the effects of another rule's instruction": (
        FIRST,
        f"def A : Rule<(i32 (load i32:$p)), (PEEK $p)>;{FIRST}",
    ),
    "another rule lacks its effects": (FIRST, f"def A : Rule<(bitreverse i32:$p), (LOAD $p)>;\n{FIRST}"),
}


@pytest.mark.parametrize("edit", REUSED)
def test_an_edit_to_rules_reuses_the_others(edit):
    plain, helped, reused = edited(*REUSED[edit])
    assert helped == plain != snapshot().rules
    assert plain.alternatives
    assert reused > len(plain.entries) / 2


@pytest.mark.parametrize("edit", NOT_REUSED)
def test_an_edit_that_reaches_further_is_built_in_full(edit):
    plain, helped, reused = edited(*NOT_REUSED[edit])
    assert (helped, reused) == (plain, 0)


LAST = "def : Rule<(bitreverse i32:$x), (NEG $x)>;"
SLOW = "let Predicates = [Slow] in"
# More text for both versions, and then the edit.
INDIRECT = {
    "the rules are counted": (
        f"let AddedComplexity = !size(!instances<Pattern>()) in {LAST}",
        ("def : Plain<sub, ADD>;", ""),
    ),
    "two equal lets are joined": (
        f"{SLOW} {{ defvar X = 1; {SLOW} {{ defvar X = 2; }} {SLOW} {{ let AddedComplexity = X in {LAST}}}}}",
        (f"2; }} {SLOW} {{", "2;"),
    ),
    "a let loses its braces": (
        f"{SLOW} {{ defvar X = 1; {SLOW} {{ {SLOW} {{ defvar X = 2; }} let AddedComplexity = X in {LAST}}}}}",
        ("{ defvar X = 2; }", "defvar X = 2;"),
    ),
    "only an anonymous operand names a class": (
        'def Own : RegisterClass<"Toy", [i32], 32, (add R0)>;' + LAST.replace("i32", "RegisterOperand<Own>"),
        ("def : Plain<sub, ADD>;", ""),
    ),
    "a shared value gets an earlier use": (
        "def : Rule<(bitreverse (Single<mul> i32:$x, i32:$y)), (ADD $x, $y)>;",
        ("def : Plain<sub, ADD>;", "def : Plain<Single<mul>, ADD>;"),
    ),
}


@pytest.mark.parametrize("edit", INDIRECT)
def test_an_edit_that_bears_on_a_rule_that_names_nothing_of_it(edit):
    more, (before, after) = INDIRECT[edit]
    text = FILE.read_text() + more
    earlier = load_snapshot(ROOT, cache=Cache(None), disk=EditedDisk(FILE, text), **SEARCH)
    plain, helped, _ = compare(ROOT, SEARCH, earlier, EditedDisk(FILE, text.replace(before, after, 1)))
    assert helped == plain != earlier.rules


def test_an_idle_include_is_left_out_unless_it_or_a_file_before_it_changed(monkeypatch):
    def opened(file, before, after):
        paths, real = [], Lexer._open
        disk = EditedDisk(file, file.read_text().replace(before, after))
        plain, helped, _ = compare(ROOT, SEARCH, snapshot(), disk)
        assert helped == plain
        with monkeypatch.context() as patch:
            patch.setattr(
                Lexer, "_open", lambda self, path: paths.append(Path(path).name) or real(self, path)
            )
            load_rules(ROOT, cache=Cache(None), disk=disk, earlier=snapshot, **SEARCH)
        return paths

    assert "idle.td" not in opened(FILE, "Imm < 8", "Imm < 9")
    assert "idle.td" in opened(ROOT.with_name("idle.td"), "int_foreign", "int_other")
    assert "idle.td" in opened(ROOT, "int_first", "int_second")


def test_seeded_edits():
    for seed in range(10):
        disk = random_edit(snapshot().rules, random.Random(seed))
        plain, helped, _ = compare(ROOT, SEARCH, snapshot(), disk)
        assert helped == plain
