"""Reads a DAG from JSON."""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, cast

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from patsel.dag.build import DagChecker, ListedNode
from patsel.dag.json_keys import has_all_keys, refuse_repeated_keys
from patsel.dag.limits import check_json_size
from patsel.dag.model import Dag, FloatMode
from patsel.dag.text import decode_json
from patsel.dag.vocabulary import Mistake, Vocabulary, unknown
from patsel.diagnostics import InputError, Span

_ABSENT: Any = None  # msgspec doesn't check a default, so a `null` in the file is still refused.


class _LeftOut(tuple[Any, ...]):
    """A default that no `[]` in a file is, so that an object is encoded with just the keys that it had."""


_EMPTY: Any = _LeftOut()


class _Object(Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    pass


class _Mem(_Object, frozen=True, gc=False):
    addrspace: int
    align: int = _ABSENT
    type: str = _ABSENT
    ext: str = _ABSENT
    ordering: str = _ABSENT
    scope: str = _ABSENT
    volatile: bool = _ABSENT
    invariant: bool = _ABSENT

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return (item for item in asdict(self).items() if item[1] is not _ABSENT)


class _JsonNode(_Object, frozen=True, gc=False):
    """The JSON schema of a node. It serves as a `ListedNode`."""

    id: str
    op: str
    type: str | tuple[str, ...] = _EMPTY
    operands: tuple[str, ...] = _EMPTY
    value: int | float | str = _ABSENT
    divergent: bool = _ABSENT
    flags: tuple[str, ...] = _EMPTY
    mem: _Mem = _ABSENT
    chain: tuple[str, ...] = _ABSENT


class _Mode(_Object, frozen=True):
    flush_f32: bool = _ABSENT
    flush_f64_f16: bool = _ABSENT
    ieee: bool = _ABSENT
    dx10_clamp: bool = _ABSENT


class _File(_Object, frozen=True):
    nodes: list[Any]
    roots: tuple[str, ...] = _EMPTY
    root_names: tuple[str, ...] = _EMPTY
    mode: _Mode = _ABSENT
    void: bool = _ABSENT

    def build(self, checker: DagChecker, batches: Iterable[list[_JsonNode]]) -> Dag:
        dag = checker.build(cast(Iterable[list[ListedNode]], batches), self.roots, self.root_names, self.void)
        return dag._replace(mode=FloatMode(**msgspec.to_builtins(self.mode or {})))


class _RawFile(_File, frozen=True):
    nodes: list[msgspec.Raw]


_Shape = TypeVar("_Shape", _File, _JsonNode)
_BATCH = 1000


def read_dag(data: bytes, name: str, vocabulary: Vocabulary) -> Dag:
    """The DAG in a JSON file. `name` is the file's name, for error messages."""
    try:
        check_json_size(data)
        text = decode_json(data)
    except Mistake as mistake:
        raise InputError(str(mistake), Span(name, mistake.line)) from None
    with contextlib.suppress(Mistake, msgspec.DecodeError, RecursionError):
        return _read_in_batches(text, vocabulary)
    try:
        file = _shaped(parse_json(text), _File)
        nodes = [*itertools.starmap(_shaped_node, enumerate(file.nodes))]
        file.nodes.clear()
        return file.build(DagChecker(vocabulary), [nodes])
    except Mistake as mistake:
        if mistake.offset is not None:
            raise InputError(str(mistake), span_at(name, text, mistake.offset)) from None
        ids = re.finditer(r'"id"\s*:\s*', text)
        found = None if mistake.node is None else next(itertools.islice(ids, mistake.node, None), None)
        raise InputError(str(mistake), span_at(name, text, found.end()) if found else Span(name, 1)) from None
    except (msgspec.DecodeError, RecursionError) as error:
        message, _, byte = str(error).removeprefix("JSON is malformed: ").partition(" (byte ")
        offset = len(text.encode()[: int(byte[:-1])].decode(errors="ignore")) if byte else len(text.rstrip())
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else message
        span = span_at(name, text, offset)
        raise InputError(f"not valid JSON: {cause[:1].lower()}{cause[1:]}", span) from None


def parse_json(text: str) -> object:
    """Raises `Mistake` for a key that is given twice."""
    value = msgspec.json.decode(text)
    if not has_all_keys(text, _colons(value)):
        refuse_repeated_keys(text)
    return value


def _colons(value: object) -> int:
    return msgspec.json.encode(value).count(b":")


def _read_in_batches(text: str, vocabulary: Vocabulary) -> Dag:
    """Holds only a few nodes as JSON at a time. It fails if a node names one that is listed much later."""
    file, checker = msgspec.json.decode(text, type=_RawFile), DagChecker(vocabulary)
    decode, nodes = msgspec.json.Decoder(list[_JsonNode]).decode, file.nodes
    colons = [_colons(replace(file, nodes=[]))]

    def batches() -> Iterator[list[_JsonNode]]:
        for at in range(0, len(nodes), _BATCH):
            batch = decode(b"[%b]" % b",".join(nodes[at : at + _BATCH]))
            colons.append(_colons(batch))
            yield batch

    dag = file.build(checker, batches())
    if not has_all_keys(text, sum(colons)):
        raise Mistake("a key may be given twice")
    if len(dag.nodes) > _BATCH and ":" in "".join(checker.firsts):
        raise Mistake("an id may have been taken for a later result of another node")
    return dag


def _shaped(value: object, shape: type[_Shape]) -> _Shape:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        message = str(error)
    if key := re.fullmatch(r"(?s)Object contains unknown field `(.*?)`(?: - at `\$\.(mem|mode)`)?", message):
        inner: dict[str, type[Struct]] = {"mem": _Mem, "mode": _Mode}
        raise Mistake(unknown("key", key[1], inner.get(key[2], shape).__struct_fields__))
    message = message.replace("Object missing required field", "missing key").replace(" - at `$.", " in `")
    raise Mistake(message[0].lower() + message[1:])


def check_node(node: object) -> None:
    """Raises `Mistake` unless the node has the keys and the kinds of values that the JSON allows."""
    _shaped(node, _JsonNode)


def _shaped_node(index: int, node: object) -> _JsonNode:
    try:
        return _shaped(node, _JsonNode)
    except Mistake as mistake:
        if not isinstance(node, dict) or "id" not in node:
            raise Mistake(f"node number {index + 1}: {mistake}") from None
        named = Mistake(f"node `{node['id']}`: {mistake}")
        named.node = index
        raise named from None


def span_at(name: str, text: str, offset: int) -> Span:
    start = text.rfind("\n", 0, offset) + 1
    line = text[start : offset + 400].partition("\n")[0]
    return Span(name, text.count("\n", 0, offset) + 1, offset - start + 1, line)
