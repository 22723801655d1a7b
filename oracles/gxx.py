"""Compares translated snippets with what g++ makes of them, against LLVM's real headers.

A snippet is the body of a function of `uint64_t x, y, z` that returns an integer or an `APInt`. It also
sees the `KnownBits` K13 and K64 (ones `y`, zeros `x & ~y`), and `x` as the floats F16, BF16, F32 and F64.
"""

import itertools
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from oracles.tools import llvm_includes, tool
from patsel.cxx.apfloat import EXPONENT_BITS
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.names import UINT64
from patsel.cxx.run import Run
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body
from patsel.cxx.values import APFloat, Int, KnownBits, Untranslatable
from patsel.terms import Program, mask, var

_FLAGS = [
    "-std=c++17",
    "-O0",
    "-w",
    "-fmax-errors=5",
    "-fsanitize=undefined",
    "-fsanitize-undefined-trap-on-error",
]
_FLAGS += ["-fno-sanitize=null,alignment,vptr,pointer-overflow,object-size", "-fsigned-char"]


@dataclass(frozen=True)
class Case:
    code: str
    inputs: list
    # Whether g++ must trap wherever the translation is undefined. False if g++ folds the undefined behaviour
    # away, or the assertion is inside libLLVM.
    exact: bool = True


def edges(bits):
    top = 1 << (bits - 1)
    values = {0, 1, 2, 7, 31, 32, 63, 64, -1, -2, top, top - 1, top + 1, top >> 1, 1 << (bits // 2)}
    return sorted({value & mask(bits) for value in values})


def grid(*axes):
    return [(*point, 0, 0)[:3] for point in itertools.product(*axes)]


def translate(code, functions=""):
    """Return the snippet's value, and the condition under which it is defined."""
    run = Run(SnippetContext(Environment(functions=functions), {}, {}))
    x, y, z = (var(name, 64) for name in "xyz")
    for term in (x, y, z):
        run.declare(term.name, UINT64, Int(term, UINT64))
    for width in (13, 64):
        run.declare(f"K{width}", "auto", KnownBits((x & ~y).zext(width), y.zext(width)))
    for name, exponent in EXPONENT_BITS.items():
        run.declare(name.upper(), "auto", APFloat(x.zext(int(name[-2:])), exponent))
    return Interpreter(run).body(parse_body(code), "auto"), run.defined


def disagreements(cases, directory, version=22, functions=""):
    """Return a line for each case on which g++ and the translation differ. All are compiled together."""
    results = struct.iter_unpack("3Q", _run(cases, directory, version, functions))
    found = (_compare(case, list(itertools.islice(results, len(case.inputs))), functions) for case in cases)
    return [f"{case.code}: {fault}" for case, fault in zip(cases, found, strict=True) if fault]


def build(source, directory, *flags, version=22):
    """Compile `source` and link it with LLVM, into `directory / "driver"`."""
    libraries = subprocess.check_output([tool(f"llvm-config-{version}"), "--ldflags", "--libs"], text=True)
    includes = ["-I", llvm_includes(version), "-I", directory]
    command = [
        tool("g++"),
        *_FLAGS,
        *flags,
        *includes,
        source,
        *libraries.split(),
        "-o",
        directory / "driver",
    ]
    return subprocess.run(command, capture_output=True, text=True)


def _run(cases, directory, version, functions):
    lines = [functions]
    lines += (f"Result s{n}(uint64_t x, uint64_t y, uint64_t z) {{ {c.code}\n}}" for n, c in enumerate(cases))
    names = ", ".join(f"s{n}" for n in range(len(cases)))
    lines.append(f"Result (*snippets[])(uint64_t, uint64_t, uint64_t) = {{{names}}};")
    (directory / "snippets.inc").write_text("\n".join(lines))
    compiled = build(Path(__file__).with_name("gxx_driver.cpp"), directory, version=version)
    assert compiled.returncode == 0, compiled.stderr[:4000]
    inputs = b"".join(
        struct.pack("4Q", index, *(value & mask(64) for value in point))
        for index, case in enumerate(cases)
        for point in case.inputs
    )
    return subprocess.run([directory / "driver"], input=inputs, capture_output=True, check=True).stdout


def _compare(case, results, functions):
    try:
        value, defined = translate(case.code, functions)
    except Untranslatable as error:
        return f"opaque: {error}"
    program = Program([value.term, defined])
    type = (value.term.width, isinstance(value, Int) and value.type.signed)
    for point, (expected, bits, is_signed) in zip(case.inputs, results, strict=True):
        actual, is_defined = program.run(dict(zip("xyz", point, strict=True)))
        if is_defined and not bits:
            return f"g++ stops at {point}"
        if bits and not is_defined and case.exact:
            return f"g++ doesn't stop at {point}"
        if is_defined and (bits, is_signed) != type:
            return f"(bits, signed) is {type}, not {bits, is_signed}"
        if is_defined and actual != expected & mask(bits):
            return f"{actual:#x}, not {expected & mask(bits):#x}, at {point}"
    return None


def assert_agree(cases, directory, **options):
    found = disagreements(cases, directory, **options)
    assert not found, "\n".join(found)
