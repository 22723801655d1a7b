"""The state of one load: the records so far, and what each of them is allowed to see of the others."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from patsel.diagnostics import InputError, Note, render
from patsel.tablegen import limits, regexes
from patsel.tablegen.classes import Body, Check, Class, Inheritances
from patsel.tablegen.convert import as_int, conversion, is_instance
from patsel.tablegen.expr import Frame
from patsel.tablegen.limits import TOO_DEEP
from patsel.tablegen.operators import as_str, is_record
from patsel.tablegen.record import Record, Shape
from patsel.tablegen.residual import evaluate
from patsel.tablegen.source import SourceMap
from patsel.tablegen.types import STRING, RecordType
from patsel.tablegen.values import Code, Failure, NoSuchRecord, Unresolved, is_concrete, show


class Session:
    def __init__(self, sources: SourceMap) -> None:
        self.sources = sources
        self.classes: dict[str, Class] = {}
        self.records: list[Record] = []
        self.by_name: dict[str, Record] = {}
        self.messages: list[str] = []
        self.empty_type = RecordType()
        self.inheritances: Inheritances = {}
        self.shapes: list[Shape] = []
        self.residuals: dict[tuple[Record, str], Any] = {}
        # For each class, the indices of the records that may yet give rise to a `Class<args>` value of it.
        self.makers: dict[Class, list[range]] = defaultdict(list)
        # The record whose field is being computed.
        self.now: Record | None = None
        # A `defm` decides all its `if`s before it adds a record, so they see those below this index.
        self.statement_horizon = sys.maxsize
        # Counts the answers that a later record could get differently. A shared slot doesn't keep them.
        self.doubts = 0
        self.expansions = 0
        self._iterations = 0
        self._anonymous = -1

    def anonymous_name(self) -> str:
        while True:
            self._anonymous += 1
            if (name := f"anonymous_{self._anonymous}") not in self.by_name:
                return name

    def new_shape(self, type: RecordType, layers: tuple[Body, ...] = ()) -> Shape:
        self.shapes.append(Shape(self, type, layers))
        return self.shapes[-1]

    def add(self, record: Record) -> None:
        if record.index >= limits.RECORDS:
            raise record.error(f"there are more than {limits.RECORDS:,} records")
        self.by_name[record.name] = record
        self.records.append(record)
        record.shape.records.append(record)

    def spend(self, iterations: int) -> None:
        self._iterations += iterations
        if self._iterations > limits.ITERATIONS:
            raise Failure(f"!foreach, !filter and !foldl take more than {limits.ITERATIONS:,} rounds")

    def force(self, records: list[Record], holders_only: bool = False) -> None:
        """Compute every field of these records, and of the `Class<args>` values that this makes."""
        while records:
            end = len(self.records)
            for record in records:
                try:
                    type = record.shape.type
                    for name in type.holders() if holders_only else type.fields:
                        record.reduced(name)
                except RecursionError:
                    raise record.error(TOO_DEEP) from None
            records = self.records[end:]

    def derived(self, class_name: str) -> list[Record]:
        found: list[Record] = []
        for shape in self.shapes:
            if class_name in shape.type.ancestors:
                found += shape.records
        found.sort(key=lambda record: record.index)
        return found

    def cast(self, target: RecordType, value: Any) -> Any:
        if not isinstance(value, str):
            return conversion(target)(value)
        record, now = self.by_name.get(value), self.now
        if record is None:
            raise NoSuchRecord(f"no record named '{value}' is defined at this point")
        if now and record.index >= now.horizon and record is not now:
            raise NoSuchRecord(f"'{value}' is used before it is defined")
        if not target.required <= record.shape.type.ancestors:
            raise Failure(f"'{value}' is not of class '{target}'")
        return record

    def exists(self, target: RecordType, name: Any) -> int:
        self.doubts += 1
        record = self.by_name.get(as_str(name))
        visible = record and (record.index < self._horizon() or record is self.now)
        return 1 if visible and is_instance(record, target) else 0

    def instances(self, target: RecordType, pattern: Any) -> tuple[Record, ...]:
        self.doubts += 1
        search, horizon = partial(regexes.matches, as_str(pattern)), self._horizon()
        found = [record for record in self.derived(target.name) if record.index < horizon]
        return tuple(sorted((record for record in found if search(record.name)), key=_natural_order))

    def _horizon(self) -> int:
        return self.now.horizon if self.now else self.statement_horizon

    def check_record(self, record: Record) -> None:
        """Run the asserts and dumps of a new record."""

        def error(message: str, position: int) -> InputError:
            return record.error(message, Note(f"in '{record.name}'", record.span), position=position)

        asker, self.now = self.now, record
        try:
            for layer, body in enumerate((record.body, *record.shape.layers)):
                for check in body.checks:
                    self.check(check, record.frame_at(check.path, layer), error)
        finally:
            self.now = asker

    def check(self, check: Check, frame: Frame, error: Callable[[str, int], InputError]) -> None:
        try:
            if check.condition is not None and as_int(evaluate(check.condition, frame)):
                return
            message = evaluate(check.message, frame)
        except Unresolved:
            raise error("the condition of this assert is not a known number", check.position) from None
        except Failure as failure:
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
    """As LLVM sorts names: a longer run of digits comes after a shorter one."""
    return [
        f"0{len(part):09}{part}" if part.isdigit() else part for part in re.findall(r"[0-9]+|.", record.name)
    ]


def represent(value: Any) -> str:
    """`!repr`."""
    if not is_concrete(value):
        raise Unresolved
    if not is_record(value):
        return show(value)
    lineage = value.type.lineage
    lines = [f"{value.name} {{" + ("\t// " + " ".join(lineage) if lineage else "")]
    for name, field in sorted(value.type.fields.items(), key=lambda item: not item[1].loose):
        content = value.reduced(name)
        kind = "code" if field.type is STRING and type(content) is Code else field.type
        lines.append(f"  {'field ' if field.loose else ''}{kind} {name} = {show(content)};")
    return "\n".join([*lines, "}\n"])
