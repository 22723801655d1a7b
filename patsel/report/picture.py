"""A drawing before it is laid out: boxes of text, and the lines between them."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from patsel.report.escape import dot_label

Role: TypeAlias = Literal["input", "step", "end", "wrong", "label"]

# The fill and the outline colour of each role.
COLOURS: dict[Role, tuple[str, str]] = {
    "input": ("#e8f1fc", "#5b8fd0"),
    "step": ("#f6f7f9", "#8a93a0"),
    "end": ("#e4f6e8", "#2f8a4a"),
    "wrong": ("#fdeaea", "#c62f2f"),
    "label": ("#ffffff", "#ffffff"),
}


class Box(NamedTuple):
    lines: tuple[str, ...]
    role: Role = "step"
    value: str = ""  # Shown in bold below the lines.


class Link(NamedTuple):
    """From a box to one that is further from the roots: an operand, or the next test."""

    start: Hashable
    end: Hashable
    label: str = ""
    dashed: bool = False


@dataclass
class Picture:
    title: str
    boxes: dict[Hashable, Box] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    roots_on_top: bool = False  # Otherwise the roots are at the bottom, and values flow down.

    def dot(self) -> str:
        numbers = {key: number for number, key in enumerate(self.boxes)}
        lines = [
            "rankdir=LR;" if self.roots_on_top else "rankdir=BT;",
            'node [shape=box, style="rounded,filled", fontname=monospace];',
            "edge [fontname=monospace];",
        ]
        for key, box in self.boxes.items():
            fill, outline = COLOURS[box.role]
            label = dot_label(*box.lines, *filter(None, [box.value]))
            lines.append(f'n{numbers[key]} [label={label}, fillcolor="{fill}", color="{outline}"];')
        for start, end, label, dashed in self.links:
            style = ", style=dashed" * dashed
            lines.append(f"n{numbers[start]} -> n{numbers[end]} [label={dot_label(label)}{style}];")
        return f"digraph {dot_label(self.title)} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"
