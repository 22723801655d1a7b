import random

import pytest

from patsel.hints.atoms import holding, input_atoms
from patsel.rules.model import ValueType
from patsel.terms import mask


@pytest.mark.parametrize(
    "type",
    [
        ValueType("i1", "int", 1),
        ValueType("i3", "int", 3),
        ValueType("i8", "int", 8),
        ValueType("v2i8", "int", 16, 2, "i8"),
        ValueType("i128", "int", 128),
        ValueType("v2f16", "float", 32, 2, "f16"),
    ],
    ids=lambda type: type.name,
)
def test_the_table_of_atoms_agrees_with_their_terms(type):
    rng = random.Random(0)
    values = [*range(256), *(rng.getrandbits(type.bits) >> rng.randrange(type.bits) for _ in range(100))]
    rows = [{"$x": each & mask(type.bits)} for value in values for each in (value, ~value)]
    table = input_atoms("$x", type)
    assert table.holding(rows) == holding(table.atoms, rows)
    assert bool(table.atoms) == (type.bits > 1)
