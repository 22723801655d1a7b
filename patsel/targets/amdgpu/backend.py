"""Tracks which functions of LLVM's AMDGPU C++ each rule depends on."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from patsel.cache import digest
from patsel.files import Disk
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import walk
from patsel.semantics.backend import STALE, Backend
from patsel.targets.amdgpu.isa_area import IsaArea
from patsel.targets.amdgpu.memory import scaling
from patsel.targets.amdgpu.sources import Sources, recorded

# The getters whose logic is restated in `subtargets`, since it can't be read from a header.
_COPIED_GETTERS = ("d16PreservesUnusedBits", "getConstantBusLimit")
_CALLED_OR_QUALIFIED = re.compile(r"(\w+)\s*\(|::\s*(\w+)")
_DEFINED = re.compile(r"^\w[\w:<> ]*[ &*](\w+)\(", re.MULTILINE)


def modelled(parts: Iterable[IsaArea]) -> set[str]:
    """The C++ functions that patsel has a model of. Some are only the models' own helpers."""
    found = {name for part in parts for name in (*part.models, *part.analyses)}
    helpers = (_DEFINED.findall(part.functions) for part in parts)
    return found.union(_COPIED_GETTERS, scaling.FUNCTIONS, *helpers)


def backend_of(rules: RuleSet, parts: Iterable[IsaArea]) -> Backend:
    """An `LLVMBackend` if the rules include LLVM's AMDGPU files. The packaged library has no C++."""
    for rule in rules.rules:
        if rule.span.file.endswith("SIInstructions.td"):
            return LLVMBackend(rules, Path(rule.span.file).parent, modelled(parts))
    return Backend()


@functools.cache
def _names_in(code: str) -> tuple[str, ...]:
    return tuple(called or named for called, named in _CALLED_OR_QUALIFIED.findall(code))


class LLVMBackend(Backend):
    is_llvm = True

    def __init__(self, rules: RuleSet, directory: Path, modelled: set[str]) -> None:
        self._rules = rules
        self._directory = directory
        self.sources = Sources(directory)
        self.modelled = modelled
        self.digest = digest(*self.sources.contents, repr(recorded()))
        self._staleness = functools.cache(self.sources.staleness)

    def constants(self) -> Mapping[str, int]:
        return self.sources.constants()

    def staleness(self, function: str) -> str:
        return self._staleness(function) if function in self.modelled else ""

    def mentions(self, function: str, name: str) -> bool | None:
        found = self.sources.definitions.by_name.get(function)
        return any(name in each.words for each in found) if found else None

    def stale_callees(self, rule: int) -> list[str]:
        reasons = ((name, self.staleness(name)) for name in self._in_snippets(rule))
        return [f"{name} is as patsel models it ({STALE}: {reason})" for name, reason in reasons if reason]

    def edits(self, earlier: Disk) -> Mapping[int, str]:
        before = Sources(self._directory, earlier)
        if before.contents == self.sources.contents:
            return {}
        processors = [fields for fields in self._rules.processors.values() if "Gen" in fields]

        @functools.cache
        def edited(name: str) -> str:
            is_read = all(f"{name}()" in fields for fields in processors)
            is_as_modelled = name in self.modelled and not self.staleness(name)
            return "" if is_read or is_as_modelled else self.sources.edited(name, before)

        found = {}
        for rule in self._entries:
            names = (*self._selectors(rule), *self._in_snippets(rule))
            if name := next(filter(None, map(edited, names)), ""):
                found[rule] = name
        return found

    @functools.cached_property
    def _entries(self) -> Mapping[int, list[Entry]]:
        entries = defaultdict(list)
        for entry in (*self._rules.entries, *self._rules.repeats):
            entries[entry.rule].append(entry)
        return dict(entries)

    def _selectors(self, rule: int) -> dict[str, None]:
        """The functions of the rule's ComplexPatterns."""
        trees = (tree for entry in self._entries[rule] for _, tree in walk(entry.source))
        patterns = (self._rules.complex_patterns[tree.op] for tree in trees if tree.kind is Kind.COMPLEX)
        return dict.fromkeys(pattern.function for pattern in patterns)

    def _in_snippets(self, rule: int) -> dict[str, None]:
        entries = self._entries.get(rule, ())
        snippets = dict.fromkeys(code for entry in entries for code in self._snippets(entry))
        return dict.fromkeys(name for code in snippets for name in _names_in(code))

    def _snippets(self, entry: Entry) -> Iterator[str]:
        rules = self._rules
        yield from (rules.predicates[name].code for name in entry.predicates)
        for _, tree in (*walk(entry.source), *walk(entry.result)):
            for call in tree.guards:
                yield from (rules.guards[call.name].code, rules.guards[call.name].immediate_code)
            if tree.kind is Kind.TRANSFORM:
                yield rules.transforms[tree.op].code
