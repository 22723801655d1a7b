"""Each real instruction, with random operands, against llvm-mc."""

import contextlib
import random
import re
from functools import cache, partial

import pytest

from oracles.amdgpu.asm import assemblers
from oracles.amdgpu.dags import PROCESSORS
from oracles.matchers import library
from patsel.dag.assembly import IllegalOperand
from patsel.diagnostics import Span
from patsel.rules.model import Instruction, Operand
from patsel.search.dag_search import DagSearch
from patsel.targets.amdgpu import asm, limits
from patsel.targets.amdgpu.asm.code import MachineInstr, Register
from patsel.targets.amdgpu.asm.modifiers import GATHERED
from patsel.targets.amdgpu.literals import INLINE_BITS
from patsel.targets.amdgpu.operands import INLINE_FLOATS
from patsel.targets.amdgpu.subtargets import CONSTANTS

_OFFSETS = [
    sign * (1 << bits) + step
    for bits in (0, 5, 8, 11, 12, 16, 20, 23)
    for sign in (1, -1)
    for step in (-1, 0)
]
_TRIES = 200


def _limit(isa, real, desc):
    inputs = tuple(Operand(each.name, each.record) for each in real.inputs)
    instruction = Instruction(real.pseudo, Span("", 0), (), inputs)
    return limits.limit(instruction, Operand(desc.name, desc.record), 0, assemblers.facts(isa.processor))


@cache
def _allowed(limit, values):
    return [value for value in values if not limit or limit.allows(value)]


def _field(rng, isa, real, desc):
    limit = _limit(isa, real, desc)
    if desc.name.startswith("offset"):
        values = tuple(_OFFSETS)
    else:
        values = range({"cpol": 32, "attr": 64}.get(desc.name, 16))
    picks_halves = any(each.name == "op_sel" for each in real.inputs)
    if not limit and desc.name != "cpol" and not picks_halves:
        values = range(4)
    if desc.name in ("r128", "a16", "tfe", "lwe", "d16"):
        return 0
    if picks_halves and (desc.name.endswith("_modifiers") or desc.name in GATHERED):
        # Most bits are illegal on some source, so each is set seldom.
        return sum((rng.random() < 0.08) << bit for bit in range(4))
    if desc.record.startswith("Int32"):
        return 0
    return rng.choice(_allowed(limit, values))


def _operand(rng, isa, real, desc):
    if not desc.banks:
        return _field(rng, isa, real, desc)
    size = isa.size(desc)
    if desc.constants and rng.random() < 0.4:
        named = ["M0", "VCC_HI", "EXEC_LO"] if size == 1 else ["VCC", "EXEC"]
        numbers = [
            rng.randint(-16, 64) % (1 << 32 * size),
            rng.choice([*INLINE_FLOATS[32 * size]]),
            rng.choice(INLINE_BITS["FP16"]),
            rng.choice([0x1234_5678, 0xFFF0, 0x3C00_3C00, rng.getrandbits(16) << 32 * size - 16]),
        ]
        return rng.choice([*numbers, rng.choice(named)])
    bank = rng.choice(desc.banks)
    return Register(
        bank, rng.randrange(0, (256 if bank == "v" else 102) - size, isa.alignment_in(real, desc, bank)), size
    )


def random_line(rng, isa, real):
    """Assemble `real` with random operands, retrying until they pass patsel's operand rules."""
    for _ in range(_TRIES):
        operands = {desc.name: _operand(rng, isa, real, desc) for desc in real.all_operands}
        if real.tied:
            operands[real.tied] = operands[real.outputs[0].name]
        with contextlib.suppress(IllegalOperand):
            return asm.line(isa, MachineInstr(real, operands, None))
    raise AssertionError(f"nothing is legal for {real.pseudo}")


@pytest.mark.parametrize(("mcpu", "wave64"), [*((mcpu, False) for mcpu in PROCESSORS), ("gfx1200", True)])
def test_every_real_instruction_has_the_bytes_of_llvm_mc(mcpu, wave64):
    isa, rng = assemblers.isa(mcpu, wave64), random.Random(mcpu)
    reals = [real for real in isa.reals.values() if real.wave in (0, isa.wave)]
    reals = [real for real in reals if not wave64 or real.pseudo.startswith("V_")]
    # Skip MIP records with one address register: a level of detail always follows a coordinate.
    reals = [real for real in reals if not re.search(r"_MIP_V._V1", real.pseudo)]
    lines = [random_line(rng, isa, real) for real in reals for _ in range(3 if real.pseudo[0] == "V" else 1)]
    assert assemblers.disagreements(lines, mcpu, wave64) == []
    assert len(reals) > (200 if wave64 else 1000)


@pytest.mark.parametrize("mcpu", PROCESSORS)
def test_each_instruction_that_a_rule_can_pick_has_an_encoding(mcpu):
    matcher = library()
    search = DagSearch(matcher, [], mcpu)
    plans = (plan for opcode in matcher.opcodes for plan in matcher.plans(opcode) if search.enabled_on(plan))
    picked = {step.instruction for plan in plans for step in plan.leaf.action.steps}
    lacking = picked - set(assemblers.isa(mcpu).reals)
    expanded = {"COPY", "IMPLICIT_DEF", "REG_SEQUENCE", "EXTRACT_SUBREG", "INSERT_SUBREG", "ATOMIC_FENCE"}
    lengthened = set() if mcpu.startswith("gfx9") else {"V_ADD_CO_U32_e32", "V_SUB_CO_U32_e32"}
    assert {name for name in lacking if not name.endswith("_PSEUDO")} == expanded | lengthened


def test_predicates_allow_an_instruction_on_just_the_processors_that_encode_it():
    records = assemblers.records("asm/encodings.td")
    instructions = [
        each for each in records.defs("GCNInstruction") if not re.search("_PSEUDO|FENCE", each.name)
    ]
    for mcpu in PROCESSORS:
        reals, holds = assemblers.isa(mcpu).reals, cache(partial(_holds, mcpu))
        allowed = {each.name for each in instructions if all(map(holds, each["Predicates"]))}
        lengthened = {name for name in allowed if name.replace("_e32", "_e64") in reals}
        assert allowed - lengthened <= set(reals) <= allowed


def _holds(mcpu, predicate):
    """Return whether a predicate holds in some wave size. The library's are simple enough to `eval`."""
    facts = {**assemblers.facts(mcpu), "isWave32()": 1, "isWave64()": 1}
    code = re.sub(r"Subtarget->(\w+\(\))", lambda match: str(facts.get(match[1], 0)), predicate["CondString"])
    code = re.sub(r"\w+::\w+", lambda match: str(CONSTANTS[match[0]]), code)
    return eval(code.replace("&&", "and").replace("!", "not ") or "True")


@pytest.mark.parametrize("name", ["PARAM", "DIRECT"])
def test_gfx12_renames_the_loads_by_m0_and_keeps_the_old_names_as_aliases(name):
    isa = assemblers.isa("gfx1200")
    line = random_line(random.Random(0), isa, isa.reals[f"DS_{name}_LOAD"])
    assert line.text.startswith(f"ds_{name.lower()}_load ")
    assert assemblers.isa("gfx1100").reals[f"LDS_{name}_LOAD"].mnemonic == f"lds_{name.lower()}_load"
    assert assemblers.llvm_mc(f"l{line.text}\n", "gfx1200") == [line.encoding]
