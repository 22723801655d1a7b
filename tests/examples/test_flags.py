import json
import random
import struct

import pytest

from oracles.generated_matchers import Programs
from oracles.tools import ROOT
from patsel import api
from patsel.matcher import CannotSelect

EXAMPLE = ROOT / "examples/flags"
LOOP = json.loads((EXAMPLE / "loop.json").read_text())
EXIT = [{"id": "exit", "op": "bb", "type": "OtherVT"}, {"id": "leave", "op": "br", "operands": ["exit"]}]
LATE_LOAD = {"id": "late", "op": "load", "type": "i32", "operands": ["end"], "mem": {"addrspace": 0}}


def extended(*nodes):
    return LOOP | {"nodes": [*LOOP["nodes"], *nodes]}


@pytest.fixture(scope="module")
def cpu():
    return api.load(EXAMPLE / "cpu.td")


def test_the_loop_finds_the_least_word(cpu):
    loop, draw = cpu.select(extended(*EXIT), check=True), random.Random(1)
    assert loop.checked.status == "proved"
    for count in range(1, 6):
        words = [draw.choice([0, 1, 2**31, 2**32 - 1, draw.getrandbits(32)]) for _ in range(count)]
        memory = {(0, 64): struct.pack(f"<{count}I", *words)}
        values, path = {"p": 64, "end": 64 + 4 * count, "least": 2**32 - 1}, []
        for _ in words:
            run = cpu.evaluate(loop, values, memory)
            assert not cpu.evaluate(loop.dag, values, memory).differences(run)
            values |= {"p": run.roots["next_p"].bits, "least": run.roots["next_least"].bits}
            path.append(run.branch)
        assert (values["least"], path) == (min(words), ["loop"] * (count - 1) + ["exit"])


def test_the_branches_come_last_in_every_matcher(cpu, tmp_path):
    programs = Programs(cpu.matcher(), tmp_path, flags=())
    status, code = programs.agreed(json.dumps(extended(*EXIT)).encode())
    assert (status, [each["opcode"] for each in code["instructions"]][-3:]) == (0, ["CMP", "JNE", "JMP"])
    assert programs.agreed(json.dumps(extended(LATE_LOAD)).encode())[0] == 1


def test_no_effect_may_follow_a_branch(cpu):
    with pytest.raises(CannotSelect, match="must end the block"):
        cpu.select(extended(LATE_LOAD))


@pytest.mark.parametrize(
    ("old", "new"), [("(JNE bb:$to)>;\ndef IfB", "(JB bb:$to)>;\ndef IfB"), ("(CMP $a, $b)", "(CMP $b, $a)")]
)
def test_check_refutes_the_code_of_a_wrong_rule(old, new):
    wrong = api.loads((EXAMPLE / "cpu.td").read_text().replace(old, new))
    assert wrong.select(LOOP, checks=api.Checks(verify=False), check=True).checked.status == "refuted"
