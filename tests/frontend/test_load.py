"""Paths, the cache, and merging."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.frontend import build
from patsel.frontend.load import load_records, load_rules
from patsel.rules.merge import merge
from tests.frontend.support import ERRORS, on_toy


def rule_text(name, constant=1):
    return f"def {name} : Pat<(sub i32:$x, {constant}), (NEG $x)>;\n"


def write(file, *names, include="toy.inc"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f'include "{include}"\n' + "".join(rule_text(name, ord(name[0])) for name in names))
    return file


def load(path, cache=None, **options):
    return load_rules(Path(path), cache=cache or Cache(None), **{"library": [ERRORS], **options})


def names(rules):
    return [rule.name for rule in rules.rules]


def test_a_directory_means_its_namesake_or_all_its_files(tmp_path, monkeypatch):
    write(tmp_path / "X/b.td", "B")
    write(tmp_path / "X/a.td", "A", include="b.td")
    write(tmp_path / "X/deeper/c.td", "C")
    assert names(load(tmp_path / "X")) == ["B", "A"]
    write(tmp_path / "X/X.td", "Main")
    monkeypatch.chdir(tmp_path / "X")
    assert names(load(".")) == ["Main"]


def test_bad_paths(tmp_path):
    with pytest.raises(InputError, match=r"no \.td file"):
        load(tmp_path)
    with pytest.raises(InputError, match=r"absent\.td"):
        load(tmp_path / "absent.td")


def test_a_checkout_needs_no_include_option(tmp_path, monkeypatch):
    shutil.copytree(ERRORS / "llvm", tmp_path / "include/llvm")
    file = write(tmp_path / "lib/Target/Toy/Toy.td", "A", include="Shared/toy.inc")
    (tmp_path / "lib/Target/Shared").mkdir()
    shutil.copy(ERRORS / "toy.inc", tmp_path / "lib/Target/Shared")
    monkeypatch.chdir(file.parent)
    for path in (file, file.parent, ".", "Toy.td", "../Toy"):
        assert names(load(path, library=[])) == ["A"]
    assert load_records(Path(".")).get("NEG")


def test_a_file_without_a_target_or_rules(tmp_path):
    (tmp_path / "empty.td").write_text('dump "hello";\n')
    rules = load(tmp_path / "empty.td")
    assert (rules.target, rules.rules) == ("", [])
    assert "hello" in rules.messages[0]


@pytest.fixture
def builds(monkeypatch):
    """A list that grows by one each time that rules are built rather than found in the cache."""
    made, real = [], build.RuleSetBuilder
    monkeypatch.setattr(build, "RuleSetBuilder", lambda *given: made.append(1) or real(*given))
    return made


def test_the_cache_follows_every_input(tmp_path, builds):
    cache, directory, shadow = Cache(tmp_path / "cache"), tmp_path / "rules", tmp_path / "shadow"
    write(directory / "a.td", "A", include="more.inc")
    write(tmp_path / "library/more.inc", "M")

    def loaded(**options):
        before = len(builds)
        options = {"include_dirs": [shadow], "library": [tmp_path / "library", ERRORS], **options}
        first, again = load(directory, cache, **options), load(directory, cache, **options)
        assert first == again
        assert len(builds) == before + 1
        return names(first)

    assert loaded() == ["M", "A"]
    write(tmp_path / "library/more.inc", "N")
    assert loaded() == ["N", "A"]
    write(shadow / "more.inc", "S")
    assert loaded() == ["S", "A"]
    (directory / "b.td").write_text(f"#ifdef B\n{rule_text('B')}#endif\n")
    assert loaded() == ["S", "A"]
    assert loaded(defines=["B"]) == ["S", "A", "B"]
    assert loaded(include_dirs=[]) == ["N", "A"]


def test_the_cache_keeps_spellings_and_standard_inputs_apart(tmp_path, monkeypatch):
    cache, file = Cache(tmp_path / "cache"), write(tmp_path / "a.td", "A")
    monkeypatch.chdir(tmp_path)
    assert [load(path, cache).rules[0].span.file for path in (file, "a.td")] == [str(file), "a.td"]
    monkeypatch.chdir(write(tmp_path / "other/a.td", "B").parent)
    assert names(load("a.td", cache)) == ["B"]
    for name in "CD":
        assert names(load("-", cache, stdin=f'include "toy.inc"\n{rule_text(name)}'.encode())) == [name]


def test_a_hit_does_not_import_the_evaluator(tmp_path):
    file = write(tmp_path / "a.td", "A")
    script = """
import sys
from pathlib import Path
from patsel.cache import Cache
from patsel.frontend.load import load_rules
file, library, cache = map(Path, sys.argv[1:])
print(len(load_rules(file, library=[library], cache=Cache(cache)).entries), "patsel.tablegen" in sys.modules)
"""
    command = [sys.executable, "-c", script, file, ERRORS, tmp_path / "cache"]
    assert [subprocess.check_output(command, text=True) for _ in range(2)] == ["1 True\n", "1 False\n"]


def test_merge_keeps_a_shared_rule_once_and_one_order(tmp_path, monkeypatch):
    write(tmp_path / "shared.inc", "Shared")
    first = write(tmp_path / "a.td", "A", include="shared.inc")
    second = write(tmp_path / "b.td", include="shared.inc")
    second.write_text(
        second.read_text() + "def Big : Pat<(sub (sub i32:$x, 1), 2), (NEG $x)>;\n" + rule_text("A2", 65)
    )
    monkeypatch.chdir(tmp_path)
    merged = merge([load(first), load("b.td")])
    assert names(merged) == ["Shared", "A", "Big", "A2"]
    assert [merged.rules[entry.rule].name for entry in merged.entries] == ["Big", "Shared", "A", "A2"]
    assert len({rule.id for rule in merged.rules}) == 4


def test_merge_refuses_clashes():
    def defining(operand):
        return on_toy(f"def X : Inst<(outs GPR:$d), (ins GPR:${operand})>; def : Pat<(fneg f32:$x), (X $x)>;")

    with pytest.raises(InputError, match="instruction X in different ways"):
        merge([defining("a"), defining("b")])
    with pytest.raises(InputError, match="already has a meaning"):
        merge([on_toy(f"def : Meaning<(NEG i32:$a), (sub {k}, $a)>;") for k in (0, 1)])
    other = defining("a")
    other.target = "Other"
    with pytest.raises(InputError, match="different targets: Toy, Other"):
        merge([defining("a"), other])


def test_register_infos_without_a_mode_leave_the_size_to_the_class():
    rules = on_toy("""
        class Infos { list<int> Modes = []; list<int> Objects = []; }
        def Own : RegisterClass<"Toy", [i32], 32, (add R0)> { Infos RegInfos = Infos<>; }
        def : Pat<(sub Own:$x, 1), (NEG $x)>;
    """)
    assert rules.register_classes["Own"].bits == 32


def test_cached_rules_are_equal_and_share_their_trees(tmp_path):
    file = tmp_path / "a.td"
    file.write_text("""include "toy.inc"
        multiclass M<int n> { def : Pat<(add i32:$x, (sub i32:$y, n)), (ADD $x, $y)>; }
        defm A : M<1>;
        defm B : M<2>;
        defm Again : M<2>;
    """)
    built, cached = (load(file, Cache(tmp_path / "cache")) for _ in range(2))
    assert cached == built and cached.repeats and cached.rules[0].instantiated_at
    assert len({id(entry.result) for entry in cached.entries}) == 1 < len(cached.entries)
