"""Reproducers for the refuted forms of ComplexPatterns."""

import shutil
import sys

import pytest

from oracles.tools import tool
from patsel import api
from patsel.cache import Cache
from patsel.cxx.facts import Ask, Fact, Site
from patsel.refine.verdict import Status
from patsel.report.reproducer import as_text
from patsel.reproduce.forms import form_reproducer
from patsel.reproduce.llc import Closeness
from patsel.rules.model import Kind, Tree
from patsel.semantics.forms.model import Exploration, Form
from patsel.targets import target_for
from patsel.terms import TRUE
from patsel.verify.prover import Budget, Prover
from tests.backend.conftest import SELECTOR, SWAPPED, TOY
from tests.reproduce.test_reproducers import HEAD, run, verify


@pytest.fixture
def wrong_toy(tmp_path):
    directory = shutil.copytree(TOY, tmp_path / "Toy")
    _, old, new = SWAPPED
    (directory / SELECTOR).write_text((directory / SELECTOR).read_text().replace(old, new))
    return directory


def test_a_refuted_form_is_written_inside_a_rule_with_its_constants(wrong_toy):
    patterns = api.load(wrong_toy)
    report = patterns.verify(jobs=1, hints=False)
    ((path, found),) = patterns.reproducers(report, llc=sys.executable, jobs=1).items()
    (verdict,) = report.models
    inputs, text = verdict.counterexample.inputs, as_text(found)
    assert path.name.endswith(f"-{verdict.rule.id}.ll")
    assert f"%t.0 = sub i32 %x, {int(inputs['c'], 16)}\n" in text
    assert f";   %x = {inputs['x']}\n" in text and "load i32, ptr %t.1" in text
    assert f"defined at {verdict.rule.span}" in text
    assert f"; The outputs stand for: {verdict.counterexample.result}\n" in text
    assert found.probe.closeness is Closeness.UNKNOWN
    run(tool("llvm-as-22"), "--disable-output", text=text)


@pytest.mark.parametrize(("only", "count"), [("Address", 1), ("Load", 0)])
def test_a_form_gets_a_file_when_it_sets_the_exit_code(wrong_toy, tmp_path, only, count):
    done = verify(wrong_toy, "--only", only, "--reproducers", tmp_path / "out")
    assert (done.returncode, len([*tmp_path.glob("out/*.ll")]), done.stderr.count("wrote ")) == (count,) * 3


RULES = """
def : GCNPat<(ffloor (f32 (VOP3Mods f32:$x, i32:$m))), (V_FLOOR_F32_e64 $m, $x, 0, 0)>;
def : GCNPat<(i32 (load_local (DS1Addr1Offset i32:$p, i32:$o))), (DS_READ_B32_gfx9 $p, Offset:$o, 0)>;
def : GCNPat<(ffloor (f64 (VOP3Mods f64:$x))), (V_FLOOR_F64_e64 0, $x, 0, 0)>;
"""
X = Tree(Kind.VALUE, names=("x",))
SECOND = Fact(Ask.VALUE, (1,)).term


def node(op, type, *operands, name=""):
    return Tree(Kind.NODE if op else Kind.VALUE, op, (type,), operands, (name,) * bool(name))


def number(value):
    return Tree(Kind.INT, types=("i32",), value=value)


def reproduce(tmp_path, monkeypatch, pattern, source, outputs, guard=TRUE, immediates=(), matches=TRUE):
    """The packaged library has no C++, so this gives one of its patterns a form."""
    (tmp_path / "rules.td").write_text(HEAD + RULES)
    target = target_for(api.load(tmp_path / "rules.td").rule_set)
    form, models = Form(source, outputs, immediates, (), guard, TRUE, guard & matches), target.complex_models
    monkeypatch.setattr(models, "is_executed", lambda name: True)
    monkeypatch.setattr(models.finder, "explore", lambda *_: Exploration(Site("", 0, ""), (form,)))
    prover = Prover(target, Cache(None), Budget(60, 1))
    (verdict,) = prover.forms([(pattern, form)])
    assert verdict.status is Status.REFUTED
    return form_reproducer(prover, verdict, tool("llc-22"))


def test_llc_takes_the_form_that_is_its_own_fault(tmp_path, monkeypatch):
    source = node("fsub", "f32", node("fpimm", "f32", name="c"), node("", "f32", name="x"))
    is_zero = Fact(Ask.VALUE, (0,)).term.eq(0)
    found = reproduce(tmp_path, monkeypatch, "VOP3Mods", source, (X, number(1)), is_zero)
    assert found.probe.closeness is Closeness.SELECTED, found.probe.message
    assert "fsub float 0x0000000000000000, %x" in found.module and "fake.use" not in found.module
    assert "v_floor_f32_e64 v0, -v0" in run(tool("llc-22"), *found.options, text=as_text(found))


def test_another_modifier_is_not_the_form(tmp_path, monkeypatch):
    source = node("fneg", "f32", node("", "f32", name="x"))
    found = reproduce(tmp_path, monkeypatch, "VOP3Mods", source, (X, number(2)))
    assert found.probe.closeness is Closeness.OTHER_OPERANDS
    assert found.probe.message.endswith("V_FLOOR_F32_e64 `1` for output 1")


def test_a_value_computed_from_the_output_is_not_the_form(tmp_path, monkeypatch):
    source = node("fmul", "f32", *[node("", "f32", name="x")] * 2)
    found = reproduce(tmp_path, monkeypatch, "VOP3Mods", source, (X, number(0)))
    assert found.probe.closeness is Closeness.OTHER_OPERANDS
    assert found.probe.message.endswith("for output 0")


def test_a_computed_immediate_is_compared(tmp_path, monkeypatch):
    source = node("add", "i32", node("", "i32", name="x"), node("imm", "i32", name="c"))
    outputs = X, Tree(Kind.TRANSFORM, "immediate0")
    found = reproduce(
        tmp_path, monkeypatch, "DS1Addr1Offset", source, outputs, SECOND.eq(8), (SECOND.extract(1, 16),)
    )
    assert "getelementptr i8, ptr addrspace(3) %x, i32 8" in found.module
    assert found.probe.message.endswith("DS_READ_B32_gfx9 `8` for output 1")


def test_a_form_that_no_function_can_show_says_why(tmp_path, monkeypatch):
    source = node("fneg", "f64", node("", "f64", name="x"))
    dropped = reproduce(tmp_path, monkeypatch, "VOP3Mods", source, (X, number(0)))
    assert "There is no function here: no rule passes all the outputs of VOP3Mods" in as_text(dropped)
    is_frame = Fact(Ask.OPCODE, (), "ISD::FrameIndex").term
    source = node("", "i32", name="x")
    hidden = reproduce(tmp_path, monkeypatch, "DS1Addr1Offset", source, (X, number(4)), matches=is_frame)
    assert not hidden.module and "such as a frame index" in as_text(hidden)
