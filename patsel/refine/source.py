"""Evaluates a rule's source pattern symbolically, for any DAG of that shape."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from patsel.cxx.facts import PRE_INDEXED, Ask, Fact
from patsel.cxx.shapes import MADE
from patsel.refine.accesses import Form, Forms
from patsel.refine.trace import Line
from patsel.rules.bodies import reads_access_size
from patsel.rules.model import Entry, Kind, Tree
from patsel.rules.walk import Path, walk
from patsel.semantics.call import MemoryOperand, NodeCall
from patsel.semantics.effects import Effects
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.isd.control import ADDRESSES, TARGET_SYMBOLS
from patsel.semantics.orderings import NOT_ATOMIC, is_possible
from patsel.semantics.registers import Immediate, ImplicitRegisters, Register
from patsel.semantics.rounding import open_rounding
from patsel.semantics.target import Target
from patsel.semantics.values import SPLATS, Unsupported, Value, pick, splat, width_of
from patsel.terms import FALSE, TRUE, Term, all_of, any_of, const, variables

_CONSTANTS = ("ISD::Constant", "ISD::TargetConstant", "ISD::ConstantFP", "ISD::TargetConstantFP")
# The generic nodes that hold a target constant, which a pattern may write as any value.
_WITH_IMMEDIATES = ("ISD::IS_FPCLASS", "ISD::FPTRUNC_ROUND")
_OUTPUT_BITS = 32
_FREEZE = "ISD::FREEZE"
_ANALYSES = (Ask.KNOWN_ZERO, Ask.KNOWN_ONE, Ask.SIGN_BITS, Ask.ANALYSIS, Ask.NEVER_SIGNALLING)


class FormEntry(Entry, frozen=True, array_like=True):
    """A form of a ComplexPattern. Its result is the contract."""

    made: tuple[Tree, ...] = ()  # The generic nodes that the C++ makes of the source's values.
    access_size: int = 0  # That of the matched node's user, if the C++ asks.


@dataclass(eq=False)
class Matched:
    """A node of the matched DAG. `facts` caches the answers that guards got about it."""

    tree: Tree
    label: str
    values: Sequence[Value] = ()
    operands: Sequence["Matched"] = ()
    constant: bool = False
    may_be_immediate: bool = False  # Its user may take only a constant as this operand.
    operand: Register | Immediate | None = None  # For an output of a ComplexPattern.
    reusable: bool = True  # Selecting the node again, outside this rule, gives the same value.
    undef: frozenset[Term] = frozenset()  # The undefined bits so far, which may differ at each use.
    has_freeze: bool = False  # The node or an operand is a `freeze`, or has one in its meaning.
    unrepeatable: Term = FALSE  # When the node or an operand makes a volatile or atomic access.
    access: tuple[Form, MemoryOperand] | None = None
    accesses: frozenset[int] = frozenset()  # Indices of the accesses of the node and its operands.
    events: frozenset[int] = frozenset()  # And of their events that have a chain.
    facts: dict[tuple[Ask, str], Term] = field(default_factory=dict)
    first_result: "Matched | None" = None  # Result 0 of the node, if `value` may be another.

    @property
    def value(self) -> Value:
        if not self.values:
            raise Unsupported(self.tree.op, "is used as a value, and has none")
        return self.values[0]

    @property
    def poison(self) -> Term:
        """Whether the node has values, and every element of them is poison."""
        return all_of(poison for value in self.values for poison in value.poison) if self.values else FALSE


@lru_cache(maxsize=1 << 6)  # Each case of an entry asks again.
def _places(
    source: Tree, made: tuple[Tree, ...]
) -> tuple[Mapping[Path, Tree], Mapping[str, tuple[Path, Tree]]]:
    """Each subtree, and where each name is defined. A node or a ComplexPattern comes before a leaf."""
    trees = dict(walk(source))
    trees |= {(MADE, n, *path): part for n, each in enumerate(made) for path, part in walk(each)}
    definitions: dict[str, tuple[Path, Tree]] = {}
    for path, part in sorted(trees.items(), key=lambda found: found[1].kind is Kind.VALUE):
        for name in part.names:
            definitions.setdefault(name, (path, part))
    return trees, definitions


@lru_cache(maxsize=1 << 6)
def _tested_outputs(source: Tree, has_guards: bool) -> list[str]:
    """The ComplexPatterns on whose outputs the source puts a guard, or a name that it binds elsewhere too."""
    parts = dict(walk(source))
    tested: list[str] = []
    binders: dict[str, tuple[object, str]] = {}
    for path, tree in parts.items():
        parent = parts[path[:-1]]
        pattern = parent.op if path and parent.kind is Kind.COMPLEX else ""
        if pattern and ((has_guards and tree.guards) or tree.kind is Kind.INT):
            tested.append(pattern)
        # Two uses of a ComplexPattern with equal output names must match one node, which LLVM does test.
        binder = [output.names for output in parent.operands] if pattern else None, pattern
        for name in tree.names:
            if binders.setdefault(name, binder) != binder:
                tested += filter(None, (pattern, binders[name][1]))
    return tested


class SourceValues:
    def __init__(
        self, target: Target, effects: Effects, entry: Entry, asked: Collection[Fact], forms: Forms
    ) -> None:
        tree, made = entry.source, entry.made if isinstance(entry, FormEntry) else ()
        self._target = target
        self._interpreter = interpreter = Interpreter(target, effects)
        self._context = interpreter.context
        self._asked = asked
        self._forms = forms
        self._trees, self._definitions = _places(tree, made)
        self._matched: dict[Path, Matched] = {}
        self._shared: dict[object, tuple[Sequence[Value], bool]] = {}
        is_llvm = bool(target.rules.selector)
        for pattern in _tested_outputs(tree, not is_llvm):
            if is_llvm or not target.complex_models.is_written(pattern):
                raise Unsupported(pattern, "has a guard or a shared name on an output, which LLVM ignores")
            self._context.assume(f"the matcher tests {pattern}'s outputs: patsel's do, and LLVM's doesn't")
        self._open: set[Path] = set()
        self._wide_outputs: set[str] = set()  # The names of immediate outputs that may not fit their types.
        self.inputs: dict[str, Value] = {}
        self.physical: dict[str, Matched] = {}
        self.lines: list[Line] = []
        # Pairs of accesses, by number, that the DAG may chain either way: neither is an operand of the other.
        self.unordered: list[tuple[int, int]] = []
        self.has_unordered_event = False  # Whether it may so chain an event, and an access or another event.
        self._events: set[int] = set()
        self.undefined = FALSE
        self.carry_in: Term | None = None
        self.carry_out: Term | None = None
        self.glue = ImplicitRegisters()  # The registers that the root's meaning reads and writes.
        operators = interpreter.rules.operators
        opcodes = [operators[each.op].opcode for _, each in walk(tree) if each.op in operators]
        open_rounding(self._context, opcodes)
        # An analysis may say anything of poison, which shows only once a `freeze` makes a value of it.
        self._has_poison_inputs = _FREEZE in opcodes and any(fact.ask in _ANALYSES for fact in asked)
        self.root = self._visit((), tree)
        self.made = [self._visit((MADE, number), each) for number, each in enumerate(made)]
        if isinstance(entry, FormEntry):
            self._context.access_size = entry.access_size

    @property
    def nodes(self) -> list[Matched]:
        return list(dict.fromkeys(self._matched.values()))

    def uniform_variables(self) -> dict[Term, Term]:
        """For each variable, when it is part of a constant or of a node that a guard finds uniform."""
        found: dict[Term, Term] = {}
        for node in self.nodes:
            uniform = TRUE if node.constant else ~node.facts.get((Ask.DIVERGENT, ""), TRUE)
            for variable in variables(*(v.bits for v in node.values)) if uniform is not FALSE else ():
                found[variable] = found.get(variable, FALSE) | uniform
        return found

    def at(self, path: Path) -> Matched:
        return self._matched[path]

    def named(self, name: str) -> Matched:
        if name not in self._definitions:
            raise Unsupported(f"${name}", "stands only below a repeated name, where LLVM matches nothing")
        return self._visit(*self._definitions[name])

    def _visit(self, path: Path, tree: Tree) -> Matched:
        if path not in self._matched:
            if path in self._open:
                raise Unsupported(f"${tree.names[0]}", "names a value and also an operand of it")
            self._open.add(path)
            namesakes = [self.named(name) for name in tree.names if self._definitions[name][0] != path]
            matched = namesakes[0] if namesakes and tree.kind is Kind.VALUE else self._match(path, tree)
            for namesake in namesakes:
                if namesake is not matched and namesake.values:
                    self._require_equal(namesake.value, matched.value)
            self._matched[path] = matched
        return self._matched[path]

    def _require_equal(self, a: Value, b: Value) -> None:
        if a.type != b.type:
            raise Unsupported("a name", f"that stands for both {a.type.name} and {b.type.name}")
        self._context.require(a.any_poison | b.any_poison | a.bits.eq(b.bits))

    def _match(self, path: Path, tree: Tree) -> Matched:
        interpreter = self._interpreter
        match tree.kind:
            case Kind.SYMBOL:
                return Matched(tree, tree.op)
            case Kind.INT:
                return Matched(tree, str(tree.value), [interpreter.literal(tree)], constant=True)
            case Kind.VALUE:
                return self._input(tree)
            case Kind.REGISTER:
                self.physical[tree.op] = self._input(tree)
                return self.physical[tree.op]
            case Kind.COMPLEX:
                return self._complex(path, tree)
            case Kind.NODE if tree.op in SPLATS:
                return Matched(tree, tree.op, [splat(tree.op, interpreter.type(tree.types[0]))])
            case Kind.NODE if tree.op in interpreter.rules.operators:
                opcode = interpreter.rules.operators[tree.op].opcode
                if opcode in _CONSTANTS:
                    return self._input(tree, constant=True)
                if opcode in ADDRESSES and not tree.operands:
                    return self._symbol(tree, opcode)
                return self._node(path, tree)
        raise Unsupported(tree.op)

    def _input(self, tree: Tree, constant: bool = False) -> Matched:
        type = self._interpreter.type(tree.types[0])
        label = next(iter([*tree.names, *(guard.name for guard in tree.guards)]), tree.op or "value")
        if width_of(type) < _OUTPUT_BITS and label in self._wide_outputs:
            bits = self._context.new_input(label, _OUTPUT_BITS)
            self.inputs[bits.name] = Value.of(self._interpreter.type(f"i{_OUTPUT_BITS}"), bits)
            return Matched(
                tree, f"${bits.name}", [Value.of(type, bits.zext(type.bits))], operand=Immediate(bits)
            )
        bits = self._context.new_input(label, width_of(type))
        if constant and type.vector_length:  # Inference allows it, but a constant node is a scalar.
            self._context.require(FALSE)
        may_be_poison = self._has_poison_inputs and tree.kind is not Kind.NODE
        poison = self._context.new_input(f"{bits.name} is poison", 1) if may_be_poison else FALSE
        self.inputs[bits.name] = Value.of(type, bits, poison)
        return Matched(tree, f"${bits.name}", [self.inputs[bits.name]], constant=constant)

    def _symbol(self, tree: Tree, opcode: str) -> Matched:
        """An address that selection doesn't know, so a rule must hold for any."""
        matched = self._input(tree)
        matched.may_be_immediate = True
        if opcode in TARGET_SYMBOLS:
            matched.operand = Immediate(matched.value.bits)
        return matched

    def _complex(self, path: Path, tree: Tree) -> Matched:
        """A ComplexPattern's outputs are inputs of the proof. Its contract gives the matched value."""
        target, context = self._target, self._context
        pattern = self._interpreter.rules.complex_patterns[tree.op]
        model, type = target.complex_models.model(pattern), self._interpreter.type(tree.types[0])
        if len(tree.operands) > len(model.outputs) or any(output.operands for output in tree.operands):
            raise Unsupported(tree.op, "has a meaning only with a name for each output")
        if not target.complex_models.is_written(pattern.name):
            # The C++ function's immediates need not fit the types that the rule gives them.
            letters = zip(tree.operands, model.outputs, strict=False)
            self._wide_outputs.update(
                name for output, letter in letters if letter == "i" for name in output.names
            )
        outputs = [self._visit((*path, index), operand) for index, operand in enumerate(tree.operands)]
        # A rule may leave the last outputs unnamed.
        outputs += [self._input(Tree(Kind.VALUE, types=("i32",))) for _ in model.outputs[len(outputs) :]]
        operands: list[Register | Immediate] = []
        for output, letter in zip(outputs, model.outputs, strict=True):
            bits = output.value.bits
            output.constant |= letter == "i"
            made = Immediate(bits) if letter == "i" else Register(context, output.label, bits, bits)
            output.operand = output.operand or made
            operands.append(output.operand)
        context.access_size, context.user_operand = 0, partial(self._user_operand, path)
        if path and (access := self._forms.get(path[:-1])):
            user = target.rules.operators[self._trees[path[:-1]].op]
            context.access_size = target.memory.access_size(user.opcode, access.type)
        holds, bits = model.contract(context, type, operands)
        context.require(holds)
        context.assume(f"{pattern.function}: {model.promise}")
        matched = Matched(tree, f"t{len(self.lines)}", [Value.of(type, bits)], outputs)
        self.lines.append(Line(matched.label, tree.op, [output.label for output in outputs], matched.values))
        return matched

    def _user_operand(self, path: Path, index: int) -> Term:
        """A sibling of the ComplexPattern at `path`, counted from the end."""
        siblings = self._trees[path[:-1]].operands if path else ()
        if (at := len(siblings) + index) < 0 or at == path[-1]:
            raise Unsupported(self._trees[path].op, "has no meaning unless its user has more operands")
        return self._visit((*path[:-1], at), siblings[at]).value.bits

    def _memory(self, node: Matched, form: Form) -> MemoryOperand:
        context = self._context
        space = context.new_input(f"{node.label} address space", 32)
        alignment = const(1, 64) << context.new_input(f"{node.label} log2 of alignment", 5).zext(64)
        locate = partial(self._target.memory.locate, context)
        opcode = self._interpreter.rules.operators[node.tree.op].opcode
        ordering = NOT_ATOMIC
        if not opcode.startswith("ISD::") or "ATOMIC" in opcode:
            ordering = context.new_input(f"{node.label} ordering", NOT_ATOMIC.width)
            context.require(is_possible(ordering, opcode))
        volatile, invariant = (
            context.new_input(f"{node.label} is {x}", 1) for x in ("volatile", "invariant")
        )
        extension = self._target.extension_of(opcode, form.extension)
        memory = MemoryOperand(form.type, extension, space, alignment, locate, ordering, volatile, invariant)
        node.access = form, memory
        return memory

    def _own_size(self, path: Path, node: Matched, call: NodeCall) -> Term | None:
        """For a node whose meaning takes any size in memory: that size, as its guards see it too."""
        rules, context = self._target.rules, self._context
        if not reads_access_size(rules, call.operator.opcode):
            return None
        if call.memory:
            return const((call.memory.type.bits + 7) // 8, 64)
        size = const(1, 64) << context.new_input(f"{node.label} log2 of size", 3).zext(64)
        is_integer = context.new_input(f"{node.label} accesses an integer", 1)
        node.facts[Ask.MEMORY_SIZE, ""] = size
        for name in (f"i{8 << power}" for power in range(5)):
            if Fact(Ask.MEMORY_TYPE, path, name) in self._asked:
                node.facts[Ask.MEMORY_TYPE, name] = is_integer & size.eq(rules.types[name].bits // 8)
        return size

    def _uniform(self, path: Path, operands: Sequence[Matched], index: int) -> Term:
        operand, key = operands[index], (Ask.DIVERGENT, "")
        if operand.constant or Fact(Ask.DIVERGENT, (*path, index)) not in self._asked:
            return const(operand.constant, 1)
        if key not in operand.facts:
            operand.facts[key] = self._context.new_input(f"{operand.label} is divergent", 1)
        return ~operand.facts[key]

    def _node(self, path: Path, tree: Tree) -> Matched:
        operands = [self._visit((*path, index), operand) for index, operand in enumerate(tree.operands)]
        call = self._interpreter.call(tree, [o.value for o in operands if o.tree.kind is not Kind.SYMBOL])
        matched = Matched(tree, f"t{len(self.lines)}", operands=operands)
        if not call.operator.opcode.startswith("ISD::") or call.operator.opcode in _WITH_IMMEDIATES:
            for operand in operands:
                operand.may_be_immediate |= operand.tree.kind is Kind.VALUE
        flags = sorted({fact.detail for fact in self._asked if fact.ask is Ask.FLAG and fact.path == path})
        call.flags = {flag: self._context.new_input(f"{matched.label} is {flag}", 1) for flag in flags}
        matched.facts = {(Ask.FLAG, flag): term for flag, term in call.flags.items()}
        if Fact(Ask.ANALYSIS, path, PRE_INDEXED) in self._asked:
            call.is_pre_indexed = self._context.new_input(f"{matched.label} is pre-indexed", 1)
            matched.facts[Ask.ANALYSIS, PRE_INDEXED] = call.is_pre_indexed
        call.is_root, call.uniform = not path, partial(self._uniform, path, operands)
        if path in self._forms:
            call.memory = self._memory(matched, self._forms[path])
        self._context.node, self._context.own_size = matched.label, self._own_size(path, matched, call)
        self._target.meanings.precondition(call)
        # LLVM merges equal nodes, so their free bits are chosen once. Leaves such as `undef` aren't merged.
        key = (call.operator.opcode, tree.types, *call.symbols, *call.args, *call.flags.values())
        first, first_event = len(call.effects.accesses), len(call.effects.events)
        frozen = len(call.effects.world.frozen)
        matched.values, reusable = self._shared.get(key) or self._apply(call)
        freezes = call.operator.opcode == _FREEZE or len(call.effects.world.frozen) > frozen
        matched.has_freeze = freezes or any(operand.has_freeze for operand in operands)
        own = (TRUE if access.atomic else access.volatile for access in call.effects.accesses[first:])
        matched.unrepeatable = any_of([*own, *(operand.unrepeatable for operand in operands)])
        events = range(first_event, len(call.effects.events)) if call.has_chain else ()
        self._order(matched, range(first, len(call.effects.accesses)), events)
        matched.undef = frozenset(call.effects.world.undef - call.effects.world.frozen)
        matched.reusable = reusable and all(operand.reusable for operand in operands)
        if call.args and not call.has_chain:
            self._shared[key] = matched.values, reusable
        has_carry = call.carry_in is not None or call.carry_out is not None
        if path and (has_carry or call.registers.read or call.registers.written or call.effects.branches):
            raise call.unsupported("has a meaning only at the root of a source")
        self.carry_in, self.carry_out, self.glue = call.carry_in, call.carry_out, call.registers
        self.undefined |= call.undefined
        self.lines.append(Line(matched.label, tree.op, [o.label for o in operands], matched.values))
        if path and matched.has_freeze and self._target.backend.is_llvm:
            self._share_freeze(matched, call.has_chain)
        if path and len(matched.values) > 1 and self._target.backend.is_llvm:
            self._match_any_result(matched)
        return matched

    def _order(self, node: Matched, accesses: range, events: Sequence[int]) -> None:
        """Records the node's own accesses and events, and the earlier ones that aren't its operands'."""
        node.accesses = frozenset(accesses).union(*(operand.accesses for operand in node.operands))
        node.events = frozenset(events).union(*(operand.events for operand in node.operands))
        beside = [other for other in range(accesses.start) if other not in node.accesses]
        self.unordered += [(other, each) for each in accesses for other in beside]
        if (events and beside) or ((events or accesses) and self._events - node.events):
            self.has_unordered_event = True
        self._events.update(events)

    def _share_freeze(self, node: Matched, has_chain: bool) -> None:
        """LLVM's matcher also folds a node that has other users. A `freeze` in it then stays for them."""
        is_own = self._context.new_input(f"{node.label} has one use", 1)
        node.facts[Ask.NODE_ONE_USE, ""] = is_own
        if len(node.values) == 1 and not has_chain:
            node.facts[Ask.ONE_USE, ""] = is_own
        node.values = [pick(is_own, each, self._context.fixed(each)) for each in node.values]

    def _match_any_result(self, node: Matched) -> None:
        """LLVM's matcher tests an operand's opcode and type, and not which of the node's results it is."""
        node.first_result, (value, *others) = replace(node, facts={}), node.values
        for number, other in enumerate(others, 1):
            if other.type == value.type:
                is_used = self._context.new_input(f"the rule matches result {number} of {node.label}", 1)
                value = pick(is_used, other, value)
        node.values = [value, *others]

    def _apply(self, call: NodeCall) -> tuple[Sequence[Value], bool]:
        """The node's values, and whether it is reusable: it only reads, and at no address with a choice."""
        effects, limits = call.effects, self._context.dependence.restrictions
        accesses, marks = len(effects.accesses), len(effects.events) + len(limits)
        values = self._interpreter.apply(call)
        writes = any(access.written is not None for access in effects.accesses[accesses:])
        return values, not writes and len(effects.events) + len(limits) == marks
