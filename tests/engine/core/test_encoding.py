"""Documents, tables and the catalog, in the encodings that people save them in."""

import pytest

from engine import read_catalog
from finswap.documents.read.reading import read_document
from finswap.tables import read_table

FRENCH = "Société Générale relève sa prévision à 5 €"
RUSSIAN = "Выручка компании выросла на десять процентов за прошлый год."
JAPANESE = "当社の売上高は前年同期に比べて増加しました。"


def as_document(tmp_path, text, encoding):
    document = read_document("a.txt", text.encode(encoding))
    return document.text(range(len(document.pieces))).splitlines()[-1]


def as_table(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_text(text, encoding)
    return list(read_table(tmp_path / "a.txt").inputs(None).values())[-1]


@pytest.mark.parametrize("read", [as_document, as_table])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252")),
        ("McDonald’s paid £1,200 to Škoda Auto.", "cp1252"),
        ("Profit up £5m. Société Générale cuts jobs. Ørsted falls.", "cp1252"),
        # These open as a bitmap and a font do.
        ("BMW’s profit rose by £3 million", "cp1252"),
        ("OTTO’s profit rose by £3 million", "utf-8"),
    ],
)
def test_text_reads_as_it_was_written(tmp_path, read, text, encoding):
    assert read(tmp_path, text, encoding) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, name) for name in ("cp1251", "koi8-r")),
        *((JAPANESE, name) for name in ("shift_jis", "euc-jp")),
        ("Τα έσοδα της εταιρείας αυξήθηκαν κατά δέκα τοις εκατό πέρυσι.", "cp1253"),
        ("Şirketin geliri geçen yıl yüzde on arttı. Yönetim temettü önerdi.", "cp1254"),
        ("公司去年的营业收入增长了百分之十，利润也有所增加。", "gbk"),
        ("회사의 매출은 지난해 십 퍼센트 증가했습니다.", "cp949"),
    ],
)
def test_a_document_may_be_in_another_script(tmp_path, text, encoding):
    assert as_document(tmp_path, text, encoding) == text


@pytest.mark.parametrize("currency", "£€¥")
@pytest.mark.parametrize("unit", ["", "m", "bn"])
def test_a_document_that_is_all_figures_keeps_its_currency(currency, unit):
    rows = {"Revenue": (1200, 1100), "Cost of sales": (730, 655), "Tax": (94, 89)}
    text = "Item | 2024 | 2023\n" + "\n".join(
        f"{name} | {currency}{now:,}{unit} | {currency}{before:,}{unit}"
        for name, (now, before) in rows.items()
    )
    document = read_document("a.txt", text.encode("cp1252"))
    assert document.text(range(len(document.pieces))).count(currency) == 6


@pytest.mark.parametrize("read", [as_document, as_table])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_in_a_large_file(tmp_path, read, encoding):
    text = "Nothing happened on this day.\n\n" * 10_000 + FRENCH
    assert read(tmp_path, text, encoding) == FRENCH


@pytest.mark.parametrize("title", ["L'Oréal à Paris", "Nestlé", "Peña", "¥100", "½"])
def test_one_accent_in_a_catalog_or_table_is_never_taken_for_another_alphabet(tmp_path, title):
    assert as_table(tmp_path, title, "cp1252") == title
    (tmp_path / "c.yaml").write_text(f"bases:\n  a:\n    repo: x/y\n    title: {title}", "cp1252")
    assert read_catalog(tmp_path / "c.yaml").find("a").title == title
