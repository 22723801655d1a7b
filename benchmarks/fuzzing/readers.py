"""The subjects that end in records, terms or selected code."""

import random
import re

from benchmarks.fuzzing import ROOT, Subject, contents
from patsel import api
from patsel.cache import Cache
from patsel.cxx import translate
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.shapes import MachineType, NodeShape
from patsel.cxx.values import SDValue
from patsel.files import STDIN
from patsel.frontend.load import load_records, load_rules
from patsel.tablegen import dump_json

# What `random_function` doesn't make.
_KERNEL = b"""%pair = type { i8, [2 x <2 x half>] }
@shared = addrspace(3) global [4 x %pair] poison
define amdgpu_kernel void @f(ptr addrspace(1) noalias %p, ptr addrspace(4) byref(%pair) %s, float %x) #0 {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %v = load %pair, ptr addrspace(4) %s, align 4, !invariant.load !0
  store %pair %v, ptr addrspace(3) getelementptr (%pair, ptr addrspace(3) @shared, i32 1)
  fence syncscope("agent") release
  %y = call float @llvm.experimental.constrained.fadd(float %x, float 1.0, metadata !"round.dynamic",
                                                      metadata !"fpexcept.strict")
  %q = getelementptr inbounds float, ptr addrspace(1) %p, i32 %i
  store volatile float %y, ptr addrspace(1) %q
  store [2 x i8] c"ab", ptr addrspace(1) %p
  ret void
}
attributes #0 = { strictfp "target-cpu"="gfx1100" "amdgpu-lds-size"="64" "denormal-fp-math"="ieee,ieee" }
!0 = !{}
"""
_BUFFER = b"""define amdgpu_ps float @f(ptr addrspace(8) inreg %r, i32 zeroext %i) {
  %b = addrspacecast ptr addrspace(8) %r to ptr addrspace(7)
  %p = getelementptr float, ptr addrspace(7) %b, i32 %i
  %x = load float, ptr addrspace(7) %p
  %y = call float @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %i, i32 0, i32 0)
  %z = call float @llvm.amdgcn.fmed3(float %x, float %y, float 0.5)
  ret float %z
}
"""


def tablegen() -> Subject:
    seeds = contents("tests/tablegen/language/*.td", "tests/tablegen/errors/*.td")
    return lambda data: dump_json(load_records(STDIN, stdin=data), None), seeds


def rules() -> Subject:
    includes = [ROOT / "tests/frontend/errors"]
    seeds = contents("tests/frontend/errors/*.td")
    return lambda data: load_rules(STDIN, include_dirs=includes, stdin=data, cache=Cache(None)), seeds


def dag() -> Subject:
    from oracles.amdgpu.llc_errors import PERM, STORE, cannot_select

    patterns = api.load()
    matcher = patterns.matcher()
    written = re.findall(rb"""["'](\(\w+ .*\))["']""", b"".join(contents("tests/dag/test_expression.py")))
    logs = re.findall(rb'"""([^"]*\bt\d+: [^"]*)"""', b"".join(contents("tests/dag/test_dump.py")))
    dumps = [cannot_select(19, PERM), cannot_select(19, STORE), cannot_select(22, PERM)]
    seeds = [*contents("examples/*.json"), *written, *logs, *dumps]
    return lambda data: matcher.select(patterns.read_dag(data).dag, None), seeds


def ir() -> Subject:
    from oracles.ir.lli import random_function

    patterns, checks = api.load(), api.Checks(verify=False)
    functions = [random_function(random.Random(seed), "f", 1).text.encode() for seed in range(120)]
    seeds = [_KERNEL, _BUFFER, *(each for each in functions if len(each) < 1200)]
    return lambda data: patterns.select(data, checks=checks), seeds


def cxx() -> Subject:
    types = {f"i{bits}": MachineType(f"i{bits}", "int", bits) for bits in (1, 8, 16, 32, 64)}
    types["f32"] = MachineType("f32", "float", 32)
    context = SnippetContext(Environment(), types, {})
    constant = NodeShape("ISD::Constant", types["i32"], constant=True)
    sum = NodeShape("ISD::ADD", types["i32"], (NodeShape(type=types["i32"]), constant))
    load = NodeShape("ISD::LOAD", types["f32"], (NodeShape(type=types["i64"]),), hidden=1, memory=True)

    def run(data: bytes) -> None:
        code = data.decode(errors="replace")
        translate.predicate(context, code)
        translate.guard(context, code, SDValue((), sum))
        translate.guard(context, code, SDValue((), load), "LoadSDNode")
        translate.transform(context, code, SDValue((), constant), "ConstantSDNode")
        for type in ("int64_t", "APInt"):
            translate.immediate_guard(context, code, SDValue((), constant), type)

    files = b"".join(contents("patterns/**/*.td", "tests/**/*.td", "examples/**/*.td"))
    tests = b"".join(contents("tests/cxx/*.py", "tests/rules/test_guards.py"))
    tested = re.findall(rb'"([^"\n]*return [^"]*)"', tests)
    renamed = [re.sub(rb"\b[xyz]\b", b"Imm", each) for each in tested]
    return run, [*dict.fromkeys([*re.findall(rb"\[\{(.*?)\}\]", files, re.S), *renamed])]
