"""An on-disk cache in SQLite, keyed by hashes of content.

The cache only saves time, so any error in it is treated as a miss.
"""

import contextlib
import functools
import hashlib
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import platformdirs

_KEEP_SECONDS = 30 * 24 * 3600
_KEEP_BYTES = 1 << 30
_TRIM_SECONDS = 600  # Trimming reads every row, so a process seldom does it.
_TRIMMED: dict[Path, float] = {}


def digest(*parts: bytes | str) -> str:
    """A SHA-256 of the parts, each prefixed by its length so that ("ab", "c") and ("a", "bc") differ."""
    hashed = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hashed.update(b"%d:" % len(data))
        hashed.update(data)
    return hashed.hexdigest()


@functools.cache
def _code_digest() -> str:
    """A hash of patsel's own source. It is in every key, so an upgrade or an edit invalidates the cache."""
    return digest(*(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


class Cache:
    """Maps string keys to bytes. With no directory, it stores nothing."""

    def __init__(self, directory: Path | None) -> None:
        self.directory = directory
        self._reading: Callable[[Path], contextlib.AbstractContextManager[sqlite3.Connection]] = _open

    @contextlib.contextmanager
    def held_open(self) -> Iterator["Cache"]:
        """The same cache, for many reads in a row by one thread. They share a connection."""
        with contextlib.ExitStack() as stack:
            same = Cache(self.directory)
            same._reading = functools.cache(
                lambda file: contextlib.nullcontext(stack.enter_context(_open(file)))
            )
            yield same

    @contextlib.contextmanager
    def shared(self) -> Iterator[None]:
        """For processes that share work through it: if it stores nothing, it uses a temporary directory."""
        from patsel.scratch import scratch_directory

        own = self.directory
        self.put(probe := os.urandom(8).hex(), b"")
        with contextlib.ExitStack() as stack:
            if self.get(probe) is None:
                with contextlib.suppress(OSError):
                    self.directory = stack.enter_context(scratch_directory())
                    stack.callback(setattr, self, "directory", own)
            yield

    @property
    def _file(self) -> Path | None:
        return self.directory / "cache.sqlite3" if self.directory else None

    @classmethod
    def default(cls) -> "Cache":
        return cls(Path(os.environ.get("PATSEL_CACHE_DIR") or platformdirs.user_cache_dir("patsel")))

    @property
    def is_enabled(self) -> bool:
        return self.directory is not None

    def get(self, key: str) -> bytes | None:
        return self.get_many([key]).get(key)

    def put(self, key: str, value: bytes) -> None:
        self.put_many({key: value})

    def get_many(self, keys: list[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        if keys and (file := self._file):
            with contextlib.suppress(sqlite3.Error, OSError), self._reading(file) as database:
                for key in keys:
                    query = "SELECT value, checksum FROM results WHERE key = ?"
                    row = database.execute(query, [digest(_code_digest(), key)]).fetchone()
                    # SQLite doesn't notice a damaged value, and a damaged verdict could read "proved".
                    if row and isinstance(row[0], bytes) and row[1] == digest(key, row[0]):
                        found[key] = row[0]
        return found

    def put_many(self, values: Mapping[str, bytes]) -> None:
        if not self._file or not values:
            return
        now = time.time()
        rows = [(digest(_code_digest(), k), now, len(v), digest(k, v), v) for k, v in values.items()]
        with contextlib.suppress(sqlite3.Error, OSError), _open(self._file) as database:
            database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)", rows)
            if now < _TRIMMED.get(self._file, 0) + _TRIM_SECONDS:
                return
            _TRIMMED[self._file] = now
            database.execute(
                "DELETE FROM results WHERE key IN (SELECT key FROM"
                " (SELECT key, stored, SUM(size) OVER (ORDER BY stored DESC) AS total FROM results)"
                " WHERE stored < ? OR total > ?)",
                [now - _KEEP_SECONDS, _KEEP_BYTES],
            )


@contextlib.contextmanager
def _open(file: Path) -> Iterator[sqlite3.Connection]:
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(file, timeout=5)) as database, database:
            database.execute("PRAGMA synchronous = OFF")  # A checksum catches what a power cut damages.
            database.execute(
                "CREATE TABLE IF NOT EXISTS results"
                " (key TEXT PRIMARY KEY, stored REAL, size INTEGER, checksum TEXT, value BLOB)"
            )
            yield database
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            file.unlink(missing_ok=True)  # Delete the corrupt file, so that the next run starts a new one.
        raise
