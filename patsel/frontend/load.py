"""Loads the records or the rules of a PATH, through the cache.

The evaluator and the builder are imported only on a cache miss, so that a hit stays fast.
"""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from msgspec import DecodeError, Raw, msgpack

from patsel.cache import Cache, digest
from patsel.diagnostics import InputError, render
from patsel.files import DISK, LIBRARY, Disk
from patsel.frontend import packaged
from patsel.frontend.backend import SELECTOR_STEMS, Selectors, find_selectors, mentions
from patsel.frontend.paths import Unit, resolve, with_global_isel
from patsel.gc_pause import paused_gc
from patsel.rules.model import RuleSet
from patsel.rules.packed import PackedRules, pack, unpack

if TYPE_CHECKING:
    from patsel.dag.expr.fragments import Fragment
    from patsel.tablegen import Records

_Stored = TypeVar("_Stored")
_MEANING_CLASSES = LIBRARY / "patsel/Meaning.td"


class _Codec(NamedTuple, Generic[_Stored]):
    pack: Callable[[_Stored], object]  # To what msgpack encodes.
    decode: Callable[[Raw], _Stored]


def _as_it_is(shape: type[_Stored]) -> _Codec[_Stored]:
    return _Codec(lambda value: value, lambda data: msgpack.decode(data, type=shape))


_RULES = _Codec(pack, lambda data: unpack(msgpack.decode(data, type=PackedRules)))


class _Source(NamedTuple):
    unit: Unit
    defines: tuple[str, ...] = ()
    stdin: bytes | None = None
    disk: Disk = DISK
    meanings: tuple[Path, ...] = ()

    def evaluate(self, with_packaged: bool = False) -> "Records":
        from patsel.tablegen import load

        (roots, include_dirs, once), defines, stdin, disk, meanings = self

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
            )

        try:
            return read(with_packaged)
        except InputError as error:
            if not (with_packaged and packaged.is_packaged(error.span)):
                raise
            records = read(False)
            if error.span:  # So that the cache sees a repair of that file.
                records.inputs[error.span.file] = _content(Path(error.span.file), disk)
            message = f"left out the packaged meanings, which don't fit these files: {error.message}"
            records.messages.append(render("warning", message, error.span))
            return records


def load_records(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    stdin: bytes | None = None,
    disk: Disk = DISK,
    meanings: Sequence[Path] = (),
) -> "Records":
    """`library` is searched last for includes. `stdin` is the content of `-`. `meanings` are read last."""
    return _Source(
        resolve(path, include_dirs, library, disk), tuple(defines), stdin, disk, tuple(meanings)
    ).evaluate()


def load_rules(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    cache: Cache,
    stdin: bytes | None = None,
    disk: Disk = DISK,
    meanings: Sequence[Path] = (),
) -> RuleSet:
    def make(records: "Records") -> RuleSet:
        from patsel.frontend.build import build

        return build(records, _selectors(records, disk)._replace(global_isel_files=added))

    unit, added = with_global_isel(resolve(path, include_dirs, library, disk), disk)
    source = _Source(unit, tuple(defines), stdin, disk, tuple(meanings))
    return _cached(source, "rules", _RULES, make, cache)


def _selectors(records: "Records", disk: Disk) -> Selectors:
    """The files that are read join `records.inputs`."""

    def read(file: Path) -> bytes:
        with contextlib.suppress(OSError):
            records.inputs[str(file)] = _content(file, disk)
        return disk.read_if_there(file)

    with contextlib.suppress(OSError):
        for target in records.derived("Target")[:1]:
            return find_selectors(Path(target.span.file).parent, target.name, disk, read)
    return Selectors()


def load_fragments(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    cache: Cache,
    stdin: bytes | None = None,
    meanings: Sequence[Path] = (),
) -> "dict[str, Fragment]":
    """Load an example of each fragment. These are cached apart from the rules, as few commands need them."""
    from patsel.dag.expr.fragments import Fragment

    def make(records: "Records") -> dict[str, Fragment]:
        from patsel.frontend.examples import examples

        return examples(records)

    source = _Source(resolve(path, include_dirs, library), tuple(defines), stdin, DISK, tuple(meanings))
    return _cached(source, "fragments", _as_it_is(dict[str, Fragment]), make, cache)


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
    return _cached(_Source(resolve(path, (), library)), f"table {name}", _as_it_is(shape), make, cache)


def _cached(
    source: _Source, name: str, codec: _Codec[_Stored], make: "Callable[[Records], _Stored]", cache: Cache
) -> _Stored:
    unit, defines, stdin, disk, meanings = source
    key = digest(name, repr((unit, defines, stdin is None, meanings)), stdin or b"", disk.version)
    with paused_gc():
        if (stored := cache.get(key)) and (fresh := _if_fresh(stored, disk, codec)) is not None:
            return fresh
        return _make_and_store(source, codec, make, cache, key)


def _make_and_store(
    source: _Source, codec: _Codec[_Stored], make: "Callable[[Records], _Stored]", cache: Cache, key: str
) -> _Stored:
    """A separate function, so that the records are garbage by the time the collector is enabled again."""
    records = source.evaluate(with_packaged=True)
    made = make(records)
    if not cache.is_enabled:
        return made
    inputs = [(os.fsencode(file), content) for file, content in records.inputs.items()]
    # A result with a non-UTF-8 file name can't be encoded, and is just not cached.
    with contextlib.suppress(UnicodeEncodeError):
        cache.put(key, msgpack.encode((inputs, codec.pack(made))))
    return made


def _if_fresh(stored: bytes, disk: Disk, codec: _Codec[_Stored]) -> _Stored | None:
    """Decode a cached result, unless an input changed or a file appeared where an include was looked for."""
    with contextlib.suppress(DecodeError, OSError):
        inputs, made = msgpack.decode(stored, type=tuple[list[tuple[bytes, str | None]], Raw])
        if all(_content(Path(os.fsdecode(file)), disk) == content for file, content in inputs):
            return codec.decode(made)
    return None


def _content(file: Path, disk: Disk) -> str | None:
    if not disk.is_file(file):
        return None
    content = disk.read(file)
    return (
        digest(*mentions(content))
        if file.suffix != ".td" and file.stem.endswith(SELECTOR_STEMS)
        else digest(content)
    )
