"""Reads a DAG in whichever notation it has: JSON, LLVM's IR, its text for a DAG, or a TableGen dag."""

import contextlib
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from patsel.dag.given import Input as Input
from patsel.dag.limits import MAX_BYTES, MAX_MARKS, check_limit
from patsel.dag.mode import changed_mode
from patsel.dag.model import ARG
from patsel.dag.text import decode, is_bitcode
from patsel.dag.vocabulary import Mistake, Vocabulary
from patsel.diagnostics import InputError, Note, Span
from patsel.gc_pause import paused_gc

if TYPE_CHECKING:
    from patsel.dag.dump.log import Log
    from patsel.dag.expr.read import ExpressionScope
    from patsel.dag.ir.target import IrTarget

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s++|\xc2\xa0)*+\{")
_TABLEGEN = re.compile(r"(?:\s++|//.*|/\*(?s:.*?)\*/)*+\(")
_IR = re.compile(r"^ *+(?:define\s|declare\s|target +(?:triple|datalayout)|source_filename|; ModuleID)", re.M)
_SPACES = "\t\v\f\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACES += "".join(map(chr, range(0x2000, 0x200B)))
RULES_OPTION = "give the rules with -p"
_FROM_SOURCE = Note("for a C function, give the IR that clang writes with `-O2 -S -emit-llvm`")
_MARKED_SINCE = 19  # A release build of LLVM 19 marks divergence with `# D:1`; one of LLVM 14 doesn't.


@dataclass(frozen=True)
class Expression:
    """A DAG as a TableGen dag, such as `(add i32:$x, 5)`."""

    text: str


def clean(text: str) -> str:
    """Removes colour codes and zero-width characters from pasted text, and normalizes white space."""
    # `replace` needs no memory for each match, as `re.sub` does.
    text = re.sub(r"\x1b\[[0-9;]*m", "", text).replace("\ufeff", "").replace("\u200b", "")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for space in _SPACES:
        text = text.replace(space, " ")
    return text


@paused_gc()
def read_input(
    data: bytes,
    name: str,
    vocabulary: Vocabulary,
    scope: Callable[[], "ExpressionScope"],
    processors: Collection[str],
    ir_target: Callable[[], "IrTarget"],
    *,
    is_expression: bool = False,
    block: str | None = None,
    uniform: Collection[str] = (),
    lenient: bool = False,
) -> Input:
    from patsel.dag.read import read_dag

    if not is_expression and (not data or data.isspace()):
        raise InputError("there is no DAG here: the input is empty", Span(name, 1))
    if data.startswith(b"\x7fELF"):
        raise InputError("this is an object file, and not a DAG", Span(name, 1), [_FROM_SOURCE])
    text = "" if not is_expression and (_JSON.match(data) or is_bitcode(data)) else _text(data, name)
    if not is_expression and (is_bitcode(data) or _is_ir(text)):
        from patsel.dag.ir.read import IrFile

        _refuse("--uniform is for a TableGen dag" if uniform else "", name)
        _refuse("--unknown-as-input is for LLVM's text of a DAG" if lenient else "", name)
        file = IrFile(data, name, ir_target(), vocabulary, processors, block)
        return file.read(block)
    if text and not is_expression:
        from patsel.dag.dump.log import find, is_log

        if is_log(text):
            _refuse("--uniform is for a TableGen dag" if uniform else "", name)
            with _located_in(name):
                log = find(text, name, block)
            return _from_llvm(log, name, vocabulary, processors, lenient)
    if text and not is_expression and not _TABLEGEN.match(text) and not text.lstrip().startswith(("[", "{")):
        message = "not valid JSON, LLVM IR, LLVM's text of a DAG or a TableGen dag"
        raise InputError(
            message, Span(name, 1), [Note(RULES_OPTION) if name.endswith(".td") else _FROM_SOURCE]
        )
    _refuse("--block and --unknown-as-input are for LLVM's text" if block or lenient else "", name)
    if is_expression or _TABLEGEN.match(text):
        from patsel.dag.expr.read import read_expression

        dag, warnings = read_expression(text, name, scope(), uniform)
        return Input(dag, None, warnings)
    _refuse("--uniform is for a TableGen dag" if uniform else "", name)
    return Input(read_dag(data, name, vocabulary))


def with_mode(given: Input, changes: Mapping[str, bool]) -> Input:
    """The input with these keys of its DAG's float mode changed."""
    return replace(given, dag=given.dag._replace(mode=changed_mode(given.dag.mode, changes)))


def check_size(size: int, name: str) -> None:
    """Raises `InputError` if a file of `size` bytes is over the limit."""
    with _located_in(name):
        check_limit(size, MAX_BYTES, "bytes")


@contextlib.contextmanager
def _located_in(name: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        raise InputError(str(mistake), Span(name, mistake.line)) from None


def _text(data: bytes, name: str) -> str:
    check_size(len(data), name)
    with _located_in(name):
        check_limit(max(map(data.count, b"\r\n")), MAX_MARKS, "lines")
        check_limit(sum(map(data.count, b'"\x1b')), MAX_MARKS, "quotation marks and colour codes")
        return clean(decode(data))


def _is_ir(text: str) -> bool:
    """A log may hold IR too, and the comments of IR may hold a log."""
    from patsel.dag.dump.log import is_log

    if not _IR.search(text) or _TABLEGEN.match(text):
        return False
    return not is_log(re.sub(r'"[^"\n]*"|;.*', "", text))


def _refuse(misuse: str, name: str) -> None:
    if misuse:
        raise InputError(f"{misuse}, which {name} isn't")


def _from_llvm(log: "Log", name: str, vocabulary: Vocabulary, known: Collection[str], lenient: bool) -> Input:
    from patsel.dag.dump.read import read_dump

    dag, warnings = read_dump(log, vocabulary, lenient)
    if (log.version or _MARKED_SINCE) < _MARKED_SINCE and all(node.divergent is None for node in log.nodes):
        nodes = (node._replace(divergent=node.opcode == ARG) for node in dag.nodes)
        dag = dag._replace(nodes=tuple(nodes))
        advice = f"LLVM {log.version} says which aren't with -dag-dump-verbose"
        warnings.append(
            Note(f"every input is read as divergent; {advice}", Span(name, log.nodes[0].span.line))
        )
    if log.mcpu is None or log.mcpu in known:
        return Input(dag, log.mcpu, warnings)
    unlisted = Note(f"ignoring the stack dump's processor `{log.mcpu}`, which these rules don't have")
    return Input(dag, None, [*warnings, unlisted])
