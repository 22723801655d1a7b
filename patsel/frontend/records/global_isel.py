"""Reads the records that say what GlobalISel runs in place of SelectionDAG's nodes and C++."""

from collections.abc import Iterator

from patsel.frontend.backend import Selectors
from patsel.frontend.records import fields
from patsel.frontend.records.catalog import Catalog
from patsel.rules import model
from patsel.tablegen import Record

_OPCODE_FIELDS = ("I", "IfFloatingPoint", "IfSignExtend", "IfZeroExtend", "IfConvergent")
_CODE_FIELDS = {"GISelPredicateCode": "MachineInstr", "GISelLeafPredicateCode": "MachineOperand"}


def read_global_isel(catalog: Catalog, rules: model.RuleSet, selectors: Selectors) -> model.GlobalISel | None:
    """None if there is no sign that GlobalISel selects with the rules. They must have all their entries."""
    records, name_of = catalog.records, catalog.names.of
    fragments = (record for record in catalog.guarded if name_of(record) in rules.guards)
    guards = {name_of(record): guard for record in fragments for guard in _guard(name_of(record), record)}
    renderers = {
        name_of(transform): _renderer(name_of(transform), record, transform)
        for record, transform in _equivalents(catalog, "GISDNodeXFormEquiv", "SDNodeXForm")
    }
    matchers = {
        name_of(pattern): fields.text(record, "MatcherFn")
        for record, pattern in _equivalents(catalog, "GIComplexPatternEquiv", "ComplexPattern")
    }
    if not (records.derived("GINodeEquiv") and (selectors.global_isel or guards or renderers or matchers)):
        return None
    opcodes = {
        name_of(fields.one(record, "Node", "SDNode")): tuple(
            name_of(each) for field in _OPCODE_FIELDS if isinstance(each := fields.raw(record, field), Record)
        )
        for record in records.derived("GINodeEquiv")
    }
    compares = {
        name_of(record): (fields.text(record, "ICmpPredicate", ""), fields.text(record, "FCmpPredicate", ""))
        for record in records.derived("CondCode")
    }
    banks = tuple(sorted(map(name_of, records.derived("RegisterBank"))))
    return model.GlobalISel(
        selectors.global_isel,
        opcodes,
        compares,
        banks,
        selectors.has_float_types,
        guards,
        renderers,
        matchers,
    )


def _equivalents(catalog: Catalog, relation: str, of_class: str) -> Iterator[tuple[Record, Record]]:
    for record in catalog.records.derived(relation):
        if fields.raw(record, "SelDAGEquivalent") is not None:
            yield record, fields.one(record, "SelDAGEquivalent", of_class)


def _guard(name: str, fragment: Record) -> Iterator[model.Guard]:
    for field, subject in _CODE_FIELDS.items():
        if code := fields.text(fragment, field, ""):
            yield model.Guard(name, fields.code_span(fragment, field), code, node_class=subject)


def _renderer(name: str, record: Record, transform: Record) -> model.Transform:
    """The renderer of a `timm` gets the operand's place in its user, and any other gets an instruction."""
    is_operand = fields.one(transform, "Opcode", "SDNode").name == "timm"
    call = f"{fields.text(record, 'RendererFn')}(MIB, MI, OpIdx);"
    return model.Transform(name, record.span, call, "MachineOperand" if is_operand else "MachineInstr")
