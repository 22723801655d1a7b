"""The generic branches, by opcode, and the leaves that stand for addresses."""

from dataclasses import replace

from patsel.semantics.call import NodeCall, NodeMeaning
from patsel.semantics.isd import compare
from patsel.semantics.values import BIT, LABEL, Value
from patsel.terms import TRUE, Term

_KINDS = "GlobalAddress GlobalTLSAddress ExternalSymbol BlockAddress ConstantPool JumpTable FrameIndex"
# A linker or a later pass gives each its value. These must still be selected:
SYMBOLS = frozenset(f"ISD::{name}" for name in _KINDS.split())
# And these are operands of an instruction already:
TARGET_SYMBOLS = frozenset(
    {"ISD::BasicBlock", "ISD::MCSymbol", *(f"ISD::Target{name}" for name in _KINDS.split())}
)
ADDRESSES = SYMBOLS | TARGET_SYMBOLS


def _branch(call: NodeCall, taken: Term, target: Value) -> list[Value]:
    # In a SelectionDAG, a branch on poison may go either way. It isn't undefined, as it is in IR.
    call.effects.branches.append((taken, call.context.frozen(target).zext(LABEL.bits)))
    return []


def _always(call: NodeCall) -> list[Value]:
    (target,) = call.args
    return _branch(call, TRUE, target)


def _if(call: NodeCall) -> list[Value]:
    test, target = call.args
    malformed = test.bits.ne(call.boolean(test.bits.bit(0), test.type))
    return _branch(call, call.context.frozen(test.poisoned(malformed)).bit(0), target)


def _if_compares(call: NodeCall) -> list[Value]:
    *compared, target = call.args
    (test,) = compare.NODES["SETCC"](replace(call, types=[BIT], args=compared))
    return _branch(call, call.context.frozen(test), target)


NODES: dict[str, NodeMeaning] = {"BR": _always, "BRIND": _always, "BRCOND": _if, "BR_CC": _if_compares}
