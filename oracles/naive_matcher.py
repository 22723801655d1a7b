"""A reference matcher that tries the entries one by one, straight from their trees.

It shares no plan or decision tree with patsel's, and doesn't schedule. It returns each instruction with the
origins of its operands; `trace` puts patsel's code in the same form by running it symbolically.
"""

from functools import cache

from oracles.naive_facts import CONSTANTS, INTEGERS, DagFacts, NoMatch, compiled, require
from oracles.naive_peephole import NaivePeephole
from patsel.cxx.facts import Fact, Opaque
from patsel.dag.model import DagValue
from patsel.rules.guards import Guards
from patsel.rules.model import Kind
from patsel.semantics import pseudo
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.selection import Build, Physical
from patsel.semantics.uniformity import with_vector_copies
from patsel.terms import Term, signed


def _immediate(bits, width, field=False):
    bits %= 1 << width
    return bits if field and width == 1 else signed(bits, width)


class Naive:
    def __init__(self, rules, selection):
        self.rules, self.selection = rules, selection
        self.guards = Guards(rules, selection.environment)
        pointers = pointer_types(rules)
        entries = [each for entry in rules.entries for each in instances(entry, pointers)]
        entries = [f for e in entries for f in (e, with_vector_copies(rules, selection.lanes, e)) if f]
        self.entries = cache(
            lambda opcode, types: [
                e
                for e in entries
                if opcode in self._roots(e.source) and e.source.types[:1] in ((), types[:1])
            ]
        )

    def _roots(self, source):
        if source.kind is Kind.COMPLEX:
            return self.rules.complex_patterns[source.op].roots
        return (self.rules.operators[source.op].opcode,) if source.kind is Kind.NODE else INTEGERS

    def select(self, dag, mcpu, registers=()):
        """Return the selection in the form that `trace` gives, or the id of a node that nothing matches."""
        run = self._run(dag, mcpu)
        return run.select() or run.describe(registers)

    def picks(self, dag, mcpu):
        """Map each matched node's id to its entry, and that of a node that nothing matches to None."""
        run = self._run(dag, mcpu)
        stuck = run.select()
        found = {dag.nodes[index].id: entry for index, (entry, _, _) in run.chosen.items()}
        return found | ({stuck: None} if stuck else {})

    def _run(self, dag, mcpu):
        dag = dag._replace(nodes=tuple(self._constant_last(dag, node) for node in dag.nodes))
        return _Run(self, dag, self.selection.answers(mcpu or self.selection.default_processor, dag.mode))

    def peephole(self, dag, mcpu):
        return NaivePeephole(self._run(dag, mcpu))

    def _constant_last(self, dag, node):
        if node.opcode not in self.selection.commutative:
            return node
        records = (each for each in self.rules.operators.values() if each.opcode == node.opcode)
        pair = sorted(node.operands[:2], key=lambda operand: dag.nodes[operand.node].opcode in CONSTANTS)
        commutes = all("SDNPCommutative" in each.properties for each in records)
        return node._replace(operands=(*pair, *node.operands[2:])) if commutes else node


class _Match:
    """The match of one source tree against one value. The constructor raises `NoMatch` if it fails."""

    def __init__(self, facts, source, value):
        self.facts = facts
        self.places, self.names, self.outputs, self.copies, self.covers = {}, {}, {}, {}, []
        self.constants = set()
        self.bind(source, value, ())

    def same(self, a, b):
        if (
            isinstance(a, DagValue)
            and isinstance(b, DagValue)
            and self.facts.nodes[a.node].opcode in CONSTANTS
        ):
            a, b = (self.facts.nodes[each.node] for each in (a, b))
            return (a.opcode, a.types, a.value) == (b.opcode, b.types, b.value)
        return a == b

    def bind(self, tree, value, path):
        facts, rules = self.facts, self.facts.rules
        self.places[path] = value
        for name in tree.names:
            require(self.same(self.names.setdefault(name, value), value))
        if tree.kind is Kind.SYMBOL or isinstance(value, str):
            return require(value == tree.op or tree.kind is Kind.VALUE)
        node = facts.nodes[value.node]
        require(not tree.types or facts.type(value) == tree.types[0])
        if tree.kind is Kind.INT:
            width = rules.types[facts.type(value)].bits
            require(node.opcode in INTEGERS and node.value == tree.value % (1 << width))
        elif tree.kind is Kind.REGISTER:
            self.copies[tree.op] = value
        elif tree.kind is Kind.COMPLEX:
            self.complex(tree, value, path)
        elif tree.kind is Kind.NODE:
            opcode = rules.operators[tree.op].opcode
            require(node.opcode in (INTEGERS if opcode in INTEGERS else (opcode,)) and not value.result)
            require(len(node.operands) == len(tree.operands) and node.types[1:] == tree.types[1:])
            if opcode in CONSTANTS:
                self.constants.update(tree.names)
            else:
                self.covers.append(value.node)
            for index, operand in enumerate(tree.operands):
                self.bind(operand, node.operands[index], (*path, index))
        return None

    def complex(self, tree, value, path):
        for alternative in self.facts.naive.selection.alternatives(tree.op, tree.types[0]) or ():
            try:
                inner = _Match(self.facts, alternative.source, value)
                require(inner.evaluate(alternative.guard))
            except NoMatch:
                continue
            self.covers += inner.covers
            for index, (name, output) in enumerate(zip(tree.operands, alternative.outputs, strict=False)):
                self.outputs.update(dict.fromkeys(name.names, inner.output(output)))
                self.places[(*path, index)] = inner.names[output] if isinstance(output, str) else None
                if isinstance(output, Term):
                    self.places[(*path, index)] = output.like(inner.evaluate(output))
            return
        raise NoMatch

    def evaluate(self, term):
        program = compiled(term)
        facts = {each.name: Fact.of(each) for each in program.variables}
        return program.run({name: self.facts.answer(f, self.at(f.path)) for name, f in facts.items()})[0]

    def at(self, path):
        if path in self.places:
            return self.places[path]
        parent = self.at(path[:-1])
        operands = self.facts.nodes[parent.node].operands if isinstance(parent, DagValue) else ()
        return operands[path[-1]] if path[-1] < len(operands) else None

    def translated(self, condition):
        require(not isinstance(condition.meaning, Opaque) and self.evaluate(condition.meaning.defined))
        return self.evaluate(condition.meaning.value)

    def output(self, output, field=False):
        """Evaluate an output to an immediate, a register name, a DAG value, or `[instruction, *operands]`."""
        if isinstance(output, Term):
            return _immediate(self.evaluate(output), output.width)
        if isinstance(output, Physical):
            return output.name
        if isinstance(output, Build):
            return [output.instruction, *map(self.output, output.operands)]
        if output in self.constants:
            node = self.facts.nodes[self.names[output].node]
            return _immediate(node.value, self.facts.rules.types[node.types[0]].bits, field)
        return self.outputs[output] if output in self.outputs else self.names[output]

    def result(self, entry, tree, field=False):
        rules = self.facts.rules
        if tree.kind is Kind.INSTRUCTION:
            instruction = rules.instructions[tree.op]
            fields = {index for index, each in enumerate(instruction.inputs) if not each.register_class}
            operands = [self.result(entry, o, i in fields) for i, o in enumerate(tree.operands)]
            for index in fields if self.facts.naive.selection.lanes else ():
                if instruction.inputs[index].record != "unknown" and isinstance(operands[index], DagValue):
                    node = self.facts.nodes[operands[index].node]
                    if _as_is(node) and operands[index].node in self.covers:
                        continue  # A symbol that the rule asks for, which the linker makes a constant.
                    require(node.opcode in INTEGERS)
                    operands[index] = _immediate(node.value, rules.types[node.types[0]].bits, True)
            return [instruction, *operands]
        if tree.kind is Kind.TRANSFORM:
            condition = self.facts.naive.guards.immediate(entry, tree)
            return _immediate(self.translated(condition), condition.meaning.value.width, field)
        if tree.kind is Kind.INT:
            return _immediate(tree.value, rules.types[tree.types[0]].bits or 64, field)
        return self.output(tree.names[0], field) if tree.kind is Kind.VALUE else tree.op


def _as_is(node):
    return node.op in ("arg", "bb", "mcsym") or node.opcode.startswith("ISD::Target")


def _values(result):
    if isinstance(result, list):
        return [value for operand in result[1:] for value in _values(operand)]
    return [result] if isinstance(result, DagValue) else []


class _Run(DagFacts):
    def select(self):
        self.wanted = {root.node for root in self.dag.roots.values()}
        self.chosen = {}
        folded = set()
        for index in reversed(self.order):
            node = self.nodes[index]
            if _as_is(node) or not (index in self.wanted or index in set(self.effects) - folded):
                continue
            attempts = (self.attempt(entry, index) for entry in self.naive.entries(node.opcode, node.types))
            choice = next(filter(None, attempts), None)
            if not choice:
                return node.id
            _, match, result = self.chosen[index] = choice
            self.wanted |= {node.glue, *(value.node for value in (*_values(result), *match.copies.values()))}
            folded.update(match.covers)
        return None

    def attempt(self, entry, index):
        try:
            match = _Match(self, entry.source, DagValue(index))
            require(all(map(match.translated, self.naive.guards.conditions(entry))))
            require(entry.result.types or entry.result_registers or not self.uses[DagValue(index)])
            require(all(map(match.translated, self.naive.selection.tests_of(entry))))
            self.check_folds(match, index)
            result = match.result(entry, entry.result)
            if self.naive.selection.lanes:
                self.check_lanes(match, index, result)
            return entry, match, result
        except NoMatch:
            return None

    def check_lanes(self, match, root, result):
        """Raise `NoMatch` if the instantiated result puts a divergent value in a scalar register."""
        lanes = self.naive.selection.lanes

        def held(operand):
            """Return "uniform", "divergent", or "mask" for a scalar register with a bit for each lane."""
            if isinstance(operand, DagValue) and operand.node in self.divergent:
                return "mask" if self.type(operand) == "i1" else "divergent"
            if not isinstance(operand, list):
                return "divergent" if lanes.is_vector_register(str(operand)) else "uniform"
            instruction, given = operand[0], [*map(held, operand[1:])]
            scalar = lanes.is_scalar(instruction.name)
            if instruction.name in pseudo.INSTRUCTIONS:
                named = (each for each in operand[1:] if isinstance(each, str))
                require("divergent" not in given or not any(map(lanes.is_scalar_class, named)))
                return min(given, default="uniform")
            for each, state in zip(instruction.inputs, given, strict=False):
                require(state != "divergent" or not (scalar or lanes.is_scalar_class(each.register_class)))
            if lanes.broadcasts(instruction.name) or not (
                {*given} - {"uniform"} or lanes.diverges(instruction.name)
            ):
                return "uniform"
            return "mask" if in_scalar(operand) else "divergent"

        def in_scalar(operand):
            name, outputs = operand[0].name, operand[0].outputs
            if name in pseudo.INSTRUCTIONS:
                parts = [each for each in operand[1:] if isinstance(each, list | DagValue)]
                return bool(parts) and all(isinstance(each, list) and in_scalar(each) for each in parts)
            return lanes.is_scalar(name) or any(lanes.is_scalar_class(o.register_class) for o in outputs[:1])

        held(result)
        if isinstance(result, list) and in_scalar(result) and self.nodes[root].types[:1] not in ((), ("i1",)):
            require(root not in self.divergent)
        require(
            not any(lanes.is_scalar_register(r) and v.node in self.divergent for r, v in match.copies.items())
        )

    def check_folds(self, match, root):
        for path, value in match.places.items():
            if (
                path
                and getattr(value, "node", None) in match.covers
                and self.nodes[value.node].op == "freeze"
            ):
                above = [match.places[path[:length]].node for length in range(1, len(path) + 1)]
                require(all(self.node_uses(each) == 1 and each not in self.wanted for each in above))
        effects = sorted({self.effects.index(i) for i in match.covers if i in self.effects})
        if not set(match.covers) & set(self.effects) - {root}:
            return
        accesses = [memory for i in set(match.covers) if (memory := self.nodes[i].memory)]
        require(len(accesses) < 2 or all(not m.volatile and m.ordering == "none" for m in accesses))
        for path, value in match.places.items():
            if (
                path
                and isinstance(value, DagValue)
                and value.node in match.covers
                and value.node in self.effects
            ):
                for length in range(1, len(path) + 1):
                    inner = match.places[path[:length]].node
                    require(self.node_uses(inner) == 1 and inner not in self.wanted)
        require(effects[-1] - effects[0] == len(effects) - 1 and self.last_effect(root) == effects[-1])

    def last_effect(self, index):
        if index in self.effects:
            return self.effects.index(index)
        if any("SDNPOutGlue" in o.properties for o in [self.rules.operators.get(self.nodes[index].op)] if o):
            return len(self.effects)
        return max(map(self.last_effect, self.below(index)), default=-1)

    def describe(self, registers):
        made, written = set(), {}  # `written` has the registers that a match's own instructions set.

        def instruction(index, result, implicit=None):
            entry, match, _ = self.chosen[index]
            covers = tuple(self.nodes[each].id for each in dict.fromkeys([index, *match.covers]))
            operands = tuple(operand(index, each) for each in result[1:])
            read = [*filter(registers.__contains__, result[0].implicit_uses)]
            given = zip(read, implicit or [None] * len(read), strict=True)
            implicit = tuple(value or written.get((index, register)) for register, value in given)
            made.add(found := (result[0].name, operands, implicit, entry.rule, covers))
            written.update({(index, register): (found, register) for register in result[0].implicit_defs})
            return found

        @cache
        def root(index):
            _, match, result = self.chosen[index]
            glue, implicit = self.nodes[index].glue, []
            for register in filter(registers.__contains__, result[0].implicit_uses):
                given = match.copies.get(register)
                implicit.append((root(glue), register) if glue is not None else given and value(given))
            return instruction(index, result, tuple(implicit))

        def operand(index, result):
            if isinstance(result, list):
                return instruction(index, result), 0
            return value(result) if isinstance(result, DagValue) else result

        def value(of):
            node = self.nodes[of.node]
            if _as_is(node):
                return f"${node.id}"
            entry, _, result = self.chosen[of.node]
            if not isinstance(result, list):
                return operand(of.node, result)
            defs = len(result[0].outputs)
            if of.result >= defs:
                return root(of.node), result[0].implicit_defs[of.result - defs]
            return root(of.node), entry.output_order.index(of.result) if entry.output_order else of.result

        for index, (_, _, result) in self.chosen.items():
            if isinstance(result, list):
                root(index)
        roots = {name: value(each) for name, each in self.dag.roots.items()}
        return made, roots, [self.nodes[index].id for index in self.effects]


def trace(dag, code, registers=(), moves=lambda dag, instruction: False):
    """Run `code` symbolically. Return its instructions with their real inputs, its roots, and its effects.

    `registers` are the physical registers to track. Each reader must have its own def, so a read clears one.
    `moves` says whether an instruction is only a copy.
    """
    held, made, happened = dict.fromkeys(registers), set(), []
    effects = {dag.nodes[index].id for index in dag.effects}
    for each in code.instructions:
        operands = tuple(held[o] if str(o).startswith("%") or o in registers else o for o in each.operands)
        implicit = tuple(held.pop(name, None) for name in each.implicit_uses if name in registers)
        if moves(dag, each):
            held.update(dict.fromkeys((*each.defs, *each.implicit_defs), (implicit or operands)[0]))
            continue
        made.add(found := (each.opcode, operands, implicit, each.rule, each.covers))
        held |= {name: (found, index) for index, name in enumerate(each.defs)}
        held |= {register: (found, register) for register in each.implicit_defs}
        happened.append((each.opcode, [name for name in reversed(each.covers) if name in effects]))
    roots = {name: held[o] if str(o).startswith("%") else o for name, o in code.roots.items()}
    return made, roots, happened
