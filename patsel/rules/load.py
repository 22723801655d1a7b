"""From a PATH to its records or its rules.

The evaluator and the builder are imported only on a miss, so that a hit in the cache costs little.
"""

import contextlib
import gc
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec import DecodeError, Raw, msgpack

from patsel.cache import Cache, digest
from patsel.files import DISK, Disk
from patsel.rules.model import RuleSet
from patsel.rules.paths import Unit, resolve

if TYPE_CHECKING:
    from patsel.dag.expression_fragments import Fragment
    from patsel.tablegen import Records

_Stored = TypeVar("_Stored")


def load_records(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    stdin: bytes | None = None,
) -> "Records":
    """`library` is searched last for includes. `stdin` is the content of the path `-`."""
    return _evaluate(resolve(path, include_dirs, library), defines, stdin, DISK)


def load_rules(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    cache: Cache,
    stdin: bytes | None = None,
    disk: Disk = DISK,
) -> RuleSet:
    unit = resolve(path, include_dirs, library, disk)
    key = digest("rules", repr((unit, list(defines), stdin is None)), stdin or b"", disk.version)
    with _no_collection():
        stored = cache.get(key)
        return (stored and _if_fresh(stored, disk, RuleSet)) or _build(unit, defines, stdin, disk, cache, key)


def load_fragments(
    path: Path,
    *,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    library: Sequence[Path] = (),
    cache: Cache,
    stdin: bytes | None = None,
) -> "dict[str, Fragment]":
    """They are kept apart from the rules, since few commands need them."""
    from patsel.dag.expression_fragments import Fragment

    unit = resolve(path, include_dirs, library)
    key = digest("fragments", repr((unit, list(defines), stdin is None)), stdin or b"")
    with _no_collection():
        if (stored := cache.get(key)) and (fresh := _if_fresh(stored, DISK, dict[str, Fragment])):
            return fresh
        from patsel.rules.examples import examples

        records = _evaluate(unit, defines, stdin, DISK)
        _keep(found := examples(records), records, cache, key)
        return found


def load_table(
    path: Path,
    name: str,
    shape: type[_Stored],
    make: "Callable[[Records], _Stored]",
    *,
    library: Sequence[Path],
    cache: Cache,
) -> _Stored:
    """What `make` draws from a file's records, kept under `name`."""
    unit = resolve(path, (), library)
    key = digest("table", name, repr(unit))
    with _no_collection():
        if (stored := cache.get(key)) and (fresh := _if_fresh(stored, DISK, shape)):
            return fresh
        records = _evaluate(unit, (), None, DISK)
        _keep(found := make(records), records, cache, key)
        return found


def _build(
    unit: Unit, defines: Sequence[str], stdin: bytes | None, disk: Disk, cache: Cache, key: str
) -> RuleSet:
    """The records die with this call, so the collector's first pass afterwards is also its last over them."""
    from patsel.rules.build import build

    records = _evaluate(unit, defines, stdin, disk)
    rules = build(records)
    _keep(rules, records, cache, key)
    return rules


def _keep(made: object, records: "Records", cache: Cache, key: str) -> None:
    inputs = [(os.fsencode(file), content) for file, content in records.inputs.items()]
    # A file name that isn't UTF-8 can't be stored, which only costs time.
    with contextlib.suppress(UnicodeEncodeError):
        cache.put(key, msgpack.encode((inputs, made)))


def _evaluate(unit: Unit, defines: Sequence[str], stdin: bytes | None, disk: Disk) -> "Records":
    from patsel.tablegen import load

    return load(
        unit.roots, include_dirs=unit.include_dirs, defines=defines, stdin=stdin, once=unit.once, disk=disk
    )


def _if_fresh(stored: bytes, disk: Disk, shape: type[_Stored]) -> _Stored | None:
    """What is stored, if every file is as it was, and none has appeared where an include was looked for."""
    with contextlib.suppress(DecodeError, OSError):
        inputs, made = msgpack.decode(stored, type=tuple[list[tuple[bytes, str | None]], Raw])
        if all(_content(Path(os.fsdecode(file)), disk) == content for file, content in inputs):
            return msgpack.decode(made, type=shape)
    return None


def _content(file: Path, disk: Disk) -> str | None:
    return digest(disk.read(file)) if disk.is_file(file) else None


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """Nearly all that is made here lives to the end, and the collector would walk it again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
