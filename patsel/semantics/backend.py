"""The C++ back end that the rules belong to, as far as proofs depend on it."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from pathlib import Path

from patsel.cache import Cache, digest
from patsel.cxx.definitions import SourceFile
from patsel.cxx.dependencies import Dependencies
from patsel.cxx.program import Program
from patsel.cxx.scan_cache import cached_scan
from patsel.cxx.sources import Sources, backend_directory
from patsel.diagnostics import InputError
from patsel.files import DISK, Disk
from patsel.rules.model import RuleSet
from patsel.semantics.features import FeatureFields
from patsel.semantics.subtarget_fields import field_values


class Backend:
    """Its `program` is None for rules with no C++, such as the packaged library."""

    def __init__(self, rules: RuleSet, disk: Disk, marker: str, cache: Cache) -> None:
        """A directory of rules that holds a file like `marker` is one of LLVM's back ends."""
        self._rules = rules
        self._disk = disk
        self._marker = marker
        self._cache = cache

    def _scan(self, file: str, source: bytes) -> SourceFile:
        """A file that was damaged at a commit defined nothing, so all that it has now counts as edited."""
        try:
            return cached_scan(self._cache, file, source)
        except InputError:
            if self._disk is DISK:
                raise
            return SourceFile((), {})

    @functools.cached_property
    def is_llvm(self) -> bool:
        """Whether LLVM selects with the rules, after its legalizer and before its other passes."""
        directories = {Path(file).parent for file in {rule.span.file for rule in self._rules.rules}}
        return bool(self._rules.selector) or any(any(each.glob(self._marker)) for each in directories)

    def _files_in(self, directory: Path) -> Iterator[str]:
        with contextlib.suppress(OSError):
            for path in sorted(self._disk.listing(directory)):
                if path.name.startswith("."):  # Such as the `._` files of macOS.
                    continue
                if path.suffix in (".cpp", ".h"):
                    yield str(path)
                elif not path.suffix and self._disk.is_dir(path) and self._disk.real(path).name == path.name:
                    yield from self._files_in(path)

    @functools.cached_property
    def _files(self) -> list[str]:
        return list(self._files_in(Path(backend_directory(self._rules.selector))))

    @functools.cached_property
    def program(self) -> Program | None:
        if not (home := self._rules.selector):
            return None
        units = [file for file in self._files if file.endswith(".cpp")]
        sources = Sources(
            home, lambda file: self._disk.read_if_there(Path(file)), units, self._rules.target, self._scan
        )
        return Program(sources, self._rules.target)

    @functools.cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.program or Program(Sources.of_text("")))

    @functools.cached_property
    def digest(self) -> str:
        """A hash of all the C++ that patsel may read."""
        if self.program is None:
            return str(self.is_llvm)
        sources = self.program.sources
        return digest(*map(sources.read, dict.fromkeys((*self._files, *sources.included(sources.home)))))

    def mentions(self, function: str, name: str) -> bool | None:
        """Whether a C++ function's body contains this name. None if there is no such function."""
        found = self.dependencies.named(function)
        return any(name in each.words for each in found) if found else None

    @functools.cached_property
    def fields(self) -> Mapping[str, Mapping[str, int]]:
        """For each processor, the value of each field of the subtarget that its features settle."""
        return self.fields_of(self._rules.processors)

    def fields_of(self, processors: Mapping[str, FeatureFields]) -> Mapping[str, Mapping[str, int]]:
        return field_values(self.program, processors) if self.program else {}
