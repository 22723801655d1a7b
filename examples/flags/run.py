"""Selects a loop that finds the least of some words, and runs its instructions."""

import struct
from pathlib import Path

from patsel import api

here = Path(__file__).parent
cpu = api.load(here / "cpu.td")
loop = cpu.select(here / "loop.json", check=True)

words = [900, 41, 4_000_000_000, 7, 58]
memory = {(0, 0x1000): struct.pack(f"<{len(words)}I", *words)}
values = {"p": 0x1000, "end": 0x1000 + 4 * len(words), "least": 0xFFFFFFFF}
while True:
    run = cpu.evaluate(loop, values, memory)
    values |= {"p": run.roots["next_p"].bits, "least": run.roots["next_least"].bits}
    if run.branch != "loop":
        break
print(f"the least of {words} is {values['least']}")
