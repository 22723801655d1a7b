"""The example's compiler, built as its users build it, computes the right values on an emulator."""

import random
import re
import subprocess
import sys

import pytest

from oracles.tools import ROOT, tool
from patsel import api
from tests.examples.rv32 import machine, programs
from tests.examples.rv32.language import MASK, Evaluator, spell
from tests.examples.rv32.machine import FEATURES, command

EXAMPLE = ROOT / "examples/rv32"


@pytest.fixture(scope="module")
def rvcc(tmp_path_factory):
    build = tmp_path_factory.mktemp("rvcc")
    options = [f"-DCMAKE_CXX_COMPILER={tool('g++')}", f"-DCMAKE_MAKE_PROGRAM={tool('make')}"]
    options += [f"-DPATSEL:STRING={sys.executable};-m;patsel", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"]
    command(tool("cmake"), "-G", "Unix Makefiles", "-S", EXAMPLE, "-B", build, *options)
    command(tool("cmake"), "--build", build)
    return build / "rvcc"


def compiled(rvcc, processor, functions):
    return command(rvcc, processor, data="\n".join(map(spell, functions)).encode()).decode()


def check(directory, assembly, processor, functions, inputs):
    calls = [(name, (*each, programs.MIDDLE)) for _, name, _, _ in functions for each in inputs()]
    memory = random.Random(0).randbytes(programs.SIZE)
    results, after = machine.run(directory, assembly, processor, calls, memory)
    evaluator = Evaluator(functions, programs.BASE, memory)
    for (name, arguments), result in zip(calls, results, strict=True):
        assert result == evaluator.call(name, arguments), (spell(evaluator.functions[name]), arguments)
    assert after == evaluator.memory


def random_inputs(seed, count):
    chance = random.Random(seed)
    return lambda: [[programs.value(chance) for _ in range(3)] for _ in range(count)]


@pytest.mark.parametrize("processor", FEATURES)
class TestOnTheEmulator:
    def test_each_operator_on_each_pair_of_edges(self, rvcc, tmp_path, processor):
        functions = programs.single_operators()
        pairs = [(a & MASK, b & MASK, 0) for a in programs.EDGES for b in programs.EDGES]
        check(tmp_path, compiled(rvcc, processor, functions), processor, functions, lambda: pairs)

    def test_constants_at_the_ends_of_the_fields(self, rvcc, tmp_path, processor):
        functions = programs.edge_constants()
        check(tmp_path, compiled(rvcc, processor, functions), processor, functions, random_inputs(1, 8))

    def test_spills(self, rvcc, tmp_path, processor):
        functions = programs.crowded()
        assembly = compiled(rvcc, processor, functions)
        assert "0(t6)" in assembly
        check(tmp_path, assembly, processor, functions, random_inputs(2, 4))

    def test_random_programs(self, rvcc, tmp_path, processor):
        functions = programs.random_functions(random.Random(3), 500)
        assembly = compiled(rvcc, processor, functions)
        assert "bnez" in assembly and "call" in assembly
        check(tmp_path, assembly, processor, functions, random_inputs(4, 8))

    def test_the_sample(self, rvcc, tmp_path, processor):
        assembly = command(rvcc, processor, data=(EXAMPLE / "sample.rv").read_bytes()).decode()
        calls = [("hash", (1, programs.BASE, 2, 0))]
        results, _ = machine.run(tmp_path, assembly, processor, calls, bytes([1, 0, 0, 0, 2, 0, 0, 0]))
        first = 32 + (1 ^ 0x9E3779B9)
        assert results == [((first << 5 | first >> 27) + (2 ^ 0x9E3779B9)) & MASK]


def test_an_address_near_zero_needs_no_base(rvcc):
    """Checks the assembly text, since the emulator has no memory near address 0."""
    assert re.search(r"lw \w+, -4\(x0\)", compiled(rvcc, "rv32im", [("def", "f", (), ("load32", -4))]))


def test_those_programs_run_every_rule_that_the_host_can_reach(rvcc):
    functions = programs.single_operators() + programs.edge_constants()
    fired = {name for cpu in FEATURES for name in re.findall(r"# (\w+)", compiled(rvcc, cpu, functions))}
    # These rules never show in the output: `Zero` emits nothing, and the host builds no division that may be
    # undefined, no any-extending load and no unmasked shift.
    unseen = {"Zero", "Divide", "DivideUnsigned", "Remainder", "RemainderUnsigned", "LoadAnyByte"}
    unseen |= {"LoadAnyHalf", "ShiftLeft", "ShiftRight", "ShiftRightSigned"}
    assert {rule.name for rule in api.load(EXAMPLE).rule_set.rules} - fired == unseen


@pytest.mark.parametrize(
    ("processor", "text", "message"),
    [
        ("rv64", "", "unknown processor rv64"),
        ("rv32im", "(def f (a)\n(add a))", "line 2: there is no `add` of 1 operands"),
        ("rv32im", "(def f (a) b)", "b is neither a variable nor 32 bits"),
        ("rv32im", "(def f (a) (add a 1)", "never closed"),
    ],
)
def test_mistakes(rvcc, processor, text, message):
    done = subprocess.run([rvcc, processor], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and message in done.stderr
