"""Size limits for a DAG's file. They are checked before parsing, which takes far more time and memory."""

import re

from patsel.dag.vocabulary import Mistake

MAX_BYTES = 250_000_000
MAX_NODES = 1_200_000
MAX_MARKS = 16_000_000  # The commas and opening brackets of JSON, or the lines of a log.
MAX_LINE = 1_000_000  # The characters of a node's line in LLVM's text.
MAX_OPERANDS = 4_000_000  # In LLVM's text, where an operand may be a whole node.


def check_limit(count: int, most: int, what: str, whole: str = "this DAG") -> None:
    if count > most:
        raise Mistake(f"{whole} is too large: the limit is {most:,} {what}")


def check_marks(data: bytes, whole: str = "this DAG") -> None:
    if len(data) > MAX_MARKS:
        check_limit(sum(map(data.count, b",[{")), MAX_MARKS, "commas and opening brackets", whole)


def check_json_size(data: bytes) -> None:
    check_limit(len(data), MAX_BYTES, "bytes")
    check_marks(data)
    if data.count(b'"op"') > MAX_NODES:
        check_limit(sum(1 for _ in re.finditer(rb'"op"[ \t\r\n]*:', data)), MAX_NODES, "nodes")
