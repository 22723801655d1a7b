"""Finds the known name that a user meant: one with a typo, or one as LLVM's C++ or its dumps spell it."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches

# The names of LLVM's C++ and IR that differ from ours by more than case and underscores, by `_key`.
RESPELLED = {
    "notatomic": "none",
    "relaxed": "monotonic",
    "acquirerelease": "acq_rel",
    "sequentiallyconsistent": "seq_cst",
    "nosignedwrap": "nsw",
    "nounsignedwrap": "nuw",
    "nonneg": "nneg",
    "nonans": "nnan",
    "noinfs": "ninf",
    "nosignedzeros": "nsz",
    "allowreciprocal": "arcp",
    "allowcontract": "contract",
    "approximatefuncs": "afn",
    "allowreassociation": "reassoc",
    "lshr": "srl",
    "ashr": "sra",
    "other": "OtherVT",
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
}
EXTENDING_LOADS = {"zextload": "zext", "sextload": "sext", "extload": "anyext"}
_IR_INTRINSIC = re.compile(r"[@%]?llvm\.(.*)")
_OVERLOAD = re.compile(r"\.(?:v\d+)?(?:i|b?f|p)\d+$")
_LONGEST = 200
_MOST_COMPARED = 20_000


def meant(name: str, known: Collection[str], opcodes: Mapping[str, str] = {}) -> str | None:
    """The known name that `name` is another spelling of, or else one that is a typo away."""
    if found := respelled(name, known, opcodes):
        return found
    # Such a name was copied, so a similar one is another thing.
    if "::" in name or _IR_INTRINSIC.match(name) or len(known) > _MOST_COMPARED:
        return None
    return closest(name, known)


def closest(name: str, known: Collection[str]) -> str | None:
    folded = {each.lower(): each for each in known}
    close = get_close_matches(name[:_LONGEST].lower(), folded, 1, 0.6 if len(name) < 5 else 0.75)
    return folded[close[0]] if close else None


def respelled(name: str, known: Collection[str], opcodes: Mapping[str, str] = {}) -> str | None:
    """The known name for `ISD::ADD`, `MVT::i32`, `zero_extend` and their kin. `opcodes` maps to nodes."""
    if len(name) > _LONGEST:
        return None
    wanted = [*_keys(name)]
    by_opcode = {_key(opcode): node for opcode, node in opcodes.items()}
    if "ISD::" in name and wanted[0] in by_opcode:
        return by_opcode[wanted[0]]
    bare = name.rpartition("::")[2].strip()
    if bare != name and bare in known and wanted[0] == _key(bare):  # A table may know more than it lists.
        return bare
    table = {
        **{key: each for key, each in RESPELLED.items() if each in known},
        # A dump of an older LLVM prints a target's node without its namespace.
        **{_key(opcode.rpartition("::")[2]): node for opcode, node in opcodes.items()},
        **by_opcode,
        **{_key(each): each for each in known},
    }
    return next((table[key] for key in wanted if key in table), None)


def extension_of(name: str) -> str | None:
    """The `ext` of a load such as `ISD::ZEXTLOAD`."""
    return EXTENDING_LOADS.get(_key(name))


def _keys(name: str) -> Iterator[str]:
    """The name's key. For an intrinsic of IR, then those without each type of its overload."""
    yield _key(name)
    while _IR_INTRINSIC.match(name) and (overload := _OVERLOAD.search(name)):
        yield _key(name := name[: overload.start()])


def _key(name: str) -> str:
    """What all spellings of a name share. Only a target's ISD and `Intrinsic` tell their names apart."""
    scopes, _, bare = name.strip().rpartition("::")
    scope = scopes.rpartition("::")[2]
    if intrinsic := _IR_INTRINSIC.match(bare):
        bare = f"int{intrinsic[1]}"
    elif scope == "Intrinsic":
        bare = f"int{bare}"
    elif scope.endswith("ISD") and scope != "ISD":
        bare = scope + bare
    return bare.replace("_", "").replace(".", "").lower()
