"""Builds the rules of edited files from those of a commit, if the edit changes no record but patterns.

`edits` checks that. Every other record then has the fields that it had, and a rule can bear on another only
if their sources have one opcode at the root, or through the effects that it gives to an instruction. So only
the edited rules and those that share their roots are typed again, and the effects are inferred anew.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar, TypeVarTuple

from msgspec.structs import replace

from patsel.diagnostics import InputError
from patsel.files import Disk
from patsel.frontend.backend import Selectors
from patsel.frontend.build import RuleSetBuilder, llvm_order
from patsel.frontend.edits import Edit, EditableStatements, MovedLines, find_edit
from patsel.frontend.entries import VARIANT, WRITTEN, Candidate
from patsel.frontend.patterns import TypedPattern
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.names import title
from patsel.frontend.records.ops import EFFECTS, NodeOp
from patsel.frontend.snapshot import NotReusable, Outline, RuleNote, Snapshot
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import distinct_subtrees
from patsel.tablegen import Record, Records

Args = TypeVarTuple("Args")
T = TypeVar("T")

_PLACED_TABLES = ("guards", "transforms", "predicates", "complex_patterns")
_PLAIN_TABLES = ("operators", "register_classes", "subregisters")


def build_with_outline(records: Records, selectors: Selectors) -> tuple[RuleSet, Outline | None]:
    builder = _NotingBuilder(records, selectors)
    return builder.build(), builder.outline()


def rebuild(
    snapshot: Snapshot, outline: Outline, edit: Edit, records: Records, selectors: Selectors, disk: Disk
) -> RuleSet | None:
    """None if the rules must be built in full, which also reports any error. Use other `Records` for that."""
    try:
        # The edit may have brought the first use of a shared value before a record that the value names.
        records.check(records.session.records[index] for index in sorted(edit.added))
        return _Rebuilder(
            records, selectors, snapshot.rules, outline, edit, MovedLines(snapshot, records, disk)
        ).build()
    except (NotReusable, InputError, RecursionError):
        return None


def edit_since(outline: Outline, records: Records, selectors: Selectors) -> Edit | None:
    """None if more than patterns may differ. This computes no field."""
    try:
        return find_edit(outline, records) if outline.selectors == _setting(selectors) else None
    except NotReusable:
        return None


def _setting(selectors: Selectors) -> str:
    return repr((selectors.dag, selectors.global_isel, sorted(selectors.global_isel_files)))


def _roots(typed: TypedPattern | None) -> tuple[str, ...]:
    ops = (source.op for source in (typed.sources if typed else ()))
    return tuple({op.operator.opcode if isinstance(op, NodeOp) else "": None for op in ops}) or ("",)


def _places(records: list[Record]) -> list[int]:
    """The place of each in LLVM's order."""
    orders, places = [*map(llvm_order, records)], [0] * len(records)
    for place, number in enumerate(sorted(range(len(records)), key=orders.__getitem__)):
        places[number] = place
    return places


class _NotingBuilder(RuleSetBuilder):
    def __init__(self, records: Records, selectors: Selectors) -> None:
        super().__init__(records, selectors)
        self._roots: dict[Record, tuple[str, ...]] = {}
        self._warning: set[Record] = set()

    def _add_typed(self, record: Record, typed: TypedPattern) -> None:
        self._roots[record] = _roots(typed)
        super()._add_typed(record, typed)

    def _attempt(self, record: Record, step: Callable[[*Args], T], *args: *Args) -> T | None:
        before, found = len(self._catalog.warnings), super()._attempt(record, step, *args)
        if len(self._catalog.warnings) > before:
            self._warning.add(record)
        return found

    def outline(self) -> Outline | None:
        if self._catalog.names.have_clashed:
            return None
        statements, records = self._records.statements, [*filter(self._is_rule, self._candidates)]
        ends = [each.records.stop for each in statements]
        notes = [
            RuleNote(
                bisect_right(ends, record.index),
                place,
                self._roots.get(record, ("",)),
                warns=record in self._warning or bool(rule.unmatchable),
            )
            for record, rule, place in zip(records, self._rules.rules, _places(records), strict=True)
        ]
        for rule in self._typed_rules:
            if len(instructions := rule.typed.result.instructions) == 1:
                notes[rule.number].instruction = instructions[0].name
                notes[rule.number].effects = tuple(source.flags & EFFECTS for source in rule.typed.sources)
        names = map(EditableStatements(self._records, ()).names, statements)
        editable = {number: each for number, each in enumerate(names) if each is not None}
        listed = sorted(self._records.session.listed)
        return Outline([each.text for each in statements], editable, listed, notes, _setting(self._selectors))


class _Rebuilder(RuleSetBuilder):
    """The base class builds the rules that are typed again. This adds those that are kept."""

    def __init__(
        self,
        records: Records,
        selectors: Selectors,
        old: RuleSet,
        outline: Outline,
        edit: Edit,
        lines: MovedLines,
    ) -> None:
        super().__init__(records, selectors)
        self._old, self._notes, self._lines = old, outline.rules, lines
        self._rule_records = [*filter(self._is_rule, self._candidates)]
        self._places = _places(self._rule_records)
        self._numbers = self._kept_rules(edit)  # For each rule of the commit that is kept, its number today.
        self._kept = {self._rule_records[new]: old for old, new in self._numbers.items()}
        self._used: set[str] = set()  # The names in the kept entries.

    def _kept_rules(self, edit: Edit) -> dict[int, int]:
        records, notes = self._rule_records, self._notes
        before = [number for number, note in enumerate(notes) if note.statement not in edit.removed]
        after = [number for number, record in enumerate(records) if record.index not in edit.added]
        if len(before) != len(after):
            raise NotReusable
        numbers = dict(zip(before, after, strict=True))
        # An anonymous rule's name, and so its place, depends on which `defm` first used its multiclass.
        places = [self._places[numbers[each]] for each in sorted(before, key=lambda each: notes[each].place)]
        roots = [
            root for record in records if record.index in edit.added for root in _roots(self._typed(record))
        ]
        removed = [note for note in notes if note.statement in edit.removed]
        # A fragment's warning comes with the first rule that uses it.
        if places != sorted(places) or self._catalog.warnings or any(note.warns for note in removed):
            raise NotReusable
        by_root = defaultdict(list)
        for number in before:
            for root in notes[number].roots:
                by_root[root].append(number)
        roots += (root for note in (*removed, *(each for each in notes if each.warns)) for root in note.roots)
        for root in roots:
            for number in by_root.pop(root, ()):
                numbers.pop(number, None)
                roots += notes[number].roots
        return numbers

    def _read_rule(self, record: Record) -> None:
        if record not in self._kept:
            super()._read_rule(record)
            return
        rule = self._old.rules[self._kept[record]]
        if not self._lines.files.isdisjoint([span.file for span in (rule.span, *rule.instantiated_at)]):
            rule = replace(rule, name=title(record), span=record.span, instantiated_at=record.instantiated_at)
        self._rules.rules.append(rule)

    def _infer_effects(self, written: list[Candidate]) -> None:
        uses = [
            (rule.number, ops[0], source.flags & EFFECTS)
            for rule, source, _ in written
            if len(ops := rule.typed.result.instructions) == 1
        ]
        for old, new in self._numbers.items():
            note = self._notes[old]
            uses += ((new, self._instruction(note.instruction), each) for each in note.effects)
        for _, op, effects in sorted(uses, key=lambda use: self._places[use[0]]):
            self._effects.infer(op, effects)

    def _instruction(self, name: str) -> InstructionOp:
        record = self._records.get(name)
        if not isinstance(op := record and self._catalog.operator(record), InstructionOp):
            raise NotReusable  # It is anonymous.
        return op

    def _add_entries(self) -> None:
        super()._add_entries()
        rules, old, numbers, places = self._rules, self._old, self._numbers, self._places
        entries, repeats = self._renumbered(old.entries), self._renumbered(old.repeats)
        own = self._renumbered(old.global_isel.entries if old.global_isel else ())
        self._add_names([*entries, *repeats, *own])

        def priority(entry: Entry) -> object:
            return entry.rank, entry.rule if entry.rank[-1] == WRITTEN else places[entry.rule]

        rules.entries = sorted([*entries, *rules.entries], key=priority)  # type: ignore[arg-type]
        rules.repeats = sorted([*repeats, *rules.repeats], key=priority)  # type: ignore[arg-type]
        rules.dropped += (
            replace(each, rule=numbers[each.rule], winner=numbers[each.winner])
            for each in old.dropped
            if each.rule in numbers
        )
        rules.dropped.sort(key=lambda each: places[each.rule])
        new, kept = rules.global_isel, old.global_isel
        if new and kept:
            guards = {name: guard for name, guard in kept.guards.items() if name in self._used}
            new.guards = self._placed(new.guards, guards)
            new.ignored = sorted([*new.ignored, *(numbers[each] for each in kept.ignored if each in numbers)])
            new.entries = sorted([*own, *new.entries], key=lambda each: (each.rank[-1] & VARIANT, each.rule))
        elif new or kept:
            raise NotReusable

    def _renumbered(self, entries: Iterable[Entry]) -> list[Entry]:
        kept = ((each, self._numbers.get(each.rule)) for each in entries)
        return [
            each if new == each.rule else replace(each, rule=new) for each, new in kept if new is not None
        ]

    def _add_names(self, entries: Collection[Entry]) -> None:
        """Adds to the tables what the kept entries name."""
        rules, old, tables, used = self._rules, self._old, self._tables, self._used
        sources = distinct_subtrees([each.source for each in entries])
        results = distinct_subtrees([each.result for each in entries])
        used.update(
            [tree.op for tree in sources], [tree.op for tree in results if tree.kind is not Kind.VALUE]
        )
        used.update([call.name for tree in sources if tree.guards for call in tree.guards])
        used.update(*{each.predicates for each in entries})
        for field in (*_PLACED_TABLES, *_PLAIN_TABLES):
            known = getattr(old, field)
            kept = {name: item for name, item in known.items() if name in used}
            table = (
                self._placed(getattr(rules, field), kept)
                if field in _PLACED_TABLES
                else kept | getattr(rules, field)
            )
            setattr(rules, field, _in_order(table, known))
        for record in filter(None, map(self._records.get, sorted(used))):
            if record.is_a("RegisterOperand"):
                tables.add_class(record)
        ops = {op.name: op for op in tables.instructions}
        ops |= {name: self._instruction(name) for name in old.instructions if name in used}
        tables.instructions = dict.fromkeys(_in_order(ops, old.instructions).values())
        if tables.encodings and old.has_encodings:
            tables.encodings.known = {
                name: [(each, old.predicates[each].code) for each in instruction.predicates]
                for name, instruction in old.instructions.items()
            }

    def _placed(self, new: Mapping[str, Any], kept: Mapping[str, Any]) -> dict[str, Any]:
        """Both tables together. The kept items get today's spans."""
        table = dict(new)
        for name, item in kept.items():
            own = new.get(name)
            span = self._lines.span(item.span) or (own and own.span)
            if not span or (own and replace(own, span=item.span) != item):
                raise NotReusable
            table[name] = replace(item, span=span)
        return table

    def _add_tables(self) -> None:
        super()._add_tables()
        # The kept rules were checked against the effects that their instructions had.
        before, after = self._old.instructions, self._rules.instructions
        kept = (name for name in self._used if name in before)
        if self._catalog.names.have_clashed or any(
            replace(after[name], span=before[name].span) != before[name] for name in kept
        ):
            raise NotReusable


def _in_order(table: dict[str, T], names: Iterable[str]) -> dict[str, T]:
    """The table, with these names first."""
    return {name: table[name] for name in names if name in table} | table
