"""A load that reuses a commit's rules must give what a plain load gives."""

import functools
import random
from pathlib import Path

import pytest

from oracles.edits import EditedDisk, compare, random_edit
from patsel.cache import Cache
from patsel.files import DISK
from patsel.frontend.load import load_snapshot
from tests.frontend.support import ERRORS

FILE = Path(__file__).with_name("edited.td")
SEARCH = {"include_dirs": [ERRORS]}
FIRST = "def : Rule<(add (ctpop"


@functools.cache
def snapshot():
    return load_snapshot(FILE, cache=Cache(None), disk=DISK, **SEARCH)


def edited(before, after):
    text = FILE.read_text()
    assert before in text
    return compare(FILE, SEARCH, snapshot(), EditedDisk(FILE, text.replace(before, after, 1)))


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
    assert reused > len(plain.entries) / 2


@pytest.mark.parametrize("edit", NOT_REUSED)
def test_an_edit_that_reaches_further_is_built_in_full(edit):
    plain, helped, reused = edited(*NOT_REUSED[edit])
    assert (helped, reused) == (plain, 0)


def test_seeded_edits():
    for seed in range(10):
        disk = random_edit(snapshot().rules, random.Random(seed))
        plain, helped, _ = compare(FILE, SEARCH, snapshot(), disk)
        assert helped == plain
