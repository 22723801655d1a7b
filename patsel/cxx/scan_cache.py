"""Keeps the definitions of large C++ files between runs. A scan depends only on a file's name and content."""

import functools

from msgspec import msgpack, structs

from patsel.cache import Cache, digest
from patsel.cxx.definitions import Definition, SourceFile, scan

_LEAST_BYTES = 5_000  # A smaller file is scanned sooner than it is stored.

# The includes, the definitions by name, and the name and number of each enumerator and of its enum.
_Stored = tuple[tuple[str, ...], dict[str, list[Definition]], list[tuple[str, int, str, int]]]


@functools.lru_cache(maxsize=256)
def cached_scan(cache: Cache, file: str, source: bytes) -> SourceFile:
    """A name that isn't printable may not be UTF-8, and then can't be stored."""
    if not cache.is_enabled or len(source) < _LEAST_BYTES or not file.isprintable():
        return scan(file, source)
    key = digest("scan", file, source)
    if stored := cache.get(key):
        return _decoded(stored)
    found = scan(file, source)
    cache.put(key, _encoded(found))
    return found


def _encoded(found: SourceFile) -> bytes:
    """An enum is stored once, since its enumerators are found by its identity."""
    places = {each: (name, n) for name, named in found.by_name.items() for n, each in enumerate(named)}
    links = [(*place, *places[each.enum]) for each, place in places.items() if each.enum]
    by_name = {
        name: [structs.replace(each, enum=None) if each.enum else each for each in named]
        for name, named in found.by_name.items()
    }
    return msgpack.encode((found.includes, by_name, links))


def _decoded(stored: bytes) -> SourceFile:
    includes, by_name, links = msgpack.decode(stored, type=_Stored)
    for name, number, enum, place in links:
        by_name[name][number] = structs.replace(by_name[name][number], enum=by_name[enum][place])
    return SourceFile(includes, by_name)
