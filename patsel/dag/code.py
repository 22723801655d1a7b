"""Selected instructions."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from patsel.dag.model import Memory

# An immediate, "$id" for an `arg`, "%N" for an earlier def, or a record's name.
CodeOperand: TypeAlias = int | str
_AT_ONCE = 1000  # Instructions to encode. So few stay in the processor's cache.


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
        frames: dict[object, tuple[str, str, str]] = {}  # The text that doesn't name defs, operands or nodes.
        parts = []
        # This is `json.dumps(each.to_json())` for each, at a fraction of the cost.
        for start in range(0, len(self.instructions), _AT_ONCE):
            batch, lines = self.instructions[start : start + _AT_ONCE], []
            opcodes, defs, operands, _, rules, covers, *others = zip(*batch, strict=True)
            keys = zip(opcodes, rules, *others, strict=True)
            for each, key, a, b, c in zip(batch, keys, *map(_items, (defs, operands, covers)), strict=True):
                head, middle, end = frames.get(key) or frames.setdefault(key, _frame(each))
                lines.append(f'{head}{a}], "operands": [{b}{middle}{c}{end}')
            parts += [",", ",".join(lines)]
        roots = f'],\n "roots": {json.dumps(self.roots)}}}\n'
        return "".join(['{"version": 1,\n "instructions": [', *parts[1:], roots])


def _frame(instruction: Instruction) -> tuple[str, str, str]:
    """An instruction's line up to its defs, between its operands and its covers, and after those."""
    rest = "".join(f', "{key}": {json.dumps(value)}' for key, value in [*instruction.to_json().items()][5:])
    opcode, rule = json.dumps(instruction.opcode), json.dumps(instruction.rule_name)
    return f'\n  {{"opcode": {opcode}, "defs": [', f'], "rule": {rule}, "covers": [', f"]{rest}}}"


def _items(lists: Sequence[Sequence[CodeOperand]]) -> list[str]:
    """The JSON of each list, without its brackets. One call encodes all: no string has a raw control code."""
    text = json.dumps(lists, separators=("\n", ":"), check_circular=False)
    return text[2:-2].replace("]\n[", "\t").replace("\n", ", ").split("\t")
