"""The oracle for cache, swizzle, GLC and `idxen` bits: what `llc` selects for the same access in IR."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from oracles.mutation import llvm
from oracles.mutation.edits import operand_named
from oracles.mutation.nodes import GLC, flag_and_index, opcode_of
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.reproduce.mir import read
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.semantics.context import Machine

# Cache policies to try: each bit alone, and some combinations.
_POLICIES = (0, 1, 2, 4, 8, 16, 32, 64, 3, 6, 10, 22, 24, 30, 31, 126, 127)
_SLC = 2
_GENERATIONS = ("gfx700", "gfx803", "gfx900", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1200")
_ARGUMENTS = "<4 x i32> inreg %r, <8 x i32> inreg %image, ptr addrspace(1) %global, ptr %flat, i32 %v, i32 %i"
_CALLS = {
    "buffer load": "call i32 @llvm.amdgcn.{layout}.buffer.load({where}, i32 {policy})",
    "buffer store": "call void @llvm.amdgcn.{layout}.buffer.store(i32 %v, {where}, i32 {policy})",
    "buffer atomic": "call i32 @llvm.amdgcn.{layout}.buffer.atomic.add(i32 %v, {where}, i32 {policy})",
    "tbuffer load": "call i32 @llvm.amdgcn.{layout}.tbuffer.load({where}, i32 22, i32 {policy})",
    "tbuffer store": "call void @llvm.amdgcn.{layout}.tbuffer.store(i32 %v, {where}, i32 22, i32 {policy})",
    "sbuffer load": "call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %r, i32 0, i32 {policy})",
    "image load": "call i32 @llvm.amdgcn.image.load.1d(i32 1, {image})",
    "image store": "call void @llvm.amdgcn.image.store.1d(float 1.0, i32 1, {image})",
    "image atomic": "call i32 @llvm.amdgcn.image.atomic.add.1d(i32 %v, {image})",
    "global atomic": 'atomicrmw xchg ptr addrspace(1) %global, i32 %v syncscope("agent") monotonic',
    "flat atomic": 'atomicrmw xchg ptr %flat, i32 %v syncscope("agent") monotonic',
}


class _Access(NamedTuple):
    call: str  # A key of `_CALLS`.
    used: bool
    index: str  # The index of a struct buffer access, as IR; "" for any other access.
    policy: int


class _Selected(NamedTuple):
    indexed: bool
    operands: list[str]


def _module(accesses: Mapping[str, _Access]) -> str:
    functions = []
    for name, (call, used, index, policy) in accesses.items():
        text = _CALLS[call].format(
            layout="struct" if index else "raw",
            where=f"<4 x i32> %r, {f'i32 {index}, ' if index else ''}i32 %v, i32 0",
            image=f"i32 %v, <8 x i32> %image, i32 0, i32 {policy}",
            policy=policy,
        )
        lines = (
            f"%x = {text}\n%y = bitcast i32 %x to float\nret float %y" if used else f"{text}\nret float 0.0"
        )
        functions.append(f"define amdgpu_ps float @{name}({_ARGUMENTS}) {{\n{lines}\n}}\n")
    return "".join(functions)


class Policies:
    def __init__(self, rules: RuleSet, subtargets: llvm.Subtargets, tools: llvm.Tools) -> None:
        self._rules, self._subtargets, self._tools = rules, subtargets, tools
        self._selected: dict[tuple[str, _Access], _Selected | None] = {}

    def __call__(self, entries: Sequence[Entry]) -> list[str | None]:
        found: list[str | None] = [None] * len(entries)
        for processor in _GENERATIONS:
            cases = [
                (number, machine, access)
                for number, entry in enumerate(entries)
                if not found[number]
                for machine in [m for m in self._subtargets.enabled(entry) if m.processor == processor][:1]
                for access in self._accesses(entry, machine)
            ]
            if cases:
                self._select(cases[0][1], [access for _, _, access in cases])
            for number, machine, access in cases:
                if (
                    not found[number]
                    and (why := self._difference(entries[number], machine, access)) is not None
                ):
                    found[number] = why and f"on {processor}, {why}"
        return found

    def _call(self, entry: Entry) -> str:
        opcode = opcode_of(self._rules, entry).lower()
        if match := re.search(r"([ts]?buffer|image)_(load|store|atomic)", opcode):
            return f"{match[1]} {match[2]}"
        if "atomic" in opcode and (found := operand_named(self._rules, entry, "cpol")):
            return "flat atomic" if found[2].name.startswith("FLAT") else "global atomic"
        return ""

    def _policy_place(self, entry: Entry) -> int:
        return len(entry.source.operands) - (2 if flag_and_index(self._rules, entry) else 1)

    def _indices(self, entry: Entry) -> list[str]:
        """Return the `_Access.index` of each access that the entry would be selected for.

        An entry that matches any `idxen` gets a raw access only if it outranks all others for its node.
        """
        if (places := flag_and_index(self._rules, entry)) is None:
            return ["%i" if "struct" in entry.source.op else ""]
        flag, index = (entry.source.operands[place] for place in places)
        is_open = flag.kind is not Kind.INT
        rivals = (each for each in self._rules.entries if each.source.op == entry.source.op)
        raw = all(entry.rank < each.rank for each in rivals) if is_open else not flag.value
        struct = [str(index.value)] if index.kind is Kind.INT else ["0", "%i"]
        return [""] * (raw and not index.value) + struct * bool(is_open or flag.value)

    def _accesses(self, entry: Entry, machine: Machine) -> Iterator[_Access]:
        call, found = self._call(entry), operand_named(self._rules, entry, "cpol")
        if call not in _CALLS or found is None:
            return
        guards = self._subtargets.own_guards(entry)
        for policy in _POLICIES if "{policy}" in _CALLS[call] or "image" in call else (0,):
            # An atomic intrinsic's policy never has the GLC bit.
            if not ("atomic" in call and policy & GLC) and llvm.may_hold(
                guards, machine, self._facts(entry, policy)
            ):
                yield from (_Access(call, bool(found[2].outputs), i, policy) for i in self._indices(entry))

    def _facts(self, entry: Entry, policy: int) -> dict[Fact, int]:
        path = (self._policy_place(entry),)
        return {Fact(Ask.VALUE, path): policy, Fact(Ask.CONSTANT, path): 1}

    def _select(self, machine: Machine, accesses: list[_Access]) -> None:
        accesses += [each._replace(policy=policy) for each in accesses for policy in (0, _SLC)]
        wanted = [each for each in accesses if (machine.processor, each) not in self._selected]
        self._selected |= {(machine.processor, each): None for each in wanted}
        options = ("-stop-after=amdgpu-isel", "-amdgpu-atomic-optimizer-strategy=None")
        _, outputs = llvm.compile_each(llvm.llc_command(self._tools, machine, *options), wanted, _module)
        for named, text in outputs:
            for name, code in read(text).items():
                for each in code:
                    if re.match(r"(S_|T)?BUFFER_|IMAGE_|(GLOBAL|FLAT)_ATOMIC", each.opcode):
                        explicit = [text for text in each.operands if "implicit" not in text]
                        self._selected[machine.processor, named[name]] = _Selected(
                            _is_indexed(each.opcode), explicit
                        )

    def _bits(self, machine: Machine, access: _Access) -> dict[str, int] | None:
        """Return the `idxen`, `cpol` and `swz` that `llc` selected for the access.

        `cpol` is the operand that changes with SLC, or else the last. In a buffer access, `swz` follows it.
        """
        selected, plain, other = (
            self._selected[machine.processor, access._replace(policy=policy)]
            for policy in (access.policy, 0, _SLC)
        )
        if not (selected and plain and other):
            return None
        changed = (
            n for n, pair in enumerate(zip(plain.operands, other.operands, strict=True)) if len({*pair}) > 1
        )
        rest = selected.operands[next(changed, -1) :]
        names = ("cpol", "swz") if "buffer" in access.call else ("cpol",)
        return {"idxen": selected.indexed} | {
            name: int(text) for name, text in zip(names, rest, strict=False)
        }

    def _difference(self, entry: Entry, machine: Machine, access: _Access) -> str | None:
        if (theirs := self._bits(machine, access)) is None:
            return None
        for name, wanted in theirs.items():
            found = operand_named(self._rules, entry, "cpol" if name == "idxen" else name)
            assert found
            ours = (
                _is_indexed(found[2].name)
                if name == "idxen"
                else self._value(entry, found[1], machine, access)
            )
            if ours is None:
                return None
            if (ours & 1 if name == "swz" else ours) != wanted:  # The encoding keeps one bit of `swz`.
                return f"with policy {access.policy}, llc's {name} is {wanted:d}, not {ours:d}"
        return ""

    def _value(self, entry: Entry, operand: Tree, machine: Machine, access: _Access) -> int | None:
        if operand.kind is not Kind.TRANSFORM:
            return operand.value if operand.kind is Kind.INT else access.policy
        meaning = self._subtargets.guards.immediate(entry, operand).meaning
        if not isinstance(meaning, Translation):
            return None
        value = llvm.evaluate(meaning.value, machine, self._facts(entry, access.policy))
        return value.value if value.is_const else None


def _is_indexed(instruction: str) -> bool:
    return "IDXEN" in instruction or "BOTHEN" in instruction
