"""The oracle for legal code: `llc` lowers a result with its verifier on, and `llvm-mc` assembles that."""

import contextlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from benchmarks import mir
from benchmarks.mutation import llvm
from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Entry, RuleSet
from patsel.rules.walk import walk
from patsel.semantics.context import Machine
from patsel.targets.amdgpu.subtargets import TRUE16, WAVE_SIZE

Body = tuple[str, ...]

_OPTIONS = ("-x=mir", "-O0", "-start-after=amdgpu-isel", "-verify-machineinstrs")
_FUNCTION = re.compile(r"^(f\d+):.*?^\.Lfunc_end", re.M | re.S)
# The waits are no part of a rule, and on gfx1250 `llc` 21 adds one that doesn't assemble.
_INSTRUCTION = re.compile(r"^\t(?!s_wait_samplecnt)[a-z].*$", re.M)


def mir_module(bodies: Mapping[str, Body]) -> str:
    return "".join(mir.function(name, lines) for name, lines in bodies.items())


def form_of(machine: Machine, divergent: bool) -> mir.Form:
    return mir.Form(machine.facts[WAVE_SIZE], bool(machine.facts[TRUE16]), divergent)


class Lowering:
    def __init__(self, rules: RuleSet, subtargets: llvm.Subtargets, tools: llvm.Tools) -> None:
        self._rules, self._subtargets, self._tools = rules, subtargets, tools
        self._known: dict[tuple[str, Body], str] = {}

    def __call__(self, entries: Sequence[Entry]) -> list[str | None]:
        found: list[str | None] = [None] * len(entries)
        for machine in self._subtargets.machines:
            bodies = [
                (number, lines)
                for number, entry in enumerate(entries)
                if not found[number] and machine in self._subtargets.enabled(entry)
                for lines in self._bodies(entry, machine)
            ]
            self._lower(machine, (lines for _, lines in bodies if (machine.name, lines) not in self._known))
            for number, lines in bodies:
                complaint = self._known[machine.name, lines]
                found[number] = found[number] or (complaint and f"on {machine.name}: {complaint}")
        return found

    def _bodies(self, entry: Entry, machine: Machine) -> Iterator[Body]:
        """With all of the source uniform, and with all of it divergent, as far as the guards allow."""
        parts = dict(walk(entry.source))
        types = (
            self._rules.types[name] for tree in parts.values() if tree.op != "timm" for name in tree.types
        )
        has_halves = any(each.bits == 16 * (each.lanes or 1) for each in types)
        if has_halves and not machine.facts["has16BitInsts()"]:  # The type legalizer leaves no such node.
            return
        for divergent in (False, True):
            known = {Fact(Ask.DIVERGENT, path): int(divergent) for path in parts}
            if llvm.may_hold(self._subtargets.own_guards(entry), machine, known):
                with contextlib.suppress(mir.Unprintable):
                    yield mir.body(self._rules, entry, form_of(machine, divergent))

    def _lower(self, machine: Machine, bodies: Iterable[Body]) -> None:
        command = llvm.llc_command(self._tools, machine, *_OPTIONS)
        failed, outputs = llvm.compile_each(command, bodies, mir_module)
        lines: list[tuple[Body, str]] = []
        for named, assembly in outputs:
            self._known |= {(machine.name, each): "" for each in named.values()}
            for function in _FUNCTION.finditer(assembly):
                lines += ((named[function[1]], text) for text in _INSTRUCTION.findall(function[0]))
        self._known |= {(machine.name, each): f"llc: {why}" for each, why in failed.items()}
        if lines:
            chosen = [
                f"-triple={llvm.TRIPLE}",
                f"-mcpu={machine.processor}",
                f"-mattr={llvm.features(machine)}",
            ]
            done = llvm.run([self._tools.mc, *chosen], "\n".join(text for _, text in lines))
            for line, why in re.findall(r"^<stdin>:(\d+):\d+: error: (.*)$", done.stderr, re.M):
                body, text = lines[int(line) - 1]
                self._known[machine.name, body] = f"llvm-mc: {why}: {text.strip()}"
