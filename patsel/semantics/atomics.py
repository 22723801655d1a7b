"""What LLVM's passes before selection leave of an atomic node, and so what a proof may assume of one."""

import functools
import re
from collections.abc import Callable, Iterator

from patsel.cxx.facts import EXTENSIONS, Ask, Fact, Translation
from patsel.diagnostics import Span
from patsel.rules.guards import Condition
from patsel.rules.model import Entry, FencedAtomics, Kind, RuleSet
from patsel.rules.walk import Path, walk
from patsel.semantics.backend import Backend
from patsel.semantics.orderings import ordering
from patsel.terms import FALSE, TRUE, Term, any_of

_NOWHERE = Span("", 0)
_SIGNED = EXTENSIONS.index("sext")
_KINDS = {"ISD::ATOMIC_LOAD": "load", "ISD::ATOMIC_STORE": "store"}
_EXTEND = "getExtendForAtomicOps"
_ALIGNED = "AtomicExpandPass turns a misaligned atomic access into a call"
_UNSIGNED = "no atomic load sign-extends, since the back end keeps the default `getExtendForAtomicOps`"


def atomic_nodes(rules: RuleSet, entry: Entry) -> Iterator[tuple[Path, str]]:
    """Each generic atomic access of the source, with its kind."""
    for path, tree in walk(entry.source):
        operator = rules.operators.get(tree.op) if tree.kind is Kind.NODE else None
        if operator and operator.opcode.startswith("ISD::ATOMIC") and "SDNPMemOperand" in operator.properties:
            yield path, _KINDS.get(operator.opcode, "update")


class AtomicNodes:
    def __init__(self, rules: RuleSet, backend: Backend, predicate: Callable[[str], Term | None]) -> None:
        self._rules, self._backend, self._predicate = rules, backend, predicate
        self._fenced = {each: self._where(each) for each in rules.fenced_atomics}

    @functools.cached_property
    def extension(self) -> str:
        """What SelectionDAG's analyses take the bits above a narrow atomic's result for. "" if anything."""
        backend = self._backend
        if backend.program is None or self._rules.is_global_isel or backend.mentions(_EXTEND, "ANY_EXTEND"):
            return ""
        return "sext" if backend.mentions(_EXTEND, "SIGN_EXTEND") else "zext"

    @functools.cached_property
    def never_sign_extends(self) -> bool:
        """Older fragments don't test how an atomic load extends. Only the back end can ask for a sign."""
        rules, backend = self._rules, self._backend
        fields = (dict(each.fields).keys() for each in rules.guards.values())
        if backend.program is None or any(each >= {"IsAtomic", "IsSignExtLoad"} for each in fields):
            return False
        asks = backend.mentions(f"{rules.target}TargetLowering", "setAtomicLoadExtAction")
        return not asks and backend.mentions(_EXTEND, "") is None

    def _where(self, fenced: FencedAtomics) -> Term:
        """The subtargets that get the fences: all, if an older function tests none of the getters."""
        getters = re.findall(r"(\w+)\s*\(", fenced.condition)
        if getters and all(self._backend.mentions(fenced.function, each) is False for each in getters):
            return TRUE
        condition = self._predicate(fenced.condition)
        return FALSE if condition is None else condition

    def conditions(self, entry: Entry) -> Iterator[Condition]:
        for path, kind in atomic_nodes(self._rules, entry):
            if self._backend.is_llvm:
                aligned = Fact(Ask.ALIGNMENT, path).term.uge(Fact(Ask.MEMORY_SIZE, path).term)
                yield _assumed(path, aligned, _ALIGNED)
            if kind == "load" and self.never_sign_extends:
                yield _assumed(path, Fact(Ask.EXTENSION, path).term.ne(_SIGNED), _UNSIGNED)
            given = Fact(Ask.ORDERING, path).term
            for fenced, where in self._fenced.items():
                if fenced.access == kind:
                    replaced = any_of(given.eq(ordering(name)) for name in fenced.orderings)
                    words = f"where `{fenced.function}` asks for fences, they replace an atomic's ordering"
                    yield _assumed(path, ~(where & replaced), words)


def _assumed(path: Path, holds: Term, words: str) -> Condition:
    return Condition(words, _NOWHERE, "guard", path, Translation(holds, assumptions=(words,)))
