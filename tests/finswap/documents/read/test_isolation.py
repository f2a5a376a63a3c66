"""Reading in a child process, with real children."""

import ctypes
import os
import re
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from engine.core.errors import RequestError
from finswap.documents.read import isolation
from finswap.documents.read.isolation import in_child
from finswap.documents.read.reading import read_document
from finswap.documents.shelf import Shelf
from tests import papers
from tests.apps import ROOT, until

TABLE = "(in millions)\n\n| | 2025 | 2024 |\n|---|---|---|\n| Revenue | $412.6 | $371.0 |"
# Neither a signal handler nor another thread gets a turn while this is matched.
STALL = "import re; re.match('(a+)+b', 'a' * 99)"


def program(source):
    return partial(exec, source, {})


def noted_stall(folder):
    return f"import os; os.mkdir(f'{folder}/{{os.getpid()}}'); {STALL}"


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def pdf_of(stream):
    """One page, whose content is the given stream, compressed."""
    return (
        b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>endobj\n"
        + b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n" % len(packed := zlib.compress(stream))
        + packed
        + b"\nendstream endobj\ntrailer<</Root 1 0 R>>\n%%EOF"
    )


def test_a_child_reads_what_this_process_would_from_any_folder(tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    here = read_document("a.md", TABLE.encode())
    there = in_child("a.md", partial(read_document, "a.md", TABLE.encode()))
    assert (there.pieces, there.filing) == (here.pieces, here.filing)
    assert [fact.value for fact in there.filing.facts] == [412_600_000, 371_000_000]


def test_no_reader_loads_torch_or_gradio():
    readers = "reading, pdf, html, docx, sheets, text"
    source = f"import sys; from finswap.documents.read import {readers}\n"
    source += "assert not {'torch', 'gradio', 'app'} & set(sys.modules)"
    assert in_child("a.pdf", program(source)) is None


def test_what_a_library_prints_does_not_spoil_the_outcome():
    assert in_child("a.pdf", partial(os.write, 1, b"a warning")) == 9


@pytest.mark.parametrize(
    "job",
    [os.abort, partial(ctypes.string_at, 0), partial(re.compile, "(")],
    ids=["abort", "bad address", "exception"],
)
def test_a_crash_is_a_refusal_that_names_the_file(job):
    with pytest.raises(RequestError, match=r"'a\.pdf' could not be read"):
        in_child("a.pdf", job)


def test_too_much_memory_is_refused():
    with pytest.raises(RequestError, match=r"'a\.pdf' needs more memory .* 1\.0 GB"):
        in_child("a.pdf", partial(bytearray, 1_100_000_000))


def test_an_outcome_that_is_too_large_for_the_server_is_refused(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_OUTCOME_BYTES", 1000)
    with pytest.raises(RequestError, match=r"'a\.pdf' holds more than"):
        in_child("a.pdf", partial(bytes, 1001))


def test_a_stalled_child_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 3)
    with pytest.raises(RequestError, match=r"'a\.pdf' takes longer .* 3 seconds"):
        in_child("a.pdf", program(noted_stall(tmp_path)))
    assert [is_running(note.name) for note in tmp_path.iterdir()] == [False]


def test_a_stalled_child_dies_with_its_server(tmp_path):
    source = "import sys, functools; from finswap.documents.read.isolation import in_child\n"
    source += "in_child('a.pdf', functools.partial(exec, sys.argv[1], {}))"
    with subprocess.Popen(
        [sys.executable, "-c", source, noted_stall(tmp_path)], cwd=ROOT
    ) as server:
        started = until(lambda: any(tmp_path.iterdir()))
        server.kill()
    assert started
    assert until(lambda: not is_running(next(tmp_path.iterdir()).name))


def test_only_so_many_children_run_at_once(tmp_path):
    gate, notes = tmp_path / "gate", tmp_path / "notes"
    notes.mkdir()
    source = f"import os, time; os.mkdir(f'{notes}/{{os.getpid()}}')\n"
    source += f"while not os.path.exists('{gate}'): time.sleep(0.05)"
    most = isolation.MAX_CHILDREN
    with ThreadPoolExecutor(most + 1) as pool:
        readings = [pool.submit(in_child, "a.pdf", program(source)) for _ in range(most + 1)]
        until(lambda: len(os.listdir(notes)) >= most)
        time.sleep(0.5)  # in which one more would start, if it could
        at_once = len(os.listdir(notes))
        gate.touch()
    assert (at_once, [reading.result() for reading in readings]) == (most, [None] * (most + 1))


def test_a_shelf_goes_on_after_a_file_that_took_too_long(tmp_path, monkeypatch):
    (slow := tmp_path / "slow.pdf").write_bytes(papers.pdf(papers.report(50)))
    shelf = Shelf()
    with monkeypatch.context() as patch:
        patch.setattr(isolation, "MAX_SECONDS", 0.01)
        with pytest.raises(RequestError, match=r"'slow\.pdf' takes longer"):
            shelf.open("ann", None, [slow])
    index, (fault,) = shelf.open("ann", TABLE, [slow])
    assert (len(index.documents[0].filing.facts), "takes longer" in fault) == (2, True)


def test_a_pdf_that_unpacks_without_end_spares_the_other_files(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(isolation, "MAX_MEMORY_BYTES", 200_000_000)
    (bomb := tmp_path / "bomb.pdf").write_bytes(pdf_of(b"0 0 9 9 re f\n" * 3_000_000))
    (good := tmp_path / "good.pdf").write_bytes(papers.pdf([papers.RELEASE]))
    shelf = Shelf()
    for _ in range(2):
        index, (fault,) = shelf.open("ann", None, [bomb, good])
        assert [document.name for document in index.documents] == ["good.pdf"]
        assert ("'bomb.pdf'" in fault, "200 MB" in fault) == (True, True)
    assert caplog.text.count("reader ended") == 1  # the refusal was kept
