"""The definitions of C++ files, kept between runs."""

from msgspec import to_builtins

from patsel.cache import Cache
from patsel.cxx import scan_cache
from patsel.cxx.definitions import scan

PADDING = b"// More lines.\n" * 3000
SOURCE = b'#include "a.h"\n#define N 2\nenum { A, B = N };\nenum { C };\nint f() { return A; }\n' + PADDING


def listed(found):
    return found.includes, to_builtins(found.by_name)


def test_a_scan_is_kept_by_its_name_and_content(tmp_path, monkeypatch):
    scanned = []
    monkeypatch.setattr(scan_cache, "scan", lambda *given: scanned.append(given) or scan(*given))
    files = [("a.cpp", SOURCE), ("b.cpp", SOURCE), ("a.cpp", SOURCE.replace(b"return A", b"return B"))]
    for file in files * 2:
        found = scan_cache.cached_scan(Cache(tmp_path), *file)
        assert listed(found) == listed(scan(*file))
        first, second = found.by_name[""]
        assert [found.by_name[name][0].enum for name in "ABC"] == [first, first, second]
    assert scanned == files
