"""Data layouts."""

import functools

from patsel.dag.vocabulary import Mistake

# LLVM's sizes and alignments where a layout states none.
_DEFAULTS = "p0:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0"


def _stated(layout: str) -> dict[str, list[str]]:
    """The fields of each entry that sizes or aligns a type."""
    entries = (entry.split(":") for entry in layout.split("-") if entry[:1] in ("p", "i", "f", "v", "a"))
    return {{"p": "p0", "a0": "a"}.get(key, key): fields for key, *fields in entries}


@functools.lru_cache
def pointer_bits(layout: str, space: int) -> tuple[int, int]:
    """The width of a pointer, and of the offsets that are added to it."""
    stated = _stated(f"{_DEFAULTS}-{layout}")
    fields = stated.get(f"p{space}", stated["p0"])
    return int(fields[0]), int(fields[3 if len(fields) > 3 else 0])


@functools.lru_cache
def is_integral(layout: str, space: int) -> bool:
    """Whether a pointer is a plain number."""
    opaque = (entry.split(":")[1:] for entry in layout.split("-") if entry.startswith("ni:"))
    return not any(str(space) in spaces for spaces in opaque) and len({*pointer_bits(layout, space)}) == 1


def check_layout(given: str, wanted: str) -> None:
    """Refuses a layout that contradicts the target's. As in `llc`, one that says less is the target's."""
    if "E" in given.split("-"):
        raise Mistake("this module is big-endian, and patsel reads only little-endian IR")
    ours = _stated(f"{_DEFAULTS}-{wanted}")
    for key, fields in _stated(given).items() if wanted else ():
        count = 2 if key.startswith("p") else 1  # Preferred alignments change no address.
        if key.startswith("p") and key[1:].isdecimal() and not is_integral(wanted, int(key[1:])):
            continue
        if fields[:count] != ours.get(key, fields if key[0] in "fv" else [])[:count]:
            entry = ":".join([key, *fields])
            raise Mistake(f"this module's data layout is another target's: it has `{entry}`")
