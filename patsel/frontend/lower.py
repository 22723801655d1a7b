"""Lowers `Form`s to the `Tree`s of `rules.model`."""

from functools import cache
from itertools import chain

from msgspec.structs import replace

from patsel.diagnostics import InputError
from patsel.frontend.infer.forms import SPLITS, Form
from patsel.frontend.records.instructions import DeclaredOperand, InstructionOp
from patsel.frontend.records.ops import Complex, GuardUse, Leaf, Literal, NodeOp, Role, Transform
from patsel.frontend.records.typesets import TypeSet
from patsel.frontend.tables import Tables
from patsel.rules import model
from patsel.rules.model import GuardCall, Kind, Tree
from patsel.tablegen import Record

_NO_NAMES = frozenset[str]()


class NotInMode(Exception):
    """Some value has no type in this hardware mode."""


class Lowering:
    """Lowers forms for one hardware mode, and adds what they refer to to the rule set's tables."""

    def __init__(self, tables: Tables, mode: int) -> None:
        self._tables = tables
        self._rules = tables.rules
        self._mode = mode
        self._type_names: dict[tuple[TypeSet, ...], tuple[str, ...]] = {}
        self._sources: dict[Form, Tree] = {}
        self._results: dict[frozenset[str], dict[Form, Tree]] = {}
        self._split: dict[Form, frozenset[str]] = {}
        self._later_outputs = cache(_later_outputs)
        self._defaults: dict[DeclaredOperand, list[Tree]] = {}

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
        if type(op) is NodeOp:
            self._rules.operators[op.name] = op.operator
            operands = tuple([self._sources.get(child) or self.source(child) for child in form.children])
            return Tree(Kind.NODE, op.name, types, operands, names, guards)
        if type(op) is Literal:
            return Tree(Kind.INT, "", types, (), names, guards, op.value)
        if type(op) is Complex:
            self._rules.complex_patterns[op.name] = op.pattern
            outputs = [
                tree for output in form.children or [form] * _splits(form) for tree in self._outputs(output)
            ]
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
        """Return a tree for each ComplexPattern output that a name covers. All get the same type."""
        if not _splits(form):
            return [self.source(form)]
        written = form.op.name
        return [
            Tree(Kind.VALUE, written, self.types(form.types), (), (f"{form.name}.{n}",))
            for n in range(form.op.width)
        ]

    def _guard(self, call: GuardUse, form: Form) -> GuardCall:
        guard = self._rules.guards[call.condition.guard.name] = call.condition.guard
        paths: dict[int, tuple[int, ...]] = {}
        if call.operands:
            _find_operands(form, call.scope, (), paths)
        return GuardCall(guard.name, tuple(paths.get(number, ()) for number in range(call.operands)))

    def result(self, form: Form, source: Form) -> Tree:
        split = self._split_names(source) if source.flags & SPLITS else _NO_NAMES
        return self._result(form, split, self._results.setdefault(split, {}))

    def _split_names(self, form: Form) -> frozenset[str]:
        names = self._split.get(form)
        if names is None:
            names = frozenset([form.name]) if _splits(form) else _NO_NAMES
            for child in form.children:
                if child.flags & SPLITS:
                    names = names | self._split_names(child) if names else self._split_names(child)
            self._split[form] = names
        return names

    def _result(self, form: Form, split: frozenset[str], done: dict[Form, Tree]) -> Tree:
        if tree := done.get(form):
            return tree
        op, types = form.op, self.types(form.types)
        if form.name:
            tree = Tree(
                Kind.VALUE, op.name, types, (), (f"{form.name}.0" if form.name in split else form.name,)
            )
        elif type(op) is InstructionOp:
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
        self, form: Form, op: InstructionOp, split: frozenset[str], done: dict[Form, Tree]
    ) -> tuple[Tree, ...]:
        operands = [done.get(child) or self._result(child, split, done) for child in form.children]
        given, defaults, _ = op.signature.layout(tuple([child.op.width for child in form.children]))
        if not defaults and not split:
            return tuple(operands)
        groups = [[operand] for operand in operands]
        for number, child in enumerate(form.children):
            if child.name in split:
                # Outputs that the instruction has no input for are left out.
                width = len(given[number].flat) if number < len(given) else child.op.width
                groups[number] += self._later_outputs(operands[number], child.name, width)
        for index, decl in reversed(defaults):
            groups.insert(index, self._defaults.get(decl) or self._default(decl))
        return tuple(chain.from_iterable(groups))

    def _default(self, decl: DeclaredOperand) -> list[Tree]:
        trees = [self._result(form, frozenset(), {}) for form in self._tables.defaults(decl)]
        self._defaults[decl] = [replace(tree, default=True) for tree in trees]
        return self._defaults[decl]

    def _symbol(self, op: Leaf, record: Record, types: tuple[str, ...]) -> Tree:
        catalog = self._tables.catalog
        if op.role is Role.REGISTER:
            return Tree(Kind.REGISTER, op.name, types)
        if op.role is Role.UNDEFINED:
            undefined = catalog.records.get("IMPLICIT_DEF")
            if not isinstance(instruction := undefined and catalog.operator(undefined), InstructionOp):
                raise InputError(f"`{op.name}` needs the instruction IMPLICIT_DEF, which isn't defined")
            self._tables.add_instruction(instruction)
            return Tree(Kind.INSTRUCTION, instruction.name, types)
        if op.role is Role.SUBREGISTER:
            self._tables.add_subregister(op.name, record)
        return Tree(Kind.SYMBOL, self._tables.add_class(record) if op.role is Role.CLASS else op.name, types)


def _later_outputs(first: Tree, name: str, width: int) -> list[Tree]:
    return [replace(first, names=(f"{name}.{n}",)) for n in range(1, width)]


def _splits(form: Form) -> bool:
    return bool(form.name) and not form.children and (type(form.op) is Complex or form.op.width > 1)


def _find_operands(form: Form, scope: int, path: tuple[int, ...], paths: dict[int, tuple[int, ...]]) -> None:
    for index, child in enumerate(form.children):
        numbers = [number for tag, number in child.tags if tag == scope]
        for number in numbers:
            paths.setdefault(number, (*path, index))
        if not numbers:
            _find_operands(child, scope, (*path, index), paths)
