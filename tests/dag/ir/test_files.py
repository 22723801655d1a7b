"""Files of IR: their notations, their functions and their errors."""

import io
import random
import subprocess
import sys

import pytest

from oracles.tools import tool
from patsel import api
from patsel.cli import run

MODULE = """; t5: i32 = add t2, t4
target triple = "amdgcn-amd-amdhsa"
define i32 @sum(i32 %a, i32 inreg %b) #0 {
  %c = add nuw i32 %a, %b
  ret i32 %c
}
define float @"a b"(float %x) "denormal-fp-math-f32"="preserve-sign" "target-cpu"="gfx9000" {
  %y = fadd float %x, 1.0
  ret float %y
}
attributes #0 = { "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" }
"""


@pytest.fixture(scope="module")
def bitcode():
    return subprocess.run([tool("opt-22")], input=MODULE.encode(), capture_output=True, check=True).stdout


def test_a_function_gives_its_dag_and_its_machine(library):
    given = library.read_dag(MODULE.encode(), block="sum")
    assert [(n.id, n.op, n.divergent, {*n.flags}) for n in given.dag.nodes] == [
        ("a", "arg", True, set()),
        ("b", "arg", False, set()),
        ("c", "add", False, {"nuw"}),
    ]
    assert (given.mcpu, given.wave_size, given.function.name) == ("gfx1100", 64, "sum")


def test_a_module_is_parsed_once_for_all_its_functions(library):
    module = library.read_ir(MODULE.encode())
    assert [*module.functions] == ["sum", "a b"]
    given = module.read("a b")
    assert given.dag.mode.flush_f32 and not given.dag.mode.flush_f64_f16
    assert given.mcpu is None and "gfx9000" in given.warnings[0].message


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + MODULE,
        MODULE.replace("\n", "\r\n"),
        MODULE.replace("\n", "\r"),
        MODULE.replace("  ", "\xa0\xa0").replace("define ", "define\xa0"),
        MODULE.replace("  ", "\t").rstrip(),
        MODULE.replace("i32", "\x1b[32mi32\x1b[0m"),
    ],
    ids=["BOM", "CRLF", "CR", "no-break spaces", "tabs", "colour codes"],
)
def test_text_as_people_save_it(library, saved):
    assert library.read_dag(saved.encode(), block="sum") == library.read_dag(MODULE.encode(), block="sum")


def test_bitcode_is_read_as_its_text_is(library, bitcode):
    assert library.read_dag(bitcode, block="sum") == library.read_dag(MODULE.encode(), block="sum")


def test_damaged_bitcode_is_an_error_or_a_dag(library, bitcode):
    for size in (4, 40, len(bitcode) // 8 * 4, len(bitcode) // 2 | 1):
        with pytest.raises(api.InputError, match="LLVM can't read this"):
            library.read_dag(bitcode[:size], block="sum")
    rng, refused = random.Random(0), 0
    for place in rng.sample(range(40, len(bitcode)), 12):
        try:
            library.read_dag(bitcode[:place] + b"\xff" + bitcode[place + 1 :], block="sum")
        except api.InputError:
            refused += 1
    assert refused


def test_select_takes_bitcode_from_standard_input(bitcode, monkeypatch, capfd):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(bitcode)))
    assert run(["select", "-", "--block", "sum", "--no-verify"]) == 0
    output, errors = capfd.readouterr()
    assert "V_ADD" in output and "selecting for gfx1100, which the function names" in errors


@pytest.mark.parametrize(
    ("block", "message"), [(None, "pick a function with --block"), ("sun", "did you mean `sum`")]
)
def test_the_function_must_be_named(library, block, message):
    with pytest.raises(api.InputError, match=f"(?s){message}.*defines sum, a b"):
        library.read_dag(MODULE.encode(), block=block)


def test_without_llvmlite_the_error_names_the_extra(library, monkeypatch):
    monkeypatch.setitem(sys.modules, "llvmlite", None)
    monkeypatch.delitem(sys.modules, "patsel.dag.ir.parse", raising=False)
    with pytest.raises(api.InputError, match=r"patsel\[llvm\]"):
        library.read_dag(MODULE.encode(), block="sum")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%x = add i32 %a, %nothing", "use of undefined value"),
        ("%x = add i32 %x, 1", "reference their own value"),
        ("br label %next\nnext:", "has 2 blocks"),
        ("call void @f(i32 %a, ptr %p)", "inline `f` first"),
        ('call void asm "", ""()', "inline assembly"),
        ("store i32 %a, ptr addrspace(1) @g", "address of a global"),
        ("store i32 %a, ptr addrspace(3) @shared", "address of a global"),
        ("%x = add i32 %a, ptrtoint (ptr addrspace(1) @g to i32)", "address of a global"),
        ("%x = sitofp i32 %a to fp128", "no type for `fp128`"),
        ("%x = alloca i32, i32 %a, addrspace(5)", "constant size"),
        ("store ptr addrspace(5) %slot, ptr %p", "`%slot` has no address"),
        ("store volatile i32 %a, ptr addrspace(5) %slot", "needs `%slot` in memory"),
        ("call void @llvm.memset(ptr %p, i8 0, i32 %a, i1 false)", "needs a loop"),
        ("%x = call float @llvm.powi(float 1.0, i32 %a)", "constant exponent"),
        ("%x = call i32 @llvm.get.rounding()", "llvm.get.rounding"),
        ("%x = atomicrmw max ptr %p, i32 %a monotonic", "fine-grained"),
        ('fence syncscope("agents") acquire', "did you mean `agent`"),
        ("%x = addrspacecast ptr addrspace(3) null to ptr", "aperture"),
    ],
)
def test_an_error_is_at_its_line(library, line, message):
    text = f"""@g = addrspace(1) global i32 0
@shared = addrspace(3) global i32 poison
define void @f(i32 %a, ptr %p) {{ ; store call
  %slot = alloca i32, addrspace(5)
  store i32 %a, ptr %p
  {line}
  ret void
}}"""
    with pytest.raises(api.InputError, match=message) as raised:
        library.read_dag(text.encode())
    assert raised.value.span.line == 6


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("amdgcn-amd-amdhsa", "x86_64-linux-gnu", "is for x86_64", 2),
        ('triple = "amdgcn-amd-amdhsa"', 'datalayout = "E"', "big-endian", 2),
        ('triple = "amdgcn-amd-amdhsa"', 'datalayout = "e-p:32:32"', "another target's", 2),
        ("(float %x)", "(float %x, ptr addrspace(5) byval(i32) %z)", "`byval`", 7),
        ('"preserve-sign"', '"dynamic"', "denormal mode", 7),
        ("1.0", "1.0 ; \udce9", "not UTF-8", 8),
    ],
)
def test_an_error_outside_the_instructions(library, old, new, message, line):
    with pytest.raises(api.InputError, match=message) as raised:
        library.read_dag(MODULE.replace(old, new).encode(errors="surrogateescape"), block="a b")
    assert raised.value.span.line == line
