"""Bytes to text, in the encodings that people's editors and spreadsheets save."""

import codecs


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16, or else what Windows calls ANSI. Raises `UnicodeError` on anything else."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    elif b"\0" in data[:2]:  # UTF-16 without its mark
        text = data.decode("utf-16-le" if data[0] else "utf-16-be")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252")
    if "\0" in text:
        raise UnicodeError("binary data")
    return text
