"""Bytes to text, for documents, tables and the catalog."""

from collections.abc import Sequence

import chardet

UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()


def decode_text(data: bytes, code_pages: Sequence[str] | None = ("cp1252",)) -> str:
    """Unicode or one of `code_pages`, where None allows any. Raises `UnicodeError` otherwise."""
    detected = chardet.detect(
        data[2:] if data[:2].isalpha() else data,  # or "BMW rises" would be taken for a bitmap
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=code_pages and [*UNICODE, *code_pages],
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    return data.decode(detected["encoding"] or "utf-8")  # it names none for control characters
