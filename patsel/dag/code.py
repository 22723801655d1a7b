"""Selected instructions."""

import json
from collections.abc import Sequence
from json.encoder import encode_basestring_ascii
from typing import Any, NamedTuple, TypeAlias

from patsel.dag.model import Memory

# An immediate, "$id" for an `arg`, "%N" for an earlier def, or a record's name.
CodeOperand: TypeAlias = int | str


class Instruction(NamedTuple):
    opcode: str
    defs: tuple[str, ...]
    operands: tuple[CodeOperand, ...]
    rule: int  # An index into `RuleSet.rules`. For a COPY, the rule that needs the copy.
    rule_name: str
    covers: tuple[str, ...]  # The ids of the nodes that the rule matched, its root first.
    implicit_defs: tuple[str, ...] = ()
    implicit_uses: tuple[str, ...] = ()
    mem: Memory | None = None  # The memory operand, if the instruction accesses memory.

    def to_json(self) -> dict[str, Any]:
        implicit = {"implicit_defs": self.implicit_defs, "implicit_uses": self.implicit_uses}
        return {
            "opcode": self.opcode,
            "defs": list(self.defs),
            "operands": list(self.operands),
            "rule": self.rule_name,
            "covers": list(self.covers),
            **{key: list(registers) for key, registers in implicit.items() if registers},
            **({"mem": self.mem.to_json()} if self.mem else {}),
        }


class Code(NamedTuple):
    instructions: list[Instruction]  # In an order that can be run.
    roots: dict[str, CodeOperand]
    rules: frozenset[int]  # Every rule that was selected, including those that emit no instruction.
    # For each instruction that repeats an earlier one: how many instructions precede its place, the id of
    # its match's root, and the earlier one's defs. `--check` takes these as hints.
    repeats: Sequence[tuple[int, str, tuple[str, ...]]] = ()

    def to_json(self) -> dict[str, Any]:
        instructions = [instruction.to_json() for instruction in self.instructions]
        return {"version": 1, "instructions": instructions, "roots": dict(self.roots)}

    def json_text(self) -> str:
        """The JSON, with one instruction on each line. Generated programs print exactly this."""
        quote, ends, comma = encode_basestring_ascii, dict[object, str](), ""
        lines = ['{"version": 1,\n "instructions": [']
        # This is `json.dumps(each.to_json())`, at a quarter of the cost.
        for each in self.instructions:
            opcode, defs, operands, _, rule, covers, implicit_defs, implicit_uses, mem = each
            if (end := ends.get(key := (implicit_defs, implicit_uses, mem))) is None:
                rest = [*each.to_json().items()][5:]
                end = ends[key] = "".join(f', "{name}": {json.dumps(value)}' for name, value in rest)
            spelled = ", ".join([quote(one) if isinstance(one, str) else str(one) for one in operands])
            names = f'"rule": {quote(rule)}, "covers": [{", ".join(map(quote, covers))}]'
            lines.append(
                f'{comma}\n  {{"opcode": {quote(opcode)}, "defs": [{", ".join(map(quote, defs))}], '
                f'"operands": [{spelled}], {names}{end}}}'
            )
            comma = ","
        return "".join([*lines, f'],\n "roots": {json.dumps(self.roots)}}}\n'])
