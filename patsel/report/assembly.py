"""Assembly as text."""

from patsel.dag.assembly import Assembly
from patsel.report.escape import printable

_COMMENT_COLUMN = 56


def text(assembly: Assembly, show_encoding: bool = False) -> str:
    """Comments say where the arguments and the roots are, and which rule and nodes each line serves."""
    width = min(_COMMENT_COLUMN, max((len(line.text) for line in assembly.lines), default=0))
    lines = [f"; {assembly.machine}"] + [f"; float mode: {assembly.mode}"] * bool(assembly.mode)
    lines += ["; needs unaligned access mode"] * assembly.unaligned
    lines += [f"; arg {name} = {registers}" for name, registers in assembly.arguments.items()]
    lines += [f"; reads {register} as it is at the start" for register in assembly.inherited]
    for statement, encoding, origin in assembly.lines:
        comments = [f"encoding: [{','.join(f'{byte:#04x}' for byte in encoding)}]"] if show_encoding else []
        comments += [f"{origin.rule_name}: {' '.join(origin.covers)}"] if origin else []
        lines.append("  ; ".join([f"  {statement:{width if comments else 0}}", *comments]))
    lines += [f"; root {name} = {registers}" for name, registers in assembly.roots.items()]
    return "".join(f"{printable(line)}\n" for line in lines)
