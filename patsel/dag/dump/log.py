"""Finds the DAG in all that LLVM printed: a "Cannot select" error, a debug log, or nodes alone."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from patsel.dag.dump.lines import START, DumpNode, parse
from patsel.dag.limits import MAX_LINE, MAX_NODES, MAX_OPERANDS, check_limit
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError, Note, Span

_FAILURE = "Cannot select:"
_HEADING = re.compile(r"(?<!Selected) selection DAG: +(?:%bb\.|BB#)(\d+) +'(.*)'")
# A line with no processor is matched too, so that it is searched only once.
_MCPU = re.compile(r"Program arguments:(?:.*(?:-mcpu[= ]|-target-cpu )([\w.+-]+)|.*)")
_VERSION = re.compile(r"(?:libLLVM-|libLLVM\.so\.|\bllc-|clang version )(\d{1,3})\b")


class Log(NamedTuple):
    nodes: list[DumpNode]
    failed: bool  # A "Cannot select" error: the first node failed, and the others are below it.
    mcpu: str | None
    version: int | None  # LLVM's major version, if a stack dump gives it.


def is_log(text: str) -> bool:
    return _FAILURE in text or any(map(START.search, text.split("\n")))


def find(text: str, name: str, block: str | None) -> Log:
    """The nodes of the error, or of the chosen block. Raises `Mistake` if the DAG is too large."""
    texts = text.split("\n")

    def lines(first: int = 1, holding: str = "") -> Iterator[Span]:
        numbered = enumerate(islice(texts, first - 1, None), first)
        return (Span(name, number, 1, line) for number, line in numbered if holding in line)

    failure = next(lines(holding=_FAILURE), None)
    blocks = _blocks(lines(holding="selection DAG:"))
    failed = failure is not None and block is None and bool(START.search(failure.text))
    if failure and failed:
        nodes = _parsed(_node_lines(lines(failure.line)))
    elif blocks or block is not None:
        # In a log that ends in an error, the last block is the one that failed.
        heading = [*blocks.values()][-1] if failure and block is None else _choose(blocks, block, name)
        nodes = _parsed(_node_lines(lines(heading.line + 1)))
        if not nodes:
            raise InputError("no nodes follow this heading", heading)
    elif failure:
        raise _without_nodes(failure)
    else:
        nodes = _parsed(line for line in lines(holding=" = ") if START.search(line.text))
    mcpu, version = next(filter(None, _MCPU.findall(text)), None), _VERSION.search(text)
    return Log(nodes, failed, mcpu, int(version[1]) if version else None)


def _parsed(lines: Iterable[Span]) -> list[DumpNode]:
    taken = [*islice(lines, MAX_NODES + 1)]
    check_limit(len(taken), MAX_NODES, "nodes")
    check_limit(max((len(line.text) for line in taken), default=0), MAX_LINE, "characters in a node's line")
    check_limit(sum(line.text.count(", ") + 1 for line in taken), MAX_OPERANDS, "operands")
    return [*map(parse, taken)]


def _node_lines(lines: Iterator[Span]) -> Iterator[Span]:
    """Yields consecutive node lines, up to the first line that is neither a node nor blank."""
    begun = False
    for line in lines:
        if begun and _FAILURE in line.text:
            return
        if START.search(line.text):
            begun = True
            yield line
        elif line.text.strip(" ;>/#") and "SelectionDAG has" not in line.text:
            following = next(lines, line).text
            if begun and _FAILURE not in following and START.search(following):
                raise InputError("expected a node; was a line wrapped, or left out?", line)
            return


def _blocks(lines: Iterable[Span]) -> dict[str, Span]:
    """For each block, the heading of its last stage before selection."""
    blocks = {}
    for line in lines:
        if found := _HEADING.search(line.text):
            # Blocks without a name differ only by their numbers.
            blocks[f"{found[2].partition(':')[0]}:{found[1]}"] = line
    return blocks


def _choose(blocks: dict[str, Span], block: str | None, name: str) -> Span:
    if not blocks:
        raise InputError("--block is for a log of -debug-only=isel, and this has no blocks", Span(name, 1))
    chosen = [line for key, line in blocks.items() if block in (None, key, key.partition(":")[0])]
    if len(chosen) == 1:
        return chosen[0]
    listed = Note(f"the blocks are {', '.join([*blocks][:20])}{', ...' * (len(blocks) > 20)}")
    if chosen:
        message = f"this log has {len(chosen)} such blocks; pick one with --block"
        raise InputError(message, chosen[1], [listed])
    raise InputError(unknown("block", block or "", list(blocks)), Span(name, 1), [listed])


def _without_nodes(failure: Span) -> InputError:
    place = Span(failure.file, failure.line, failure.text.index(_FAILURE) + 1, failure.text)
    intrinsic = re.search(r"intrinsic %llvm\.([\w.]+)", failure.text)
    if intrinsic is None:
        return InputError("expected a node here, such as `t5: i32 = add t2, t4`", place)
    call = f"(int_{intrinsic[1].replace('.', '_')} i32:$a, ...)"
    notes = [Note(f"write the call with its operands, as in -e '{call}', or give a log of -debug-only=isel")]
    return InputError("for an intrinsic LLVM prints no operands, so there is no DAG to read", place, notes)
