"""The subtarget conditions of a rule, and of a hardware mode."""

from functools import cache

from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.processors import field_of
from patsel.rules.model import Predicate
from patsel.tablegen import Record


class Predicates:
    def __init__(self, catalog: Catalog, has_cxx: bool = False) -> None:
        self._has_cxx = has_cxx
        self._catalog = catalog
        self.of = cache(self._read)
        self._modes: dict[tuple[int, ...], tuple[Predicate, ...]] = {}

    def _read(self, records: tuple[Record, ...]) -> tuple[Predicate, ...]:
        """Return the predicates that have C++. One without is only a feature test for the assembler."""
        return tuple(
            Predicate(self._catalog.names.of(record), fields.code_span(record, "CondString"), code)
            for record in dict.fromkeys(records)
            if (code := fields.text(record, "CondString", ""))
        )

    def of_mode(self, mode: int, modes: list[int]) -> tuple[Predicate, ...]:
        """Return a mode's predicates. The default mode's are the negations of the other `modes`."""
        key = (mode,) if mode else (mode, *modes)
        if key not in self._modes:
            tests = [self._test(each) for each in ([mode] if mode else modes) if each]
            negated = (Predicate(f"!{test.name}", test.span, f"!({test.code})") for test in tests)
            self._modes[key] = tuple(tests if mode else negated)
        return self._modes[key]

    def _test(self, mode: int) -> Predicate:
        record = self._catalog.types.modes[mode]
        assert record is not None
        if record.has("Predicates"):
            tests = self.of(fields.records(record, "Predicates", "Predicate"))
            code = " && ".join(f"({test.code})" for test in tests) or "true"
        else:
            code = self._check_features(fields.text(record, "Features"))
        return Predicate(self._catalog.names.of(record), record.span, code)

    def _check_features(self, text: str) -> str:
        """Before LLVM 17 a mode lists features. Their fields show what it shares with other predicates."""
        features = self._catalog.records.derived("SubtargetFeature") if self._has_cxx else ()
        tests: dict[str, str] = {}
        for each in (each for each in features if fields.text(each, "Value") == "true"):
            name, test = fields.text(each, "Name"), f"Subtarget->{field_of(each)}"
            tests |= {f"+{name}": test, f"-{name}": f"!{test}"}
        if tests.keys() >= {*text.split(",")}:
            return " && ".join(tests[each] for each in text.split(","))
        return f'Subtarget->checkFeatures("{text}")'
