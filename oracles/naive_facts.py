"""Answers the naive matcher's questions about a DAG: uses, divergence, known bits and memory operands."""

from collections import Counter
from functools import cache

from patsel.cxx.facts import EXTENSIONS, ORDERINGS, Ask
from patsel.dag.model import QUIETING, SIGN_CHANGES, DagValue
from patsel.matcher import knownbits
from patsel.terms import Program, Term

INTEGERS = ("ISD::Constant", "ISD::TargetConstant")
CONSTANTS = (*INTEGERS, "ISD::ConstantFP")
compiled = cache(lambda *terms: Program(terms))


class NoMatch(Exception):
    pass


def require(condition):
    if not condition:
        raise NoMatch


class DagFacts:
    def __init__(self, naive, dag, answers):
        self.naive, self.rules, self.dag, self.nodes, self.answers = (
            naive,
            naive.rules,
            dag,
            dag.nodes,
            answers,
        )
        self.order = []
        for index in (*dag.effects, *(root.node for root in dag.roots.values())):
            self.visit(index)
        self.effects = [index for index in self.order if index in dag.effects]
        self.uses = Counter([*dag.roots.values(), *(o for i in self.order for o in self.nodes[i].operands)])
        self.glued = {self.nodes[i].glue: i for i in self.order if self.nodes[i].glue is not None}
        self.divergent = set()
        while grown := {i for i in self.order if i not in self.divergent and self.diverges(i)}:
            self.divergent |= grown

    def below(self, index):
        node = self.nodes[index]
        return [
            *[node.glue] * (node.glue is not None),
            *(o.node for o in node.operands if isinstance(o, DagValue)),
        ]

    def visit(self, index):
        if index not in self.order:
            for each in (*self.nodes[index].chain, *self.below(index)):
                self.visit(each)
            self.order.append(index)

    def diverges(self, index):
        node, selection = self.nodes[index], self.naive.selection
        if node.opcode in selection.always_uniform:
            return False
        return (
            node.divergent
            or node.opcode in selection.always_divergent
            or (node.memory is not None and node.memory.addrspace in selection.divergent_spaces)
            or not self.divergent.isdisjoint([*self.below(index), self.glued.get(index)])
        )

    def type(self, value):
        return "OtherVT" if isinstance(value, str) else (*self.nodes[value.node].types, "")[value.result]

    def node_uses(self, index):
        values = [DagValue(index, result) for result in range(len(self.nodes[index].types))]
        return sum(self.uses[value] for value in values) + (index in self.glued)

    def known(self, value, depth=0):
        type = self.rules.types.get(self.type(value))
        if not type or type.kind != "int" or type.vector_length or type.bits > 64:
            return 0, 0, 1
        node = self.nodes[value.node]
        if node.opcode not in knownbits.OPCODES or (depth >= 6 and node.opcode not in INTEGERS):
            return -(1 << type.bits), 0, 1
        named = [o if isinstance(o, str) else self.type(o) for o in node.operands]
        named = [o for o in node.operands[1:2] if isinstance(o, str)] or named or [type.name]
        narrow = self.rules.types[node.memory.type if node.memory else named[0]].bits
        inputs = [
            type.bits,
            narrow,
            node.value,
            EXTENSIONS.index(node.memory.extension) if node.memory else 0,
        ]
        for operand in (*node.operands, "", "", "")[:3]:
            inputs += self.known(operand, depth + 1)
        names = [each.name for each in knownbits.PARAMETERS]
        return compiled(*knownbits.transfer(node.opcode)).run(dict(zip(names, inputs, strict=True)))

    def is_quiet(self, node, depth):
        if node.opcode == "ISD::ConstantFP" and depth:
            return f"{node.value:0{self.rules.types[node.types[0]].bits}b}"[1:6] != "11111"
        passes = (
            depth
            and node.opcode in SIGN_CHANGES
            and self.is_quiet(self.nodes[node.operands[0].node], depth - 1)
        )
        return bool(depth and (passes or node.opcode in QUIETING or "nnan" in node.flags))

    def answer(self, fact, value):
        if fact.ask is Ask.SUBTARGET:
            require(fact.detail in self.answers)
            return self.answers[fact.detail]
        if isinstance(value, Term):
            return {Ask.VALUE: value.value, Ask.CONSTANT: 1}.get(fact.ask, 0)
        if not isinstance(value, DagValue):
            return 0
        node = self.nodes[value.node]
        if fact.ask in (Ask.KNOWN_ZERO, Ask.KNOWN_ONE, Ask.SIGN_BITS):
            zero, one, signs = self.known(value)
            zero %= 1 << self.rules.types[self.type(value)].bits
            return {Ask.KNOWN_ZERO: zero, Ask.KNOWN_ONE: one, Ask.SIGN_BITS: signs}[fact.ask]
        if fact.ask is Ask.NEVER_SIGNALLING:
            return self.is_quiet(node, 6)
        answers = {
            Ask.OPCODE: node.opcode == fact.detail,
            Ask.TYPE: self.type(value) == fact.detail,
            Ask.CONSTANT: node.opcode in INTEGERS,
            Ask.VALUE: node.value,
            Ask.ONE_USE: self.uses[value] == 1,
            Ask.NO_USE: self.uses[value] == 0,
            Ask.NODE_ONE_USE: self.node_uses(value.node) + (value.node in self.effects) == 1,
            Ask.DIVERGENT: value.node in self.divergent,
            Ask.FLAG: fact.detail in node.flags,
        }
        if memory := node.memory:
            answers |= {
                Ask.ADDRESS_SPACE: memory.addrspace,
                Ask.ALIGNMENT: memory.align,
                Ask.MEMORY_SIZE: -(-self.rules.types[memory.type].bits // 8),
                Ask.MEMORY_TYPE: memory.type == fact.detail,
                Ask.EXTENSION: EXTENSIONS.index(memory.extension),
                Ask.ORDERING: ORDERINGS.index(memory.ordering),
                Ask.VOLATILE: memory.volatile,
                Ask.INVARIANT: memory.invariant,
            }
        return int(answers.get(fact.ask, 0))
