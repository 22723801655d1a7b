"""A rule's source as a function in LLVM's IR, made to satisfy the rule's guards."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from patsel.cxx.facts import ORDERINGS, Ask
from patsel.refine.source import Matched
from patsel.refine.trace import Valuation
from patsel.reproduce import memory, nodes
from patsel.reproduce.complex_patterns import unfold
from patsel.reproduce.scene import Scene
from patsel.rules.model import Kind, Tree, ValueType
from patsel.rules.walk import walk
from patsel.semantics import pseudo
from patsel.semantics.ir import IrBody, IrNode, IrValue, Setup, Unspellable, constant, type_of
from patsel.semantics.target import Target
from patsel.terms import floats

NAME, ECHO = "reproducer", "echo"
_SPACES = 1 << 24
_ANALYSES = (Ask.KNOWN_ZERO, Ask.KNOWN_ONE, Ask.SIGN_BITS)


@dataclass(frozen=True)
class Parameter:
    operand: IrValue
    attributes: str
    value: str  # In the counterexample, as IR writes it.
    shown: str  # The same value, as the report shows it.


class IrFunction:
    """Raises `Unspellable` if IR can't express the source."""

    def __init__(
        self, target: Target, scene: Scene, uniform: bool = False, marked: Sequence[Matched] = ()
    ) -> None:
        """`uniform` makes every argument uniform. Machine code will show the registers of `marked`."""
        self._target = target
        self.scene = scene
        self._values = Valuation(scene.inputs)
        self._pointers: dict[Matched, IrValue] = {}
        self._written: dict[Matched, IrValue] = {}
        self._unfolded: dict[Matched, Matched] = {}
        self._null = False  # Whether it accesses the null pointer, which needs `null_pointer_is_valid`.
        self.body = IrBody()
        self.parameters: dict[str, Parameter] = {}
        self.guessed = False  # Whether some ComplexPattern couldn't be unfolded, and became an argument.
        root = self._unfold(scene.source.root)
        self._uniform = self._uniform_leaves(root, uniform)
        result = self._whole(root)
        self.result = IrValue("void", "") if self._fact(root, Ask.NO_USE) else result
        for node in marked:
            self.body.emit("void", f"call void (...) @llvm.fake.use({self.value_of(node)})")

    def value_of(self, node: Matched) -> IrValue:
        """An address is a pointer, and writing it as a number too could make a second node."""
        return self._pointers.get(node) or self._value(node)

    @property
    def _signature(self) -> str:
        return ", ".join(f"{p.operand.type} {p.attributes}{p.operand.text}" for p in self.parameters.values())

    def definition(self, setup: Setup, name: str = NAME) -> str:
        attributes = "".join(f' "{key}"="{value}"' for key, value in setup.attributes)
        attributes += " null_pointer_is_valid" * self._null
        lines = [*self.body.lines, "ret void" if self.result.type == "void" else f"ret {self.result}"]
        head = f"define {self.result.type} @{name}({self._signature}){attributes} {{"
        return "\n  ".join([head, *lines]) + "\n}"

    def module(self, setup: Setup, name: str = NAME) -> str:
        metadata = self._target.dialect.metadata if any("!" in line for line in self.body.lines) else ()
        parts = [
            f'target triple = "{setup.triple}"' if setup.triple else "",
            self.definition(setup, name),
            "\n".join(self.body.declarations),
            "\n".join(metadata),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"

    def echoes(self) -> str:
        """For each argument a function that only returns it, whose code shows where it is passed."""
        return "".join(
            f"define {each.operand.type} @{ECHO}{n}({self._signature}) {{\n  ret {each.operand}\n}}\n"
            for n, each in enumerate(self.parameters.values())
        )

    def arguments_of(self, operand: Tree) -> set[str]:
        """The labels of the arguments from which a part of the rule's result is computed."""
        names = (tree.names[0] for _, tree in walk(operand) if tree.kind is Kind.VALUE)
        named = map(self.scene.source.named, names)
        labels = {each.label for node in named for each in self._subtree(self._unfold(node))}
        return labels & self.parameters.keys()

    def _fact(self, node: Matched, ask: Ask, detail: str = "") -> int | None:
        """A fact's value in the counterexample, or None if no guard tests it."""
        return self._values(node.facts[ask, detail]) if (ask, detail) in node.facts else None

    def _unfold(self, node: Matched) -> Matched:
        """The node itself or, for a ComplexPattern, the nodes that it matches."""
        if node.tree.kind is not Kind.COMPLEX:
            return node
        if node not in self._unfolded:
            found = unfold(self._target, self._values, node)
            if found is None:
                self.guessed = True
                self.body.note(
                    f"patsel knows no nodes from which {node.tree.op} gets the counterexample's outputs."
                    " The value that it matches is an argument, which LLVM may split otherwise."
                )
                found = Matched(Tree(Kind.VALUE, types=node.tree.types), node.label, node.values)
            found.facts |= node.facts
            self._unfolded[node] = found
        return self._unfolded[node]

    def _subtree(self, node: Matched) -> Iterator[Matched]:
        yield node
        for operand in node.operands:
            yield from self._subtree(self._unfold(operand))

    def _uniform_leaves(self, root: Matched, every: bool) -> set[str]:
        found = list(self._subtree(root))
        divergent = [node for node in found if self._fact(node, Ask.DIVERGENT)]
        made = (t.op for _, t in walk(self.scene.result) if t.kind is Kind.INSTRUCTION)
        first = next((op for op in made if op not in pseudo.INSTRUCTIONS), "")
        tops = [root] if not divergent and (every or self._target.registers.is_scalar(first)) else []
        tops += [n for n in found if self._fact(n, Ask.DIVERGENT) == 0 or n.tree.kind is Kind.REGISTER]
        uniform = {leaf.label for top in tops for leaf in self._subtree(top)}
        for node in divergent:
            if all(each.operands or each.constant or each.label in uniform for each in self._subtree(node)):
                self.body.note(f"A guard needs {node.label} to be divergent, but no argument of it is.")
        return uniform

    def _value(self, node: Matched) -> IrValue:
        whole = self._whole(node := self._unfold(node))
        if len(node.tree.types) > 1:
            return self.body.emit(type_of(self._types(node)[0]), f"extractvalue {whole}, 0")
        return whole

    def _types(self, node: Matched) -> list[ValueType]:
        return [self._target.rules.types[name] for name in node.tree.types]

    def _whole(self, node: Matched) -> IrValue:
        if node not in self._written:
            is_leaf = node.tree.kind is not Kind.NODE or node.constant or node.tree.op.startswith("immAll")
            self._written[node] = value = self._leaf(node) if is_leaf else self._node(node)
            for key in ((Ask.ONE_USE, ""), (Ask.NODE_ONE_USE, "")):
                if node.facts.get(key) in self.scene.forced and not self._fact(node, *key):
                    self.body.emit("void", f"store volatile {value}, ptr poison")
                    note = f"The volatile store gives {node.label} the second use that a guard needs."
                    self.body.note(note)
        return self._written[node]

    def _parameter(self, node: Matched, type: str, attributes: str = "") -> IrValue:
        if node.label not in self.parameters:
            name = re.sub(r"[^A-Za-z0-9_]+", "_", node.label).strip("_")[:40]
            taken = {parameter.operand.text for parameter in self.parameters.values()}
            name = name if name[:1].isalpha() and f"%{name}" not in taken else f"arg.{len(taken)}"
            value = constant(node.value.type, self._values(node.value.bits))
            text = f"inttoptr ({value} to {type})" if type.startswith("ptr") else value.text
            attributes += "inreg " * (node.label in self._uniform and self._target.dialect.has_lanes)
            shown = self._values.readable(node.value)
            self.parameters[node.label] = Parameter(IrValue(type, f"%{name}"), attributes, text, shown)
        return self.parameters[node.label].operand

    def _leaf(self, node: Matched) -> IrValue:
        type = node.value.type
        if node.constant or node.value.bits.is_const or self._fact(node, Ask.CONSTANT):
            return constant(type, self._values(node.value.bits))
        never_nan = type.kind == "float" and self._fact(node, Ask.KNOWN_ZERO) and not self._has_nan(node)
        value = self._parameter(node, type_of(type), "nofpclass(nan) " if never_nan else "")
        if value.type.startswith("ptr"):
            value = self.body.cast("ptrtoint", value, type_of(type))
        elif value.type != type_of(type):
            raise Unspellable(f"{node.label} would be both {value.type} and {type_of(type)}")
        self._note_analyses(node, () if type.kind == "float" and not never_nan else _ANALYSES)
        return self._with_known_bits(node, value) if type.kind == "int" and not type.vector_length else value

    def _with_known_bits(self, node: Matched, value: IrValue) -> IrValue:
        """Adds operations that give the value the known bits that guards test, without changing it."""
        type, body, before = node.value.type, self.body, value
        if (count := self._fact(node, Ask.SIGN_BITS) or 1) > 1:
            value = body.binary("ashr", body.binary("shl", value, count - 1), count - 1)
        if zero := self._fact(node, Ask.KNOWN_ZERO):
            value = body.binary("and", value, constant(type, ~zero))
        if one := self._fact(node, Ask.KNOWN_ONE):
            value = body.binary("or", value, constant(type, one))
        if value != before:
            body.note(f"{value.text} is {before.text} with the known bits that a guard needs.")
        return value

    def _note_analyses(self, node: Matched, met: tuple[Ask, ...]) -> None:
        for ask, detail in node.facts:
            wanted = ask in (*_ANALYSES, Ask.ANALYSIS) and ask not in met
            if wanted and (self._fact(node, ask, detail) or 0) > (ask is Ask.SIGN_BITS):
                what = detail or ask.replace("_", " ")
                note = f"A guard needs LLVM's analysis ({what}) of {node.label}, which IR can't force."
                self.body.note(note)

    def _has_nan(self, node: Matched) -> bool:
        formats = floats.FORMATS
        elements = (each for value in node.values for each in value.elements if each.type.name in formats)
        return any(self._values(floats.is_nan(formats[each.type.name], each.bits)) for each in elements)

    def _node(self, node: Matched) -> IrValue:
        opcode = self._target.rules.operators[node.tree.op].opcode
        operands = [each for each in node.operands if each.tree.kind is not Kind.SYMBOL]
        flags = [detail for ask, detail in node.facts if ask is Ask.FLAG and self._fact(node, ask, detail)]
        types = self._types(node)
        # A guard that tests a float's known bits is asking that it never be a NaN.
        never_nan = types and types[0].kind == "float" and self._fact(node, Ask.KNOWN_ZERO)
        if never_nan and not any(map(self._has_nan, (node, *operands))):
            flags = list(dict.fromkeys([*flags, "nnan"]))
        self._note_analyses(node, _ANALYSES if never_nan and "nnan" in flags else ())
        symbols = [each.tree.op for each in node.operands if each.tree.kind is Kind.SYMBOL]
        index = self._address_index(node, opcode)
        access = None if index is None else self._access(node, operands.pop(index))
        args = [self._argument(opcode, each, each is operands[-1]) for each in operands]
        written = IrNode(opcode, types, args, [self._types(each)[0] for each in operands], symbols, flags)
        if access:
            written = self._target.dialect.as_generic(self.body, written)
        if access and written.opcode in memory.OPCODES:
            return memory.emit(self.body, self._target.dialect, written, access)
        if access:
            written = replace(written, args=[*args[:index], access.pointer, *args[index:]])
        found = nodes.emit(self.body, written) or self._target.dialect.spell(self.body, written)
        if found is None:
            raise Unspellable(f"patsel knows no IR from which LLVM makes `{node.tree.op}` ({opcode})")
        return found

    def _argument(self, opcode: str, node: Matched, is_last: bool) -> IrValue:
        is_value = node.tree.kind is Kind.VALUE
        # An intrinsic may need a constant for an operand that the pattern ignores.
        is_ignored = node.tree.op == "srcvalue" and not opcode.startswith("ISD::")
        if is_value and (is_ignored or self._target.dialect.takes_constant(opcode, is_last, node.value.type)):
            return constant(node.value.type, self._values(node.value.bits))
        return self._value(node)

    def _address_index(self, node: Matched, opcode: str) -> int | None:
        operator = self._target.rules.operators[node.tree.op]
        if node.access is None:
            return None
        if opcode not in memory.OPCODES:
            return self._target.dialect.address_index(opcode)
        # Before LLVM 18, an atomic store's address came first.
        return int(opcode[5:] in memory.STORES and ("SDTCisPtrTy", (0,), "") not in operator.constraints)

    def _access(self, node: Matched, address: Matched) -> memory.IrAccess:
        assert node.access is not None
        form, operand = node.access
        space, alignment = self._values(operand.space), self._values(operand.alignment)
        if space >= _SPACES:
            raise Unspellable(f"IR has no address space {space}")
        # A counterexample has the least alignment, at which LLVM splits the access. Try the natural one.
        natural = max(form.type.bits // 8 - 1, 0).bit_length()
        aligned = {**self.scene.inputs, f"{node.label} log2 of alignment": natural}
        if alignment < 1 << natural and self.scene.stands(aligned):
            alignment = 1 << natural
        self._null |= not space and not self._values(address.value.bits)
        pointer = self._pointer(address, f"ptr addrspace({space})" if space else "ptr")
        ordering, volatile = ORDERINGS[self._values(operand.ordering)], self._values(operand.volatile)
        return memory.IrAccess(pointer, form.type, form.extension, alignment, ordering, bool(volatile))

    def _pointer(self, node: Matched, type: str) -> IrValue:
        node = self._unfold(node)
        self._pointers[node] = self._address(node, type)
        return self._pointers[node]

    def _address(self, node: Matched, type: str) -> IrValue:
        is_plain = node.tree.kind is Kind.VALUE and not any(ask in _ANALYSES for ask, _ in node.facts)
        if is_plain and (pointer := self._parameter(node, type)).type == type:
            return pointer
        operator = self._target.rules.operators.get(node.tree.op) if node.tree.kind is Kind.NODE else None
        if operator and operator.opcode in ("ISD::ADD", "ISD::PTRADD"):
            base, offset = self._pointer(node.operands[0], type), self._value(node.operands[1])
            flags = "".join(f"{flag} " for flag in ("inbounds", "nuw") if self._fact(node, Ask.FLAG, flag))
            return self.body.emit(type, f"getelementptr {flags}i8, {base}, {offset}")
        return self.body.cast("inttoptr", self._value(node), type)
