"""Finds the DAG in all that LLVM printed: a "Cannot select" error, a debug log, or nodes alone."""

import re
from itertools import pairwise
from typing import NamedTuple

from patsel.dag import dump_lines
from patsel.dag.dump_lines import Printed
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError, Note, Span

_FAILURE = "Cannot select:"
_HEADING = re.compile(r"(\w[\w/ -]*) selection DAG: +(?:%bb\.|BB#)(\d+) +'(.*)'")
_MCPU = re.compile(r"Program arguments:.*(?:-mcpu[= ]|-target-cpu )([\w.+-]+)")
_VERSION = re.compile(r"(?:libLLVM-|libLLVM\.so\.|\bllc-|clang version )(\d{1,3})\b")


class Log(NamedTuple):
    nodes: list[Printed]
    failed: bool  # If so, the first node couldn't be selected, and only its operands are shown.
    mcpu: str | None
    version: int | None  # LLVM's, if a stack dump tells.


def is_log(text: str) -> bool:
    return _FAILURE in text or any(map(dump_lines.START.search, text.split("\n")))


def find(text: str, name: str, block: str | None) -> Log:
    lines = [Span(name, number, 1, line) for number, line in enumerate(text.split("\n"), 1)]
    failure = next((line for line in lines if _FAILURE in line.text), None)
    blocks = _blocks(lines)
    failed = failure is not None and block is None and bool(dump_lines.START.search(failure.text))
    if failure and failed:
        nodes = _run(lines[failure.line - 1 :])
    elif blocks or block is not None:
        # A log that ends in an error ends with the block that has it.
        heading = [*blocks.values()][-1] if failure and block is None else _choose(blocks, block, name)
        nodes = _run(lines[heading.line :])
        if not nodes:
            raise InputError("no nodes follow this heading", heading)
    elif failure:
        raise _without_nodes(failure)
    else:
        nodes = [node for line in lines if (node := dump_lines.parse(line))]
    mcpu, version = _MCPU.search(text), _VERSION.search(text)
    return Log(nodes, failed, mcpu[1] if mcpu else None, int(version[1]) if version else None)


def _run(lines: list[Span]) -> list[Printed]:
    """The nodes up to the first line that is something else."""
    nodes: list[Printed] = []
    for line, following in pairwise([*lines, Span("", 0)]):
        if nodes and _FAILURE in line.text:
            break
        if node := dump_lines.parse(line):
            nodes.append(node)
        elif line.text.strip(" ;>/#") and "SelectionDAG has" not in line.text:
            if nodes and _FAILURE not in following.text and dump_lines.START.search(following.text):
                raise InputError("expected a node; was a line wrapped, or left out?", line)
            break
    return nodes


def _blocks(lines: list[Span]) -> dict[str, Span]:
    """For each block, the heading of its last stage before selection."""
    blocks = {}
    for line in lines:
        if "selection DAG:" in line.text and (found := _HEADING.search(line.text)) and found[1] != "Selected":
            # Blocks without a name differ only by their numbers.
            blocks[f"{found[3].partition(':')[0]}:{found[2]}"] = line
    return blocks


def _choose(blocks: dict[str, Span], block: str | None, name: str) -> Span:
    if not blocks:
        raise InputError("--block is for a log of -debug-only=isel, and this has no blocks", Span(name, 1))
    chosen = [line for key, line in blocks.items() if block in (None, key, key.partition(":")[0])]
    if len(chosen) == 1:
        return chosen[0]
    listed = Note(f"the blocks are {', '.join([*blocks][:20])}{', ...' * (len(blocks) > 20)}")
    if chosen:
        raise InputError(
            f"this log has {len(chosen)} such blocks; pick one with --block", chosen[1], [listed]
        )
    raise InputError(unknown("block", block or "", list(blocks)), Span(name, 1), [listed])


def _without_nodes(failure: Span) -> InputError:
    place = Span(failure.file, failure.line, failure.text.index(_FAILURE) + 1, failure.text)
    intrinsic = re.search(r"intrinsic %llvm\.([\w.]+)", failure.text)
    if intrinsic is None:
        return InputError("expected a node here, such as `t5: i32 = add t2, t4`", place)
    call = f"(int_{intrinsic[1].replace('.', '_')} i32:$a, ...)"
    notes = [Note(f"write the call with its operands, as in -e '{call}', or give a log of -debug-only=isel")]
    return InputError("for an intrinsic LLVM prints no operands, so there is no DAG to read", place, notes)
