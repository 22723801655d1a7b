"""An indexed store's meaning adds its offset. That holds unless the back end picks a decrementing mode."""

from patsel.rules.model import Entry, RuleSet
from patsel.rules.walk import subtrees
from patsel.semantics.backend import Backend

_DECREMENTS = {"getPreIndexedAddressParts": "PRE_DEC", "getPostIndexedAddressParts": "POST_DEC"}


def has_indexed_store(rules: RuleSet, entry: Entry) -> bool:
    operators = (rules.operators.get(tree.op) for tree in subtrees(entry.source) if len(tree.operands) == 3)
    return any(each and each.opcode == "ISD::STORE" for each in operators)


def decrementing(backend: Backend) -> str:
    """The function that may give an access such a mode, or "". Back ends differ on its offset's sign."""
    return next((name for name, mode in _DECREMENTS.items() if backend.mentions(name, mode)), "")
