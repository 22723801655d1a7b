import json

import pytest

from patsel.dag.code import Code, Instruction
from patsel.dag.model import Memory


@pytest.mark.parametrize("count", [0, 1, 1001])
def test_each_line_of_the_json_is_that_of_its_instruction(count):
    odd = ['"]\n["', "], [", "\t", "é\\", ""]
    kinds = [
        Instruction("NOP", (), (), 0, "", ()),
        Instruction("ADD", ("%0", "%1"), (-1, *odd), 1, odd[0], (*odd,), ("SCC",), ("EXEC",)),
        Instruction("ADD", ("%2",), (1 << 63,), 1, odd[0], ("t",), mem=Memory(1, 4, "i32")),
    ]
    code = Code([kinds[number % 3] for number in range(count)], {"r": "%0"}, frozenset())
    lines = ",".join(f"\n  {json.dumps(each.to_json())}" for each in code.instructions)
    assert code.json_text() == f'{{"version": 1,\n "instructions": [{lines}],\n "roots": {{"r": "%0"}}}}\n'
