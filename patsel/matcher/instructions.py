"""What the runtime needs to know of each instruction."""

from collections.abc import Mapping

from patsel.matcher.runtime.tables import InstructionInfo
from patsel.rules.model import Instruction
from patsel.semantics.selection import Peepholes

# Their operands fix their result's register class. Two `IMPLICIT_DEF`s or `COPY`s may differ in it.
_SUBREGISTER_COPIES = ("COPY_TO_REGCLASS", "EXTRACT_SUBREG", "INSERT_SUBREG", "REG_SEQUENCE")


class InstructionInfos(dict[str, InstructionInfo]):
    def __init__(self, instructions: Mapping[str, Instruction], peepholes: Peepholes | None) -> None:
        self._instructions = instructions
        self._peepholes = peepholes

    def __missing__(self, name: str) -> InstructionInfo:
        found, peepholes = self._instructions[name], self._peepholes
        accesses = found.may_load or found.may_store
        info = InstructionInfo(len(found.outputs), found.implicit_defs, found.implicit_uses, accesses)
        if peepholes:
            # A side effect that is no access may be a change of mode that no `Defs` lists.
            barrier = (found.has_side_effects and not accesses) or bool(
                peepholes.ambient & {*found.implicit_defs}
            )
            has_classes = name in _SUBREGISTER_COPIES or all(each.register_class for each in found.outputs)
            move = peepholes.moves.get(name)
            info = info._replace(
                pure=has_classes and not (barrier or accesses or found.is_convergent),
                barrier=barrier,
                copies=name in _SUBREGISTER_COPIES or move is not None,
                move=move,
                sources=peepholes.sources(found),
            )
        self[name] = info
        return info
