"""Turns typed rules into the matcher's entries: adds their variants, spells out modes, and ranks them."""

from collections import Counter
from typing import NamedTuple

from patsel.frontend.infer.forms import VARIES, Form, Forms, complexity, hardware_modes
from patsel.frontend.lower import Lowering, NotInMode
from patsel.frontend.patterns import Typed
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.records.typesets import DEFAULT_MODE
from patsel.frontend.tables import Tables
from patsel.frontend.variants import MAX_VARIANTS, Variants, leaf_names, repeated_names, too_many
from patsel.rules import model
from patsel.tablegen import Record

# As in LLVM, at equal cost a source as written comes before any variant, and both before what a mode made.
WRITTEN, VARIANT, BY_MODE = range(3)


class Draft(NamedTuple):
    """A rule that has entries."""

    number: int
    record: Record
    typed: Typed
    predicates: tuple[Record, ...]
    added_complexity: int


class Candidate(NamedTuple):
    draft: Draft
    source: Form
    stage: int


class Duplicates:
    """Adds a variant only if no rule with the same predicates has that source yet."""

    def __init__(self, forms: Forms, written: list[Candidate]) -> None:
        self._forms = forms
        self._plain = Variants(forms, frozenset())
        self._variants = {frozenset[str](): self._plain}
        self._counts: Counter[int] = Counter()
        self._leaves: dict[Form, list[str]] = {}
        self.dropped: list[tuple[Candidate, Candidate]] = []
        # A variant has its original's root, so only those that vary can be met.
        self._known: dict[tuple[object, int], list[Candidate]] = {}
        for candidate in written:
            if candidate.source.facts & VARIES:
                self._known.setdefault(self._key(candidate), []).append(candidate)

    def _key(self, candidate: Candidate) -> tuple[object, int]:
        return candidate.draft.predicates, self._plain.shape(candidate.source)

    def _leaf_names(self, form: Form) -> list[str]:
        return self._leaves.get(form) or self._leaves.setdefault(form, leaf_names(form))

    def new_variants(self, original: Candidate) -> list[Candidate]:
        draft, source, _ = original
        if not source.facts & VARIES:
            return []
        repeated = repeated_names(source)
        if repeated not in self._variants:
            self._variants[repeated] = Variants(self._forms, repeated)
        variants = self._variants[repeated]
        forms = variants.of(source)
        self._counts[draft.number] += len(forms)
        if self._counts[draft.number] > MAX_VARIANTS:
            raise too_many()
        own = variants.shape(source)
        found = []
        for form in forms:
            if variants.shape(form) != own:
                candidate = Candidate(draft, form, VARIANT)
                rival = self._rival(candidate, repeated)
                if rival is None:
                    found.append(candidate)
                elif rival.draft is not draft:
                    self.dropped.append((candidate, rival))
        for candidate in found:
            self._known.setdefault(self._key(candidate), []).append(candidate)
        return found

    def _rival(self, candidate: Candidate, repeated: frozenset[str]) -> Candidate | None:
        rivals = self._known.get(self._key(candidate))
        if not rivals or not repeated:
            return rivals[0] if rivals else None
        wanted = [
            (index, name) for index, name in enumerate(self._leaf_names(candidate.source)) if name in repeated
        ]
        for rival in rivals:
            names = self._leaf_names(rival.source)
            if all(names[index] == name for index, name in wanted):
                return rival
        return None


class Entries:
    def __init__(self, tables: Tables, predicates: Predicates) -> None:
        self._rules = tables.rules
        self._predicates = predicates
        self._by_mode = BY_MODE if tables.catalog.types.splits_by_mode else 0
        self.lowerings = [Lowering(tables, mode) for mode in range(len(tables.catalog.types.modes))]
        self._names: dict[tuple[object, ...], tuple[str, ...]] = {}

    def of(self, candidate: Candidate) -> list[model.Entry]:
        draft, source, stage = candidate
        typed = draft.typed
        modes = hardware_modes(source, typed.result)
        size = complexity(source) + draft.added_complexity
        cost = code_size = 0
        for op in typed.result.instructions:
            cost += op.cost
            code_size += op.code_size
        entries = []
        for mode in modes or [DEFAULT_MODE]:
            lowering = self.lowerings[mode]
            try:
                trees = lowering.source(source), lowering.result(typed.result, source)
            except NotInMode:
                continue
            root = self._rules.types[trees[0].types[0]] if trees[0].types else None
            vector, floating = (root.vector_length > 0, root.kind == "float") if root else (False, False)
            rank = (int(vector), int(floating), -size, cost, code_size, stage + self._by_mode * bool(modes))
            names = self._predicate_names(draft.predicates, mode, modes)
            entries.append(
                model.Entry(
                    draft.number, *trees, names, size, rank, typed.output_order, typed.result_registers
                )
            )
        return entries

    def _predicate_names(self, records: tuple[Record, ...], mode: int, modes: list[int]) -> tuple[str, ...]:
        key = (records, mode, *modes)
        if key not in self._names:
            tests = self._predicates.of(records) + (self._predicates.of_mode(mode, modes) if modes else ())
            self._rules.predicates.update((test.name, test) for test in tests)
            self._names[key] = tuple(test.name for test in tests)
        return self._names[key]
