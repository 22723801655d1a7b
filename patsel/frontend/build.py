"""Builds a `RuleSet` from records. `RuleSetBuilder.build` lists the steps."""

from collections.abc import Callable
from operator import attrgetter
from typing import TypeVar, TypeVarTuple

from msgspec import structs

from patsel.cache import digest
from patsel.diagnostics import InputError, InputErrors, Note, render
from patsel.frontend.aliases import find_aliases
from patsel.frontend.alternatives import Alternatives
from patsel.frontend.backend import Selectors
from patsel.frontend.effects import Effects
from patsel.frontend.entries import WRITTEN, Candidate, Duplicates, Entries, TypedRule
from patsel.frontend.expand import Expander
from patsel.frontend.infer.forms import NO_FUNCTION, TOO_DEEP, UNMATCHABLE, UNTYPED, VARIES, Forms
from patsel.frontend.meanings import Meanings
from patsel.frontend.mir import read_mir_rules
from patsel.frontend.packaged import is_packaged
from patsel.frontend.patterns import Patterns, TypedPattern
from patsel.frontend.printer import Printer
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.encodings import has_encodings
from patsel.frontend.records.global_isel import read_global_isel
from patsel.frontend.records.immediates import field_owner, read_field
from patsel.frontend.records.instructions import mentions_null_frag
from patsel.frontend.records.memory_model import (
    read_big_endian_if,
    read_byte_order,
    read_first_element,
    read_ordering_pass,
    read_pointer_types,
)
from patsel.frontend.records.names import file_name, is_anonymous, name_order, title
from patsel.frontend.records.ops import EFFECTS, NodeOp
from patsel.frontend.records.predicates import Predicates
from patsel.frontend.records.processors import read_features, read_processors
from patsel.frontend.records.promises import read_fenced_atomics, read_implied_orderings, read_users_guards
from patsel.frontend.repeats import find_repeats
from patsel.frontend.tables import Tables
from patsel.rules import model
from patsel.tablegen import Dag, Record, Records

MAX_ERRORS = 20
_UNNAMED = {"Meaning": "this meaning", "ComplexAlternative": "this alternative"}

Args = TypeVarTuple("Args")
T = TypeVar("T")


def _empty(catalog: Catalog) -> model.RuleSet:
    records = catalog.records
    targets = records.derived("Target")
    if len(targets) > 1:
        first = Note(f"the first is {targets[0].name}", targets[0].span)
        raise InputError(f"{targets[1].name} is a second `Target` record", targets[1].span, [first])
    nodes = (catalog.operator(record) for record in records.derived("SDNode"))
    return model.RuleSet(
        target=catalog.names.of(targets[0]) if targets else "",
        rules=[],
        entries=[],
        types={value_type.name: value_type for value_type in catalog.types.all},
        operators={op.name: op.operator for op in nodes if isinstance(op, NodeOp)},
        aliases=find_aliases(catalog),
        condition_codes=tuple(map(catalog.names.of, records.derived("CondCode"))),
        processors=read_processors(records),
        byte_order=read_byte_order(records),
        big_endian_if=read_big_endian_if(records),
        first_element=read_first_element(records),
        pointer_types=read_pointer_types(catalog),
        features=read_features(records),
        users_guards=read_users_guards(records),
        fenced_atomics=read_fenced_atomics(records),
        implied_orderings=read_implied_orderings(records),
        unread_functions=tuple(fields.text(each, "UnreadName") for each in records.derived("UnreadFunction")),
        invariants=tuple(
            (fields.text(each, "InvariantFunction"), fields.text(each, "InvariantCondition"))
            for each in records.derived("SubtargetInvariant")
        ),
        extends_atomics=records.get("atomic_load_add_32") is None,  # LLVM 19 renamed it.
        leaves_out_vectors=bool(records.derived("VectorsLeftOut")),
        ordering_pass=read_ordering_pass(records),
        cleared_around=tuple(
            fields.text(each, "ClearedAround") for each in records.derived("ClearsUpperBits")
        ),
        nan_boxed=tuple(
            name
            for each in records.derived("NaNBoxed")
            for name in fields.many(each, "NaNBoxedClasses", str, "names")
        ),
        has_encodings=has_encodings(records),
        files=tuple(path for path, content in records.inputs.items() if content and not _is_cxx(path)),
        intrinsics=tuple(record.name for record in records.defs("Intrinsic") if not record.anonymous),
    )


def _is_cxx(path: str) -> bool:
    return path.endswith((".cpp", ".h", "CMakeLists.txt"))


def _advice(record: Record) -> dict[str, str]:
    operators = fields.many(record, "AdviceOperators", str, "names")
    return dict.fromkeys(operators, fields.text(record, "AdviceText"))


def _dags(pattern: Record) -> tuple[Dag, tuple[Dag, ...]]:
    return fields.dag(pattern, "PatternToMatch"), fields.many(pattern, "ResultInstrs", Dag, "dags")


def llvm_order(record: Record) -> tuple[int, str | int]:
    """The order in which LLVM generates variants. If two rules have the same variant, the first keeps it."""
    return (1, name_order(record)) if record.is_a("Pattern") else (0, record.index)


class RuleSetBuilder:
    def __init__(self, records: Records, selectors: Selectors) -> None:
        self._records = records
        self._selectors = selectors
        self._catalog = catalog = Catalog(records)
        self._rules = _empty(catalog)
        expander = Expander(catalog, catalog.types.legal)
        self._forms = Forms(catalog.types)
        self._patterns = Patterns(expander, self._forms)
        self._predicates = Predicates(catalog, bool(selectors.dag))
        self._tables = Tables(self._rules, expander, self._forms)
        self._entries = Entries(self._tables, self._predicates)
        self._printer = Printer(catalog)
        self._effects = Effects()
        self._occurrences: dict[str, int] = {}
        self._typed_rules: list[TypedRule] = []
        self._global_isel_rules: list[TypedRule] = []  # With the sources that SelectionDAG lacks.
        self._errors: dict[tuple[object, ...], InputError] = {}
        instructions = [record for record in records.derived("Instruction") if fields.raw(record, "Pattern")]
        self._candidates = sorted({*instructions, *records.derived("Pattern")}, key=attrgetter("index"))

    def build(self) -> model.RuleSet:
        for record in self._candidates:
            self._attempt(record, self._read_rule, record)
        self._add_entries()
        self._add_tables()
        self._rules.mir_rules = read_mir_rules(self._records, self._rules)
        return self._rules

    def _add_entries(self) -> None:
        rules, attempt = self._rules, self._attempt
        ordered = sorted(self._typed_rules, key=lambda rule: llvm_order(rule.record))
        written = [Candidate(rule, source, WRITTEN) for rule in ordered for source in rule.typed.sources]
        self._infer_effects(written)
        for rule, source, _ in (each for each in written if each.source.flags & EFFECTS):
            attempt(rule.record, self._effects.verify, source, rule.typed.result)
        duplicates = Duplicates(self._forms, written)
        variants = self._variants(duplicates, written)
        for candidate in written + variants:
            rules.entries += attempt(candidate.rule.record, self._entries.of, candidate) or ()
        rules.selector, rules.global_isel = self._selectors.dag, self._read_global_isel()
        self._read_descriptions()
        if self._errors:
            raise self._failure()
        rules.entries.sort(key=lambda entry: (*entry.rank, entry.rule if entry.rank[-1] == WRITTEN else 0))

        matched = {entry.rule for entry in rules.entries}
        for rule in self._typed_rules:
            if rule.number not in matched:
                reason = "its types fit no hardware mode"
                rules.rules[rule.number] = structs.replace(rules.rules[rule.number], unmatchable=reason)
                self._warn(rule.record, f"{model.NEVER_MATCHES}: {reason}")
        repeats = find_repeats(rules)
        rules.repeats = [rules.entries[index] for index in sorted(repeats)]
        rules.entries = [entry for index, entry in enumerate(rules.entries) if index not in repeats]
        for loser, winner in duplicates.dropped:
            rules.dropped.append(
                model.Dropped(loser.rule.number, self._printer.source(loser.source), winner.rule.number)
            )

    def _add_tables(self) -> None:
        self._tables.add_named(self._selectors.named)
        self._describe_instructions()
        warnings = (render("warning", warning.message, warning.span) for warning in self._catalog.warnings)
        self._rules.messages = [*self._records.messages, *dict.fromkeys(warnings)]
        self._tables.add_unused(self._effects, self._predicates)

    def _describe_instructions(self) -> None:
        self._tables.finish(self._effects, self._predicates)

    def _infer_effects(self, written: list[Candidate]) -> None:
        for rule, source, _ in written:
            if len(ops := rule.typed.result.instructions) == 1:
                self._attempt(rule.record, self._effects.infer, ops[0], source.flags & EFFECTS)

    def _variants(self, duplicates: Duplicates, written: list[Candidate]) -> list[Candidate]:
        varying = (each for each in written if each.source.flags & VARIES)
        return [
            new
            for each in varying
            for new in self._attempt(each.rule.record, duplicates.new_variants, each) or ()
        ]

    def _attempt(self, record: Record, step: Callable[[*Args], T], *args: *Args) -> T | None:
        """Run one step for one record. An error is collected, so that one run can report several."""
        try:
            return step(*args)
        except RecursionError:
            error = InputError(TOO_DEEP)
        except InputError as raised:
            error = raised
        own = record.span
        error.span = error.span or own
        spans = [error.span, *(note.span for note in error.notes)]
        if not any(span and (span.file, span.line) == (own.file, own.line) for span in spans):
            unnamed = next((text for name, text in _UNNAMED.items() if record.is_a(name)), "this rule")
            error.notes.append(Note(f"in {unnamed if is_anonymous(record) else record.name}", own))
        error.notes += [
            Note("instantiated from here", span) for span in record.instantiated_at if span not in spans
        ]
        self._errors.setdefault((error.message, error.span), error)
        if len(self._errors) >= MAX_ERRORS:
            raise self._failure()
        return None

    def _failure(self) -> InputError:
        errors = list(self._errors.values())
        return errors[0] if len(errors) == 1 else InputErrors(errors)

    def _warn(self, record: Record, message: str) -> None:
        self._catalog.warnings.append(InputError(message, record.span))

    def _is_rule(self, candidate: Record) -> bool:
        return candidate.is_a("Pattern") or bool(self._catalog.own_pattern(candidate))

    def _typed(self, record: Record) -> TypedPattern | None:
        """None for a rule that is switched off."""
        if not record.is_a("Pattern"):
            return self._patterns.of_instruction(record, self._catalog.own_pattern(record))
        source, results = _dags(record)
        return (
            self._patterns.of_pattern(source, results)
            if results and not mentions_null_frag([source])
            else None
        )

    def _read_rule(self, record: Record) -> None:
        if not self._is_rule(record):
            return
        if typed := self._typed(record):
            self._add_typed(record, typed)
            return
        source, results = _dags(record)
        texts = self._printer.written(source), ", ".join(map(self._printer.written, results))
        self._add_rule(record, texts, texts, "null_frag" if results else "no result")

    def _add_typed(self, record: Record, typed: TypedPattern) -> None:
        printer, result = self._printer, typed.result
        predicates = fields.records(record, "Predicates", "Predicate")
        added = fields.integer(record, "AddedComplexity", 0)
        is_single = len(typed.sources) == 1
        source = printer.source(typed.sources[0]) if is_single else printer.written(typed.written, "", {})
        content = (printer.content(result), *map(printer.content, typed.sources), str(added))
        content += tuple([test.code for test in self._predicates.of(predicates)])
        texts = source, printer.result(result)

        sources, others = [], []
        in_dag = not self._is_for_global_isel(record)
        for form in typed.sources:
            if in_dag and not form.flags & NO_FUNCTION:
                sources.append(form)
            elif not (form.flags | result.flags) & (UNTYPED | UNMATCHABLE):
                others.append(form)
        if others:
            self._global_isel_rules.append(
                TypedRule(len(self._rules.rules), record, typed._replace(sources=others), predicates, added)
            )
        if typed.sources and not sources:
            self._add_rule(record, texts, content, "GlobalISel only")
            return
        reason = "" if sources else "a fragment in it has no alternative"
        usable = []
        for form in sources:
            if (form.flags | result.flags) & UNTYPED:
                reason = "nothing gives a type to one of its values"
            elif form.flags & UNMATCHABLE:
                reason = "a constant must be the last operand of a commutative node"
            else:
                usable.append(form)
        if reason:
            self._warn(record, f"{'an alternative of ' if usable else ''}{model.NEVER_MATCHES}: {reason}")
        if usable:
            typed = typed if usable == typed.sources else typed._replace(sources=usable)
            self._typed_rules.append(TypedRule(len(self._rules.rules), record, typed, predicates, added))
        self._add_rule(record, texts, content, "", "" if usable else reason)

    def _is_for_global_isel(self, record: Record) -> bool:
        """Whether the outermost statement that made a record is in a file that SelectionDAG doesn't read."""
        files = self._selectors.global_isel_files
        return bool(files) and file_name((record.span, *record.instantiated_at)[-1].file) in files

    def _add_rule(
        self,
        record: Record,
        texts: tuple[str, str],
        content: tuple[str, ...],
        switched_off: str,
        unmatchable: str = "",
    ) -> None:
        trusted = fields.text(record, "TrustedReason") if record.is_a("Trusted") else None
        tests_only = trusted is not None and not fields.integer(record, "TrustedSolve", 1)
        key = digest(repr(trusted), *content, *["tests only"] * tests_only)
        occurrence = self._occurrences[key] = self._occurrences.get(key, 0) + 1
        identity = (digest(key, str(occurrence)) if occurrence > 1 else key)[:12]
        place = title(record), record.span, record.instantiated_at
        self._rules.rules.append(
            model.Rule(identity, *place, *texts, trusted, switched_off, unmatchable, tests_only)
        )

    def _read_global_isel(self) -> model.GlobalISel | None:
        own = [Candidate(r, source, WRITTEN) for r in self._global_isel_rules for source in r.typed.sources]
        own += self._variants(Duplicates(self._forms, own), own)
        entries = [
            new for each in own for new in self._attempt(each.rule.record, self._entries.of, each) or ()
        ]
        if found := read_global_isel(self._catalog, self._rules, self._selectors):
            rules = *self._typed_rules, *self._global_isel_rules
            found.ignored = sorted(
                {each.number for each in rules if fields.flag(each.record, "GISelShouldIgnore")}
            )
            found.entries = entries
        return found

    def _read_descriptions(self) -> None:
        """Read the records of Meaning.td's classes: immediate fields, advice, meanings and alternatives."""
        records, attempt, lowerings = self._records, self._attempt, self._entries.lowerings
        for record in records.derived("ImmediateField"):
            name = attempt(record, field_owner, record, self._catalog)
            if name and (field := attempt(record, read_field, record)):
                self._rules.immediate_fields.setdefault(name, field)
        for record in records.derived("Advice"):
            self._rules.advice |= attempt(record, _advice, record) or {}
        meanings = Meanings(self._tables, lowerings)
        for record in sorted(records.derived("Meaning"), key=lambda each: is_packaged(each.span)):
            attempt(record, meanings.add, record)
        meanings.finish()
        if not self._errors:  # After an error in a contract, its alternatives would report it missing.
            alternatives = Alternatives(self._tables, lowerings, meanings.contracts)
            for record in records.derived("ComplexAlternative"):
                attempt(record, alternatives.add, record)
