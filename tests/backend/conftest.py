"""A copy of the toy back end, to edit and to run commands on."""

import json
import shutil
from pathlib import Path

import pytest

from patsel.cli import run
from tests.cli.test_history import commit

TOY = Path(__file__).with_name("Toy")
SELECTOR, HEADER, RECORDS = "ToyISelDAGToDAG.cpp", "ToyISelDAGToDAG.h", "Toy.td"
SUBTARGET, HELPERS, CONSTANTS = "ToySubtarget.h", "Utils/ToyBaseInfo.cpp", "Utils/ToyBaseInfo.h"

# Edits, as (file, old, new).
SWAPPED = SELECTOR, "Finish(Address.getOperand(0), -*Taken)", "Finish(Address.getOperand(0), *Taken / 2)"
UNREADABLE = (
    SELECTOR,
    "    auto Taken =",
    "    if (isCold(Address))\n      return false;\n    auto Taken =",
)
UNREADABLE_GUARD = HELPERS, "{ return Value >= 0", "{ goto Test; Test: return Value >= 0"
COLD = (
    SELECTOR,
    "static std::optional",
    "static bool isCold(SDValue Value) {\n  goto Done;\nDone:\n  return 1 > 2;\n}\n\nstatic std::optional",
)


class Toy:
    def __init__(self, capfd):
        self._capfd = capfd

    def edit(self, *edits):
        for file, old, new in edits:
            text = Path(file).read_text()
            assert old in text, old
            Path(file).write_text(text.replace(old, new))

    def commit(self, *edits):
        self.edit(*edits)
        commit()

    def line_of(self, text, file=SELECTOR):
        [number] = (n for n, line in enumerate(Path(file).read_text().splitlines(), 1) if text in line)
        return number

    def run(self, *arguments):
        code = run([*arguments, "-j", "1"])
        output, errors = self._capfd.readouterr()
        assert code in (0, 1, 3), errors
        return code, output

    def verify(self, *options):
        code, output = self.run("verify", ".", "--no-hints", "--format", "json", *options)
        return code, json.loads(output)


def by_name(entries):
    return {each["name"]: each for each in entries}


@pytest.fixture
def toy(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(shutil.copytree(TOY, tmp_path / "Toy"))
    return Toy(capfd)
