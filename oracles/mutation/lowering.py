"""The oracle for legal code: `llc` lowers a result with its verifier on, then `llvm-mc` assembles it."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from oracles.amdgpu import mir
from oracles.mutation import llvm
from patsel.cxx.facts import Ask, Fact
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import walk
from patsel.semantics.context import Machine
from patsel.targets.amdgpu.subtargets import TRUE16, WAVE_SIZE

Body = tuple[str, ...]

OPTIONS = ("-x=mir", "-O0", "-start-after=amdgpu-isel", "-verify-machineinstrs")
# ComplexPatterns whose C++ matches only on some processors, and those whose C++ matches any operand.
_ONLY_ON = {"MUBUFAddr64": ("gfx600", "gfx700"), "SMRDImm32": ("gfx700",), "SMRDBufferImm32": ("gfx700",)}
_MATCH_ANY = ("VOP3Mods", "VOP3Mods0", "VOP3OpSel", "VOP3OpSelMods", "VOP3PMods")
_FUNCTION = re.compile(r"^(f\d+):.*?^\.Lfunc_end", re.M | re.S)
# Skip these waits: they are no part of a rule, and `llc` 21 adds some that don't assemble on gfx1250.
INSTRUCTION = re.compile(r"^\t(?!s_wait_(?:sample|bvh|exp)cnt)[a-z].*$", re.M)


def mir_module(bodies: Mapping[str, Body]) -> str:
    return "".join(mir.function(name, lines) for name, lines in bodies.items())


def form_of(machine: Machine, divergent: bool) -> mir.Form:
    return mir.Form(machine.facts[WAVE_SIZE], bool(machine.facts[TRUE16]), divergent)


def _covers(general: Tree, source: Tree) -> bool:
    names = [name for _, tree in walk(general) for name in tree.names]
    return len(names) == len(set(names)) and _has_shape(general, source)


def _has_shape(general: Tree, source: Tree) -> bool:
    if general.types != source.types or not set(general.guards) <= set(source.guards):
        return False
    if general.kind is Kind.VALUE or general.op in _MATCH_ANY:
        return True
    head, operands = (general.kind, general.op, general.value), (general.operands, source.operands)
    return head == (source.kind, source.op, source.value) and all(map(_has_shape, *operands))


class Lowering:
    def __init__(self, rules: RuleSet, subtargets: llvm.Subtargets, tools: llvm.Tools) -> None:
        self._rules, self._subtargets, self._tools = rules, subtargets, tools
        self._known: dict[tuple[str, Body], str] = {}
        self._by_root: dict[str, list[Entry]] = defaultdict(list)
        for entry in rules.entries:
            self._by_root[entry.source.op].append(entry)

    def __call__(self, entries: Sequence[Entry]) -> list[str | None]:
        found: list[str | None] = [None] * len(entries)
        reached = [self._reached(entry) for entry in entries]
        for machine in self._subtargets.machines:
            bodies = [
                (number, lines)
                for number, entry in enumerate(entries)
                if not found[number] and machine.name in reached[number]
                for lines in self._bodies(entry, machine)
            ]
            self._lower(machine, (lines for _, lines in bodies if (machine.name, lines) not in self._known))
            for number, lines in bodies:
                complaint = self._known[machine.name, lines]
                found[number] = found[number] or (complaint and f"on {machine.name}: {complaint}")
        return found

    def _reached(self, entry: Entry) -> set[str]:
        """Return the machines that enable the entry, except where an earlier entry plainly shadows it."""
        machines = self._subtargets.enabled(entry)
        for _, tree in walk(entry.source):
            machines = [
                each for each in machines if each.processor in _ONLY_ON.get(tree.op, (each.processor,))
            ]
        names = {each.name for each in machines}
        for other in self._by_root[entry.source.op]:
            if (other.rank, other.rule) < (entry.rank, entry.rule) and _covers(other.source, entry.source):
                names -= {each.name for each in self._subtargets.enabled(other, surely=True)}
        return names

    def _bodies(self, entry: Entry, machine: Machine) -> Iterator[Body]:
        """Yield the result as MIR for a uniform and for a divergent source, where the guards allow it."""
        parts = dict(walk(entry.source))
        types = (
            self._rules.types[name] for tree in parts.values() if tree.op != "timm" for name in tree.types
        )
        has_halves = any(each.bits == 16 * (each.vector_length or 1) for each in types)
        # Type legalization removes 16-bit values there.
        if has_halves and not machine.facts["has16BitInsts()"]:
            return
        for divergent in (False, True):
            known = {Fact(Ask.DIVERGENT, path): int(divergent) for path in parts}
            if llvm.may_hold(self._subtargets.own_guards(entry), machine, known):
                with contextlib.suppress(mir.Unprintable):
                    yield mir.body(self._rules, entry, form_of(machine, divergent))

    def _lower(self, machine: Machine, bodies: Iterable[Body]) -> None:
        command = llvm.llc_command(self._tools, machine, *OPTIONS)
        failed, outputs = llvm.compile_each(command, bodies, mir_module)
        lines: list[tuple[Body, str]] = []
        for named, assembly in outputs:
            self._known |= {(machine.name, each): "" for each in named.values()}
            for function in _FUNCTION.finditer(assembly):
                lines += ((named[function[1]], text) for text in INSTRUCTION.findall(function[0]))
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
