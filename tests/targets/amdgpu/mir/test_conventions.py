"""Functions from patsel's machine IR take and return their values where llc's own do."""

import random
import re

import pytest

from oracles.amdgpu.asm.llc_calls import FROM_MIR, Lane, functions, llc
from tests.targets.amdgpu.mir.conftest import UNVERIFIED

pytest.importorskip("llvmlite")

COUNT = 18
# Each type, with how to get a scalar `%x` from `%a`, and that scalar's width.
PICKS = {
    "i32": ("add i32 %a, 0", 32),
    "float": ("bitcast float %a to i32", 32),
    "i16": ("add i16 %a, 0", 16),
    "i8": ("add i8 %a, 0", 8),
    "i16 zeroext": ("add i16 %a, 0", 16),
    "i16 signext": ("add i16 %a, 0", 16),
    "i1": ("or i1 %a, 0", 1),
    "i64": ("trunc i64 %a to i32", 32),
    "<3 x i32>": ("extractelement <3 x i32> %a, i32 2", 32),
    "<3 x i16>": ("extractelement <3 x i16> %a, i32 2", 16),
    "<3 x i8>": ("extractelement <3 x i8> %a, i32 1", 8),
    "<16 x i32>": ("extractelement <16 x i32> %a, i32 13", 32),
    "<17 x i32>": ("extractelement <17 x i32> %a, i32 16", 32),
    "{ i8, i64, i32 }": ("extractvalue { i8, i64, i32 } %a, 2", 32),
}
HINTS = ["dispatch-ptr", "queue-ptr", "implicitarg-ptr", "dispatch-id", "lds-kernel-id", "workitem-id-z"]
HINTS += ["workgroup-id-y", "cluster-id-y", "flat-scratch-init"]
MACHINES = [
    ("gfx900", "amdgcn-amd-amdhsa", ["", "amdgpu_kernel"]),
    ("gfx90a", "amdgcn--", ["fastcc", "amdgpu_kernel", "amdgpu_gfx", "amdgpu_ps"]),
    ("gfx1030", "amdgcn-amd-amdpal", ["amdgpu_gfx", "amdgpu_ps", "amdgpu_cs", "amdgpu_gs"]),
    ("gfx1100", "amdgcn-amd-amdhsa", ["", "amdgpu_kernel"]),
    ("gfx1200", "amdgcn-amd-amdhsa", ["", "amdgpu_kernel"]),
]


def _is_shader(convention):
    return re.fullmatch("amdgpu_.s", convention)


def _attributes(rng, mcpu):
    words = [f'"amdgpu-no-{name}"' for name in HINTS if rng.random() < 0.4]
    features = ["+enable-flat-scratch"] * (rng.random() < 0.3) + ["-real-true16"]
    features += ["+wavefrontsize64"] * (rng.random() < 0.2)
    words += ['"denormal-fp-math-f32"="preserve-sign,preserve-sign"'] * (rng.random() < 0.3)
    words += ['"amdgpu-dx10-clamp"="false"', '"InitialPSInputAddr"="2"'] * (rng.random() < 0.3)
    return " ".join([*words, f'"target-cpu"="{mcpu}" "target-features"="{",".join(features)}"'])


def _reader(rng, name, convention, mcpu):
    """A function that stores one piece of one of its parameters."""
    count = rng.randint(1, 2 if _is_shader(convention) else 12)
    types, chosen = rng.choices([*PICKS], k=count), rng.randrange(count)
    share = 0 if convention == "amdgpu_kernel" else rng.choice([0, 0.3, 0.9])
    listed = [f"{t}{' inreg' * (rng.random() < share)}{' %a' * (n == chosen)}" for n, t in enumerate(types)]
    pick, bits = PICKS[types[chosen]]
    widen = "bitcast" if bits == 32 else "sext" if bits == 1 or "signext" in types[chosen] else "zext"
    return f"""define {convention} void @{name}({", ".join(listed)}) {_attributes(rng, mcpu)} {{
  %x = {pick}
  %w = {widen} i{bits} %x to i32
  store i32 %w, ptr addrspace(3) null
  ret void
}}
"""


def _returner(rng, name, convention, mcpu):
    """A function that returns random constants."""
    is_graphics = convention.startswith("amdgpu_")
    shapes = [("i32", 0), ("float", 0), ("i16", 0), ("i8", 0), ("i8", 2), ("i32", 3), ("float", 16)]
    shapes += [] if is_graphics else [("i24", 0), ("i8", 7), ("i1", 35)]
    types, values = [], []
    for element, count in rng.choices(shapes, k=rng.randint(1, 3 if is_graphics else 10)):
        numbers = [rng.randrange(2) if element == "i1" else rng.randrange(65, 128) for _ in range(count or 1)]
        scalars = [f"{element} {number}{'.5' * (element == 'float')}" for number in numbers]
        types.append(f"<{count} x {element}>" if count else element)
        values.append(f"{types[-1]} <{', '.join(scalars)}>" if count else scalars[0])
    braces = rng.choice(["{{ {} }}", "<{{ {} }}>"])
    type, value = (braces.format(", ".join(each)) for each in (types, values))
    return f"define {convention} {type} @{name}() {_attributes(rng, mcpu)} {{\n  ret {type} {value}\n}}\n"


def _both(patterns, mcpu, text):
    module = patterns.read_ir(text.encode())
    names = re.findall(r"@(f\d+)", text)
    mir = patterns.machine_ir(*(patterns.select(module.read(name), checks=UNVERIFIED) for name in names))
    return llc(mir, mcpu, *FROM_MIR), llc(text, mcpu)


def _settings(text):
    """What the hardware is told to set up. How many registers the code uses may differ."""
    lines = re.findall(r"^\s*(\.amdhsa_.*|.*SPI_PS_INPUT.*|; (?:FloatMode|IeeeMode).*)", text, re.M)
    return [line for line in lines if not re.search("next_free|accum_offset|inst_pref|reserve_", line)]


@pytest.mark.parametrize(("mcpu", "triple", "conventions"), MACHINES)
def test_arguments_and_results_are_where_llc_has_them(patterns, mcpu, triple, conventions):
    rng, sources = random.Random(mcpu), {}
    for name in (f"f{number}" for number in range(COUNT)):
        convention = rng.choice(conventions)
        make = _returner if convention != "amdgpu_kernel" and rng.random() < 0.3 else _reader
        sources[name] = make(rng, name, convention, mcpu)
    ours, theirs = _both(patterns, mcpu, f'target triple = "{triple}"\n' + "".join(sources.values()))
    assert _settings(ours) == _settings(theirs) != []
    ours, theirs = functions(ours), functions(theirs)
    for name, source in sources.items():
        found, wanted = Lane(ours[name]), Lane(theirs[name])
        assert found.memory == wanted.memory, source + ours[name][:600] + theirs[name][:600]
        assert wanted.memory or found.registers == wanted.registers != {}, source
