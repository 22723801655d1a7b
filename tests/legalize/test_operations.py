"""Operations at types that no register holds: each selects, is proved, and runs as its DAG does."""

import random
import zlib

import pytest

from oracles import operations, sampled_runs
from oracles.amdgpu.pseudocode import program
from patsel import api

FUNCTIONS = operations.functions()
# One for each kind of rewrite. `python -m benchmarks.select_operations` takes all.
NAMED = """i8.add i7.sdiv.by.-6 i8.ctlz.false i24.fshl i8.sadd.sat i16.icmp.slt.uniform i32.urem.by.7 i32.sdiv
    i64.udiv.by.10 i64.ctpop i64.fshl.by.33 i64.ssub.sat i48.bswap i128.add i128.ashr i128.mul i128.icmp.slt
    v3i1.bitcast.to.i3 v4i8.xor v3i8.store.3.align.1 v4i8.insert.b v5i16.mul v5i16.extract.b v3i32.shuffle
    v2i64.load.3.align.2 bf16.fadd bf16.fneg f16.fptosi.sat.i8 f32.uitofp.i1 v3f16.fma v3f64.select"""
SAMPLED = [
    name for name in FUNCTIONS if name.startswith(("i", "v3i")) and not zlib.crc32(name.encode()) % 400
]


@pytest.fixture(scope="module")
def module(library):
    return library.read_ir("".join(FUNCTIONS[name] for name in {*NAMED.split(), *SAMPLED}).encode())


@pytest.mark.parametrize("name", [*NAMED.split(), *SAMPLED])
def test_an_operation_is_proved_and_computes_what_its_dag_does(library, module, name):
    mcpu = library.processors[zlib.crc32(name.encode()) % len(library.processors)]
    selected = library.select(module.read(name), mcpu=mcpu, checks=api.Checks(jobs=1))
    assert all(each.status is api.Status.TRUSTED for each in selected.unproved)
    library.assemble(selected)
    assert sampled_runs.differences(library, selected, 0, 3)[0] == []


def test_the_trusted_division_is_exact_on_the_pseudocode(library):
    rng, made = random.Random(0), library.builder()
    a, b = made.arg("a", "i64"), made.arg("b", "i64")
    code = library.select(made.dag(made.node("udiv", a, b), made.node("urem", a, b)), mcpu="gfx1100").code
    top = (1 << 64) - 1
    pairs = [
        (top, 1),
        (top, 3),
        (top, top),
        (top - 1, top),
        (0, top),
        (top, (1 << 32) + 1),
        (1 << 63, (1 << 53) + 1),
    ]
    for _ in range(12):
        divisor = rng.getrandbits(rng.randint(1, 64)) or 1
        pairs.append((rng.getrandbits(64) // divisor * divisor - rng.choice((0, 1)) & top, divisor))
    for x, y in pairs:
        found = program.run("rdna3", library.rule_set.instructions, code, {"a": x, "b": y}, rng=rng)
        assert found == [*divmod(x, y)], (x, y)
