"""Reads `ImmediateField`: the width and signedness of an operand's field in the encoding."""

from patsel.diagnostics import InputError
from patsel.frontend.records import fields
from patsel.frontend.records.instructions import sub_operands
from patsel.frontend.records.names import describe
from patsel.rules.model import ImmediateField
from patsel.tablegen import Record


def read_field(record: Record) -> ImmediateField:
    # On any other record the field would never truncate a value, so a too-wide guard would be proved.
    if not (record.is_a("Operand") or record.is_a("RegisterOperand")):
        raise InputError(f"{describe(record)} has a field, so it must be an `Operand`", record.span)
    if sub_operands(record):
        raise InputError(f"{describe(record)} has sub-operands; give the field to one of them", record.span)
    bits = fields.integer(record, "FieldBits")
    if not 0 < bits <= 64:
        raise fields.bad_field(record, "FieldBits", "between 1 and 64")
    return ImmediateField(bits, fields.flag(record, "FieldIsSigned"))
