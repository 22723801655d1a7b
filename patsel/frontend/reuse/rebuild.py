"""Builds the rules of edited files from those of a commit, if the edit changes no record but patterns.

`edits` checks that. Every other record then has the fields that it had, and a rule can bear on another only
if their sources have one opcode at the root, or through the effects that it gives to an instruction. So only
the edited rules and those that share their roots are typed again, and the effects are inferred anew.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from patsel.files import Disk
from patsel.frontend.backend import Selectors
from patsel.frontend.build import RuleSetBuilder
from patsel.frontend.entries import VARIANT, WRITTEN, Candidate
from patsel.frontend.records.instructions import InstructionOp
from patsel.frontend.records.names import title
from patsel.frontend.records.ops import EFFECTS, LOADS, SIDE_EFFECTS, STORES
from patsel.frontend.reuse import idle
from patsel.frontend.reuse.edits import Edit, MovedLines, find_edit
from patsel.frontend.reuse.noting import has_numbered_names, llvm_places, roots_of, setting
from patsel.frontend.reuse.snapshot import IdleInclude, NotReusable, Outline, Snapshot
from patsel.rules.model import Entry, Kind, RuleSet
from patsel.rules.walk import distinct_subtrees
from patsel.tablegen import Record, Records

T = TypeVar("T")

_PLACED_TABLES = ("guards", "transforms", "predicates", "complex_patterns")
_PLAIN_TABLES = ("operators", "register_classes", "subregisters")


def build_since(
    snapshot: Snapshot, skipped: Sequence[IdleInclude], records: Records, selectors: Selectors, disk: Disk
) -> tuple[RuleSet, bool]:
    """The rules, and whether all were typed. `records` were read without the `skipped` includes.

    After `NotReusable` or an `InputError`, the files must be read again and built in full.
    """
    outline, outliner = snapshot.outline, records.outliner
    assert outline and outliner
    edit = find_edit(outline, records, outliner.statements, skipped)
    if edit is None or outline.selectors != setting(selectors):
        edit, rules = None, RuleSetBuilder(records, selectors).build()
    else:
        # The edit may have brought the first use of a shared value before a record that the value names.
        records.check(records.session.records[index] for index in sorted(edit.added))
        lines = MovedLines(snapshot, records, disk)
        rules = _Rebuilder(records, selectors, snapshot.rules, outline, edit, lines).build()
    if not idle.were_idle(skipped, records, outliner.lexer):
        raise NotReusable
    # A missing include shifts the numbers, and may be why the packaged meanings were left out with a warning.
    if skipped and (records.messages or (edit is None and has_numbered_names(rules))):
        raise NotReusable
    rules.intrinsics = idle.with_intrinsics(rules.intrinsics, snapshot, skipped)
    return rules, edit is None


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
        self._classes = outline.classes
        self._rule_records = [*filter(self._is_rule, self._candidates)]
        self._places = llvm_places(self._rule_records)
        self._numbers = self._kept_rules(edit)  # For each rule of the commit that is kept, its number today.
        self._kept = {self._rule_records[new]: old for old, new in self._numbers.items()}
        for_global_isel = old.global_isel.entries if old.global_isel else []
        self._kept_entries = [*map(self._renumbered, (old.entries, old.repeats, for_global_isel))]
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
            root for record in records if record.index in edit.added for root in roots_of(self._typed(record))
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
        entries, repeats, own = self._kept_entries

        def priority(entry: Entry) -> tuple[tuple[int, ...], int]:
            return entry.rank, entry.rule if entry.rank[-1] == WRITTEN else places[entry.rule]

        rules.entries = sorted([*entries, *rules.entries], key=priority)
        rules.repeats = sorted([*repeats, *rules.repeats], key=priority)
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

    def _read_descriptions(self) -> None:
        # Which alternatives are read depends on the tables.
        self._add_names([entry for entries in self._kept_entries for entry in entries])
        super()._read_descriptions()

    def _add_names(self, entries: Collection[Entry]) -> None:
        """Adds to the tables what the kept entries name."""
        rules, old, used = self._rules, self._old, self._used
        sources = distinct_subtrees([each.source for each in entries])
        results = distinct_subtrees([each.result for each in entries])
        used.update(
            [tree.op for tree in sources], [tree.op for tree in results if tree.kind is not Kind.VALUE]
        )
        used.update([call.name for tree in sources if tree.guards for call in tree.guards])
        used.update(*{each.predicates for each in entries})
        used.update([self._classes[name] for name in used & self._classes.keys()])
        for field in (*_PLACED_TABLES, *_PLAIN_TABLES):
            kept = {name: item for name, item in getattr(old, field).items() if name in used}
            own = getattr(rules, field)
            setattr(rules, field, self._placed(own, kept) if field in _PLACED_TABLES else kept | own)

    def _placed(self, new: Mapping[str, Any], kept: Mapping[str, Any]) -> dict[str, Any]:
        """Both tables together. The kept items get today's spans."""
        table = dict(new)
        for name, item in kept.items():
            own = new.get(name)
            span = own.span if own else self._lines.span(item.span)
            if not span or (own and replace(own, span=item.span) != item):
                raise NotReusable
            table[name] = replace(item, span=span)
        return table

    def _describe_instructions(self) -> None:
        """Those that the commit has are copied."""
        rules, old, tables = self._rules, self._old, self._tables
        used = self._used | {op.name for op in tables.instructions}
        kept = {name: each for name, each in old.instructions.items() if name in used}
        # The kept rules were checked against the effects that their instructions had.
        for name in kept.keys() & {
            *(note.instruction for note in self._notes),
            *(op.name for op in tables.instructions),
        }:
            has = self._effects.of(self._instruction(name))
            now = [bool(has & each) for each in (LOADS, STORES, SIDE_EFFECTS)]
            if now != [kept[name].may_load, kept[name].may_store, kept[name].has_side_effects]:
                raise NotReusable
        rules.instructions = self._placed({}, kept)
        rules.asm_strings = {name: text for name, text in old.asm_strings.items() if name in kept}
        needed = {name: old.predicates[name] for each in kept.values() for name in each.predicates}
        rules.predicates = self._placed(rules.predicates, needed)
        # One instruction for each kind of operand brings in the classes and types of all.
        users = {
            operand.record: name for name, each in kept.items() for operand in (*each.outputs, *each.inputs)
        }
        for name in users.values():
            tables.add_instruction(self._instruction(name))
        super()._describe_instructions()
        for each in rules.instructions.values() if rules.has_encodings else ():
            rules.predicates |= {
                name: replace(rules.predicates[name], span=each.span) for name in each.predicates
            }
        for field in (*_PLACED_TABLES, *_PLAIN_TABLES):
            setattr(rules, field, _in_order(getattr(rules, field), getattr(old, field)))
        if self._catalog.names.have_clashed:
            raise NotReusable


def _in_order(table: dict[str, T], names: Iterable[str]) -> dict[str, T]:
    """The table, with these names first."""
    return {name: table[name] for name in names if name in table} | table
