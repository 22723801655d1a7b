"""What an edit to a back end's C++ means for `--changed`: what to prove again, and what can't be judged."""

import functools
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from patsel.cxx.definitions import words_in
from patsel.cxx.facts import Opaque
from patsel.diagnostics import InputError
from patsel.files import Disk, plain
from patsel.refine.cases import predicates_hold, residues
from patsel.refine.kinds import kind_of
from patsel.refine.verdict import Change, Status, Verdict
from patsel.rules.guards import Condition, Guards
from patsel.rules.model import Entry, Kind, Rule
from patsel.rules.walk import subtrees
from patsel.semantics.atomics import atomic_nodes
from patsel.semantics.indexed_stores import decrementing, has_indexed_store
from patsel.semantics.subtarget_fields import field_code
from patsel.semantics.target import Target
from patsel.verify.edited_definitions import EditedDefinitions, reach
from patsel.verify.pattern_edits import PatternEdits
from patsel.verify.report import UNJUDGED, PatternSummary, Report


class EarlierFiles(Disk):
    """A commit in which a C++ file of unknown state is empty, so that all it defines counts as edited."""

    def __init__(self, commit: Disk) -> None:
        self._commit = commit
        self.doubt = ""  # Why some file's state isn't known.
        self._read = functools.cache(self._content)

    def is_dir(self, path: Path) -> bool:
        return self._commit.is_dir(path)

    def real(self, path: Path) -> Path:
        return self._commit.real(path)

    def listing(self, directory: Path) -> set[Path]:
        return self._commit.listing(directory)

    def read_if_there(self, path: Path) -> bytes:
        return self._read(path)

    def _content(self, path: Path) -> bytes:
        try:
            return plain(path, self._commit.read_if_there(path))
        except InputError as error:
            self.doubt = self.doubt or error.message
            return b""


class CxxChanges:
    """`old` has the C++ of the commit. Its rules needn't be those of the commit."""

    def __init__(self, new: Target, old: Target) -> None:
        self._new, self._old = new, old
        self._edited = EditedDefinitions(new, old)
        uses = () if self._edited.is_same else new.complex_models.uses
        self.patterns = {*filter(self._edited.in_pattern, uses)}
        self.rules: set[int] = set()  # Those whose translated C++ differs.
        self.widened: set[int] = set()  # Those of them that may match more, or give another result.
        self._unread: dict[int, str] = {}  # By rule, an edited function that its snippets rest on unread.
        self._edited_patterns = sorted(self.patterns)
        if not self._edited.is_same:
            self._compare()

    def unjudged(self, in_patterns: bool, summaries: Sequence[PatternSummary]) -> dict[int, str]:
        """By rule, an edited function that it rests on, and that isn't read. `in_patterns` is slow."""
        found = dict(self._unread)
        edits = PatternEdits(self._new, self._old, self._edited, self._edited_patterns)
        for name in self._edited_patterns if in_patterns else ():
            if function := edits.unjudged(name, summaries):
                found |= dict.fromkeys(self.users([name]), function)
        return found

    def users(self, patterns: Iterable[str]) -> set[int]:
        uses = (self._new.complex_models.uses.get(name, {}) for name in patterns)
        return {entry.rule for by_type in uses for entries in by_type.values() for entry in entries}

    def _compare(self) -> None:
        rules = self._new.rules
        models = self._new.complex_models
        promising = [name for name in models.uses if self._edited.in_code(models.contract_words(name))]
        self.patterns.update(promising)
        self.rules.update(self.users(promising))
        indexed = {entry.rule for entry in rules.entries if has_indexed_store(rules, entry)}
        if indexed and decrementing(self._new.backend) != decrementing(self._old.backend):
            self.rules |= indexed
        sides = self._new.atomic_nodes, self._old.atomic_nodes
        if len({(each.extension, each.never_sign_extends) for each in sides}) > 1:
            self.rules.update(entry.rule for entry in rules.entries if any(atomic_nodes(rules, entry)))
        for fenced in rules.fenced_atomics:
            if function := self._edited.in_function(fenced.function):
                for entry in rules.entries:
                    if any(kind == fenced.access for _, kind in atomic_nodes(rules, entry)):
                        self._unread[entry.rule] = function
        guards = [Guards(rules, each.environment) for each in (self._new, self._old)]
        code = {name: each.code for name, each in rules.predicates.items()}
        code |= {name: each.code for name, each in rules.transforms.items()}
        code |= {name: f"{each.code} {each.immediate_code}" for name, each in rules.guards.items()}
        edited = {
            name: function
            for name, text in code.items()
            if (function := self._edited.in_code(tuple(words_in(text))))
        }
        self._note_edited_fields(code)
        where = functools.cache(lambda term: residues(term, self._new.machines))
        for entry in (*rules.entries, *rules.repeats) if edited else ():
            if edited.keys().isdisjoint(self._snippets(entry)):
                continue
            now, then = (_conditions(each, entry) for each in guards)
            predicates = [[each for each in side if each.kind == "predicate"] for side in (now, then)]
            others = [[each.meaning for each in side if each.kind != "predicate"] for side in (now, then)]
            is_moved = where(predicates_hold(predicates[0])) != where(predicates_hold(predicates[1]))
            if is_moved or others[0] != others[1]:
                self.rules.add(entry.rule)
            if others[0] != others[1] and not self._only_narrows(now, then):
                self.widened.add(entry.rule)
            for each in now:
                is_opaque = isinstance(each.meaning, Opaque)
                unread = [] if isinstance(each.meaning, Opaque) else each.meaning.unread
                found = [edited.get(each.name, "")] if is_opaque else map(self._edited.in_function, unread)
                if function := next(filter(None, found), ""):
                    self._unread.setdefault(entry.rule, function)

    def _note_edited_fields(self, code: Mapping[str, str]) -> None:
        """Where the target answers a getter itself, no proof shows how the subtarget computes its field."""
        new, old = self._new, self._old
        if not (new.environment.answered and new.backend.program and old.backend.program):
            return
        now, then = (
            field_code(each, new.rules.processors) for each in (new.backend.program, old.backend.program)
        )
        fields = sorted(name for name in {*now, *then} if now.get(name) != then.get(name))
        if not fields:
            return

        def field_in(text: str) -> str:
            own = words_in(text)
            words = {*own, *(word for each in reach(new.backend, own) for word in each.words)}
            # TableGen names a getter after its field.
            return next((each for each in fields if {each, each[:1].lower() + each[1:]} & words), "")

        read = {name: field for name, text in code.items() if (field := field_in(text))}
        for entry in (*new.rules.entries, *new.rules.repeats):
            if field := next(filter(None, map(read.get, self._snippets(entry))), ""):
                self._unread.setdefault(entry.rule, field)
        for name in new.complex_models.uses:
            if field := field_in(new.rules.complex_patterns[name].function_name):
                self._unread |= dict.fromkeys(self.users([name]), field)

    def _only_narrows(self, now: Sequence[Condition], then: Sequence[Condition]) -> bool:
        """Whether the guards accept nothing new, and the transforms give what they gave."""
        sides = [[each for each in side if each.kind != "predicate"] for side in (now, then)]
        guards = [[each for each in side if each.kind == "guard"] for side in sides]
        rest = [
            [c.meaning for c in side if c.kind != "guard" or isinstance(c.meaning, Opaque)] for side in sides
        ]
        accepts_more = predicates_hold(guards[0]) & ~predicates_hold(guards[1])
        return rest[0] == rest[1] and not self._new.complex_models.finder.is_satisfiable(accepts_more)

    def _snippets(self, entry: Entry) -> Iterator[str]:
        yield from entry.predicates
        for tree in subtrees(entry.source, entry.result):
            yield from (call.name for call in tree.guards)
            if tree.kind is Kind.TRANSFORM:
                yield tree.op
            elif tree.kind is Kind.INSTRUCTION:
                yield from self._new.rules.instructions[tree.op].predicates


def _conditions(guards: Guards, entry: Entry) -> list[Condition]:
    transforms = (tree for tree in subtrees(entry.result) if tree.kind is Kind.TRANSFORM)
    return [*guards.conditions(entry), *(guards.immediate(entry, tree) for tree in transforms)]


def unjudged_verdicts(target: Target, unjudged: Mapping[int, str], indices: Collection[int]) -> list[Verdict]:
    """`unjudged` says of each rule what it rests on, and what became of that."""
    sources = {entry.rule: entry.source for entry in reversed((*target.rules.entries, *target.rules.repeats))}
    return [
        Verdict(
            target.rules.rules[index],
            kind_of(target, sources[index]),
            Status.UNKNOWN,
            f"it rests on {edit}: {UNJUDGED}",
            change=Change.NEW,
        )
        for index, edit in unjudged.items()
        if index in indices
    ]


def with_unjudged(report: Report, unjudged: Sequence[Verdict], order: Iterable[Rule]) -> Report:
    """Replaces verdicts by those in `unjudged`. A new refutation stays, since it is the worse result."""
    if not unjudged:
        return report
    verdicts = {verdict.rule: verdict for verdict in (*report.rules, *unjudged)}
    verdicts |= {verdict.rule: verdict for verdict in report.counted if verdict.status is Status.REFUTED}
    return replace(report, rules=[verdicts[rule] for rule in dict.fromkeys(order) if rule in verdicts])
