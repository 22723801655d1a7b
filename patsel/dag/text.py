"""Decodes the bytes of a DAG's file."""

import codecs
import re

from patsel.dag.limits import MAX_MARKS, check_limit
from patsel.dag.vocabulary import Mistake


def is_bitcode(data: bytes) -> bool:
    return data.startswith((b"BC\xc0\xde", b"\xde\xc0\x17\x0b"))


def decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:4]:
        raise Mistake("this file is UTF-16 or UTF-32; save it as UTF-8")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        mistake = Mistake(f"byte {error.object[error.start]:#04x} is not UTF-8; save this file as UTF-8")
        mistake.line = error.object.count(b"\n", 0, error.start) + 1
        raise mistake from None


def decode_json(data: bytes) -> str:
    """Like `decode`, but outside strings a no-break space (pasted from a web page) becomes a space."""
    text = decode(data)
    if "\xa0" not in text:
        return text
    check_limit(text.count("\xa0"), MAX_MARKS, "no-break spaces", "this file")
    return re.sub(r'((?:[^"\xa0]++|"(?:[^"\\]++|\\.)*+"?)++)|\xa0', lambda found: found[1] or " ", text)
