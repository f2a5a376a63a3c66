"""Times the opening of a filing as the server does it: child process, facts and index included.

Times are CPU seconds, the child's among them, so that other work on the machine matters little.
"""

import re
import resource
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median

import pypdfium2

from finswap.documents.read.limits import MAX_PAGES
from finswap.documents.shelf import Shelf

REPEATS = 5  # of which the median counts


def reading_speed(pdf: Path, scratch: Path) -> dict[str, float]:
    """At the file's own size, and repeated to as near 1,000 pages as the limit allows."""
    # In turns, so that both meet the same load on the machine.
    ratios = [
        _seconds(lambda: _open(pdf)) / _seconds(lambda: _bare_text(pdf)) for _ in range(REPEATS)
    ]
    speeds = _own_and_long(pdf, lambda copies: _repeated_pdf(pdf, copies, scratch))
    return {"times_bare": median(ratios)} | speeds


def html_reading_speed(html: Path, scratch: Path) -> dict[str, float]:
    """The same for an HTML filing with page breaks, less the comparison with bare extraction."""
    return _own_and_long(html, lambda copies: _repeated_html(html, copies, scratch))


def _own_and_long(path: Path, repeated: Callable[[int], Path]) -> dict[str, float]:
    pages = _open(path)
    seconds = median(_seconds(lambda: _open(path)) for _ in range(REPEATS))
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


def _seconds(work: Callable[[], object]) -> float:
    start = _cpu_seconds()
    work()
    return _cpu_seconds() - start


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
