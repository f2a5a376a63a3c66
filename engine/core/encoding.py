"""Bytes to text, for documents, tables and the catalog."""

import re

import chardet

WESTERN = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"
# Not cp1250 or cp866: with them, the £ in a table of figures is often read as Ł or as Cyrillic.
WORLD = f"{WESTERN} cp1251 koi8-r cp1253 cp1254 cp1255 cp1256 cp932 euc-jp gb18030 big5 cp949"


def decode_text(data: bytes, encodings: str = WESTERN) -> str:
    """Raises `UnicodeError` for what is in none of `encodings`."""
    sample = re.sub(rb"\A(?:[A-Za-z]{2})+", b"", data)  # or "BMW rises" would pass for a bitmap
    found = chardet.detect(sample, include_encodings=encodings.split(), max_bytes=len(data) + 1)
    return data.decode(found["encoding"] or "utf-8")  # it names none for control characters
