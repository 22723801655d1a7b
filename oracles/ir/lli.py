"""Compares the evaluated DAGs of seeded random functions with one run of `lli` on them all.

python -m oracles.ir.lli SEEDS FUNCTIONS
"""

import random
import re
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

from oracles.ir.body import Body, Type, Value, random_bits
from oracles.ir.instructions import MEMORY, add_step, random_type
from oracles.tools import tool
from patsel import api

_ADDRESS = 0x1000
_CELL = 48  # The bytes for each argument, and for the result.
_UNPASSABLE = Type("i1", 1)  # LLVM 22 for x86 crashes on such an argument.
_ADDRESS_SPACE = re.compile(r",? addrspace\(\d\)")


class Function(NamedTuple):
    name: str
    text: str
    space: int
    parameters: list[Value]
    result: Type
    size: int  # The bytes at `%m`. After `MEMORY`, they get each value that was computed.


def random_function(rng, name, steps):
    types = (random_type(rng) for _ in range(3))
    parameters = [Value(Type("i1") if t == _UNPASSABLE else t, f"%a{n}") for n, t in enumerate(types)]
    body, size = Body(rng, parameters, rng.choice((1, 1, 3, 5))), MEMORY
    pointer = f"ptr addrspace({body.space})"
    for _ in range(steps):
        for value in add_step(body):
            place = body.emit(pointer, f"getelementptr inbounds i8, {pointer} %m, i32 {size}")
            body.lines.append(f"store {body.as_bytes(value)}, {place}, align 1")
            body.values.append(value)
            size += value.type.size
    result = next(
        each for each in reversed(body.values) if each.type != _UNPASSABLE and each.type.size <= _CELL
    )
    header = f"define {result.type} @{name}({pointer} %m, {', '.join(map(str, parameters))}) {{"
    text = "\n  ".join([header, *body.lines, f"ret {result}"]) + "\n}\n"
    return Function(name, text, body.space, parameters, result.type, -(-size // 16) * 16)


def _wrapper(function):
    """Calls the function with the arguments that follow its memory, and stores the result after them."""
    body, arguments = Body(None, [], 0), []

    def cell(number):
        return body.emit("ptr", f"getelementptr i8, ptr %m, i32 {function.size + number * _CELL}")

    for number, (type, _) in enumerate(function.parameters):
        stored = Type(f"i{8 * type.size}")
        bits = body.resize(
            body.emit(stored, f"load {stored}, {cell(number)}, align 1"), Type(f"i{type.bits}")
        )
        arguments.append(str(body.cast("bitcast", bits, type)))
    result = body.emit(
        function.result, f"call {function.result} @{function.name}(ptr %m, {', '.join(arguments)})"
    )
    body.lines.append(f"store {body.as_bytes(result)}, {cell(len(arguments))}, align 1")
    return "\n  ".join([f"define void @{function.name}.run(ptr %m) {{", *body.lines, "ret void\n}\n"])


def _pipe(data, program, *options):
    done = subprocess.run([tool(program), *options], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[:1000]
    return done.stdout


def _run(functions, cases):
    """What each case's bytes are afterwards."""
    data, calls, ends = b"", [], []
    for function, image in cases:
        calls.append(f"call void @{function.name}.run(ptr getelementptr (i8, ptr @data, i64 {len(data)}))")
        ends.append(slice(len(data), len(data := data + image)))
    escaped = "".join(f"\\{byte:02X}" for byte in data)
    module = [
        *(_ADDRESS_SPACE.sub("", each.text) + _wrapper(each) for each in functions),
        f'@data = global [{len(data)} x i8] c"{escaped}", align 16',
        "declare i64 @write(i32, ptr, i64)\ndefine i32 @main() {",
        *calls,
        f"call i64 @write(i32 1, ptr @data, i64 {len(data)})\nret i32 0\n}}",
    ]
    # LLVM 22 for x86 miscompiles `ldexp` of <2 x half>.
    scalar = _pipe("\n".join(module).encode(), "opt-22", "-passes=scalarizer")
    output = _pipe(scalar, "lli-22", "-O0")
    assert len(output) == len(data)
    return [output[each] for each in ends]


def _faults(evaluation, function, before, after):
    if evaluation.undefined:
        yield "undefined behaviour"
        return
    (root,) = evaluation.roots.values()
    if root != api.Bits(root.type, int.from_bytes(after[-_CELL:], "little")):
        yield f"the result is {root}, and lli's is {int.from_bytes(after[-_CELL:], 'little'):#x}"
    for offset in range(function.size):
        byte = evaluation.written.get((function.space, _ADDRESS + offset), api.Bits("i8", before[offset]))
        if byte != api.Bits("i8", after[offset]):
            yield f"byte {offset} is {byte}, and lli's is {after[offset]:#x}"


def compare(patterns, seed, count, rows=4, steps=5):
    """Describes each disagreement, and counts the instructions and intrinsics that were run."""
    rng = random.Random(seed)
    functions = [random_function(rng, f"f{number}", steps) for number in range(count)]
    inputs, cases = [], []
    for function in functions:
        for _ in range(rows):
            inputs.append({name[1:]: random_bits(rng, type) for type, name in function.parameters})
            cells = (bits.to_bytes(_CELL, "little") for bits in (*inputs[-1].values(), 0))
            cases.append((function, rng.randbytes(function.size) + b"".join(cells)))
    module, found = patterns.read_ir("".join(each.text for each in functions).encode()), []
    dags = {name: module.read(name) for name in module.functions}
    for (function, before), arguments, after in zip(cases, inputs, _run(functions, cases), strict=True):
        memory = {(function.space, _ADDRESS): before[: function.size]}
        evaluation = patterns.evaluate(dags[function.name], {"m": _ADDRESS, **arguments}, memory)
        if fault := next(_faults(evaluation, function, before, after), None):
            found.append(f"seed {seed}: with {arguments}, {fault}, in\n{function.text}")
    used = (each for function in module.functions.values() for each in function.instructions)
    return found, Counter(re.sub(r"(\.(v\d+)?[ifp]\d+)+$", "", each.callee) or each.opcode for each in used)


def main(seeds, count):
    patterns, total, wrong = api.load(), Counter(), 0
    for seed in range(seeds):
        found, used = compare(patterns, seed, count)
        total, wrong = total + used, wrong + len(found)
        print(*found[:1], end="")
    print(
        f"{seeds * count} functions, {total.total()} instructions of {len(total)} kinds: {wrong} runs differ"
    )
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
