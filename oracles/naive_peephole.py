"""What folding constants and sharing instructions make of a selection, as a function on its trees.

A tree is `(opcode, operands, implicit operands, rule, covers)`, as in `naive_matcher`. Only the target's
tables are shared with patsel's pass, which works on a list of instructions.
"""

from functools import cache

from patsel.terms import signed

_COPIES = ("COPY_TO_REGCLASS", "EXTRACT_SUBREG", "INSERT_SUBREG", "REG_SEQUENCE")


class NaivePeephole:
    def __init__(self, facts):
        self.facts, self.rules, self.target = facts, facts.rules, facts.naive.selection.peepholes
        self.nodes = {node.id: index for index, node in enumerate(facts.nodes)}
        self.folded, self.anonymous, self.constant = map(
            cache, (self._folded, self._anonymous, self._constant)
        )

    def sources(self, opcode):
        found = self.rules.instructions.get(opcode)
        return self.target.sources(found) if found else ()

    def kind(self, source, value):
        """Return "inline", "literal", or None if the operand doesn't take the value."""
        for each in source.constants:
            enabled = not each.question or each.least <= self.facts.answers[each.question] <= each.most
            if enabled and each.low <= value <= each.high and value % (each.zeros + 1) == 0:
                return "literal" if each.is_literal else "inline"
        return None

    def _constant(self, operand):
        """Return a def's bits as a string, the lowest first, and whether only scalar moves made them."""
        if not isinstance(operand, tuple) or isinstance(operand[1], str):
            return "", False
        (opcode, operands, *_), index = self.folded(operand[0]), operand[1]
        if move := self.target.moves.get(opcode):
            bits, is_scalar = self.constant(value := operands[0])
            listed = isinstance(value, int) and any(self.kind(s, value) for s in self.sources(opcode))
            if listed or (isinstance(value, int) and move.takes_any):
                bits, is_scalar = f"{value % (1 << move.bits):0{move.bits}b}"[::-1], True
            size = move.bits // len(self.rules.instructions[opcode].outputs)
            return bits[index * size :][:size] * (len(bits) == move.bits), is_scalar and move.is_scalar
        if opcode == "EXTRACT_SUBREG":
            (bits, is_scalar), part = self.constant(operands[0]), self.rules.subregisters[operands[1]]
            return bits[part.offset :][: part.bits] * (len(bits) >= part.offset + part.bits), is_scalar
        if opcode == "REG_SEQUENCE":
            pairs = zip(map(self.rules.subregisters.get, operands[2::2]), operands[1::2], strict=True)
            parts = sorted((part.offset, part.bits, *self.constant(value)) for part, value in pairs)
            if [(offset, size, len(bits)) for offset, size, bits, _ in parts] == [(0, 32, 32), (32, 32, 32)]:
                return parts[0][2] + parts[1][2], parts[0][3] and parts[1][3]
        return "", False

    def number(self, operand):
        bits, _ = self.constant(operand)
        return signed(int(bits[::-1], 2), len(bits)) if bits else operand

    def _folded(self, tree):
        operands, sources = list(tree[1]), self.sources(tree[0])

        def is_in_the_way(source, value, wanted):
            held = operands[source.position]
            if isinstance(held, str) and held.startswith("$"):
                return self.facts.nodes[self.nodes[held[1:]]].op != "arg"
            is_same = (held, source.constants) == (value, wanted.constants)
            return isinstance(held, int) and self.kind(source, held) != "inline" and not is_same

        for source in sources:
            bits, is_scalar = self.constant(operands[source.position])
            if len(bits) == source.bits and not (
                source.blocking and operands[source.modifiers] & source.blocking
            ):
                kind = self.kind(source, value := self.number(operands[source.position]))
                has_room = is_scalar and not any(is_in_the_way(each, value, source) for each in sources)
                if kind == "inline" or (kind and has_room):
                    operands[source.position] = value
        return (tree[0], tuple(operands), *tree[2:])

    def is_pure(self, opcode, covers):
        found, indices = self.rules.instructions.get(opcode), [self.nodes[each] for each in covers]
        if not found or found.may_load or found.may_store or found.has_side_effects or found.is_convergent:
            return False
        if opcode in _COPIES or opcode in self.target.moves:
            return True
        is_glued = indices[0] in self.facts.glued or self.facts.nodes[indices[0]].glue is not None
        acts = any(each in self.facts.effects or self.facts.nodes[each].memory for each in indices)
        return not (is_glued or acts) and all(each.register_class for each in found.outputs)

    def _anonymous(self, tree, folds):
        """The tree without the origins of its pure instructions, any of whose instances may stay."""
        opcode, operands, implicit, rule, covers = self.folded(tree) if folds else tree

        def inner(operand):
            return (self.anonymous(operand[0], folds), operand[1]) if isinstance(operand, tuple) else operand

        origin = () if self.is_pure(opcode, covers) else (rule, covers)
        return (
            opcode,
            tuple(map(inner, operands)),
            tuple(inner(self.number(each)) for each in implicit),
            origin,
        )

    def view(self, made, roots, folds):
        """Return the instructions but for constants, each with its origins, and the roots."""
        origins = {}
        for tree in made:
            if not self.constant((tree, 0))[0]:
                origins.setdefault(self.anonymous(tree, folds), set()).add(tree[3:])
        trees = {
            name: (self.anonymous(r[0], folds), r[1]) if isinstance(r, tuple) else r
            for name, r in roots.items()
        }
        return origins, trees

    def waste(self, code):
        """Return the moves that nothing reads, and the repeats that touch no flag and follow no barrier."""
        read = {*code.roots.values(), *(o for each in code.instructions for o in each.operands)}
        found, seen = [], set()
        for each in code.instructions:
            listed = self.rules.instructions.get(each.opcode)
            if (listed and listed.has_side_effects) or self.target.ambient & {
                *each.defs,
                *each.implicit_defs,
            }:
                seen.clear()
            if each.opcode in self.target.moves and isinstance(each.operands[0], int):
                found += [each] * read.isdisjoint(each.defs)
            names = {o for o in each.operands if isinstance(o, str) and o[0] not in "%$"}
            names -= {*self.rules.subregisters, *self.rules.register_classes}
            registers = {*names, *each.implicit_uses, *each.implicit_defs} - self.target.ambient
            if self.is_pure(each.opcode, each.covers) and not registers:
                key = each.opcode, each.operands, self.nodes[each.covers[0]] in self.facts.divergent
                found += [each] * (key in seen)
                seen.add(key)
        return found
