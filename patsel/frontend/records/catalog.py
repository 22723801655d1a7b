"""Turns records into the operators and leaves of patterns, each when it is first used."""

from functools import cache

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.instructions import Instructions, sub_operands
from patsel.frontend.records.names import Names
from patsel.frontend.records.ops import Complex, FragmentGuard, Leaf, Literal, PatternOp, Role, Transform
from patsel.frontend.records.profiles import Profiles
from patsel.frontend.records.registers import Registers
from patsel.frontend.records.typesets import UNKNOWN
from patsel.frontend.records.valuetypes import Types
from patsel.rules import access_fields, model
from patsel.tablegen import Record, Records

_BY_NAME = {
    "node": Role.PLACEHOLDER,
    "srcvalue": Role.ANY,
    "zero_reg": Role.REGISTER,
    "immAllOnesV": Role.SPLAT,
    "immAllZerosV": Role.SPLAT,
    "undef_tied_input": Role.UNDEFINED,
}

_USE_FIELDS = ("HasNoUse", "HasOneUse")


class NoSuchRecord(InputError):
    """A `RecordNamed<>` names a record that the files lack."""


class Catalog:
    def __init__(self, records: Records) -> None:
        self.records = records
        self.names = Names()
        self.types = Types(records)
        self.registers = Registers(records, self.types)
        self.placeholder = Leaf("", None, Role.PLACEHOLDER)
        self.warnings: list[InputError] = []
        self.guarded: list[Record] = []  # The fragments whose guards have been read.
        self._profiles = Profiles(self.types)
        self._instructions = Instructions(self.types, self.registers, self.names)
        # Ops compare by identity, so each is made only once.
        self.operator = cache(self._operator)
        self.leaf = cache(self._leaf)
        self.literal = cache(Literal)
        self.own_pattern = self._instructions.own_pattern
        self.condition = cache(self._condition)
        # Before LLVM 14, a ComplexPattern's type applied only where it was a leaf, and was often wrong. Those
        # versions are recognized by the value types that they define.
        self._loose_complex_types = bool(self.types.bit("iPTRAny")) and not self.types.bit("i64x8")

    def resolved(self, record: Record) -> Record:
        """The record itself, or the one that it stands for."""
        if not record.is_a("RecordNamed"):
            return record
        name = fields.text(record, "RecordName")
        if (found := self.records.get(name)) is None or found.is_a("RecordNamed"):
            raise NoSuchRecord(f"there is no record `{name}`")
        return found

    def _operator(self, record: Record) -> PatternOp | None:
        """Return what a record means as a dag's operator. `Expander` handles fragments and casts."""
        if record.is_a("Instruction"):
            return self._instructions.read(record)
        if record.is_a("SDNode"):
            return self._profiles.node(record, self.names.of(record))
        if record.is_a("Intrinsic"):
            return self._profiles.intrinsic(record, self.names.of(record))
        if record.is_a("SDNodeXForm"):
            node_class = fields.text(fields.one(record, "Opcode", "SDNode"), "SDClass", "SDNode")
            code, span = fields.text(record, "XFormFunction"), fields.code_span(record, "XFormFunction")
            return Transform(record, model.Transform(self.names.of(record), span, code, node_class))
        return self._complex(record, leaf=False) if record.is_a("ComplexPattern") else None

    def _complex(self, record: Record, leaf: bool) -> Complex:
        outputs = fields.count(record, "NumOperands")
        properties = {each.name for each in fields.records(record, "Properties")}
        properties |= {
            f"SDNPWant{what}" for what in ("Root", "Parent") if fields.flag(record, f"Wants{what}")
        }
        roots = tuple(fields.text(root, "Opcode") for root in fields.records(record, "RootNodes", "SDNode"))
        function = fields.text(record, "SelectFunc")
        name = self.names.of(record)
        pattern = model.ComplexPattern(name, record.span, function, outputs, roots, frozenset(properties))
        vt = fields.one(record, "Ty", "ValueType")
        typed = leaf or not (self._loose_complex_types or vt.name == "untyped")
        size = fields.integer(record, "Complexity", -1)
        size = 3 * outputs if size == -1 else size
        return Complex(record, pattern, self.types.of(vt) if typed else UNKNOWN, size, leaf)

    def _leaf(self, record: Record) -> PatternOp | None:
        name, types = self.names.of(record), self.types
        if record.is_a("ComplexPattern"):
            return self._complex(record, leaf=True)
        if record.is_a("ValueType"):
            return Leaf(name, record, Role.TYPE, types.of(record), types.named("OtherVT"))
        if record.is_a("Register"):
            held = self.registers.register_types(record)
            return Leaf(name, record, Role.REGISTER, types.sets.union(held))
        if record.is_a("SubRegIndex"):
            return Leaf(name, record, Role.SUBREGISTER, types.named("i32"))
        if record.is_a("CondCode"):
            return Leaf(name, record, Role.CONDITION, types.named("OtherVT"))
        if name in _BY_NAME:
            return Leaf(name, record, _BY_NAME[name])
        allowed = self._instructions.operand_types(record)
        if allowed is None or allowed is UNKNOWN:
            return None
        if not record.is_a("Operand"):
            is_class = self.registers.class_behind(record) is record
            return Leaf(name, record, Role.CLASS, allowed, types.named("i32") if is_class else None)
        leaf = Leaf(name, record, Role.OPERAND, allowed)
        leaf.width = len(info.args) if (info := sub_operands(record)) else 1
        return leaf

    def is_guarded(self, fragment: Record) -> bool:
        has_code = fields.text(fragment, "PredicateCode", "") or fields.text(fragment, "ImmediateCode", "")
        return bool(has_code) or any(
            fields.flag(fragment, name) for name in access_fields.KINDS + _USE_FIELDS
        )

    def _condition(self, fragment: Record, node_class: str) -> FragmentGuard | None:
        """Return the guard of a fragment, if it has one."""
        code = fields.text(fragment, "PredicateCode", "")
        immediate = fields.text(fragment, "ImmediateCode", "")
        tests = self._tests(fragment)
        if not (code or immediate or tests):
            return None
        self.guarded.append(fragment)
        span = fields.code_span(fragment, "ImmediateCode" if immediate else "PredicateCode")
        is_apint, is_apfloat = fields.flag(fragment, "IsAPInt"), fields.flag(fragment, "IsAPFloat")
        guard = model.Guard(
            self.names.of(fragment),
            span if code or immediate else fragment.span,
            code,
            immediate,
            "APInt" if is_apint else "APFloat" if is_apfloat else "int64_t",
            node_class,
            tuple(tests.items()),
        )
        return FragmentGuard(guard, fields.flag(fragment, "PredicateCodeUsesOperands"))

    def _tests(self, fragment: Record) -> dict[str, int | str | tuple[int, ...]]:
        """Return the predicate fields that LLVM's selector would test."""
        kinds = [name for name in access_fields.KINDS if fields.flag(fragment, name)]
        tests: dict[str, int | str | tuple[int, ...]] = dict.fromkeys(kinds, 1)
        if len(kinds) > 1:
            raise InputError(f"{self.names.of(fragment)} sets both {kinds[0]} and {kinds[1]}", fragment.span)
        for name, needs in access_fields.ASKED_OF.items():
            value = fields.raw(fragment, name)
            # An unset field tests nothing. A 0 tests the negation, but only in the fields named here.
            if value is None or (value == 0 and not name.endswith(("TruncStore", "OrStronger"))):
                continue
            if not kinds or kinds[0] not in needs:
                message = f"{name} of {self.names.of(fragment)} is not tested without {' or '.join(needs)}"
                # LLVM rejects the field only in a fragment that has some guard, and never these two fields.
                if self.is_guarded(fragment) and name not in ("AddressSpaces", "MinAlignment"):
                    raise InputError(message, fragment.span)
                self.warnings.append(InputError(message, fragment.span))
            elif name.endswith("VT"):
                tests[name] = fields.one(fragment, name, "ValueType").name
            elif name == "AddressSpaces":
                tests[name] = fields.many(fragment, name, int, "integers")
            else:
                tests[name] = fields.integer(fragment, name)
        return tests | {name: 1 for name in _USE_FIELDS if fields.flag(fragment, name)}
