"""Tunes the C library's allocator, where it is glibc's."""

from contextlib import suppress


def keep_freed_memory() -> None:
    """Stops glibc from returning freed pages, which the next query or large buffer would fault in again."""
    import ctypes

    trim_threshold, mmap_threshold = -1, -3
    with suppress(OSError, AttributeError):
        libc = ctypes.CDLL("libc.so.6")
        libc.mallopt(trim_threshold, 256 << 20)
        libc.mallopt(mmap_threshold, 32 << 20)
