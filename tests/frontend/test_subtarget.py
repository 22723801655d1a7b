"""A back end's directory: its root file, and the getters in its subtarget's headers."""

import subprocess

import pytest

from oracles.tools import tool
from patsel.cache import Cache
from patsel.cxx.environment import SnippetContext
from patsel.cxx.integers import integer
from patsel.cxx.run import Run
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_expression
from patsel.files import LIBRARY
from patsel.semantics.target import Target
from patsel.targets.amdgpu import subtargets
from patsel.terms import const, substitute
from tests.frontend.support import ERRORS
from tests.frontend.test_load import load, names, rule_text, write

PROCESSORS = """
class Flag<string member, string value = "true"> : SubtargetFeature<member # value, member, value, "">;
def Fast : Flag<"HasFast">;
def Slow : Flag<"Quick", "false">;
def Old : Flag<"Gen", "ToySubtarget::FIRST">;
def New : Flag<"Gen", "ToySubtarget::THIRD">;
def Mode : Flag<"EnableMode">;
def : ProcessorModel<"old", NoSchedModel, [Old, Slow]>;
def : ProcessorModel<"new", NoSchedModel, [New, Fast, Mode]>;
"""
BASE = """
class Base {
public:
  enum Generation { FIRST = 3, SECOND, THIRD };
  virtual bool isOverridden() const { return false; }
};
"""
HEADER = """
#include "Base.h"
class ToySubtarget final : public ToyGenSubtargetInfo, public Base {
public:
  bool HasFast = false, Quick = true, EnableMode = false, Option = false;
  unsigned Gen = 0;
  bool hasFast() const { return HasFast; }
  bool isQuick() const { return Quick; }
  Generation getGeneration() const { return (Generation)Gen; }
  bool isLate() const { return getGeneration() >= Base::SECOND && // Why.
                               !(HasFast == false); }
  unsigned getWidth() const { return isLate() ? 1 << 5 : 8 + 8; }
  bool fastOrOption() const { return Option || hasFast(); }
  bool usesMode() const { return EnableMode; }
  bool isOverridden() const override;
};
""".replace("Base", "BaseSubtarget")
SELECTOR = """
#include "ToySubtarget.h"
class ToyISel : public SelectionDAGISel {
#include "ToyGenDAGISel.inc"
};
"""
GETTERS = "hasFast isQuick getGeneration isLate getWidth fastOrOption usesMode isOverridden"


@pytest.fixture
def backend(tmp_path):
    root = write(tmp_path / "Toy/Toy.td", "A", include="toy.inc")
    (root.parent / "toy.inc").write_text((ERRORS / "toy.inc").read_text() + PROCESSORS)
    (root.parent / "BaseSubtarget.h").write_text(BASE.replace("Base", "BaseSubtarget"))
    (root.parent / "ToySubtarget.h").write_text(HEADER)
    (root.parent / "ToyISelDAGToDAG.cpp").write_text(SELECTOR)
    return root.parent


def answers(backend, cache=None):
    """For each processor, the getters whose C++ its features settle."""
    target = Target(load(backend, cache, library=[LIBRARY / "prelude"]))
    context = SnippetContext(target.environment, {}, {})

    def settled(facts):
        known = {subtargets.subtarget(detail): const(value, 32) for detail, value in facts.items()}
        for getter in GETTERS.split():
            call = parse_expression(f"Subtarget->{getter}()")
            term = substitute(integer(Interpreter(Run(context)).evaluate(call)).term, known)
            if term.is_const:
                yield f"{getter}()", term.value

    return {name: dict(settled(facts)) for name, facts in target.processors.items()}


def test_getters_answer_as_gxx_does_unless_the_user_has_a_say(backend):
    found = answers(backend)
    settled = {"hasFast()", "isQuick()", "getGeneration()", "isLate()", "getWidth()"}
    assert (found["old"].keys(), found["new"].keys()) == (settled, settled | {"fastOrOption()"})
    fields = {"old": "s.Gen = s.FIRST; s.Quick = false;", "new": "s.Gen = s.THIRD; s.HasFast = true;"}
    checks = "".join(
        f"{{ ToySubtarget s; {fields[name]} if (s.{getter} != {answer}) return 1; }}"
        for name, each in found.items()
        for getter, answer in each.items()
    )
    (backend / "main.cpp").write_text(
        'struct ToyGenSubtargetInfo {};\n#include "ToySubtarget.h"\n'
        f"bool ToySubtarget::isOverridden() const {{ return true; }} int main() {{ {checks} }}"
    )
    subprocess.run([tool("g++"), "main.cpp", "-o", "main"], cwd=backend, check=True)
    assert subprocess.run([backend / "main"]).returncode == 0


def test_an_edited_header_is_read_again(backend, tmp_path):
    cache = Cache(tmp_path / "cache")
    assert answers(backend, cache)["new"]["getWidth()"] == 32
    (backend / "ToySubtarget.h").write_text(HEADER.replace("1 << 5", "1 << 6"))
    assert answers(backend, cache)["new"]["getWidth()"] == 64


def test_generated_getters_and_fields_that_the_constructor_sets(backend):
    macro = "#define GET_SUBTARGETINFO_MACRO(A, D, G) bool G() const { return A; }"
    (backend / "ToySubtarget.h").write_text(HEADER.replace("bool hasFast() const { return HasFast; }", macro))
    assert answers(backend)["new"]["fastOrOption()"] == 1
    (backend / "ToySubtarget.cpp").write_text("void f() { if (x) Quick = false; }")
    assert "isQuick()" not in answers(backend)["new"]


def test_amdgpu_takes_the_feature_then_the_generation():
    gen = "GCNSubtarget::GFX{}".format
    processors = {
        "a": {
            "Gen": gen(9),
            "HasGFX90AInsts": "true",
            "RequiresAlignVGPR": "true",
            "HasDX10ClampAndIEEEMode": "true",
        },
        "b": {"Gen": gen(11), "RequiresAlignVGPR": "true", "UnalignedAccessMode": "true"},
        "c": {"Gen": gen(13), "HasGFX1250Insts": "true"},
    }
    facts = {machine.name: machine.facts for machine in subtargets.machines(processors, {})}
    assert list(facts) == ["a, wave64", "b, wave32", "b, wave64", "c, wave32", "c, wave64"]
    a, b, c = (facts[f"{name}, wave64"] for name in "abc")
    assert [each["needsAlignedVGPRs()"] for each in (a, b, c)] == [1, 1, 0]
    assert [each["hasLdsAtomicAddF64()"] for each in (a, b, c)] == [1, 0, 1]
    assert [each["hasIEEEMode()"] for each in (a, b, c)] == [1, 0, 0]
    assert [each["hasFlatScratchSVSSwizzleBug()"] for each in (a, b, c)] == [0, 1, 0]
    assert subtargets.UNALIGNED not in b


@pytest.mark.parametrize("build_file", [True, False])
def test_a_back_end_whose_root_has_another_name(tmp_path, build_file):
    directory = tmp_path / "Long"
    directory.mkdir()
    toy = (ERRORS / "toy.inc").read_text()
    (directory / "Short.td").write_text(f'{toy}include "Rules.td"\n')
    (directory / "Rules.td").write_text(rule_text("A"))
    if build_file:
        (directory / "Another.td").write_text("for another program")
        (directory / "CMakeLists.txt").write_text("set(LLVM_TARGET_DEFINITIONS Short.td)\n")
    assert names(load(directory, library=[LIBRARY / "prelude"])) == ["A"]
