"""Reads `ImmediateField`: the width and signedness of an operand's field in the encoding."""

from patsel.diagnostics import InputError
from patsel.frontend.packaged import is_packaged
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.frontend.records.instructions import sub_operands
from patsel.frontend.records.names import describe
from patsel.rules.model import ImmediateField
from patsel.tablegen import Record


def field_owner(record: Record, catalog: Catalog) -> str:
    """The name of the operand that has the field. A packaged `FieldOf<>` may name one that the files lack."""
    if not record.is_a("FieldOf"):
        return catalog.names.of(record)
    owner = catalog.records.get(name := fields.text(record, "FieldOwner"))
    if not (is_packaged(record.span) or (owner and owner.is_a("Operand") and not sub_operands(owner))):
        raise InputError(f"there is no `Operand` named `{name}` that could have a field", record.span)
    return name


def read_field(record: Record) -> ImmediateField:
    # On any other record the field would never truncate a value, so a too-wide guard would be proved.
    if not any(map(record.is_a, ("Operand", "RegisterOperand", "FieldOf"))):
        raise InputError(f"{describe(record)} has a field, so it must be an `Operand`", record.span)
    if not record.is_a("FieldOf") and sub_operands(record):
        raise InputError(f"{describe(record)} has sub-operands; give the field to one of them", record.span)
    bits = fields.integer(record, "FieldBits")
    if not 0 < bits <= 64:
        raise fields.bad_field(record, "FieldBits", "between 1 and 64")
    return ImmediateField(bits, fields.flag(record, "FieldIsSigned"))
