"""Joins the paths on which a ComplexPattern's function returns true into its forms."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from patsel.cxx.new_nodes import REGISTER
from patsel.cxx.run import Run, conjunct_set
from patsel.cxx.shapes import USER
from patsel.cxx.values import CxxValue, SDValue, Untranslatable, describe
from patsel.rules.model import Kind, RuleSet, Tree
from patsel.semantics.forms.draft import Accepted, Draft, parts, used_nodes
from patsel.semantics.forms.machine_signatures import MachineSignatures
from patsel.semantics.forms.model import Form
from patsel.semantics.forms.open_dag import Impossible, OpenDag
from patsel.semantics.forms.retype import retyped
from patsel.semantics.forms.signatures import Signatures
from patsel.terms import FALSE, TRUE, Term, all_of


class Assembler:
    def __init__(self, rules: RuleSet, signatures: Signatures) -> None:
        self._rules = rules
        self._signatures = signatures

    def _draft(self, path: Accepted, trim: bool = False) -> Draft:
        return Draft(self._rules, self._signatures, path, trim)

    def accept(self, dag: OpenDag, run: Run, outputs: Sequence[CxxValue], size: int) -> Accepted:
        """Raises `Untranslatable` for an output that no form can describe."""
        values = [each for each in outputs if isinstance(each, SDValue)]
        for value in parts([*values, *run.made]):
            if value.new and value.path is None and value.new.opcode not in self._rules.instructions:
                raise Untranslatable(
                    f"builds `{value.new.opcode}`, which the selector's own file doesn't name"
                )
            if value.new and value.path and value.new.opcode not in self._signatures.operators:
                raise Untranslatable(f"makes a node {value.new.opcode}, which no record describes")
            if value.shape.opcode == REGISTER and value.shape.symbol in self._rules.instructions:
                raise Untranslatable(f"takes the instruction `{value.shape.symbol}` for a register")
            if value.path and value.path[0] == USER:
                raise Untranslatable("gives an operand of the matched node's user as an output")
        if len(values) != len(outputs):
            raise Untranslatable(
                f"an output is {describe(next(each for each in outputs if each not in values))}"
            )
        for shape in (each.shape for each in values):
            if shape.symbol and shape.opcode != REGISTER:
                raise Untranslatable(f"gives the number of `{shape.symbol}` as an output")
        known = dag.decided.keys() | {TRUE}
        taken = (site for site, condition in run.branches if known >= conjunct_set(condition))
        undefined = all_of(dag.decided) & ~run.defined
        defined = ~undefined if undefined is not FALSE and dag.is_satisfiable([undefined]) else TRUE
        path = Accepted(dag, values, run.made, defined, tuple(dict.fromkeys(taken)), size)
        if any(node.mask for node in (dag.root, *dag.root.below())) and not self._draft(path).is_whole:
            raise Untranslatable("gives as an output an operand of a shuffle that its mask doesn't use")
        return path

    def shape(self, dag: OpenDag) -> Callable[[], tuple[Tree, tuple[Tree]]]:
        """Finds a DAG with the answers so far. The call writes it as a source, and as the C++ saw it."""
        draft = self._draft(Accepted(dag, (), (), TRUE, (), 0))
        if (types := next(draft.typings(), None)) is None:
            raise Impossible
        return lambda: (draft.source(types), (draft.seen(dag.root, types, set()),))

    def forms(
        self,
        accepted: Sequence[Accepted],
        is_satisfiable: Callable[[Iterable[Term]], bool],
        is_complete: bool,
        types: Sequence[str],
    ) -> tuple[Form, ...]:
        """Largest first, which is the order in which a matcher must try them."""
        common = set.intersection(*(set(each.branches) for each in accepted)) if accepted else set()
        seen = {
            (node.path, node.opcode) for each in accepted for node in (each.dag.root, *each.dag.root.below())
        }
        found: dict[object, Form] = {}
        covered: set[object] = set()

        def add(path: Accepted) -> None:
            draft = self._draft(path)
            for form in draft.forms(draft.sampled_typings(covered), seen if is_complete else None):
                form = replace(form, branches=tuple(each for each in form.branches if each not in common))
                found[_key(form)] = _joined(found[_key(form)], form) if _key(form) in found else form

        def is_covered(form: Form) -> bool:
            plain = found.get(_key(form))
            return plain is not None and (
                plain.guard is TRUE or not is_satisfiable((form.guard, ~plain.guard))
            )

        # Most paths look into an output and then leave it as it is. The form for any value covers those.
        deep = [each for each in accepted if any(node.opcode for node in used_nodes(each))]
        for each in accepted:
            if not any(node.opcode for node in used_nodes(each)):
                add(each)
        for each in deep:
            trimmed = self._draft(each, trim=True)
            if (
                each.defined is not TRUE
                or not trimmed.is_whole
                or not all(map(is_covered, trimmed.forms(trimmed.typings(), None)))
            ):
                add(each)
        forms = sorted(found.values(), key=lambda form: -_node_count(form.source))
        if not isinstance(signatures := self._signatures, MachineSignatures):
            return tuple(forms)
        pairs = itertools.product(forms, types)
        numbers = signatures.numbers
        return tuple(
            retyped(self._rules, signatures, form, type)
            for form, type in pairs
            if numbers[type] == numbers[form.source.types[0]]
        )


def _key(form: Form) -> object:
    return form.source, form.outputs, form.immediates, form.made, form.misbuilt


def _joined(a: Form, b: Form) -> Form:
    defined = a.defined if a.defined is b.defined else (~a.guard | a.defined) & (~b.guard | b.defined)
    branches = tuple(each for each in a.branches if each in b.branches)
    guard, matches, copies = a.guard | b.guard, a.matches | b.matches, a.copies | b.copies
    return replace(a, guard=guard, defined=defined, matches=matches, branches=branches, copies=copies)


def _node_count(tree: Tree) -> int:
    return (tree.kind is not Kind.VALUE) + sum(map(_node_count, tree.operands))
