"""Asks an `llc` what it selects for a function, and compares that with a rule's result."""

import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from patsel.diagnostics import InputError
from patsel.refine.witness import Witness
from patsel.reproduce.function import ECHO, NAME, IrFunction
from patsel.reproduce.mir import MirInstruction, read
from patsel.rules.model import Kind, Tree
from patsel.semantics import pseudo
from patsel.semantics.ir import IrDialect, Setup
from patsel.semantics.registers import Execution, Immediate
from patsel.terms import mask

_SECONDS = 60


class Closeness(IntEnum):
    """How close `llc` came to selecting the rule's result. Higher is closer."""

    FAILED = 0
    UNKNOWN = 1  # The result is only copies, or the target has no triple.
    MISSED = 2
    OTHER_OPERANDS = 3  # The same instructions, with other operands.
    AMONG_OTHERS = 4
    SELECTED = 5


@dataclass(frozen=True)
class LlcOutcome:
    """The outcome of running `llc` on a reproducer."""

    closeness: Closeness
    message: str  # A sentence without its subject, "llc".
    made: Sequence[MirInstruction] = ()  # What it selected that is the rule's result, or takes the form.


NO_TRIPLE = LlcOutcome(Closeness.UNKNOWN, "wasn't run, for want of a triple")


def find(llc: str) -> str:
    if (found := shutil.which(llc)) is None:
        raise InputError(f"--llc {llc} is no program that can be run")
    return found


def options(setup: Setup, global_isel: bool) -> list[str]:
    given = {"mtriple": setup.triple, "mcpu": setup.processor, "mattr": ",".join(setup.features)}
    return [f"-{name}={value}" for name, value in given.items() if value] + ["-global-isel"] * global_isel


def selection_pass(dialect: IrDialect, global_isel: bool) -> str:
    return "instruction-select" if global_isel else dialect.selector


def probe(
    llc: str, dialect: IrDialect, witness: Witness, function: IrFunction, setup: Setup, global_isel: bool
) -> LlcOutcome:
    flags = [*options(setup, global_isel), f"-stop-after={selection_pass(dialect, global_isel)}"]
    code = machine_code(llc, flags, function.module(setup) + function.echoes())
    return code if isinstance(code, LlcOutcome) else _compare(dialect, witness, function, code)


def run(llc: str, flags: Sequence[str], module: str) -> str | LlcOutcome:
    """What `llc` prints, or why it failed."""
    try:
        done = subprocess.run(
            [llc, *flags, "-o", "-"],
            input=module.encode(),
            capture_output=True,
            timeout=_SECONDS,
            env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},  # A crash takes a second otherwise.
        )
    except subprocess.TimeoutExpired:
        return LlcOutcome(Closeness.FAILED, f"didn't finish in {_SECONDS} s")
    except OSError as error:
        raise InputError(f"can't run {llc}: {error.strerror}") from error
    complaints = done.stderr.decode(errors="replace").strip().splitlines()
    # Given an unknown processor, llc only warns, and then selects for another.
    bad_cpu = next((line for line in complaints if "not a recognized processor" in line), None)
    if done.returncode or bad_cpu:
        reason = bad_cpu or next(iter(complaints), f"its exit code is {done.returncode}")
        return LlcOutcome(Closeness.FAILED, f"failed: {reason[:200]}")
    return done.stdout.decode(errors="replace")


def machine_code(llc: str, flags: Sequence[str], module: str) -> dict[str, list[MirInstruction]] | LlcOutcome:
    """Each function's instructions, or why there are none."""
    if isinstance(output := run(llc, flags, module), LlcOutcome):
        return output
    code = read(output)
    return code if NAME in code else LlcOutcome(Closeness.FAILED, "failed: it printed no machine code")


def opcodes_of(dialect: IrDialect, result: Tree) -> list[str]:
    """Those of a result's instructions that don't just copy or move a value."""
    return [*dict.fromkeys(tree.op for tree in _instructions(result) if _is_real(dialect, tree.op))]


def _is_real(dialect: IrDialect, name: str) -> bool:
    return name not in pseudo.INSTRUCTIONS and not dialect.is_boilerplate(name)


def _instructions(tree: Tree) -> Iterator[Tree]:
    """A result's instructions, in the order in which they run."""
    if tree.kind is Kind.INSTRUCTION:
        for operand in tree.operands:
            yield from _instructions(operand)
        yield tree


def _compare(
    dialect: IrDialect, witness: Witness, function: IrFunction, code: Mapping[str, Sequence[MirInstruction]]
) -> LlcOutcome:
    runs = zip(_instructions(witness.claim[0].result), witness.case.result.runs, strict=True)
    made = [(tree, execution) for tree, execution in runs if _is_real(dialect, tree.op)]
    wanted = Counter(tree.op for tree, _ in made)
    selected = [each for each in code[NAME] if _is_real(dialect, each.opcode)]
    if function.result.type == "i1" and selected[1:] and selected[-1].opcode not in wanted:
        selected.pop()  # The last instruction only widens the i1 for the return.
    got = Counter(each.opcode for each in selected)
    # LLVM merges equal instructions, so one of each opcode is enough.
    missing, others = [name for name in wanted if name not in got], ", ".join(got - wanted)
    if not wanted:
        rest = f"selects {others}" if others else "selects only copies"
        message = f"{rest}; the rule makes only copies and moves, which any function has"
        return LlcOutcome(Closeness.UNKNOWN, message)
    if missing:
        instead = ", ".join(got) or "only copies"
        return LlcOutcome(Closeness.MISSED, f"doesn't select {', '.join(missing)}, but {instead}")
    registers, same = _registers(function, code), []
    for tree, execution in made:
        alike = [each for each in selected if each.opcode == tree.op]
        alike = [each for each in alike if _same_arguments(function, registers, tree, each)]
        same += (equal := [each for each in alike if _same_immediates(witness, execution, each)])[-1:]
        if not equal:
            what = "immediates" if alike else "operands"
            message = f"selects {tree.op}, but with other {what} than the rule"
            return LlcOutcome(Closeness.OTHER_OPERANDS, message)
    ours = [each for each in selected if each in same]
    if others:
        return LlcOutcome(Closeness.AMONG_OTHERS, f"selects {', '.join(wanted)}, but also {others}", ours)
    return LlcOutcome(Closeness.SELECTED, f"selects the rule's instructions: {', '.join(wanted)}", ours)


def _registers(function: IrFunction, code: Mapping[str, Sequence[MirInstruction]]) -> dict[str, set[str]]:
    """The registers that each argument arrives in, read off its echo function. Omits those on the stack."""
    found = {}
    for number, label in enumerate(function.parameters):
        echo = code.get(f"{ECHO}{number}")
        if echo and not any("%fixed-stack" in text for each in echo for text in each.operands):
            found[label] = {name for sources in echo[-1].sources for name in sources}
    return found


def _same_arguments(
    function: IrFunction, registers: Mapping[str, set[str]], tree: Tree, theirs: MirInstruction
) -> bool:
    """Whether each operand is computed from the arguments that the rule gives it."""
    for operand, sources in zip(tree.operands, theirs.sources, strict=False):
        ours = function.arguments_of(operand) & registers.keys()
        if ours and ours != {label for label, own in registers.items() if own & sources}:
            return False
    return True


def _same_immediates(witness: Witness, execution: Execution, theirs: MirInstruction) -> bool:
    for ours, text in zip(execution.operands, theirs.operands, strict=False):
        # A truth value is written as 1 or as -1.
        if isinstance(ours, Immediate) and re.fullmatch(r"-?\d+", text):
            width = 1 if ours.value.width <= 2 else ours.value.width
            if (witness.values(ours.value) ^ int(text)) & mask(width):
                return False
    return True
