"""Asks an `llc` what it selects for a function, and compares that with a rule's result."""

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
from patsel.reproduce.mir import Selected, read
from patsel.rules.model import Kind, Tree
from patsel.semantics import pseudo
from patsel.semantics.ir import IrDialect, Setup
from patsel.semantics.registers import Execution, Immediate
from patsel.terms import mask

_SECONDS = 60


class Reach(IntEnum):
    """How near `llc` came to the rule's result. Higher is nearer."""

    FAILED = 0
    UNTOLD = 1  # The result is only copies, or the target has no triple.
    MISSED = 2
    OTHERWISE = 3  # The same instructions, with other operands.
    AMONG_OTHERS = 4
    SELECTED = 5


@dataclass(frozen=True)
class Probe:
    reach: Reach
    words: str  # Follows "llc".


def find(llc: str) -> str:
    if (found := shutil.which(llc)) is None:
        raise InputError(f"--llc {llc} is no program that can be run")
    return found


def options(setup: Setup, global_isel: bool) -> list[str]:
    given = {"mtriple": setup.triple, "mcpu": setup.processor, "mattr": ",".join(setup.features)}
    return [f"-{name}={value}" for name, value in given.items() if value] + ["-global-isel"] * global_isel


def probe(llc: str, dialect: IrDialect, function: IrFunction, setup: Setup, global_isel: bool) -> Probe:
    stop = "instruction-select" if global_isel else dialect.selector
    try:
        done = subprocess.run(
            [llc, *options(setup, global_isel), f"-stop-after={stop}", "-o", "-"],
            input=(function.module(setup) + function.echoes()).encode(),
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Probe(Reach.FAILED, f"didn't finish in {_SECONDS} s")
    except OSError as error:
        raise InputError(f"can't run {llc}: {error.strerror}") from error
    complaints = done.stderr.decode(errors="replace").strip().splitlines()
    # With a processor that it doesn't know, llc only warns, and then selects for another.
    stranger = next((line for line in complaints if "not a recognized processor" in line), None)
    code = read(done.stdout.decode(errors="replace"))
    if done.returncode or stranger or NAME not in code:
        reason = stranger or next(iter(complaints), "it printed no machine code")
        return Probe(Reach.FAILED, f"failed: {reason[:200]}")
    return _compare(dialect, function, code)


def _made(tree: Tree) -> Iterator[Tree]:
    """A result's instructions, in the order in which they run."""
    if tree.kind is Kind.INSTRUCTION:
        for operand in tree.operands:
            yield from _made(operand)
        yield tree


def _compare(dialect: IrDialect, function: IrFunction, code: Mapping[str, Sequence[Selected]]) -> Probe:
    def works(name: str) -> bool:
        return name not in pseudo.INSTRUCTIONS and not dialect.is_boilerplate(name)

    witness = function.witness
    runs = zip(_made(witness.claim[0].result), witness.case.result.runs, strict=True)
    made = [(tree, run) for tree, run in runs if works(tree.op)]
    wanted = Counter(tree.op for tree, _ in made)
    selected = [each for each in code[NAME] if works(each.opcode)]
    if function.result.type == "i1" and selected[1:] and selected[-1].opcode not in wanted:
        selected.pop()  # It widens the truth value for the return.
    got = Counter(each.opcode for each in selected)
    # LLVM merges equal instructions, so each need be there only once.
    missing, others = [name for name in wanted if name not in got], ", ".join(got - wanted)
    if not wanted:
        rest = f"selects {others}" if others else "selects only copies"
        return Probe(Reach.UNTOLD, f"{rest}; the rule makes only copies and moves, which any function has")
    if missing:
        instead = ", ".join(got) or "only copies"
        return Probe(Reach.MISSED, f"doesn't select {', '.join(missing)}, but {instead}")
    registers = _registers(function, code)
    for tree, run in made:
        alike = [each for each in selected if each.opcode == tree.op]
        alike = [each for each in alike if _same_arguments(function, registers, tree, each)]
        if not any(_same_immediates(witness, run, each) for each in alike):
            what = "immediates" if alike else "operands"
            return Probe(Reach.OTHERWISE, f"selects {tree.op}, but with other {what} than the rule")
    if others:
        return Probe(Reach.AMONG_OTHERS, f"selects {', '.join(wanted)}, but also {others}")
    return Probe(Reach.SELECTED, f"selects the rule's instructions: {', '.join(wanted)}")


def _registers(function: IrFunction, code: Mapping[str, Sequence[Selected]]) -> dict[str, set[str]]:
    """Where each argument is passed, unless on the stack: in what its echo returns."""
    found = {}
    for number, label in enumerate(function.parameters):
        echo = code.get(f"{ECHO}{number}")
        if echo and not any("%fixed-stack" in text for each in echo for text in each.operands):
            found[label] = {name for sources in echo[-1].sources for name in sources}
    return found


def _same_arguments(
    function: IrFunction, registers: Mapping[str, set[str]], tree: Tree, theirs: Selected
) -> bool:
    """Whether each operand is computed from the arguments that the rule gives it."""
    for operand, sources in zip(tree.operands, theirs.sources, strict=False):
        ours = function.arguments_of(operand) & registers.keys()
        if ours and ours != {label for label, own in registers.items() if own & sources}:
            return False
    return True


def _same_immediates(witness: Witness, run: Execution, theirs: Selected) -> bool:
    for ours, text in zip(run.operands, theirs.operands, strict=False):
        # A truth value is written as 1 or as -1.
        if isinstance(ours, Immediate) and re.fullmatch(r"-?\d+", text):
            width = 1 if ours.value.width <= 2 else ours.value.width
            if (witness.values(ours.value) ^ int(text)) & mask(width):
                return False
    return True
