"""Assembles, links and runs the host's output, with a driver that calls its functions."""

import struct
import subprocess

from oracles.tools import tool
from tests.examples.rv32.programs import BASE

# For llvm-mc, which refuses an instruction that the processor lacks.
FEATURES = {"rv32im": "+m", "rv32im-zbb": "+m,+zbb"}

# Each call is five words: the function and its arguments. The result overwrites the first word.
_DRIVER = """
  .globl _start
_start:
  la s0, calls
  la s1, end
1:
  lw t0, 0(s0)
  lw a0, 4(s0)
  lw a1, 8(s0)
  lw a2, 12(s0)
  lw a3, 16(s0)
  jalr t0
  sw a0, 0(s0)
  addi s0, s0, 20
  bne s0, s1, 1b
  la s0, memory
2:
  li a0, 1
  mv a1, s0
  sub a2, s1, s0
  li a7, 64  # write
  ecall
  bltz a0, 3f
  add s0, s0, a0
  bne s0, s1, 2b
  li a0, 0
3:
  li a7, 93  # exit
  ecall
  .data
"""


def command(*words, data=None):
    done = subprocess.run(words, input=data, capture_output=True, timeout=600)
    assert done.returncode == 0, (words, (done.stdout[-2000:] + done.stderr[:4000]).decode(errors="replace"))
    return done.stdout


def run(directory, assembly, processor, calls, memory):
    """The result of each call, and the memory at `BASE` after all of them."""
    data = ["memory:", f".byte {', '.join(map(str, memory))}", "calls:"]
    data += [f".word {name}, {', '.join(map(str, arguments))}" for name, arguments in calls]
    text = "\n".join([assembly, _DRIVER, *data, "end:\n"])
    object_file, program = directory / "program.o", directory / "program"
    options = ["-triple=riscv32", f"-mattr={FEATURES[processor]}", "-filetype=obj"]
    command(tool("llvm-mc-22"), *options, "-o", object_file, data=text.encode())
    command(tool("ld.lld-22"), f"-Tdata={BASE:#x}", object_file, "-o", program)
    output = command(tool("qemu-riscv32"), "-cpu", "rv32,zbb=true", program)
    return [words[0] for words in struct.iter_unpack("<5I", output[len(memory) :])], output[: len(memory)]
