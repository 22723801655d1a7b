"""Checks a node's `mem`, and fills in what it leaves out."""

from collections.abc import Mapping, Sequence
from typing import Any

from patsel.dag.model import EXTENSIONS, ORDERINGS, SCOPES, Memory
from patsel.dag.vocabulary import DagType, Mistake, Signature, Vocabulary, did_you_mean, unknown
from patsel.spelling import extension_of, respelled

_LOADS = ("ISD::LOAD", "ISD::ATOMIC_LOAD")
_STORES = ("ISD::STORE", "ISD::ATOMIC_STORE")
# Proofs cover only the orderings that LLVM's IR allows, so any other is replaced by a stronger one.
_STRONGER = {
    "ISD::ATOMIC_LOAD": {"release": "seq_cst", "acq_rel": "seq_cst"},
    "ISD::ATOMIC_STORE": {"acquire": "seq_cst", "acq_rel": "seq_cst"},
}


def merged_ordering(success: str, failure: str | None) -> str:
    """The weakest ordering that implies a compare-and-swap's success and failure orderings."""
    if failure == "acquire":
        return {"monotonic": "acquire", "release": "acq_rel"}.get(success, success)
    return failure if failure == "seq_cst" else success


def read_memory(
    mem: Mapping[str, Any], signature: Signature, types: Sequence[DagType], vocabulary: Vocabulary
) -> Memory:
    """The checked `mem`, with its defaults. `types` are those of the node's results and operands."""
    pointers = signature.positions("pointer")
    value = next((each for number, each in enumerate(types) if number not in pointers), None)
    if "type" in mem and mem["type"] not in vocabulary.types:
        raise Mistake(unknown("type", mem["type"], vocabulary.types))
    stored = vocabulary.types[mem["type"]] if "type" in mem else value
    if stored is None:
        raise Mistake("its `mem` needs a `type`")
    if not 0 <= mem["addrspace"] < 1 << 24:
        raise Mistake("`addrspace` must be between 0 and 16777215")
    align = mem.get("align", 1 << max(0, (stored.bits + 7) // 8 - 1).bit_length())
    if not 0 < align <= 1 << 32 or align & align - 1:
        raise Mistake("`align` must be a power of two, up to 2^32")
    atomic = signature.opcode.startswith("ISD::ATOMIC_")
    ordering = mem.get("ordering", "seq_cst" if atomic else "none")
    if ordering not in ORDERINGS:
        raise Mistake(unknown("ordering", ordering, ORDERINGS))
    if atomic and ordering == "none":
        raise Mistake("an atomic access needs an ordering other than `none`")
    if atomic:
        ordering = _STRONGER.get(signature.opcode, {"unordered": "monotonic"}).get(ordering, ordering)
    scope = mem.get("scope", "system")
    if scope not in SCOPES:
        raise Mistake(unknown("scope", scope, SCOPES))
    if "scope" in mem and ordering == "none":
        raise Mistake("`scope` is for an access with an `ordering`")
    extension = _extension(mem.get("ext"), signature.opcode, stored, value or stored)
    volatile, invariant = mem.get("volatile", False), mem.get("invariant", False)
    if invariant and (signature.opcode in _STORES or (atomic and signature.opcode not in _LOADS)):
        raise Mistake("`invariant` is for a load")
    return Memory(mem["addrspace"], align, stored.name, extension, ordering, volatile, scope, invariant)


def _extension(given: str | None, opcode: str, stored: DagType, value: DagType) -> str:
    resizes = stored != value and opcode in _LOADS + _STORES
    if resizes and not (
        stored.bits < value.bits and (stored.kind, stored.vector_length) == (value.kind, value.vector_length)
    ):
        raise Mistake(f"the type in memory ({stored.name}) must be {value.name}, or a narrower one like it")
    if given is None:
        return "anyext" if resizes else "none"
    if given not in EXTENSIONS[1:]:
        hint = did_you_mean(extension_of(given) or respelled(given, EXTENSIONS[1:]))
        raise Mistake(f"`ext` must be `zext`, `sext` or `anyext`, not `{given}`{hint}")
    if not resizes or opcode in _STORES:
        raise Mistake("`ext` is for a load whose `mem` has a narrower `type`")
    if given != "anyext" and value.kind != "int":
        raise Mistake(f"`{given}` is for integers")
    return given
