"""Turns typed rules into ranked matcher entries, one for each variant and hardware mode."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from patsel.frontend.infer.forms import VARIES, Form, Forms, complexity, hardware_modes
from patsel.frontend.lower import Lowering, NotInMode
from patsel.frontend.patterns import TypedPattern
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.records.typesets import DEFAULT_MODE
from patsel.frontend.tables import Tables
from patsel.frontend.variants import MAX_VARIANTS, Variants, leaf_names, repeated_names, too_many
from patsel.rules import model
from patsel.tablegen import Record

# The last tie-breaker of a rank, as in LLVM: sources as written, then variants, then per-mode copies.
WRITTEN, VARIANT, BY_MODE = range(3)


class TypedRule(NamedTuple):
    """A rule that passed type inference and can match. `number` indexes `RuleSet.rules`."""

    number: int
    record: Record
    typed: TypedPattern
    predicates: tuple[Record, ...]
    added_complexity: int


class Candidate(NamedTuple):
    rule: TypedRule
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
        # Only a source with a commutative or associative node can equal another rule's variant.
        self._known: dict[tuple[object, int], list[Candidate]] = {}
        for candidate in written:
            if candidate.source.flags & VARIES:
                self._known.setdefault(self._key(candidate), []).append(candidate)

    def _key(self, candidate: Candidate) -> tuple[object, int]:
        return candidate.rule.predicates, self._plain.shape(candidate.source)

    def _leaf_names(self, form: Form) -> list[str]:
        return self._leaves.get(form) or self._leaves.setdefault(form, leaf_names(form))

    def new_variants(self, original: Candidate) -> list[Candidate]:
        """For a source that has the flag `VARIES`."""
        rule, source, _ = original
        repeated = repeated_names(source)
        if repeated not in self._variants:
            self._variants[repeated] = Variants(self._forms, repeated)
        variants = self._variants[repeated]
        forms = variants.of(source)
        self._counts[rule.number] += len(forms)
        if self._counts[rule.number] > MAX_VARIANTS:
            raise too_many()
        own = variants.shape(source)
        found = []
        for form in forms:
            if variants.shape(form) != own:
                candidate = Candidate(rule, form, VARIANT)
                existing = self._find_existing(candidate, repeated)
                if existing is None:
                    found.append(candidate)
                elif existing.rule is not rule:
                    self.dropped.append((candidate, existing))
        for candidate in found:
            self._known.setdefault(self._key(candidate), []).append(candidate)
        return found

    def _find_existing(self, candidate: Candidate, repeated: frozenset[str]) -> Candidate | None:
        same_shape = self._known.get(self._key(candidate))
        if not same_shape or not repeated:
            return same_shape[0] if same_shape else None
        wanted = [
            (index, name) for index, name in enumerate(self._leaf_names(candidate.source)) if name in repeated
        ]
        for existing in same_shape:
            names = self._leaf_names(existing.source)
            if all(names[index] == name for index, name in wanted):
                return existing
        return None


class Entries:
    def __init__(self, tables: Tables, predicates: Predicates) -> None:
        self._rules = tables.rules
        self._predicates = predicates
        self._by_mode = BY_MODE if tables.catalog.types.splits_by_mode else 0
        self.lowerings = [Lowering(tables, mode) for mode in range(len(tables.catalog.types.modes))]
        self._root_rank = cache(self._rank_of_types)
        self._words = tables.catalog.types.words
        self._names: dict[tuple[object, ...], tuple[str, ...]] = {}

    def of(self, candidate: Candidate) -> list[model.Entry]:
        rule, source, stage = candidate
        typed = rule.typed
        modes = hardware_modes(source, typed.result)
        size = complexity(source) + rule.added_complexity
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
            rank = (
                *self._root_rank(trees[0].types),
                -size,
                cost,
                code_size,
                stage + self._by_mode * bool(modes),
            )
            names = self._predicate_names(rule.predicates, mode, modes)
            outputs = typed.output_order, typed.result_registers
            word = self._words[mode] if modes else ""
            entries.append(model.Entry(rule.number, *trees, names, size, rank, *outputs, word))
        return entries

    def _rank_of_types(self, types: tuple[str, ...]) -> tuple[int, int]:
        """Scalars come before vectors, and integers before floats."""
        root = self._rules.types[types[0]] if types else None
        return (int(root.vector_length > 0), int(root.kind == "float")) if root else (0, 0)

    def _predicate_names(self, records: tuple[Record, ...], mode: int, modes: list[int]) -> tuple[str, ...]:
        key = (records, mode, *modes)
        if (names := self._names.get(key)) is None:
            tests = self._predicates.of(records) + (self._predicates.of_mode(mode, modes) if modes else ())
            self._rules.predicates.update((test.name, test) for test in tests)
            names = self._names[key] = tuple(test.name for test in tests)
        return names
