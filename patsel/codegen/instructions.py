"""The tables of a generated matcher's instructions, with names for the rows that many of them share."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from patsel.codegen.text import Identifiers, hashed
from patsel.matcher import Matcher
from patsel.matcher.runtime.tables import InstructionInfo
from patsel.rules.model import Instruction

Spellings: TypeAlias = Mapping[str, Mapping[str, str]]  # `AsmString`s by instruction and processor.


class OperandInfo(NamedTuple):
    name: str
    record: str
    register_class: str
    tied_to: int  # The number of the output whose register this input must be in, or -1.
    early_clobber: bool


class Description(NamedTuple):
    outputs: int
    operands: tuple[OperandInfo, ...]  # The outputs come first.
    asm_string: str
    respelled: dict[str, str]  # By processor, where it differs.


def _operands(instruction: Instruction) -> tuple[OperandInfo, ...]:
    numbers, tied = {each.name: n for n, each in enumerate(instruction.outputs)}, instruction.tied
    early = re.findall(r"@earlyclobber\s+\$(\w+)", instruction.constraints)
    return tuple(
        OperandInfo(
            each.name,
            each.record,
            each.register_class,
            numbers.get(tied.get(each.name, ""), -1),
            each.name in early,
        )
        for each in (*instruction.outputs, *instruction.inputs)
    )


def _describe(matcher: Matcher, name: str, spellings: Spellings) -> Description:
    instruction, own = matcher.planner.instructions.get(name), matcher.rules.asm_strings.get(name)
    if instruction is None:  # The emitter makes copies even if no rule does.
        return Description(
            1, tuple(OperandInfo(each, "unknown", "", -1, False) for each in ("dst", "src")), "", {}
        )
    listed = {} if own else spellings.get(name, {})
    texts = {
        processor: listed[processor] for processor in matcher.selection.processors if processor in listed
    }
    usual = own or listed.get(matcher.default_processor) or next(iter(texts.values()), "")
    respelled = {processor: text for processor, text in texts.items() if text != usual}
    return Description(len(instruction.outputs), _operands(instruction), usual, respelled)


class InstructionTables:
    def __init__(self, matcher: Matcher, names: Iterable[str], spellings: Spellings) -> None:
        self.layouts = {"COPY": InstructionInfo(1)}
        self.layouts |= {name: matcher.tables.layouts[name] for name in sorted(names)}
        self.descriptions = {name: _describe(matcher, name, spellings) for name in self.layouts}
        sources, ranges, operands = map(Identifiers, ("sources_", "constants_", "operands_"))
        for listed in sorted({each.sources for each in self.layouts.values() if each.sources}):
            sources.of(listed, hashed(" ".join(str(each.bits) for each in listed), listed))
            for each in listed:
                ranges.of(each.constants, hashed(str(each.bits), each.constants))
        for row in sorted({each.operands for each in self.descriptions.values() if each.operands}):
            operands.of(row, hashed(" ".join(each.record for each in row[:3]), row))
        self.sources, self.ranges, self.operands = (
            {name: row for row, name in each.given.items()} for each in (sources, ranges, operands)
        )
        self.names = sources.given | ranges.given | operands.given
