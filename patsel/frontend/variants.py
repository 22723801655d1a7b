"""Generates the variants of a source pattern, by commuting and reassociating its nodes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from patsel.diagnostics import InputError
from patsel.frontend.infer.forms import UNMATCHABLE, VARIES, Form, Forms
from patsel.frontend.records.ops import Complex, Leaf, Role
from patsel.frontend.records.typesets import DEFAULT_MODE, TypeSet

# For one rule. The most in LLVM's own targets is about 1,300.
MAX_VARIANTS = 20_000


def too_many() -> InputError:
    return InputError(
        f"this rule has more than {MAX_VARIANTS:,} forms, by its fragments and commutative nodes"
    )


def leaf_names(form: Form) -> list[str]:
    if form.op.leaf:
        return [form.name if form.op.record else ""]
    return [name for child in form.children for name in leaf_names(child)]


def repeated_names(source: Form) -> frozenset[str]:
    if len(set(source.names)) == len(source.names):
        return frozenset()
    return frozenset(name for name, uses in Counter(leaf_names(source)).items() if name and uses > 1)


def _canonical(types: TypeSet) -> object:
    """Return a key that is equal for sets that differ only in which modes they list explicitly."""
    default = types.mask(DEFAULT_MODE)
    return default, tuple(item for item in types.masks.items() if item[1] != default)


class Variants:
    """Generates variants. Forms that match the same DAGs have one `shape`. Only `repeated` names count."""

    def __init__(self, forms: Forms, repeated: frozenset[str]) -> None:
        self._forms = forms
        self._repeated = repeated
        self._heads: dict[tuple[TypeSet, ...], int] = {}
        self._numbers: dict[object, int] = {}
        self._shapes: dict[Form, int] = {}
        self._variants: dict[Form, list[Form]] = {}

    def shape(self, form: Form) -> int:
        number = self._shapes.get(form)
        if number is None:
            numbers = self._numbers
            types = self._heads.get(form.types)
            if types is None:
                types = self._heads[form.types] = numbers.setdefault(
                    tuple(map(_canonical, form.types)), len(numbers)
                )
            name = form.name if form.op.leaf and form.name in self._repeated else ""
            children = [self._shapes.get(child) or self.shape(child) for child in form.children]
            key = (form.op, types, form.calls, form.transform, name, *children)
            number = self._shapes[form] = numbers.setdefault(key, len(numbers))
        return number

    def of(self, form: Form) -> list[Form]:
        """One variant for each shape, in LLVM's order."""
        if not form.flags & VARIES or type(form.op) is Complex:
            return [form]
        if form not in self._variants:
            self._variants[form] = self._combine(form, self._arrangements(form))
        return self._variants[form]

    def _arrangements(self, form: Form) -> list[Sequence[list[Form]]]:
        if form.op.associative and not (form.name or form.calls or form.transform):
            chain = list(_chain(form))
            if len(chain) == 3:
                a, b, c = map(self.of, chain)
                splits = [(a, b, c), (b, a, c), (a, c, b), (c, a, b), (b, c, a), (c, b, a)]
                pairs = [(self._combine(form, [(x, y)]), z) for x, y, z in splits]
                return [*pairs, *((single, pair) for pair, single in pairs)]
        children = [self.of(child) for child in form.children]
        if form.op.commutative and not any(map(_is_register, form.children[:2])):
            return [children, [children[1], children[0], *children[2:]]]
        return [children]

    def _combine(self, like: Form, arrangements: Sequence[Sequence[list[Form]]]) -> list[Form]:
        if sum(prod(map(len, choices)) for choices in arrangements) > MAX_VARIANTS:
            raise too_many()
        found: dict[int, Form] = {}
        for choices in arrangements:
            for children in product(*choices):
                form = self._forms.make(like, children)
                if not form.flags & ~like.flags & UNMATCHABLE:
                    found.setdefault(self.shape(form), form)
        return list(found.values())


def _chain(form: Form) -> Iterator[Form]:
    """Flatten nested uses of an associative node, except those that are named or guarded."""
    for child in form.children:
        if child.op is form.op and not (child.name or child.calls or child.transform or child.tags):
            yield from _chain(child)
        else:
            yield child


def _is_register(form: Form) -> bool:
    return type(form.op) is Leaf and form.op.role is Role.REGISTER and form.op.name != "zero_reg"
