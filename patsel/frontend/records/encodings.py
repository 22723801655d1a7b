"""Which processors have an instruction, in files that tie pseudos to their real encodings by `SIMCInstr`.

A processor has a pseudo if one of its reals is in an encoding family of the processor, and that real's
assembler predicates hold of the processor's features. The pseudo's own predicates play no part, since LLVM's
matcher ignores them. The answer is spelled as a C++ predicate, which proofs and matchers read as any other.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.rules.model import Predicate
from patsel.tablegen import Dag, Record, Records

_ALWAYS = "true"
_ENCODES = "Encodes_"
_NOT_EMITTED = ("usesCustomInserter", "isMeta")
_EXPANDED = re.compile("_PSEUDO|SET_INACTIVE")  # Expanded after register allocation; no field says so.
# Pseudos that share their encodings with another pseudo, but whose operands suit only some processors.
_UNPACKED = "Subtarget->hasFeature(AMDGPU::FeatureUnpackedD16VMem)"
_SHARED_ENCODINGS = (
    (re.compile(r"DS_\w+_gfx9$"), "an LDS that M0 doesn't limit", "!Subtarget->ldsRequiresM0Init()"),
    (re.compile(r"T?BUFFER_\w+_D16_XYZ?W?_gfx80_"), "unpacked D16 data", _UNPACKED),
    (re.compile(r"T?BUFFER_\w+_D16_XYZ?W?_(?!gfx80)"), "packed D16 data", f"!{_UNPACKED}"),
)


def has_encodings(records: Records) -> bool:
    return records.has_class("SIMCInstr")


def is_encoding_test(predicate: str) -> bool:
    return predicate.startswith(_ENCODES)


def feature_query(feature: str) -> str:
    return f"hasFeature(AMDGPU::{feature})"


def family_query(family: str) -> str:
    return f"hasEncodingFamily(SIEncodingFamily::{family})"


class Encodings:
    def __init__(self, records: Records, answered: Collection[str]) -> None:
        """`answered` holds the `feature_query` of each feature that some processor has."""
        self._records = records
        self._answered = answered
        self._assembles = cache(self._assembler_test)
        self._tests = cache(self._spell_tests)

    def predicates(self, instruction: Record, name: str) -> tuple[Predicate, ...]:
        """Return the predicates under which a processor has the instruction: () if every processor does."""
        reals = self._reals(instruction)
        if reals is None:
            return ()
        code = " || ".join(sorted({self._decodes(real) for real in reals})) or "false"
        encoded = () if code == _ALWAYS else (Predicate(_ENCODES + name, instruction.span, code),)
        shared = ((what, test) for names, what, test in _SHARED_ENCODINGS if names.match(name))
        return *encoded, *(Predicate(what, instruction.span, test) for what, test in shared)

    def _reals(self, instruction: Record) -> Sequence[Record] | None:
        """Return an instruction's real encodings, or None for a pseudo that a later pass expands."""
        if not fields.flag(instruction, "isPseudo") and not _is_pseudo(instruction):
            return [instruction]
        if instruction.is_a("True16D16Table"):  # The asm printer picks the opcode by register half.
            instruction = fields.one(instruction, "LoOp", "Instruction")
        if mix := re.fullmatch(r"V_FMA_MIX_(B?F16)_t16", instruction.name):  # Likewise, but in no table.
            instruction = self._records.get(f"V_FMA_MIXLO_{mix[1]}") or instruction
        if instruction.is_a("MFMATable") and fields.flag(instruction, "IsMac"):
            instruction = self._untied.get(fields.text(instruction, "FMAOp"), instruction)
        if reals := self._row(instruction):
            return reals + self._on_gfx9(instruction)
        flagged = instruction.is_a("PseudoInstSI") or any(
            fields.flag(instruction, each) for each in _NOT_EMITTED
        )
        return None if flagged or _EXPANDED.search(instruction.name) or not _is_pseudo(instruction) else []

    def _on_gfx9(self, pseudo: Record) -> list[Record]:
        """Return the VI and GFX9 reals of the `op_sel` variant, which also decode the plain form."""
        variant = self._records.get(pseudo.name.removesuffix("_e64") + "_opsel_e64")
        reals = self._row(variant) if variant else ()
        return [each for each in reals if self._family(each) in ("VI", "GFX9")]

    def _row(self, pseudo: Record) -> list[Record]:
        row = self._rows.get(fields.text(pseudo, "PseudoInstr"), ()) if _is_pseudo(pseudo) else ()
        return [each for each in row if not _is_pseudo(each)]

    @cached_property
    def _rows(self) -> dict[str, list[Record]]:
        rows = defaultdict(list)
        for record in self._records.derived("SIMCInstr"):
            rows[fields.text(record, "PseudoInstr")].append(record)
        return rows

    @cached_property
    def _untied(self) -> dict[str, Record]:
        listed = self._records.derived("MFMATable")
        return {fields.text(each, "FMAOp"): each for each in listed if not fields.flag(each, "IsMac")}

    @cached_property
    def _families(self) -> dict[int, str]:
        table = self._records.get("SIEncodingFamily")
        return {fields.integer(table, name): name for name in table.fields()} if table else {}

    def _family(self, real: Record) -> str:
        return self._families.get(fields.integer(real, "Subtarget"), "") if real.is_a("SIMCInstr") else ""

    def _decodes(self, real: Record) -> str:
        return self._tests(self._family(real), fields.records(real, "Predicates", "Predicate"))

    def _spell_tests(self, family: str, predicates: tuple[Record, ...]) -> str:
        tests = [f"Subtarget->{family_query(family)}"] if family else []
        tests += filter(None, map(self._assembles, predicates))
        return " && ".join(dict.fromkeys(tests)) or _ALWAYS

    def _assembler_test(self, predicate: Record) -> str:
        # Ignore True16 predicates: they only pick the compiler's registers. The processor decodes both forms.
        if not fields.flag(predicate, "AssemblerMatcherPredicate") or predicate.is_a("True16PredicateClass"):
            return ""
        return self._spell(fields.dag(predicate, "AssemblerCondDag"), True, predicate)

    def _spell(self, condition: object, wanted: bool, owner: Record) -> str:
        if isinstance(condition, Record):
            query = feature_query(condition.name)
            if query not in self._answered:  # An option, which a user may set either way.
                return _ALWAYS
            return f"{'' if wanted else '!'}Subtarget->{query}"
        if isinstance(condition, Dag) and isinstance(condition.operator, Record) and condition.args:
            if condition.operator.name == "not":
                return self._spell(condition.args[0], not wanted, owner)
            joiner = " && " if (condition.operator.name == "all_of") == wanted else " || "
            return f"({joiner.join(self._spell(each, wanted, owner) for each in condition.args)})"
        raise InputError(f"the assembler condition of {owner.name} isn't made of features", owner.span)


def _is_pseudo(record: Record) -> bool:
    """Whether a record is the pseudo among the `SIMCInstr`s of one `PseudoInstr`."""
    return record.is_a("SIMCInstr") and fields.integer(record, "Subtarget") < 0
