"""The `Operand` records that say how wide a field the hardware gives them."""

from patsel.diagnostics import InputError
from patsel.rules import fields
from patsel.rules.instructions import sub_operands
from patsel.rules.model import ImmediateField
from patsel.rules.names import describe
from patsel.tablegen import Record


def read_field(record: Record) -> ImmediateField:
    # Anywhere else the field would cut nothing, and a guard that is too wide would be proved.
    if not (record.is_a("Operand") or record.is_a("RegisterOperand")):
        raise InputError(f"{describe(record)} has a field, so it must be an `Operand`", record.span)
    if sub_operands(record):
        raise InputError(f"{describe(record)} has sub-operands; give the field to one of them", record.span)
    bits = fields.integer(record, "FieldBits")
    if not 0 < bits <= 64:
        raise fields.bad_field(record, "FieldBits", "between 1 and 64")
    return ImmediateField(bits, fields.flag(record, "FieldIsSigned"))
