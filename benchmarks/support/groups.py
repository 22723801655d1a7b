"""The groups of rules that the packaged meanings are for. No group depends on a verdict."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from patsel import api
from patsel.rules.model import Entry, Kind, RuleSet, Tree
from patsel.rules.walk import walk

Verdict: TypeAlias = dict[str, Any]  # One of `rules` in the JSON of `verify`.
Groups: TypeAlias = dict[str, list[Verdict]]

# Each has its name after "RISCVInstrInfo" in that of its file, except I.
_EXTENSIONS = ("I", "M", "A", "F", "D", "Zfh", "Zfa", "Zb", "Zicond", "Zalasr", "XCV", "XTHead", "Xqci")
_VECTOR_TYPE = re.compile(r"(nx)?v\d|riscv_nxv")
_GENERAL_CLASS = re.compile(r"(tc)?GPR(?!64x8).*|CCR|[WX]SeqPairsClass")


def _entries(directory: Path) -> tuple[RuleSet, dict[str, list[Entry]]]:
    """The rule set, and each rule's entries by its id."""
    rules = api.load(directory).rule_set
    found: dict[str, list[Entry]] = {}
    for entry in (*rules.entries, *rules.repeats):
        found.setdefault(rules.rules[entry.rule].id, []).append(entry)
    return rules, found


def _trees(entries: Sequence[Entry]) -> Iterator[Tree]:
    return (tree for entry in entries for side in (entry.source, entry.result) for _, tree in walk(side))


def _types(entries: Sequence[Entry]) -> set[str]:
    return {name for tree in _trees(entries) for name in tree.types}


def _register_classes(rules: RuleSet, entries: Sequence[Entry]) -> Iterator[str]:
    """Those that the entries name, and those of their instructions' operands."""
    for _, tree in (
        each for entry in entries for side in (entry.source, entry.result) for each in walk(side)
    ):
        if tree.kind is Kind.INSTRUCTION:
            instruction = rules.instructions[tree.op]
            yield from filter(None, (o.register_class for o in (*instruction.outputs, *instruction.inputs)))
        elif tree.op in rules.register_classes:
            yield tree.op


def everything(directory: Path, verdicts: Sequence[Verdict]) -> Groups:
    return {directory.name: list(verdicts)}


def riscv(directory: Path, verdicts: Sequence[Verdict]) -> Groups:
    """By the file that instantiates each rule, without the rules on vectors."""
    groups: Groups = {name: [] for name in _EXTENSIONS}
    _, entries = _entries(directory)
    for verdict in verdicts:
        file = Path([verdict, *verdict["instantiated_at"]][-1]["file"]).stem
        extension = file.removeprefix("RISCVInstrInfo") or "I"
        if extension in groups and not any(map(_VECTOR_TYPE.match, _types(entries.get(verdict["id"], ())))):
            groups[extension].append(verdict)
    return groups


def aarch64(directory: Path, verdicts: Sequence[Verdict]) -> Groups:
    """The selection patterns that have no float or vector, and no register but general ones and NZCV."""
    rules, entries = _entries(directory)

    def is_general(own: Sequence[Entry]) -> bool:
        types = [rules.types[name] for name in _types(own)]
        if any(each.kind == "float" or each.vector_length or each.scalable for each in types):
            return False
        return bool(own) and all(map(_GENERAL_CLASS.fullmatch, _register_classes(rules, own)))

    groups: Groups = {"general registers": [], "the same, of SVE and SME": []}
    for verdict in verdicts:
        if is_general(entries.get(verdict["id"], ())):
            file = Path([verdict, *verdict["instantiated_at"]][-1]["file"]).name
            [*groups.values()][file.startswith(("AArch64SVE", "AArch64SME"))].append(verdict)
    return groups


GROUPS: dict[str, Callable[[Path, Sequence[Verdict]], Groups]] = {
    "RISCV": riscv,
    "BPF": everything,
    "AArch64": aarch64,
}
