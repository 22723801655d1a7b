"""Hints for a name that isn't defined: a typo, or a name as LLVM's C++ or its IR spells it."""

import contextlib
from collections.abc import Iterable, Sequence

from patsel.diagnostics import InputError, Note
from patsel.spelling import closest, respelled
from patsel.tablegen.session import Session
from patsel.tablegen.values import EvalError, Unresolved

_MOST_TOKENS = 40
_OPERATOR_NAMES = {"ISD::LOAD": "load", "ISD::STORE": "store"}  # Patterns use these, not `ld` and `st`.


def suggest(name: str, known: Iterable[str]) -> list[Note]:
    alike = [
        each for each in known if abs(len(each) - len(name)) < 3 and each[:1].lower() == name[:1].lower()
    ]
    return did_you_mean(closest(name, alike[:5000]))


def did_you_mean(name: str | None) -> list[Note]:
    return [Note(f"did you mean '{name}'?")] if name else []


def record_for(name: str, session: Session) -> str | None:
    """The record that C++ or a dump calls by this name, such as `zext` for `ISD::ZERO_EXTEND`."""
    opcodes = {opcode: each for opcode, each in _OPERATOR_NAMES.items() if each in session.by_name}
    for record in session.derived("SDNode"):
        with contextlib.suppress(InputError, EvalError, Unresolved):
            if record.has("Opcode") and isinstance(opcode := record.get("Opcode"), str):
                opcodes.setdefault(opcode, record.name)
    return respelled(name, session.by_name, opcodes)


def foreign_name(tokens: Sequence[str], position: int) -> tuple[int, str] | None:
    """The start and the text of the `A::b` that this token is in, or of the `llvm.a.b` that it starts."""
    if tokens[position : position + 2] == ["llvm", "."]:
        return position, _joined(tokens, position, ["."])
    for start in range(max(0, position - _MOST_TOKENS), position + 1):
        name = _joined(tokens, start, [":", ":"]) if tokens[start].isidentifier() else ""
        if "::" in name and position <= start + 3 * name.count("::"):
            return start, name
    return None


def _joined(tokens: Sequence[str], start: int, separator: list[str]) -> str:
    end = start + 1
    while end < start + _MOST_TOKENS and tokens[end : (after := end + len(separator))] == separator:
        if not tokens[after].replace("_", "").isalnum():
            break
        end = after + 1
    return "".join(tokens[start:end])
