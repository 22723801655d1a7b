"""Mimics llvm-tblgen's early `!listremove`: given two lists of known length, it removes only constants."""

from typing import Any

from patsel.tablegen import aggregates
from patsel.tablegen.expr import Expr
from patsel.tablegen.parse.signatures import LISTCONCAT


def surviving_indices(items: Expr, unwanted: Expr) -> tuple[int, ...] | None:
    """Return the indices of the items that stay, or None if the removal can wait until evaluation."""
    left, right = _comparables(items), _comparables(unwanted)
    if left is None or right is None or items.op == unwanted.op == "const":
        return None
    keys = set(right) - {None}
    return tuple([index for index, key in enumerate(left) if key not in keys])


def _comparables(items: Expr) -> list[Any] | None:
    """Return each element's `!eq` key (None if not constant), or None if the list's length is unknown."""
    match items.op:
        case "const" if type(items.detail) is tuple:
            return [aggregates.comparable(value) for value in items.detail]
        case "list":
            return [aggregates.comparable(each.detail) if each.op == "const" else None for each in items.args]
        case "var" if items.detail[0].value:
            return _comparables(items.detail[0].value)
        case "lift":
            return _comparables(items.args[0])
        case "call" if items.detail is LISTCONCAT:
            parts = [part for each in items.args if (part := _comparables(each)) is not None]
            return [key for part in parts for key in part] if len(parts) == len(items.args) else None
        case "foreach" if items.args[0].op == "const" and items.args[1].op not in ("if", "cond"):
            # The `!foreach` wasn't folded, so its elements aren't constant.
            source = _comparables(items.args[0])
            return source and [None] * len(source)
    return None
