"""Seeded random DAGs for any matcher: its rules' own source shapes, near misses of them, and plain code."""

import random

from msgspec.structs import replace

from oracles.matchers import encode, node
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.dag.model import FLAGS, SCOPES, FloatMode
from patsel.rules.model import Kind
from patsel.rules.walk import walk
from patsel.semantics.pointers import instances, pointer_types
from patsel.semantics.uniformity import scalar_uses
from patsel.terms import all_of, evaluate, variables

_CONSTANTS = (0, 1, 2, 4, 5, 8, 16, 24, 31, 32, 64, 255, 256, 4095, 0xFFFF, 0xFFFFFF, 1 << 31, -1, -16)
_EXTENSIONS = {"IsZeroExtLoad": "zext", "IsSignExtLoad": "sext", "IsAnyExtLoad": "anyext"}
_PLAIN = ("add", "sub", "mul", "and", "xor", "shl", "srl", "sra")


def _passing(guard):
    """Return sample constants that pass the guard on the oldest processor; later ones allow more."""
    oldest = {each.name: 0 for each in variables(guard) if Fact.of(each).ask is Ask.SUBTARGET}
    asked = [each for each in variables(guard) if each.name not in oldest]
    if [Fact.of(each).ask for each in asked] != [Ask.VALUE]:
        return []
    return [value for value in range(64) if evaluate(guard, {**oldest, asked[0].name: value})]


def _renamed(tree):
    """Keeps an alternative's leaves from being taken for a rule's, which `RandomDags.scalar` lists."""
    names = tuple(f"inner {name}" for name in tree.names)
    return replace(tree, names=names, operands=tuple(map(_renamed, tree.operands)))


class RandomDags:
    def __init__(self, matcher, skip=()):
        """`skip` holds the indices of rules whose source shapes are not to be generated."""
        self.matcher = matcher
        self.operators = matcher.vocabulary.operators
        pointers = pointer_types(matcher.rules)
        self.sources = {}
        self.passing = {}  # For a guard that reads only one constant, some values that it allows.
        self.usable = {mcpu: {} for mcpu in matcher.selection.processors}
        self.scalar = set()  # The leaves of sources that some rule needs to be uniform.
        for entry in matcher.rules.entries:
            if entry.rule not in skip:
                parts = dict(walk(entry.source))
                for use in scalar_uses(matcher.rules, matcher.selection.lanes, entry):
                    if use.path and not use.instruction.startswith("S_"):
                        parent = parts[use.path[:-1]]
                        whole = parent.kind is Kind.COMPLEX and len(parent.operands) < 2
                        self.scalar.add(parent if whole else parts[use.path])
                sources = [each.source for each in instances(entry, pointers)]
                self.sources.setdefault(entry.rule, []).extend(sources)
                conditions = matcher.planner.guards.conditions(entry)
                for each in conditions:
                    if each.name not in self.passing and isinstance(each.meaning, Translation):
                        self.passing[each.name] = _passing(each.meaning.value)
                tests = all_of(each.meaning.value for each in conditions if each.kind == "predicate")
                for mcpu, answers in matcher.selection.processors.items():
                    if evaluate(tests, {v.name: answers.get(Fact.of(v).detail, 1) for v in variables(tests)}):
                        self.usable[mcpu].setdefault(entry.rule, []).extend(sources)
        self.effects = {
            mcpu: [
                t
                for each in usable.values()
                for t in each
                if t.kind is Kind.NODE and self.operators[t.op].effect
            ]
            for mcpu, usable in self.usable.items()
        }
        self.alike = {}
        for name in sorted({t.op for each in self.sources.values() for t in each if t.kind is Kind.NODE}):
            self.alike.setdefault(self.operators[name][2:], []).append(name)

    def make(self, seed, shapes=4):
        """Return a DAG file's bytes, and a processor to select it for, or None for the default."""
        rng = random.Random(seed)
        mcpu = rng.choice([None, *self.usable])
        processor = mcpu or self.matcher.default_processor
        builder = _Builder(self, rng, self.effects[processor])
        sources = self.usable[processor] if rng.random() < 0.9 else self.sources
        rules = list(sources)
        for _ in range(rng.randint(1, shapes)):
            if rng.random() < 0.3:
                builder.plain()
            values = builder.shape(rng.choice(sources[rng.choice(rules)]), {})
            builder.roots += [value for value in values if rng.random() < 0.7]
        if rng.random() < 0.3:
            builder.shuffle()
        mode = {key: rng.random() < 0.5 for key in FloatMode._fields if rng.random() < 0.3}
        if rng.random() < 0.3:
            builder.put_constants_first()
        if rng.random() < 0.3:
            builder.repeat()
        operators = self.matcher.vocabulary.operators
        void = not builder.roots and not any(operators[each["op"]].effect for each in builder.nodes)
        return encode(builder.nodes, builder.roots, mode, void), mcpu


class _Builder:
    def __init__(self, dags, rng, effects):
        self.dags = dags
        self.effects = effects
        self.rng = rng
        self.types = dags.matcher.rules.types
        self.nodes, self.roots, self.pool = [], [], {}
        self.divergence = rng.choice([0, 0, 0.3, 1])
        self.nested = rng.choice([0, 4])
        self.misses = rng.choice([0, 0, 0.1])

    def add(self, op, types, operands=(), **more):
        name = f"n{len(self.nodes)}"
        self.nodes.append(
            node(name, op, *operands, type=types[0] if len(types) == 1 else list(types), **more)
        )
        values = [f"{name}:{index}" if index else name for index in range(len(types))]
        for value, type in zip(values, types, strict=True):
            self.pool.setdefault(type, []).append(value)
        return values

    def missed(self):
        return self.rng.random() < self.misses

    def constant(self, type, value=None):
        bits = (self.rng.choice(_CONSTANTS) if value is None else value) % (1 << self.types[type].bits)
        return self.add("fpimm" if self.types[type].kind == "float" else "imm", [type], value=hex(bits))

    def value(self, type):
        # Sometimes put an effect inside a shape, to test that folding and glue don't reorder past it.
        if self.effects and self.nested and self.rng.random() < 0.3:
            self.nested -= 1
            tree = self.rng.choice(self.effects)
            values = self.shape(tree, {})
            if tree.types == (type,):
                return values[0]
        roll = self.rng.random()
        if type in self.pool and roll < 0.4:
            return self.rng.choice(self.pool[type][-6:])
        if type == "i32" and roll < 0.6:
            return self.plain()
        if type == "i32" and roll < 0.7:
            return self.constant(type)[0]
        return self.add("arg", [type], divergent=self.rng.random() < self.divergence)[0]

    def plain(self):
        first = self.value("i32")
        second = self.constant("i32")[0] if self.rng.random() < 0.6 else self.value("i32")
        return self.add(self.rng.choice(_PLAIN), ["i32"], [first, second])[0]

    def shape(self, tree, names, type=None):
        types = tree.types or ((type,) if type else ())
        if tree.names and tree.names[0] in names and not self.missed():
            return names[tree.names[0]]
        if tree.kind is Kind.SYMBOL:
            return [tree.op]
        if tree in self.dags.scalar and self.rng.random() < 0.95:
            values = self.add("arg", types, divergent=False)
        elif tree.kind is Kind.INT:
            values = self.constant(types[0], tree.value + self.missed())
        elif tree.kind is Kind.NODE:
            values = self.operation(tree, names, types)
        elif tree.kind is Kind.COMPLEX and (
            alternatives := self.dags.matcher.selection.alternatives(tree.op, types[0])
        ):
            values = self.shape(_renamed(self.rng.choice(alternatives).source), {}, types[0])
        else:
            values = [self.value(types[0])]
        names.update(dict.fromkeys(tree.names, values))
        if self.missed() and types != ("OtherVT",):
            self.roots += values
        return values

    def operation(self, tree, names, types):
        rng, op = self.rng, tree.op
        signature = self.dags.operators[op]
        if signature.opcode == "ISD::CONDCODE":
            return [rng.choice(self.dags.matcher.rules.condition_codes)]
        if "Constant" in signature.opcode:
            # Prefer a value that passes the guard: an intrinsic whose immediate fails it has no other rule.
            passing = self.dags.passing.get(tree.guards[0].name) if tree.guards else None
            if passing and rng.random() < (0.95 if op == "timm" else 0.5):
                return self.constant(types[0], rng.choice(passing))
            return self.constant(types[0])
        if self.missed():
            op = rng.choice(self.dags.alike.get(signature[2:], [op]))
        inherited = None if tree.types else types and types[0]
        order = rng.sample(range(len(tree.operands)), len(tree.operands))
        made = {index: self.shape(tree.operands[index], names, inherited)[0] for index in order}
        operands = [made[index] for index in sorted(made)]
        more = {"flags": rng.sample(FLAGS, 6)} if rng.random() < 0.3 else {}
        if signature.takes_glue == "must":
            low = self.add("addc", types, [self.value(types[0]), self.value(types[0])])[0]
            operands.append(f"{low}:1")
            if rng.random() < 0.5:
                operands[0] = self.value(types[0])
        if signature.memory == "must" or (signature.memory == "may" and types):
            more["mem"] = self.memory(tree, (types or tree.operands[0].types)[0])
        if signature.effect and rng.random() < 0.15:
            earlier = [each["id"] for each in self.nodes if self.dags.operators[each["op"]].effect]
            more["chain"] = rng.sample(earlier, min(len(earlier), rng.randint(0, 2)))
        return self.add(op, types, operands, **more)

    def memory(self, tree, type):
        """Return a memory operand that usually satisfies the fields of the tree's fragments."""
        rng, guards = self.rng, self.dags.matcher.rules.guards
        asked = dict(field for call in tree.guards for field in guards[call.name].fields)
        # A fragment may test the space in C++, as those of the scalar loads do.
        spaces = (
            (4, 4, 1, 3) if any(guards[call.name].code for call in tree.guards) else (0, 1, 1, 3, 3, 4, 5)
        )
        spaces = asked.get("AddressSpaces", spaces)
        mem = {"addrspace": rng.randrange(7) if self.missed() else rng.choice([spaces[0], *spaces])}
        if rng.random() < 0.2 or asked.get("MinAlignment"):
            mem["align"] = rng.choice([1, 2, 16]) if self.missed() else asked.get("MinAlignment", 16)
            mem["volatile"] = rng.random() < 0.5
        if "atomic" in tree.op and rng.random() < 0.3:
            mem |= {"ordering": rng.choice(["monotonic", "seq_cst"]), "scope": rng.choice(SCOPES)}
        elif tree.op in ("ld", "toy_ld") and rng.random() < 0.2:
            mem["invariant"] = True
        if asked.get("MemoryVT", type) != type:
            mem["type"] = asked["MemoryVT"]
            mem.update(("ext", ext) for field, ext in _EXTENSIONS.items() if asked.get(field))
        elif tree.op in ("toy_ld", "toy_st") and type == "i32" and rng.random() < 0.25:
            mem["type"] = "i8"
            if tree.op == "toy_ld":
                mem["ext"] = rng.choice(list(_EXTENSIONS.values()))
        return mem

    def put_constants_first(self):
        constants = {each["id"] for each in self.nodes if "value" in each}
        for each in self.nodes:
            commutes = self.dags.operators[each["op"]].opcode in self.dags.matcher.selection.commutative
            if commutes and each["operands"][1] in constants:
                each["operands"][:2] = each["operands"][1::-1]

    def repeat(self):
        """Add a copy of each pure node, which uses the copies of its operands, and of its roots."""
        copies = {}

        def copied(value):
            name, colon, result = value.partition(":")
            return copies.get(name, name) + colon + result

        for each in list(self.nodes):
            signature = self.dags.operators[each["op"]]
            if not (each["op"] == "arg" or signature.effect or signature.makes_glue):
                copies[each["id"]] = f"again {each['id']}"
                self.nodes.append(
                    each | {"id": copied(each["id"]), "operands": [*map(copied, each["operands"])]}
                )
        self.roots += [copied(each) for each in self.roots if copied(each) != each]

    def shuffle(self):
        """Shuffle the nodes, keeping the effects in order."""
        effects = iter([each for each in self.nodes if self.dags.operators[each["op"]].effect])
        self.rng.shuffle(self.nodes)
        self.nodes = [next(effects) if self.dags.operators[n["op"]].effect else n for n in self.nodes]
