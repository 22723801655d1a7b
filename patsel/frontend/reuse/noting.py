"""Builds a commit's rules, and notes how they came about."""

from bisect import bisect_right
from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from msgspec import msgpack
from msgspec.structs import replace

from patsel.frontend.backend import Selectors
from patsel.frontend.build import RuleSetBuilder, llvm_order
from patsel.frontend.patterns import TypedPattern
from patsel.frontend.records.ops import EFFECTS, NodeOp
from patsel.frontend.reuse.edits import EditableStatements
from patsel.frontend.reuse.idle import find_idle
from patsel.frontend.reuse.snapshot import Outline, RuleNote
from patsel.rules.model import RuleSet
from patsel.tablegen import Record, Records

Args = TypeVarTuple("Args")
T = TypeVar("T")


def setting(selectors: Selectors) -> str:
    return repr((selectors.dag, selectors.global_isel, sorted(selectors.global_isel_files)))


def roots_of(typed: TypedPattern | None) -> tuple[str, ...]:
    ops = (source.op for source in (typed.sources if typed else ()))
    return tuple({op.operator.opcode if isinstance(op, NodeOp) else "": None for op in ops}) or ("",)


def llvm_places(records: list[Record]) -> list[int]:
    """The place of each in LLVM's order."""
    orders, places = [*map(llvm_order, records)], [0] * len(records)
    for place, number in enumerate(sorted(range(len(records)), key=orders.__getitem__)):
        places[number] = place
    return places


def has_numbered_names(rules: RuleSet) -> bool:
    """Whether some table has a name like `anonymous_7`, whose number shifts with an edit."""
    try:
        return b"anonymous_" in msgpack.encode(replace(rules, rules=[], entries=[], repeats=[]))
    except UnicodeEncodeError:
        return True


class NotingBuilder(RuleSetBuilder):
    def __init__(self, records: Records, selectors: Selectors) -> None:
        super().__init__(records, selectors)
        self._roots: dict[Record, tuple[str, ...]] = {}
        self._warning: set[Record] = set()

    def _add_typed(self, record: Record, typed: TypedPattern) -> None:
        self._roots[record] = roots_of(typed)
        super()._add_typed(record, typed)

    def _attempt(self, record: Record, step: Callable[[*Args], T], *args: *Args) -> T | None:
        before, found = len(self._catalog.warnings), super()._attempt(record, step, *args)
        if len(self._catalog.warnings) > before:
            self._warning.add(record)
        return found

    def outline(self) -> Outline | None:
        """After `build`. None if no rule may be reused."""
        outliner = self._records.outliner
        if not outliner or self._catalog.names.have_clashed or has_numbered_names(self._rules):
            return None
        statements, records = outliner.statements, [*filter(self._is_rule, self._candidates)]
        ends = [each.records.stop for each in statements]
        notes = [
            RuleNote(
                bisect_right(ends, record.index),
                place,
                self._roots.get(record, ("",)),
                warns=record in self._warning or bool(rule.unmatchable),
            )
            for record, rule, place in zip(records, self._rules.rules, llvm_places(records), strict=True)
        ]
        for rule in self._typed_rules:
            if len(instructions := rule.typed.result.instructions) == 1 and self._effects.is_inferred(
                instructions[0]
            ):
                notes[rule.number].instruction = instructions[0].name
                notes[rule.number].effects = tuple(source.flags & EFFECTS for source in rule.typed.sources)
        names = map(EditableStatements(self._records, ()).names, statements)
        editable = {number: each for number, each in enumerate(names) if each is not None}
        listed = sorted(self._records.session.listed)
        texts, idle = [each.text for each in statements], find_idle(self._records, outliner)
        heads, selectors = [each.head for each in statements], setting(self._selectors)
        return Outline(texts, heads, editable, listed, notes, selectors, idle, self._tables.classes)
