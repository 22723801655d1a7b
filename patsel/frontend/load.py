"""Loads the records or the rules of a PATH, through the cache.

The evaluator and the builder are imported only on a cache miss, so that a hit stays fast.
"""

import contextlib
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypedDict, TypeVar, Unpack

from msgspec import DecodeError, Raw, msgpack

from patsel.cache import Cache, digest
from patsel.diagnostics import InputError, render
from patsel.files import DISK, LIBRARY, Disk
from patsel.frontend import packaged
from patsel.frontend.backend import SELECTOR_STEMS, Selectors, find_selectors, mentions
from patsel.frontend.paths import Unit, advice_for_part, resolve, with_global_isel
from patsel.frontend.reuse.snapshot import NotReusable, Outline, Snapshot
from patsel.gc_pause import paused_gc
from patsel.rules.model import RuleSet
from patsel.rules.packed import PackedRules, pack, unpack

if TYPE_CHECKING:
    from patsel.dag.expr.fragments import Fragment
    from patsel.tablegen import Records
    from patsel.tablegen.lexer import Inputs

_Stored = TypeVar("_Stored")
_MEANING_CLASSES = LIBRARY / "patsel/Meaning.td"


class _Codec(NamedTuple, Generic[_Stored]):
    pack: Callable[[_Stored], object]  # To what msgpack encodes.
    decode: Callable[[Raw], _Stored]


def _as_it_is(shape: type[_Stored]) -> _Codec[_Stored]:
    return _Codec(lambda value: value, lambda data: msgpack.decode(data, type=shape))


_RULES = _Codec(pack, lambda data: unpack(msgpack.decode(data, type=PackedRules)))
_Outlined = tuple[RuleSet, Outline | None]


def _decode_outlined(data: Raw) -> _Outlined:
    rules, outline = msgpack.decode(data, type=tuple[PackedRules, Outline | None])
    return unpack(rules), outline


_OUTLINED = _Codec(lambda both: (pack(both[0]), both[1]), _decode_outlined)


class _Loaded(NamedTuple, Generic[_Stored]):
    value: _Stored
    inputs: dict[str, str | None]  # As `Records.inputs`.


class Search(TypedDict, total=False):
    """How the files of one PATH are found and read."""

    include_dirs: Sequence[Path]
    defines: Sequence[str]
    library: Sequence[Path]  # Searched last for includes.
    stdin: bytes | None  # The content of `-`.
    meanings: Sequence[Path]  # Read after the PATH.


class _Source(NamedTuple):
    unit: Unit
    defines: tuple[str, ...] = ()
    stdin: bytes | None = None
    disk: Disk = DISK
    meanings: tuple[Path, ...] = ()
    outlined: bool = False
    skipped: "Mapping[str, Inputs] | None" = None  # Includes to leave out.

    @property
    def request(self) -> str:
        """A digest of all that a load depends on, other than what the disk holds."""
        return digest(repr((self.unit, self.defines, self.stdin is None, self.meanings)), self.stdin or b"")

    def evaluate(self, with_packaged: bool = False) -> "Records":
        from patsel.tablegen import load

        (roots, include_dirs, once), defines, stdin, disk, meanings, outlined, skipped = self

        def read(with_packaged: bool) -> "Records":
            def appended(tokens: list[str]) -> list[Path]:
                files = [*meanings, *(packaged.for_target(tokens) if with_packaged else ())]
                return [_MEANING_CLASSES, *files] if files else []

            return load(
                roots,
                include_dirs=include_dirs,
                defines=defines,
                stdin=stdin,
                once=once,
                disk=disk,
                appended=appended,
                outlined=outlined,
                skipped=skipped or {},
            )

        try:
            return read(with_packaged)
        except InputError as error:
            if skipped or not (with_packaged and packaged.is_packaged(error.span)):
                error.notes += advice_for_part(self.unit, disk)
                raise
            records = read(False)
            if error.span:  # So that the cache sees a repair of that file.
                records.inputs[error.span.file] = _content(Path(error.span.file), disk)
            message = f"left out the packaged meanings, which don't fit these files: {error.message}"
            records.messages.append(render("warning", message, error.span))
            return records


def _source(path: Path, disk: Disk, search: Search) -> _Source:
    unit = resolve(path, search.get("include_dirs", ()), search.get("library", ()), disk)
    defines, meanings = tuple(search.get("defines", ())), tuple(search.get("meanings", ()))
    return _Source(unit, defines, search.get("stdin"), disk, meanings)


def _source_of_rules(path: Path, disk: Disk, search: Search) -> tuple[_Source, frozenset[str]]:
    """With GlobalISel's root if there is one, and the files that this adds."""
    source = _source(path, disk, search)
    unit, added = with_global_isel(source.unit, disk)
    return source._replace(unit=unit), added


def load_records(path: Path, *, disk: Disk = DISK, **search: Unpack[Search]) -> "Records":
    return _source(path, disk, search).evaluate()


def load_rules(
    path: Path,
    *,
    cache: Cache,
    disk: Disk = DISK,
    earlier: Callable[[], Snapshot | None] = lambda: None,
    **search: Unpack[Search],
) -> RuleSet:
    """`earlier` loads the same path at a commit. It only saves time, and isn't called if the cache hits."""
    source, added = _source_of_rules(path, disk, search)

    def make(records: "Records") -> RuleSet:
        from patsel.frontend.build import RuleSetBuilder

        return RuleSetBuilder(records, _selectors(records, disk, added)).build()

    with paused_gc():
        if found := _from_cache(source, "rules", _RULES, cache):
            return found.value
        if (snapshot := earlier()) and (rules := _from_snapshot(source, added, snapshot, cache)):
            return rules
        return _make_and_store(source, "rules", _RULES, make, cache).value


def _from_snapshot(
    source: _Source, added: frozenset[str], snapshot: Snapshot, cache: Cache
) -> RuleSet | None:
    """None if the files must be loaded without its help, which also reports any error."""
    unchanged = _count_fresh(snapshot.inputs, source.disk) if snapshot.request == source.request else -1
    if unchanged == len(snapshot.inputs):
        return snapshot.rules
    if snapshot.outline is None:
        return None
    from patsel.frontend.reuse import idle
    from patsel.frontend.reuse.rebuild import build_since

    skipped = idle.skippable(snapshot, unchanged)
    try:
        records = source._replace(outlined=True, skipped=idle.inputs_of(snapshot, skipped)).evaluate(True)
        selectors = _selectors(records, source.disk, added)
        rules, is_all_typed = build_since(snapshot, skipped, records, selectors, source.disk)
    except (NotReusable, InputError, RecursionError):
        return None
    if is_all_typed:  # Otherwise to store them would take a tenth as long as to build them again.
        _store(source, "rules", _RULES, _Loaded(rules, records.inputs), cache)
    return rules


def load_snapshot(path: Path, *, cache: Cache, disk: Disk, **search: Unpack[Search]) -> Snapshot:
    """As `load_rules`, with what a later load of the edited files can reuse."""

    def make(records: "Records") -> _Outlined:
        from patsel.frontend.reuse.noting import NotingBuilder

        builder = NotingBuilder(records, _selectors(records, disk, added))
        return builder.build(), builder.outline()

    source, added = _source_of_rules(path, disk, search)
    (rules, outline), inputs = _cached(source._replace(outlined=True), "snapshot", _OUTLINED, make, cache)
    return Snapshot(rules, outline, source.request, inputs, disk)


def _selectors(records: "Records", disk: Disk, global_isel_files: frozenset[str]) -> Selectors:
    """The files that are read join `records.inputs`."""

    def read(file: Path) -> bytes:
        with contextlib.suppress(OSError):
            records.inputs[str(file)] = _content(file, disk)
        return disk.read_if_there(file)

    with contextlib.suppress(OSError):
        for target in records.derived("Target")[:1]:
            found = find_selectors(Path(target.span.file).parent, target.name, disk, read)
            return found._replace(global_isel_files=global_isel_files)
    return Selectors(global_isel_files=global_isel_files)


def load_fragments(path: Path, *, cache: Cache, **search: Unpack[Search]) -> "dict[str, Fragment]":
    """Load an example of each fragment. These are cached apart from the rules, as few commands need them."""
    from patsel.dag.expr.fragments import Fragment

    def make(records: "Records") -> dict[str, Fragment]:
        from patsel.frontend.examples import examples

        return examples(records)

    source = _source(path, DISK, search)
    return _cached(source, "fragments", _as_it_is(dict[str, Fragment]), make, cache).value


def load_table(
    path: Path,
    name: str,
    shape: type[_Stored],
    make: "Callable[[Records], _Stored]",
    *,
    library: Sequence[Path],
    cache: Cache,
) -> _Stored:
    """Return `make` of a file's records, cached under `name`."""
    return _cached(_Source(resolve(path, (), library)), f"table {name}", _as_it_is(shape), make, cache).value


def _cached(
    source: _Source, name: str, codec: _Codec[_Stored], make: "Callable[[Records], _Stored]", cache: Cache
) -> _Loaded[_Stored]:
    with paused_gc():
        return _from_cache(source, name, codec, cache) or _make_and_store(source, name, codec, make, cache)


def _key(source: _Source, name: str) -> str:
    return digest(name, source.request, source.disk.version)


def _make_and_store(
    source: _Source, name: str, codec: _Codec[_Stored], make: "Callable[[Records], _Stored]", cache: Cache
) -> _Loaded[_Stored]:
    """A separate function, so that the records are garbage by the time the collector is enabled again."""
    records = source.evaluate(with_packaged=True)
    _store(source, name, codec, loaded := _Loaded(make(records), records.inputs), cache)
    return loaded


def _store(
    source: _Source, name: str, codec: _Codec[_Stored], loaded: _Loaded[_Stored], cache: Cache
) -> None:
    if cache.is_enabled:
        inputs = [(os.fsencode(file), content) for file, content in loaded.inputs.items()]
        # A result with a non-UTF-8 file name can't be encoded, and is just not cached.
        with contextlib.suppress(UnicodeEncodeError):
            cache.put(_key(source, name), msgpack.encode((inputs, codec.pack(loaded.value))))


def _from_cache(source: _Source, name: str, codec: _Codec[_Stored], cache: Cache) -> _Loaded[_Stored] | None:
    if stored := cache.get(_key(source, name)):
        with contextlib.suppress(DecodeError):
            listed, made = msgpack.decode(stored, type=tuple[list[tuple[bytes, str | None]], Raw])
            inputs = {os.fsdecode(file): content for file, content in listed}
            if _count_fresh(inputs, source.disk) == len(inputs):
                return _Loaded(codec.decode(made), inputs)
    return None


def _count_fresh(inputs: Mapping[str, str | None], disk: Disk) -> int:
    """How many inputs precede the first that changed, or that appeared where an include was looked for."""
    count = 0
    with contextlib.suppress(OSError):
        for file, content in inputs.items():
            if _content(Path(file), disk) != content:
                break
            count += 1
    return count


def _content(file: Path, disk: Disk) -> str | None:
    if not disk.is_file(file):
        return None
    content = disk.read(file)
    return (
        digest(*mentions(content))
        if file.suffix != ".td" and file.stem.endswith(SELECTOR_STEMS)
        else digest(content)
    )
