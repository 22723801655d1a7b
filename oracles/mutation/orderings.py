"""The oracle for ordered and volatile accesses on AMDGPU: whether SIMemoryLegalizer acts on them."""

import re
from collections.abc import Sequence

from oracles.amdgpu import mir
from oracles.mutation import llvm
from oracles.mutation.lowering import Body, form_of, mir_module
from oracles.mutation.nodes import is_atomic_access, is_plain_access
from patsel.cxx.facts import ORDERINGS, Ask, Fact
from patsel.rules.model import Entry, RuleSet
from patsel.semantics.context import Machine

_GLOBAL, _FLAT, _LOCAL = 1, 0, 3
_FUNCTION = re.compile(r"^name: +(\S+)$.*?^body: +\|$(.*?)^\.\.\.", re.M | re.S)


class Orderings:
    """An entry is wrong if it takes an access that needs a wait or cache bits, and the pass adds neither."""

    def __init__(self, rules: RuleSet, subtargets: llvm.Subtargets, tools: llvm.Tools) -> None:
        self._rules, self._subtargets, self._tools = rules, subtargets, tools

    def __call__(self, entries: Sequence[Entry]) -> list[str | None]:
        found: list[str | None] = [None] * len(entries)
        for machine in self._subtargets.machines:
            pairs = {
                number: pair
                for number, entry in enumerate(entries)
                if not found[number] and machine in self._subtargets.enabled(entry)
                if (pair := self._bodies(entry, machine))
            }
            command = llvm.llc_command(self._tools, machine, "-x=mir", "-run-pass=si-memory-legalizer")
            _, outputs = llvm.compile_each(
                command, (each for pair in pairs.values() for each in pair), mir_module
            )
            legalized = {
                named[name]: re.sub(r" :: .*", "", code)
                for named, text in outputs
                for name, code in _FUNCTION.findall(text)
            }
            for number, (plain, marked) in pairs.items():
                if plain in legalized and marked in legalized:
                    skipped = legalized[plain] == legalized[marked]
                    found[number] = f"on {machine.processor}, SIMemoryLegalizer skips it" * skipped
        return found

    def _bodies(self, entry: Entry, machine: Machine) -> tuple[Body, Body] | None:
        """Return the result as MIR twice: as a plain access, and as a seq_cst or volatile one."""
        atomic = is_atomic_access(self._rules, entry)
        if not atomic and not is_plain_access(self._rules, entry):
            return None
        way = "load" if entry.source.types else "store"
        asked = {
            Fact(Ask.ORDERING): ORDERINGS.index("seq_cst" if atomic else "none"),
            Fact(Ask.VOLATILE): int(not atomic),
        }
        # Skip volatile local accesses, which need no wait or cache bit.
        for space in (_GLOBAL, _FLAT, _LOCAL) if atomic else (_GLOBAL, _FLAT):
            if llvm.may_hold(
                self._subtargets.own_guards(entry), machine, asked | {Fact(Ask.ADDRESS_SPACE): space}
            ):
                marked = f"{way} seq_cst" if atomic else f"volatile {way}"
                form = form_of(machine, divergent=False)
                try:
                    plain, strong = (
                        mir.body(self._rules, entry, form, f"{words} (s32), addrspace {space}")
                        for words in (way, marked)
                    )
                except mir.Unprintable:
                    return None
                return plain, strong
        return None
