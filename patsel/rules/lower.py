"""Makes the model's trees from forms, and collects the records that they name."""

from patsel.diagnostics import InputError
from patsel.rules import clash, fields, model
from patsel.rules.checks import check_result
from patsel.rules.effects import Effects
from patsel.rules.expand import Expander
from patsel.rules.forms import SPLITS, Form, Forms
from patsel.rules.instructions import Instruction, Port
from patsel.rules.model import GuardCall, Kind, Tree
from patsel.rules.ops import (
    LOADS,
    SIDE_EFFECTS,
    STORES,
    Call,
    Complex,
    Leaf,
    Literal,
    Operation,
    Role,
    Transform,
)
from patsel.rules.typesets import UNKNOWN, TypeSet
from patsel.tablegen import Record


class NotInMode(Exception):
    """Some value has no type in this hardware mode."""


class Tables:
    """Fills a rule set's tables with what its trees name."""

    def __init__(self, rules: model.RuleSet, expander: Expander, forms: Forms) -> None:
        self.rules = rules
        self.catalog = expander.catalog
        self._expander = expander
        self._forms = forms
        self._instructions: dict[Instruction, None] = {}
        self._defaults: dict[Record, list[Form]] = {}

    def add_instruction(self, op: Instruction) -> None:
        self._instructions[op] = None

    def add_class(self, record: Record) -> str:
        """Takes a register class or a register operand, and returns the name of the class."""
        behind = self.catalog.registers.class_behind(record)
        if behind is None:
            return self.catalog.names.of(record)
        name = self.catalog.names.of(behind)
        if name not in self.rules.register_classes:
            self.rules.register_classes[name] = self.catalog.registers.describe_class(behind, name)
        return name

    def add_subregister(self, name: str, record: Record) -> None:
        if name not in self.rules.subregisters:
            bits, offset = fields.integer(record, "Size", -1), fields.integer(record, "Offset", -1)
            self.rules.subregisters[name] = model.SubRegIndex(name, bits, offset)

    def defaults(self, port: Port) -> list[Form]:
        if port.record not in self._defaults:
            dag, inference = port.default, self._expander.inference
            assert dag is not None
            nodes = [
                self._expander.expand(arg, name, dag)[0][0]
                for arg, name in zip(dag.args, dag.names, strict=True)
            ]
            for node in nodes:
                check_result(node)
            # An operand that is only a transform has the type that the instruction declares.
            if len(nodes) == 1 and type(nodes[0].op) is Transform and nodes[0].type is UNKNOWN:
                nodes[0].type = port.types
            inference.settle(side := inference.start(nodes))
            inference.check_literals(side)
            if named := next(iter(side.named.values()), None):
                raise InputError("a default operand can't name a value", named.span)
            for node in side.values:
                if node.type.open or node.type is UNKNOWN:
                    raise clash.left_open(inference.types, node)
            self._defaults[port.record] = [self._forms.freeze(node) for node in nodes]
        return self._defaults[port.record]

    def finish(self, effects: Effects) -> None:
        for op in self._instructions:
            record, signature, has = op.record, op.signature, effects.of(op)
            self.rules.instructions[op.name] = model.Instruction(
                op.name,
                record.span,
                signature.flat_outputs,
                signature.flat_inputs,
                tuple([each.name for each in fields.records(record, "Defs")]),
                tuple([each.name for each in fields.records(record, "Uses")]),
                signature.variadic,
                bool(has & LOADS),
                bool(has & STORES),
                bool(has & SIDE_EFFECTS),
            )
        signatures = dict.fromkeys(op.signature for op in self._instructions)
        for port in dict.fromkeys(port for signature in signatures for port in signature.ports):
            for part in port.parts or [port]:
                self.add_class(part.record)


class Lowering:
    """For one hardware mode."""

    def __init__(self, tables: Tables, mode: int) -> None:
        self._tables = tables
        self._rules = tables.rules
        self._mode = mode
        self._type_names: dict[tuple[TypeSet, ...], tuple[str, ...]] = {}
        self._sources: dict[Form, Tree] = {}
        self._results: dict[frozenset[str], dict[Form, Tree]] = {}
        self._defaults: dict[Port, list[Tree]] = {}

    def types(self, sets: tuple[TypeSet, ...]) -> tuple[str, ...]:
        names = self._type_names.get(sets)
        if names is None:
            masks = [each.mask(self._mode) for each in sets]
            if not all(masks):
                raise NotInMode
            names = self._type_names[sets] = tuple(
                self._tables.catalog.types.only(mask).name for mask in masks
            )
        return names

    def source(self, form: Form) -> Tree:
        return self._sources.get(form) or self._sources.setdefault(form, self._source(form))

    def _source(self, form: Form) -> Tree:
        op, types = form.op, self.types(form.types)
        names = (form.name,) if form.name else ()
        guards = tuple([self._guard(call, form) for call in form.calls]) if form.calls else ()
        if type(op) is Operation:
            self._rules.operators[op.name] = op.operator
            return Tree(Kind.NODE, op.name, types, tuple(map(self.source, form.children)), names, guards)
        if type(op) is Literal:
            return Tree(Kind.INT, "", types, (), names, guards, op.value)
        if type(op) is Complex:
            self._rules.complex_patterns[op.name] = op.pattern
            outputs = [tree for output in form.children or [form] * op.leaf for tree in self._outputs(output)]
            return Tree(Kind.COMPLEX, op.name, types, tuple(outputs), names, guards)
        assert isinstance(op, Leaf)
        kind = Kind.VALUE
        if op.role is Role.CONDITION or (op.role is Role.TYPE and not form.name):
            kind = Kind.SYMBOL
        elif op.role is Role.REGISTER:
            kind = Kind.REGISTER
        elif op.role is Role.SPLAT:
            kind = Kind.NODE
            self._rules.operators[op.name] = model.Operator(op.name, op.name, 1, 0, frozenset())
        elif op.role is Role.CLASS and op.record:
            self._tables.add_class(op.record)
        return Tree(kind, op.name, types, (), names, guards)

    def _outputs(self, form: Form) -> list[Tree]:
        """The outputs of a ComplexPattern that one name stands for. TableGen gives them all one type."""
        if not _splits(form):
            return [self.source(form)]
        written = form.op.name
        return [
            Tree(Kind.VALUE, written, self.types(form.types), (), (f"{form.name}.{n}",))
            for n in range(form.op.width)
        ]

    def _guard(self, call: Call, form: Form) -> GuardCall:
        guard = self._rules.guards[call.condition.guard.name] = call.condition.guard
        paths: dict[int, tuple[int, ...]] = {}
        if call.operands:
            _find_operands(form, call.scope, (), paths)
        return GuardCall(guard.name, tuple(paths.get(number, ()) for number in range(call.operands)))

    def result(self, form: Form, source: Form) -> Tree:
        split = frozenset(_split_names(source)) if source.facts & SPLITS else frozenset()
        return self._result(form, split, self._results.setdefault(split, {}))

    def _result(self, form: Form, split: frozenset[str], done: dict[Form, Tree]) -> Tree:
        if tree := done.get(form):
            return tree
        op, types = form.op, self.types(form.types)
        if form.name:
            tree = Tree(
                Kind.VALUE, op.name, types, (), (f"{form.name}.0" if form.name in split else form.name,)
            )
        elif type(op) is Instruction:
            self._tables.add_instruction(op)
            tree = Tree(Kind.INSTRUCTION, op.name, types, self._operands(form, op, split, done))
        elif type(op) is Literal:
            tree = Tree(Kind.INT, "", types, value=op.value)
        elif type(op) is Transform:
            self._rules.transforms[op.name] = op.transform
            tree = Tree(Kind.TRANSFORM, op.name, types, (self._result(form.children[0], split, done),))
        else:
            assert isinstance(op, Leaf) and op.record
            tree = self._symbol(op, op.record, types)
        done[form] = tree
        return tree

    def _operands(
        self, form: Form, op: Instruction, split: frozenset[str], done: dict[Form, Tree]
    ) -> tuple[Tree, ...]:
        operands = [done.get(child) or self._result(child, split, done) for child in form.children]
        defaults = op.signature.layout(tuple([child.op.width for child in form.children])).defaults
        if not defaults and not split:
            return tuple(operands)
        groups = [[operand] for operand in operands]
        for group, child in zip(groups, form.children, strict=True):
            if child.name in split:
                types = group[0].types
                group += (
                    Tree(Kind.VALUE, child.op.name, types, (), (f"{child.name}.{n}",))
                    for n in range(1, child.op.width)
                )
        for index, port in reversed(defaults):
            groups.insert(index, self._defaults.get(port) or self._default(port))
        return tuple([operand for group in groups for operand in group])

    def _default(self, port: Port) -> list[Tree]:
        trees = [self._result(form, frozenset(), {}) for form in self._tables.defaults(port)]
        self._defaults[port] = [
            Tree(t.kind, t.op, t.types, t.operands, value=t.value, default=True) for t in trees
        ]
        return self._defaults[port]

    def _symbol(self, op: Leaf, record: Record, types: tuple[str, ...]) -> Tree:
        catalog = self._tables.catalog
        if op.role is Role.REGISTER:
            return Tree(Kind.REGISTER, op.name, types)
        if op.role is Role.UNDEFINED:
            undefined = catalog.records.get("IMPLICIT_DEF")
            if not isinstance(instruction := undefined and catalog.operator(undefined), Instruction):
                raise InputError(f"`{op.name}` needs the instruction IMPLICIT_DEF, which isn't defined")
            self._tables.add_instruction(instruction)
            return Tree(Kind.INSTRUCTION, instruction.name, types)
        if op.role is Role.SUBREGISTER:
            self._tables.add_subregister(op.name, record)
        return Tree(Kind.SYMBOL, self._tables.add_class(record) if op.role is Role.CLASS else op.name, types)


def _splits(form: Form) -> bool:
    return form.op.leaf and (type(form.op) is Complex or form.op.width > 1)


def _split_names(form: Form) -> list[str]:
    if _splits(form):
        return [form.name]
    return [name for child in form.children if child.facts & SPLITS for name in _split_names(child)]


def _find_operands(form: Form, scope: int, path: tuple[int, ...], paths: dict[int, tuple[int, ...]]) -> None:
    for index, child in enumerate(form.children):
        numbers = [number for tag, number in child.tags if tag == scope]
        for number in numbers:
            paths.setdefault(number, (*path, index))
        if not numbers:
            _find_operands(child, scope, (*path, index), paths)
