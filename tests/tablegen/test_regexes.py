"""`!match` agrees with llvm-tblgen, and no pattern makes it hang."""

import json
import random

import pytest

from oracles.tblgen_records import Refusal, tblgen_json
from oracles.tools import tool
from patsel.tablegen.regexes import matches
from patsel.tablegen.values import EvalError

ATOMS = [*"aab .-]}_é", r"\.", r"\a", "[ab]", "[^a]", "[]a-]", "[[:alpha:]]", "[^[:alnum:]_]", "[+--]"]
ATOMS += ["[[=a=]]", "[[.-.]-b]", r"[\]", "()", "{"]
REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,}", "{0,2}"]
TEXTS = ["", "a", "aa", "ab", "a b", "b-a", "a\nb", "_.", "é", "]", "\\", "{", "abab", " a "]
INVALID = ["", "a|", "|a", "(a|)", "(a", "a)", "*a", "^*", "a**", "a{1}+", "(?:a)", "a{256}", "a{2,1}", "a{1"]
INVALID += ["[a", "[b-a]", "[a-c-e]", "[[:word:]]", "[[:alpha]", "a\\", r"\1(a)"]


def random_pattern(rng, depth=0):
    def piece():
        if depth < 2 and rng.random() < 0.25:
            return f"({random_pattern(rng, depth + 1)}){rng.choice(REPEATS)}"
        return rng.choice(ATOMS) + rng.choice(REPEATS)

    def branch():
        start, end = (rng.choice(["", "", "", *each]) for each in (("^", "[[:<:]]"), ("$", "[[:>:]]")))
        middle = "".join(piece() for _ in range(rng.randint(1, 2)))
        # LLVM's engine misses some matches in which one position must pass two such tests.
        return middle if depth else f"{start}{middle}{end}"

    return "|".join(branch() for _ in range(rng.choice([1, 1, 2])))


def by_tblgen(directory, patterns):
    def quoted(text):
        return json.dumps(text, ensure_ascii=False)

    rows = [", ".join(f"!match({quoted(text)}, {quoted(each)})" for text in TEXTS) for each in patterns]
    (file := directory / "a.td").write_text(
        f"def X {{ list<list<bit>> v = [[{'], ['.join(rows)}]]; }}", "utf-8"
    )
    dump = tblgen_json(tool("llvm-tblgen-22"), file)
    return dump if isinstance(dump, Refusal) else dump["X"]["v"]


def test_random_patterns(tmp_path):
    rng = random.Random(0)
    patterns = [*(random_pattern(rng) for _ in range(400)), r"^(a)\1$", r"^(.+)\1$", r"(a|b)[- ]?\1", "a{02}"]
    for pattern, expected in zip(patterns, by_tblgen(tmp_path, patterns), strict=True):
        assert [matches(pattern, text) for text in TEXTS] == expected, pattern


@pytest.mark.parametrize("pattern", INVALID)
def test_an_invalid_pattern(tmp_path, pattern):
    assert isinstance(by_tblgen(tmp_path, [pattern]), Refusal)
    with pytest.raises(EvalError, match="not a valid regular expression"):
        matches(pattern, "a")


@pytest.mark.parametrize(
    "pattern", ["^(a+)+$", "^(a|a)*$", "^(a*)*(a*)*b", "[[:<:]](a+)+[[:>:]]$", ".*" * 30 + "b"]
)
def test_a_pattern_that_would_backtrack(pattern):
    assert not matches(pattern, "a" * 40 + "!")
    assert not matches(pattern, "a" * 20_000 + "!")


@pytest.mark.parametrize(
    ("pattern", "length", "message"),
    [
        ("((a{255}){255}){255}", 1, "too large"),
        ("(" * 1000 + "a" + ")" * 1000, 1, "nested more than"),
        ("a" * 20_000, 1, "more than 10,000 characters"),
        ("(.{250}){4}" * 10, 1_000_000, "steps"),
        (r"^(a+)+\1$", 40, "not supported"),
        (r"(.*)(.*)(.*)(.*)(.*)\1b", 100, "steps"),
    ],
    ids=range(6),
)
def test_a_pattern_that_costs_too_much(pattern, length, message):
    with pytest.raises(EvalError, match=message):
        matches(pattern, "a" * length)
