"""The state of one load: the classes and records so far, and lookups of records by name."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from operator import attrgetter
from typing import Any

from patsel.diagnostics import InputError, Note, render
from patsel.tablegen import limits, regexes
from patsel.tablegen.classes import Assertion, Body, Class, InheritanceCache
from patsel.tablegen.convert import as_int, conversion, is_instance
from patsel.tablegen.expr import Frame
from patsel.tablegen.limits import TOO_DEEP
from patsel.tablegen.operators import as_str, is_record
from patsel.tablegen.record import Record, RecordShape
from patsel.tablegen.residual import evaluate
from patsel.tablegen.source import SourceMap
from patsel.tablegen.types import STRING, RecordType
from patsel.tablegen.values import Code, EvalError, NoSuchRecord, Unresolved, is_concrete, show


class Session:
    def __init__(self, sources: SourceMap) -> None:
        self.sources = sources
        self.classes: dict[str, Class] = {}
        self.records: list[Record] = []
        self.by_name: dict[str, Record] = {}
        self.messages: list[str] = []
        self.empty_type = RecordType()
        self.inheritance_cache: InheritanceCache = {}
        self._shapes: dict[RecordType, list[RecordShape]] = defaultdict(list)
        # By class: how many of those types have been checked, and the shapes of the ones that derive from it.
        self._derived: dict[str, tuple[int, list[list[RecordShape]]]] = {}
        self.residuals: dict[tuple[Record, str], Any] = {}
        # For each class, the index ranges of records whose uncomputed fields may create an instance of it.
        self.pending_instances: dict[Class, list[range]] = defaultdict(list)
        # The record whose field is being computed.
        self.current: Record | None = None
        # `Record.visible_count` for a running `defm`: its `if`s don't see the records that it adds.
        self.statement_visible_count = sys.maxsize
        # Counts evaluations of `!exists` and `!instances`. Their results depend on which record asks, so a
        # value whose evaluation changed this count is neither constant-folded nor cached in a shared slot.
        self.record_queries = 0
        # The classes whose records are asked for all together, and those that the files themselves query.
        self.listed: set[str] = set()
        self.listed_defs: set[str] = set()
        self.looked_up: set[str] = set()
        self.asked: dict[
            str, int
        ] = {}  # Each name that was computed and looked up, with the count of records then.
        self.expansions = 0
        self._iterations = 0
        self._anonymous = -1

    def anonymous_name(self) -> str:
        while True:
            self._anonymous += 1
            if (name := f"anonymous_{self._anonymous}") not in self.by_name:
                return name

    def new_shape(self, type: RecordType, layers: tuple[Body, ...] = ()) -> RecordShape:
        shape = RecordShape(self, type, layers)
        self._shapes[type].append(shape)
        return shape

    def add(self, record: Record) -> None:
        if record.index >= limits.RECORDS:
            raise record.error(f"there are more than {limits.RECORDS:,} records")
        self.by_name[record.name] = record
        self.records.append(record)
        record.shape.records.append(record)

    def find(self, name: str) -> Record | None:
        self.asked[name] = len(self.records)
        return self.by_name.get(name)

    def count_iterations(self, iterations: int) -> None:
        self._iterations += iterations
        if self._iterations > limits.ITERATIONS:
            raise EvalError(f"!foreach, !filter and !foldl take more than {limits.ITERATIONS:,} rounds")

    def force(self, records: list[Record], record_fields_only: bool = False) -> None:
        """Compute every field of these records, and of the `Class<args>` values that this makes."""
        while records:
            end = len(self.records)
            for record in records:
                try:
                    type = record.shape.type
                    for name in type.record_fields() if record_fields_only else type.fields:
                        record.reduced(name)
                except RecursionError:
                    raise record.error(TOO_DEEP) from None
            records = self.records[end:]

    def derived(self, class_name: str) -> list[Record]:
        if class_name not in self.classes:
            return []
        seen, groups = self._derived.get(class_name) or (0, [])
        if seen < len(self._shapes):
            added = islice(self._shapes.items(), seen, None)
            groups += [shapes for type, shapes in added if class_name in type.ancestors]
            self._derived[class_name] = len(self._shapes), groups
        found = [record for shapes in groups for shape in shapes for record in shape.records]
        return sorted(found, key=attrgetter("index"))

    def cast(self, target: RecordType, value: Any) -> Any:
        if not isinstance(value, str):
            return conversion(target)(value)
        record, current = self.find(value), self.current
        if record is None:
            raise NoSuchRecord(f"no record named '{value}' is defined at this point")
        if current and record.index >= current.visible_count and record is not current:
            raise NoSuchRecord(f"'{value}' is used before it is defined")
        if not target.required <= record.shape.type.ancestors:
            raise EvalError(f"'{value}' is not of class '{target}'")
        return record

    def exists(self, target: RecordType, name: Any) -> int:
        self.record_queries += 1
        record = self.find(as_str(name))
        visible = record and (record.index < self._visible_count() or record is self.current)
        return 1 if visible and is_instance(record, target) else 0

    def instances(self, target: RecordType, pattern: Any) -> tuple[Record, ...]:
        self.record_queries += 1
        search, visible_count = partial(regexes.matches, as_str(pattern)), self._visible_count()
        found = [record for record in self.derived(target.name) if record.index < visible_count]
        return tuple(sorted((record for record in found if search(record.name)), key=_natural_order))

    def _visible_count(self) -> int:
        return self.current.visible_count if self.current else self.statement_visible_count

    def check_record(self, record: Record) -> None:
        """Run the asserts and dumps of a new record."""

        def error(message: str, position: int) -> InputError:
            return record.error(message, Note(f"in '{record.name}'", record.span), position=position)

        caller, self.current = self.current, record
        try:
            for layer, body in enumerate((record.body, *record.shape.layers)):
                for check in body.checks:
                    self.check(check, record.frame_at(check.path, layer), error)
        finally:
            self.current = caller

    def check(self, check: Assertion, frame: Frame, error: Callable[[str, int], InputError]) -> None:
        try:
            if check.condition is not None and as_int(evaluate(check.condition, frame)):
                return
            message = evaluate(check.message, frame)
        except Unresolved:
            raise error("the condition of this assert is not a known number", check.position) from None
        except EvalError as failure:
            raise error(str(failure), check.position) from None
        if check.condition is not None:
            raise error(
                f"assertion failed: {message if isinstance(message, str) else show(message)}", check.position
            )
        if not is_concrete(message):
            raise error(f"the message of this dump can't be resolved: {show(message)}", check.position)
        text = message if isinstance(message, str) else represent(message)
        self.messages.append(render("note", text, self.sources.span(check.position)))


def _natural_order(record: Record) -> list[str]:
    """The key of LLVM's order of names: a longer run of digits comes after a shorter one."""
    return [
        f"0{len(part):09}{part}" if part.isdigit() else part for part in re.findall(r"[0-9]+|.", record.name)
    ]


def represent(value: Any) -> str:
    """`!repr`."""
    if not is_concrete(value):
        raise Unresolved
    if not is_record(value):
        return show(value)
    supers = value.type.supers
    lines = [f"{value.name} {{" + ("\t// " + " ".join(supers) if supers else "")]
    for name, field in sorted(value.type.fields.items(), key=lambda item: not item[1].may_be_unresolved):
        content = value.reduced(name)
        kind = "code" if field.type is STRING and type(content) is Code else field.type
        lines.append(f"  {'field ' if field.may_be_unresolved else ''}{kind} {name} = {show(content)};")
    return "\n".join([*lines, "}\n"])
