"""Builds one program for all the instructions, and runs it.

Each *probe* is a block of code that runs one instruction on each row of a table, and then prints the table.
A row has the inputs, and room for the outputs. Blocks and tables are at addresses that are known beforehand.
"""

import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from oracles.qemu.isa import Isa
from oracles.qemu.model import BRANCH, MEMORY, WINDOW, Model, Row

ASSEMBLER, LINKER = "llvm-mc-22", "ld.lld-22"
TEXT, DATA = 0x1000_0000, 0x2000_0000
_BLOCK, _LANDING = 256, 224  # The size of a block, and where in it a branch goes to.
_SLOT = 8
LABEL_TEXT = "8f"


def landing(number: int) -> int:
    return TEXT + number * _BLOCK + _LANDING


class Layout:
    """Where a row has each value. The window of memory comes first."""

    def __init__(self, model: Model) -> None:
        self._inputs = [each for each in model.inputs if each.location]
        self._outputs = model.outputs
        count = len(self._inputs) + len(self._outputs) + 1
        self._offsets = [WINDOW + _SLOT * index for index in range(count)]
        self.stride = WINDOW + _SLOT * (count + count % 2)
        self.branch = self._offsets[-1]

    def body(self, text: str) -> str:
        places = iter(self._offsets)
        loads = [each.location.load.format(offset=next(places)) for each in self._inputs]
        stores = [each.location.store.format(offset=next(places)) for each in self._outputs]
        return "\n".join([*loads, text, "9:", *stores])

    def packed(self, row: Row) -> bytes:
        slots = (row[each.name].to_bytes(_SLOT, "little") for each in self._inputs)
        return (row[MEMORY].to_bytes(WINDOW, "little") + b"".join(slots)).ljust(self.stride, b"\0")

    def unpacked(self, data: bytes) -> Row:
        names = [*(each.name for each in self._outputs), BRANCH]
        places = zip(names, self._offsets[len(self._inputs) :], strict=True)
        found = {name: int.from_bytes(data[at : at + _SLOT], "little") for name, at in places}
        return found | {BRANCH: int(found[BRANCH] != 0), MEMORY: int.from_bytes(data[:WINDOW], "little")}


@dataclass
class Probe:
    text: str
    layout: Layout
    table: int  # Its address.
    rows: Sequence[Row]

    @property
    def size(self) -> int:
        return len(self.rows) * self.layout.stride


def refusals(isa: Isa, texts: Sequence[str]) -> dict[str, str]:
    """The assembler's error for each of these instructions that it doesn't take."""
    source = "".join(text.replace("\n", ";") + "\n" for text in texts) + "8:\n"
    command = [ASSEMBLER, *isa.assembler_options, "-filetype=null"]
    errors = subprocess.run(command, input=source, capture_output=True, text=True).stderr
    return {texts[int(line) - 1]: why for line, why in re.findall(r"<stdin>:(\d+):\d+: error: (.*)", errors)}


def _source(isa: Isa, probes: Sequence[Probe]) -> Iterator[str]:
    yield ".text"
    for number, probe in enumerate(probes):
        layout = probe.layout
        yield f".org {number * _BLOCK}\n.Lblock{number}:"
        fields = {"table": probe.table, "size": probe.size, "stride": layout.stride}
        yield isa.block.format(**fields, body=layout.body(probe.text), next=f".Lblock{number + 1}")
        yield f".org {landing(number) - TEXT}\n8:"
        yield isa.taken.format(offset=layout.branch, resume="9b")
    yield f".org {len(probes) * _BLOCK}\n.Lblock{len(probes)}:\n{isa.exit}"
    yield '.data\n.incbin "tables"\n'


def run(isa: Isa, probes: Sequence[Probe], scratch: Path) -> list[list[Row] | signal.Signals]:
    """Each probe's outputs, or the signal that it died of. Each must have a row."""

    def call(*command: str) -> None:
        subprocess.run(command, cwd=scratch, check=True)

    (scratch / "tables").write_bytes(b"".join(p.layout.packed(row) for p in probes for row in p.rows))
    (scratch / "probes.s").write_text("\n".join(_source(isa, probes)))
    call(ASSEMBLER, *isa.assembler_options, "-filetype=obj", "probes.s", "-o", "probes.o")
    call(LINKER, "probes.o", f"-Ttext={TEXT:#x}", f"-Tdata={DATA:#x}", f"--entry={TEXT:#x}", "-o", "probes")
    found: list[list[Row] | signal.Signals] = []
    while len(found) < len(probes):
        _set_entry(scratch / "probes", TEXT + len(found) * _BLOCK)
        command = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *isa.qemu, "./probes"]
        done, at = subprocess.run(command, cwd=scratch, capture_output=True, timeout=300), 0
        for probe in probes[len(found) :]:
            if at + probe.size > len(done.stdout):
                if done.returncode >= 0:
                    raise RuntimeError(f"{isa.qemu[0]} stopped at `{probe.text}`: {done.stderr.decode()}")
                found.append(signal.Signals(-done.returncode))
                break
            starts = range(at, at := at + probe.size, probe.layout.stride)
            found.append([probe.layout.unpacked(done.stdout[n : n + probe.layout.stride]) for n in starts])
    return found


def _set_entry(program: Path, address: int) -> None:
    with program.open("r+b") as file:
        file.seek(24)  # `e_entry`, in both classes of ELF.
        file.write(address.to_bytes(4, "little"))
