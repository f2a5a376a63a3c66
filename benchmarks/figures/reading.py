"""Times the opening of a filing as the server does it: child process, facts and index included.

Times are CPU seconds, the child's among them, so that other work on the machine matters little.
"""

import os
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pypdfium2

from finswap.documents.read.limits import MAX_PAGES
from finswap.documents.shelf import Shelf

REPEATS = 3  # of which the fastest counts


def reading_speed(pdf: Path, scratch: Path) -> dict[str, float]:
    """At the file's own size, and repeated to as near 1,000 pages as the limit allows."""
    bare_seconds = _least_seconds(lambda: _bare_text(pdf))
    speeds = _own_and_long(pdf, lambda copies: _repeated_pdf(pdf, copies, scratch))
    return {"bare_seconds": bare_seconds, "times_bare": speeds["seconds"] / bare_seconds} | speeds


def html_reading_speed(html: Path, scratch: Path) -> dict[str, float]:
    """The same for an HTML filing with page breaks, less the comparison with bare extraction."""
    return _own_and_long(html, lambda copies: _repeated_html(html, copies, scratch))


def _own_and_long(path: Path, repeated: Callable[[int], Path]) -> dict[str, float]:
    pages = _open(path)
    seconds = _least_seconds(lambda: _open(path))
    copies = MAX_PAGES // pages
    long = repeated(copies)
    long_seconds = _seconds(lambda: _open(long))
    return {
        "pages": pages,
        "seconds": seconds,
        "seconds_per_page": seconds / pages,
        "long_pages": copies * pages,
        "long_seconds": long_seconds,
        "long_seconds_per_page": long_seconds / (copies * pages),
    }


def _open(path: Path) -> int:
    """Returns how many pages it has. A new shelf remembers nothing."""
    index, _ = Shelf().open(None, None, [path])
    return index.documents[0].pages


def _bare_text(path: Path) -> list[str]:
    with closing(pypdfium2.PdfDocument(path)) as pdf:
        return [page.get_textpage().get_text_range() for page in pdf]


def _repeated_pdf(path: Path, copies: int, scratch: Path) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    long = scratch / f"long-{path.name}"
    with closing(pypdfium2.PdfDocument(path)) as pdf, closing(pypdfium2.PdfDocument.new()) as new:
        for _ in range(copies):
            new.import_pages(pdf)
        new.save(long)
    return long


def _repeated_html(path: Path, copies: int, scratch: Path) -> Path:
    scratch.mkdir(parents=True, exist_ok=True)
    long = scratch / f"long-{path.name}"
    head, start, body, end, tail = re.split(r"(?i)(</?body\b[^>]*>)", path.read_text("utf-8"))
    body = '<hr style="page-break-after:always"/>'.join([body] * copies)
    long.write_text(head + start + body + end + tail, "utf-8")
    return long


def _least_seconds(work: Callable[[], object]) -> float:
    return min(_seconds(work) for _ in range(REPEATS))


def _seconds(work: Callable[[], object]) -> float:
    start = _cpu_seconds()
    work()
    return _cpu_seconds() - start


def _cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
