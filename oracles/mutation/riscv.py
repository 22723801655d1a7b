"""Orderings and volatility on a target that has only `Meaning<>` records. The oracle is `llc` for RISC-V."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from oracles.mutation import llvm
from oracles.mutation.edits import Edit, Family, in_result, in_source
from patsel.rules.model import Entry, GuardCall, RuleSet
from patsel.rules.walk import walk

FILE = Path(__file__).with_suffix(".td")

_ORDERINGS = ("monotonic", "acquire", "release", "acq_rel", "seq_cst")
_NOT_VOLATILE = ("plain_load", "simple_load")
_OF_LOAD = {
    "Word": "add i32 %x, 0",
    "LowByte": "and i32 %x, 255",
    "LowHalf": "and i32 %x, 65535",
    "HighByte": "lshr i32 %x, 24",
    "HighHalf": "lshr i32 %x, 16",
    "SignedByte": "ashr i32 %x, 24",
    "SignedHalf": "ashr i32 %x, 16",
}
_ACCESS = re.compile(r"^(f\d+):.*?^\t((?:amo|l[bhw])\S*)", re.M | re.S)


def families(rules: RuleSet, tools: llvm.Tools) -> list[Family]:
    def oracle(entries: Sequence[Entry]) -> list[str | None]:
        sources = [[*_sources(rules, entry)] for entry in entries]
        command = [tools.llc, "-mtriple=riscv32", "-mattr=+a", "-o", "-"]
        _, outputs = llvm.compile_each(command, (text for each in sources for text in each), _module)
        emitted = {
            named[name]: mnemonic for named, text in outputs for name, mnemonic in _ACCESS.findall(text)
        }
        return [
            next(
                (
                    f"llc emits {emitted[text]}"
                    for text in texts
                    if not _serves(entry.result.op, emitted[text])
                ),
                "",
            )
            if all(text in emitted for text in texts)
            else None
            for entry, texts in zip(entries, sources, strict=True)
        ]

    return [
        Family("RISC-V fragment", _fragments, oracle),
        Family("RISC-V .aq/.rl", _bits, oracle),
        Family("RISC-V volatile", _unguarded, oracle),
    ]


def _ordering(entry: Entry) -> str | None:
    return next(
        (name for name in _ORDERINGS for call in entry.source.guards if call.name.endswith(name)), None
    )


def _fragments(entry: Entry) -> Iterator[Edit]:
    if old := _ordering(entry):
        *rest, last = entry.source.guards
        yield f"{old} to any", in_source(entry, (), guards=tuple(rest))
        for new in (name for name in _ORDERINGS if name != old):
            yield (
                f"{old} to {new}",
                in_source(entry, (), guards=(*rest, GuardCall(last.name.replace(old, new)))),
            )


def _bits(entry: Entry) -> Iterator[Edit]:
    for bits in ("", "_AQ", "_RL", "_AQRL") if _ordering(entry) else ():
        if (name := re.sub("_W.*", f"_W{bits}", entry.result.op)) != entry.result.op:
            yield f"{entry.result.op} to {name}", in_result(entry, (), op=name)


def _unguarded(entry: Entry) -> Iterator[Edit]:
    for path, tree in walk(entry.source):
        for call in (each for each in tree.guards if each.name in _NOT_VOLATILE):
            rest = tuple(each for each in tree.guards if each != call)
            yield f"{call.name} dropped", in_source(entry, path, guards=rest)


def _sources(rules: RuleSet, entry: Entry) -> Iterator[str]:
    """Yield IR for each access that the entry matches, going by the names of its fragments."""
    stem = rules.rules[entry.rule].name.partition("_")[0]
    if stem in _OF_LOAD:
        guarded = any(call.name in _NOT_VOLATILE for _, tree in walk(entry.source) for call in tree.guards)
        for word in ("",) if guarded else ("", "volatile"):
            yield f"%x = load {word} i32, ptr %p\n%y = {_OF_LOAD[stem]}"
    else:
        yield from (
            f"%y = atomicrmw {stem} ptr %p, i32 %v {o}" for o in _ORDERINGS if _ordering(entry) in (o, None)
        )


def _module(bodies: Mapping[str, str]) -> str:
    return "".join(
        f"define i32 @{name}(ptr %p, i32 %v) {{\n{text}\nret i32 %y\n}}\n" for name, text in bodies.items()
    )


def _serves(instruction: str, mnemonic: str) -> bool:
    """Return whether `instruction` is the same as `mnemonic`, with at least its ordering bits."""
    ours, theirs = (set(re.findall(r"aq|rl|[a-z]+", text.lower())) for text in (instruction, mnemonic))
    return ours >= theirs
