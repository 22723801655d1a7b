"""Runs `llc` and `llvm-mc` on batches of functions, and finds the processors that enable an entry.

The oracles evaluate predicates and transforms with patsel's translation of the C++. They use none of patsel's
meanings or legality checks.
"""

import functools
import re
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from patsel.cxx.facts import Ask, Fact, Translation
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry
from patsel.semantics.context import Machine
from patsel.semantics.target import Target
from patsel.targets.amdgpu.subtargets import TRUE16, WAVE_SIZE
from patsel.terms import FALSE, TRUE, Term, const, substitute, variables

T = TypeVar("T")

TRIPLE = "amdgcn-amd-amdpal"
# One processor for each instruction set. The others differ only in errata or single features.
PROCESSORS = ("gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950")
PROCESSORS += ("gfx1010", "gfx1030", "gfx1100", "gfx1150", "gfx1200", "gfx1250")
_BATCH = 60
_CULPRIT = re.compile(r"(?:function:? +'?@?)f(\d+)")
_COMPLAINT = re.compile(r"(?:Bad machine code|error|LLVM ERROR): (.*?)(?: \*\*\*)?$", re.M)


@dataclass(frozen=True)
class Tools:
    llc: str
    mc: str


def run(command: Sequence[str], text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", check=False)


def features(machine: Machine) -> str:
    found = [f"+wavefrontsize{machine.facts[WAVE_SIZE]}"]
    if machine.facts.get("hasTrue16BitInsts()"):
        found.append(f"{'+' if machine.facts[TRUE16] else '-'}real-true16")
    return ",".join(found)


def llc_command(tools: Tools, machine: Machine, *options: str) -> list[str]:
    chosen = [f"-mtriple={TRIPLE}", f"-mcpu={machine.processor}", f"-mattr={features(machine)}"]
    return [tools.llc, *chosen, "--disable-symbolication", "-o", "-", *options]


def compile_each(
    command: Sequence[str], items: Iterable[T], module: Callable[[Mapping[str, T]], str]
) -> tuple[dict[T, str], list[tuple[dict[str, T], str]]]:
    """Compile one function for each item. Return the error of each that fails, and the others' output.

    `module` builds the input from a map of function names to items. `llc` stops at the first failure, so the
    rest of that batch is run again.
    """
    distinct = list(dict.fromkeys(items))
    waiting = [distinct[start : start + _BATCH] for start in range(0, len(distinct), _BATCH)]
    failed, outputs = {}, []
    while waiting:
        if not (batch := waiting.pop()):
            continue
        named = {f"f{number}": item for number, item in enumerate(batch)}
        done = run(command, module(named))
        if done.returncode == 0:
            outputs.append((named, done.stdout))
        elif (culprit := _CULPRIT.search(done.stderr)) or len(batch) == 1:
            complaint = _COMPLAINT.search(done.stderr)
            failed[batch.pop(int(culprit[1]) if culprit else 0)] = complaint[1] if complaint else "it crashes"
            waiting.append(batch)
        else:
            waiting += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return failed, outputs


class Subtargets:
    def __init__(self, target: Target, processors: Sequence[str] = PROCESSORS) -> None:
        self.guards = Guards(target.rules, target.selection.environment)
        self.machines = [each for name in processors for each in target.machines_of(name)]
        self._enabled = functools.cache(self._allowing)

    def enabled(self, entry: Entry, surely: bool = False) -> list[Machine]:
        """Return the machines on which the rule's own predicates may hold.

        With `surely`, they must hold under every option and mode.
        """
        return self._enabled(entry.predicates, surely)

    def _allowing(self, predicates: tuple[str, ...], surely: bool) -> list[Machine]:
        conditions = [*map(self.guards.predicate, predicates)]
        meanings = [each.meaning for each in conditions]
        return [
            machine
            for machine in self.machines
            if may_hold(conditions, machine, {})
            if not surely
            or all(isinstance(m, Translation) and evaluate(m.value, machine, {}) is TRUE for m in meanings)
        ]

    def own_guards(self, entry: Entry) -> list[Condition]:
        return [each for each in self.guards.conditions(entry) if each.kind == "guard"]


def evaluate(term: Term, machine: Machine, known: Mapping[Fact, int]) -> Term:
    answers = {}
    for variable in variables(term):
        fact = Fact.of(variable)
        answer = machine.facts.get(fact.detail) if fact.ask is Ask.SUBTARGET else known.get(fact)
        if answer is not None:
            answers[variable] = const(answer, variable.width)
    return substitute(term, answers)


def may_hold(conditions: Iterable[Condition], machine: Machine, known: Mapping[Fact, int]) -> bool:
    meanings = (each.meaning for each in conditions if isinstance(each.meaning, Translation))
    return all(evaluate(meaning.value, machine, known) is not FALSE for meaning in meanings)
