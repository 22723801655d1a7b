"""The subjects of `benchmarks.fuzz`. Each gives a function that reads one input, and the seed inputs."""

from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Subject = tuple[Callable[[bytes], object], list[bytes]]


def contents(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]
