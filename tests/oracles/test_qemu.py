"""The comparison with qemu passes right meanings, and finds each kind of wrong one."""

from pathlib import Path

from oracles.qemu import program
from oracles.qemu.compare import compare
from oracles.qemu.riscv import RiscV
from oracles.tools import tool
from patsel import api


def test_it_tells_right_meanings_from_wrong_ones():
    tool("qemu-riscv64"), tool(program.ASSEMBLER), tool(program.LINKER)
    found = compare(api.load(Path(__file__).with_name("qemu.td")).rule_set, RiscV(64))
    right = {"SLTI", "LH", "LD", "SH", "AMOMIN", "BGE", "JR"}
    assert found.wrong.keys() == {f"{name}_WRONG" for name in right}
    assert all(found.compared[name] >= 50 for name in right)
    assert found.unchecked.keys() == {"UNKNOWN", "ILLEGAL"}
    assert found.loose == {"LOOSE"}
