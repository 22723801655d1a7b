"""From selected code to the machine IR that `llc` takes after instruction selection.

The lowering is that of the assembly, before registers are assigned. A calling convention is added around it.
"""

from collections.abc import Iterator, Mapping

from patsel.dag.assembly import CannotAssemble
from patsel.dag.function import Function
from patsel.dag.machine_ir import MachineFunction, quoted
from patsel.semantics.assembly_job import AssemblyJob
from patsel.semantics.target import Target
from patsel.targets.amdgpu.asm.code import MachineOperand, Program, special_live_ins
from patsel.targets.amdgpu.asm.copies import move
from patsel.targets.amdgpu.asm.isa import Isa
from patsel.targets.amdgpu.asm.lower import NUMBERED, Lowering
from patsel.targets.amdgpu.asm.memory_model import FENCE, FENCE_SCOPES
from patsel.targets.amdgpu.mir.arguments import (
    PROLOGUE,
    RegisterArguments,
    bind_hidden,
    bind_item_ids,
    is_read,
)
from patsel.targets.amdgpu.mir.body import Body
from patsel.targets.amdgpu.mir.frame import Field, Frame
from patsel.targets.amdgpu.mir.kernel_arguments import KernelArguments
from patsel.targets.amdgpu.mir.results import Results, is_in_memory
from patsel.targets.amdgpu.mir.signature import Signature

_ITEM_IDS = ("VGPR0", "VGPR1", "VGPR2")


def machine_function(target: Target, isa: Isa, job: AssemblyJob, name: str | None = None) -> MachineFunction:
    signature, lowering = Signature(target.rules, job), Lowering(target, isa, job)
    function = signature.function._replace(name=name or signature.function.name or "block")
    _check(function, signature, lowering)
    axes = [axis for axis, each in enumerate(_ITEM_IDS) if each in lowering.readers]
    uses_scratch = any(each.opcode.startswith("SCRATCH_") for each in job.code.instructions)
    frame = Frame(isa, function, uses_scratch, axes)
    program = _program(lowering, frame, signature, axes)
    body = Body(isa, target.rules)
    if frame.is_shader and program.roots:
        frame.info["returnsVoid"] = False
        lines = body.text(program, "SI_RETURN_TO_EPILOG", is_implicit=False)
    else:
        lines = body.text(program, "S_ENDPGM 0" if frame.is_entry else "SI_RETURN", is_implicit=True)
    return MachineFunction(
        function.name,
        frame.triple,
        isa.processor,
        _definition(function, frame.final_attributes(program.mode), program),
        "".join(f"{line}\n" for line in _document(function.name, frame, program, body.live_ins, lines)),
        sum(
            bool(op.origin and op.origin.rule_name == PROLOGUE and not op.origin.opcode) for op in program.ops
        ),
    )


def _check(function: Function, signature: Signature, lowering: Lowering) -> None:
    if "\0" in function.name or function.name.startswith("llvm."):
        raise CannotAssemble(f"LLVM lets no function be named `{function.name}`")
    for name in lowering.readers:
        if isinstance(name, str) and NUMBERED.fullmatch(name) and name not in _ITEM_IDS:
            raise CannotAssemble(f"a rule reads {name}, to which no calling convention gives a value")
    read = [
        parameter
        for parameter, leaves in signature.parameters
        if any(is_read(lowering, part) for leaf in leaves for part in leaf.parts)
    ]
    if any(f"addrspace({space})" in each.text for each in (*read, function.result) for space in (7, 9)):
        raise CannotAssemble("llc changes the signature of a function that passes a buffer's fat pointer")


def _program(lowering: Lowering, frame: Frame, signature: Signature, axes: list[int]) -> Program:
    build, address, kernel = lowering.build, None, None
    pointer = frame.before_arguments(bool(signature.parameters))
    if frame.is_kernel:
        kernel = KernelArguments(lowering, frame, signature, pointer)
        kernel.run()
    else:
        arguments = RegisterArguments(lowering, frame, signature)
        address = arguments.result_address() if is_in_memory(frame, signature) else None
        arguments.run()
    frame.after_arguments()
    bind_item_ids(lowering, frame, axes)
    bind_hidden(lowering, frame, signature.function, kernel.implicit_offset if kernel else 0)
    start = len(build.ops)
    results = Results(lowering, frame, signature, lowering.body())
    if "M0" in special_live_ins(frame.isa, build.ops[start:]):
        # As in llc, a region access is bounded by the function's share of that space.
        build.ops.insert(0, move(frame.isa, "M0", "s", frame.number("amdgpu-gds-size"), None))
    roots: dict[str, MachineOperand] = {}
    if address:
        results.store(address)
    else:
        roots = results.in_registers()
    program = lowering.finished({}, roots)
    return kernel.with_loads(program) if kernel else program


def _definition(function: Function, attributes: Mapping[str, str], program: Program) -> str:
    parameters = ", ".join(each.text for each in function.parameters)
    words = ["define", function.linkage, function.convention, function.result.text]
    words.append(f"@{quoted(function.name)}({parameters})")
    words += [quoted(key) + f"={quoted(value)}" * bool(value) for key, value in attributes.items()]
    # LLVM numbers the scopes after the first two as it meets them, and a fence's operand is that number.
    named = [*FENCE_SCOPES.values()][2:] if any(op.real is FENCE for op in program.ops) else []
    fences = "".join(f'  fence syncscope("{scope}") acquire\n' for scope in named)
    return f"{' '.join(filter(None, words))} {{\n{fences}  unreachable\n}}\n"


def _yaml(value: Field) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key}: {_yaml(each)}' for key, each in value.items())} }}"
    return f"'{value}'" if isinstance(value, str) else str(value).lower()


def _document(
    name: str, frame: Frame, program: Program, live_ins: Mapping[str, str], lines: list[str]
) -> Iterator[str]:
    text = name.encode(errors="backslashreplace").decode()
    escaped = "".join(c if " " <= c <= "~" and c not in '"\\' else f"\\U{ord(c):08X}" for c in text)
    yield from ("---", f'name: "{escaped}"', "tracksRegLiveness: true")
    lists: dict[str, list[Field]] = {
        "liveins": [{"reg": physical, "virtual-reg": virtual} for physical, virtual in live_ins.items()],
        "fixedStack": [
            {"id": number, "offset": offset, "size": 4, "alignment": 4, "isImmutable": True}
            for number, offset in enumerate(frame.stack_slots)
        ],
    }
    for key, items in lists.items():
        yield from [f"{key}:"] * bool(items) + [f"  - {_yaml(item)}" for item in items]
    yield "machineFunctionInfo:"
    for key, value in frame.function_info(program.mode).items():
        if isinstance(value, dict):
            yield from [f"  {key}:"] + [f"    {inner}: {_yaml(each)}" for inner, each in value.items()]
        else:
            yield f"  {key}: {_yaml(value)}"
    yield from ("body: |", "  bb.0:")
    yield from [f"    liveins: {', '.join(live_ins)}"] * bool(live_ins)
    yield from (f"    {line}" for line in lines)
    yield "..."
