"""Writes SelectionDAG's generic loads, stores and atomics as LLVM IR."""

from collections.abc import Sequence
from dataclasses import dataclass

from patsel.rules.model import ValueType
from patsel.semantics.ir import IrBody, IrDialect, IrNode, IrValue, Unspellable, type_of
from patsel.semantics.isd.memory import FLOAT_UPDATES, UPDATES

_UPDATES = {
    f"ATOMIC_LOAD_{name}": name.lower() for name in (*UPDATES, *FLOAT_UPDATES) if name not in ("SWAP", "CLR")
} | {"ATOMIC_SWAP": "xchg"}
_LOADS = ("LOAD", "ATOMIC_LOAD")
STORES = ("STORE", "ATOMIC_STORE")
OPCODES = frozenset(f"ISD::{name}" for name in (*_LOADS, *STORES, *_UPDATES, "ATOMIC_CMP_SWAP"))


@dataclass(frozen=True)
class IrAccess:
    pointer: IrValue
    type: ValueType  # In memory.
    extension: str
    alignment: int
    ordering: str  # One of `ORDERINGS`.
    volatile: bool


def emit(body: IrBody, dialect: IrDialect, node: IrNode, access: IrAccess) -> IrValue:
    """Adds the access to `body`. `node.args` are the node's operands other than the address."""
    name, stored = node.opcode.removeprefix("ISD::"), type_of(access.type)
    volatile, align = "volatile " * access.volatile, f", align {access.alignment}"
    data = [body.cast("trunc", arg, stored) for arg in node.args]
    if name == "LOAD":
        loaded = body.emit(stored, f"load {volatile}{stored}, {access.pointer}{align}")
        return _widened(body, node, access, loaded)
    if name == "STORE":
        return body.emit("void", f"store {volatile}{data[0]}, {access.pointer}{align}")
    bits = access.type.bits
    if bits < 8 or bits & (bits - 1):
        raise Unspellable(f"IR has no atomic access of {access.type.name}")
    # Only the float updates take vectors, and a compare-and-swap takes only integers.
    takes_vectors = name.startswith("ATOMIC_LOAD_F")
    as_integer = name == "ATOMIC_CMP_SWAP" or (access.type.vector_length and not takes_vectors)
    moved = f"i{bits}" if as_integer else stored
    data = [body.cast("bitcast", each, moved) for each in data]
    banned = {"ATOMIC_LOAD": ("release", "acq_rel"), "ATOMIC_STORE": ("acquire", "acq_rel")}
    order = f" {dialect.scope}".rstrip() + f" {_ordering(body, access, banned.get(name, ('unordered',)))}"
    promises = "".join(f", {promise}" for promise in dialect.promises)
    if name == "ATOMIC_STORE":
        return body.emit("void", f"store atomic {volatile}{data[0]}, {access.pointer}{order}{align}")
    if name == "ATOMIC_LOAD":
        old = body.emit(moved, f"load atomic {volatile}{moved}, {access.pointer}{order}{align}")
    elif name == "ATOMIC_CMP_SWAP":
        text = f"cmpxchg {volatile}{access.pointer}, {data[0]}, {data[1]}{order} monotonic{align}{promises}"
        old = body.emit(moved, f"extractvalue {body.emit(f'{{ {moved}, i1 }}', text)}, 0")
    else:
        text = f"atomicrmw {volatile}{_UPDATES[name]} {access.pointer}, {data[0]}{order}{align}{promises}"
        old = body.emit(moved, text)
    return _widened(body, node, access, body.cast("bitcast", old, stored))


def _ordering(body: IrBody, access: IrAccess, banned: Sequence[str]) -> str:
    if access.ordering in banned and access.ordering != "unordered":
        body.note(f"IR has no such access that is `{access.ordering}`, so this one is `monotonic`.")
    return "monotonic" if access.ordering in ("none", *banned) else access.ordering


def _widened(body: IrBody, node: IrNode, access: IrAccess, value: IrValue) -> IrValue:
    if value.type != node.type and access.extension not in ("sext", "zext"):
        body.note("IR has no load that leaves the upper bits free. A `zext` stands for them.")
    return body.cast("sext" if access.extension == "sext" else "zext", value, node.type)
