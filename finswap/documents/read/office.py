"""Opens a Word or Excel file as the ZIP archive that it is, or says why it cannot be read."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.errors import RequestError, brief

MAX_XML_BYTES = 30_000_000
MAX_UNPACKED_BYTES = 200_000_000  # with the pictures
_OLE = b"\xd0\xcf\x11\xe0"  # .doc and .xls, and the wrapper of an encrypted .docx or .xlsx
_FOLDERS = {"word/": ".docx", "xl/": ".xlsx"}


@contextmanager
def office_file(name: str, data: bytes, suffix: str) -> Iterator[zipfile.ZipFile]:
    """Whatever a library raises inside it, of a damaged file, becomes a `RequestError`."""
    kind = suffix[1:].upper()
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise RequestError(f"'{name}' is protected by a password. Save a copy without one.")
        raise RequestError(f"'{name}' is in the old {suffix[:4]} format. Save it as {suffix}.")
    if not data.startswith(b"PK"):
        raise RequestError(f"'{name}' is not in the {kind} format, whatever its extension says.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(name, archive, suffix)
            yield archive
    except (RequestError, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parsers and both libraries each have their own
        raise RequestError(f"'{name}' is damaged or cut short ({brief(error)}).") from None


def _check(name: str, archive: zipfile.ZipFile, suffix: str) -> None:
    parts = archive.infolist()
    found = {_FOLDERS.get(part.filename.partition("/")[0] + "/") for part in parts} - {None}
    if not found:
        raise RequestError(f"'{name}' is an archive, but not a Word or an Excel file.")
    if suffix not in found:
        raise RequestError(f"'{name}' has the wrong extension. Rename it to {found.pop()}.")
    if any(part.flag_bits & 1 for part in parts):
        raise RequestError(f"'{name}' is protected by a password. Save a copy without one.")
    xml_bytes = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    if xml_bytes > MAX_XML_BYTES or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise RequestError(
            f"'{name}' unpacks to more than the limit of {MAX_XML_BYTES // 10**6} MB of text and "
            f"cells, or {MAX_UNPACKED_BYTES // 10**6} MB in all."
        )
