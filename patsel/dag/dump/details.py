"""What LLVM prints beside a node's name: a constant's value, or a memory operand."""

import math
import re
from fractions import Fraction
from typing import Any

from patsel.dag.memory import merged_ordering
from patsel.dag.model import ORDERINGS, SCOPES
from patsel.dag.vocabulary import Mistake

_SIGNIFICANT_BITS = {"f32": 24, "f64": 53}
_ORDERING = "|".join(ORDERINGS)
_INFINITY = {"f32": 0xFF << 23, "f64": 0x7FF << 52}


def integer(details: str) -> str:
    if found := re.fullmatch(r"<(-?\d{1,60})>", details):
        return found[1]
    raise Mistake(f"expected an integer, such as `<5>`, not `{details}`")


def real(details: str, type: str) -> tuple[float | str, bool]:
    """A float constant's value or bits, and whether the printed text is known to be inexact."""
    if found := re.fullmatch(r"<APFloat\((\d{1,60})\)>", details):
        return hex(int(found[1])), False
    found = re.fullmatch(r"<(-?)(inf|nan|\d{1,40}(?:\.\d{0,40})?(?:e[-+]?\d{1,3})?)>", details.lower())
    if found is None or type not in _INFINITY:
        raise Mistake(f"expected a float, such as `<1.000000e+00>`, not `{details}`")
    if found[2] in ("inf", "nan"):
        quiet = (found[2] == "nan") << _SIGNIFICANT_BITS[type] - 2
        return hex(bool(found[1]) << int(type[1:]) - 1 | _INFINITY[type] | quiet), bool(quiet)
    value = float(found[1] + found[2])
    if math.isinf(value):
        raise Mistake(f"{found[2]} doesn't fit in {type}")
    fits = math.ldexp(math.frexp(value)[0], _SIGNIFICANT_BITS[type]).is_integer()
    return value, not fits or Fraction(found[2]) != abs(value)


def memory(details: str) -> tuple[dict[str, Any], int]:
    """A node's `mem`, and the size of the access in bits, which is 0 if it isn't printed."""
    # Drop IR names and quoted strings, which could contain the keywords searched for below.
    text = re.sub(r"\"[^\"]*\"|[%@!][\w.$-]*", "", details)
    if not re.match(r"<\(.*\b(load|store)\b", text):
        raise Mistake(f"expected a memory operand, such as `<(load (s32) from %ir.p)>`, not `{details}`")
    if indexed := re.search(r"<(pre|post)-(inc|dec)>", text):
        raise Mistake(f"an indexed access ({indexed[0]}) can't be represented")
    size = re.search(r"\((?:<(\d{1,6}) x )?[sif](\d{1,6})>?\)", text)
    in_bytes = re.search(r"[a-z)] (\d{1,6})(?: from| into| on|[,)])", text.partition(",")[0] + ",")
    bits = int(size[1] or 1) * int(size[2]) if size else 8 * int(in_bytes[1]) if in_bytes else 0
    space = re.search(r", addrspace (\d{1,12})", text)
    mem: dict[str, Any] = {"addrspace": int(space[1]) if space else 0, "volatile": "(volatile " in text}
    if re.match(r'<\((?>[a-z" -]*?(invariant|"amdgpu-noclobber") )[a-z" -]*?load (?!store)', details):
        mem["invariant"] = True
    if align := re.search(r", align (\d{1,12})", text):
        mem["align"] = int(align[1])
    if ordering := re.search(rf" ({_ORDERING}) (?:({_ORDERING}) )?", text):
        mem["ordering"] = merged_ordering(ordering[1], ordering[2])
        # An unknown scope becomes `system`, the widest. Dropping `-one-as` only strengthens a scope.
        scope = re.match(r'<\([a-z" -]* syncscope\("(\w+)(?:-one-as)?"\)', details)
        if scope and scope[1] in SCOPES:
            mem["scope"] = scope[1]
    if resized := re.search(r", (?:(anyext|sext|zext) from|trunc to) (\w+)", text):
        mem |= {"type": resized[2]} | ({"ext": resized[1]} if resized[1] else {})
    return mem, bits
