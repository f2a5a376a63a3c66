"""From a file's bytes to passages."""

import pytest

from engine.core.errors import RequestError
from finswap.documents.document import split
from finswap.documents.read import reading
from finswap.documents.read.reading import read_document
from finswap.documents.shelf import Shelf
from tests import papers


def passages(name, data):
    data = data.encode() if isinstance(data, str) else data
    return [(passage.page, passage.text) for passage in split(read_document(name, data))]


def test_a_sentence_crosses_a_page_break_and_its_running_heads():
    first = ["Acme 10-K", "Sales grew.", "The board approved a plan to consolidate the manu-"]
    second = ["Acme 10-K", "facturing of long-", "term products in Ohio. Costs fell."]
    pages = [first, second, ["Acme 10-K", "The end."]]
    found = passages("a.pdf", papers.pdf([*lines, f"Page {n}"] for n, lines in enumerate(pages, 1)))
    sentence = (
        "The board approved a plan to consolidate the manufacturing of long-term products in Ohio."
    )
    assert found == [
        (1, f"Acme 10-K\nSales grew.\n{sentence}"),
        (2, f"{sentence} Costs fell."),
        (3, "The end."),
    ]


def test_rows_keep_their_headings_overleaf_and_lose_a_closed_sections_label():
    heading = ["BALANCE SHEET", "(in millions)", "May 7, 2025 May 8, 2024"]
    first = ["Prose comes first.", *heading, "ASSETS", "Cash $ 1,200 $ 900", "Total assets 9 8"]
    found = passages("a.pdf", papers.pdf([first, ["Payables (36) —", "Debt 5 7"]]))
    assert found[-1] == (2, "\n".join([*heading, "Payables (36) —", "Debt 5 7"]))


def test_every_part_of_a_long_table_has_the_heading():
    rows = [f"| Item number {n} | {n},000 | {n} |" for n in range(1, 100)]
    text = "\n".join(["In thousands:", "", "| Item | 2025 | 2024 |", "|---|--:|--:|", *rows])
    found = [text for _, text in passages("a.md", text)]
    assert len(found) > 3
    assert all(text.startswith("In thousands:\n\n| Item | 2025 | 2024 |\n| Item") for text in found)
    assert [line for text in found for line in text.split("\n")[3:]] == rows


def test_html_as_edgar_serves_it():
    cells = "<td>Net loss</td><td></td><td>$</td><td>(1,044</td><td>)</td><td>7.5</td><td>%</td>"
    html = (
        '<?xml version="1.0"?><html><head><title>x</title><style>p{}</style></head><body>'
        '<div style="display: none"><ix:header>secret</ix:header></div><script>no()</script>'
        "<p>Sales&#160;were <span>$</span><ix:nonFraction>5.2</ix:nonFraction><sup>1</sup> at"
        '\n AT&amp;T.<p>1</p><hr style="page-break-after:always"><div style="break-before:page">'
        f'<table><tr><td></td><td colspan="3"><div>2025</div><td>2024<tr>{cells}</table></div>'
    )
    assert passages("a.htm", html) == [
        (1, "Sales were $5.2 (1) at AT&T."),
        (2, "2025 | 2024\nNet loss | $(1,044) | 7.5%"),
    ]


@pytest.mark.parametrize(
    "word",
    "fiscal benefits office efficient difficult offset staff effect tariffs differ inflation "
    "cashflow conflict reflect identifiable offline affiliate profit refinance flat".split(),
)
def test_a_nameless_ligature_is_told_by_its_word(word):
    letters = next(letters for letters in ("ffi", "ffl", "ff", "fi", "fl") if letters in word)
    assert passages("a", f"The {word} of it".replace(letters, "\0", 1)) == [
        (1, f"The {word} of it")
    ]


def test_a_nul_after_a_whole_word_is_padding():
    assert passages("a", "Revenue\0 and the cash\0 that it earned") == [
        (1, "Revenue and the cash that it earned")
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("The café’s ﬁrst proﬁt was €5 — up “sharply”.", encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        ("The café’s profit was €5 and £3 — up “sharply”.", "cp1252"),
        ("Выручка компании выросла на десять процентов за прошлый год.", "cp1251"),
        ("当社の売上高は前年同期に比べて増加しました。営業利益も増加しました。", "shift_jis"),
    ],
)
def test_common_encodings(text, encoding):
    assert passages("a.txt", f"{text}\r\n".encode(encoding)) == [(1, text.replace("ﬁ", "fi"))]


GOOD = papers.pdf([["Sales grew."]])


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", papers.pdf([[]]), "no text. It is probably scanned"),
        ("locked.pdf", papers.pdf([["Sales"]], encrypt="secret"), "is encrypted"),
        ("half.pdf", GOOD[: len(GOOD) // 2], "is truncated"),
        ("noise.pdf", b"%PDF-1.4 nothing %%EOF", "damaged"),
        ("words.pdf", b"Sales grew.", "is not a PDF"),
        ("report.txt", GOOD, "wrong extension"),
        ("report.pptx", b"PK\3\4", "unsupported extension"),
        ("picture.txt", b"\x89PNG\r\n\x1a\n\0\0\0", "is not text"),
        ("empty.md", b"", "is empty"),
        ("blank.html", b"<html><script>x</script></html>", "has no text"),
        ("long.pdf", papers.pdf([[]] * 1001), "1,001 pages, over the limit of 1,000"),
        ("huge.txt", b"x" * 1_000_001, "over the limit of 50 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause_and_the_others_load(tmp_path, monkeypatch, name, data, cause):
    monkeypatch.setattr(reading, "MAX_BYTES", 1_000_000)
    (tmp_path / name).write_bytes(data)
    (tmp_path / "good.pdf").write_bytes(GOOD)
    index, (fault,) = Shelf().open("a", None, [tmp_path / name, tmp_path / "good.pdf"])
    assert (name in fault, cause in fault) == (True, True)
    assert [document.name for document in index.documents] == ["good.pdf"]
    with pytest.raises(RequestError, match=cause):
        Shelf().open("a", None, [tmp_path / name])


def test_no_word_is_lost_from_an_endless_sentence():
    text = f"{'word ' * 900}{'x' * 2000} end"
    document = read_document("a", text.encode())
    assert document.text(range(len(document.pieces))) == text
    assert max(len(passage.text) for passage in split(document)) < 800
