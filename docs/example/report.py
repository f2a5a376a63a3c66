"""Makes the fictional report that the Documents tab offers: `python -m docs.example.report`."""

from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import Any

from reportlab.lib import colors
from reportlab.lib.pagesizes import LETTER
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from docs.example import accounts

OUTPUT = Path(__file__).parents[2] / "finswap/documents/example.pdf"
COMPANY, YEAR = "Brindlemoor Tools Inc.", 2025
MARGIN, WIDTH, COLUMN = 66, 468, 54  # in points
INK, GREY, TINT = map(colors.HexColor, ("#17494d", "#5b6670", "#eef4f3"))
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=14.5, spaceAfter=7)
NOTE = ParagraphStyle("note", BODY, fontSize=9, textColor=GREY, spaceAfter=3)
HEAD = ParagraphStyle("head", BODY, fontName="Helvetica-Bold", textColor=INK, fontSize=13)
HEAD.spaceBefore, HEAD.spaceAfter = 15, 5
TITLE = ParagraphStyle("title", HEAD, fontSize=26, leading=32, spaceBefore=0)
YEARS_ENDED = "Years ended December 31 (in millions of dollars)"

BUSINESS = """
Brindlemoor designs and makes cordless tools for gardeners and tradespeople. It has three segments.
Garden Tools sells mowers, trimmers and blowers. Workshop Tools sells drills, saws and sanders.
Parts and Repairs sells batteries, blades and service plans.

The company had 1,840 employees at the end of the year, and one factory, in Ohio. It sells through
hardware chains and independent dealers. Its largest customer accounted for 14% of revenue.
"""
RESULTS = """
Revenue rose 11.2% to $412.6 million in 2025, helped by demand for cordless garden tools. Workshop
Tools slipped, because dealers ran down their stocks of drills.

Gross margin widened to 39.7% from 37.9%, mainly because battery cells cost less and more of the
company's sales were of spare parts. Net income was $41.7 million, or $1.67 per diluted share.

Operations provided $61.9 million of cash, which paid for new assembly lines, the scheduled
repayment of debt and returns to shareholders. The board declared a dividend of $0.36 per share,
payable on March 16, 2026.
"""
RISKS = """
The main risk is the price of battery cells, which make up 31% of cost of sales and come from two
suppliers. A shortage could stop production within six weeks.

Sales of garden tools are seasonal, and a cold or dry spring would reduce them. The company also
relies on a single factory, so a fire or a long strike there would delay most orders.
"""
OUTLOOK = """
The company expects revenue of $440 million to $455 million in 2026. A second factory, in Poland,
is due to open in September 2026, and should halve delivery times in Europe.
"""


def section(title: str, text: str) -> list[Any]:
    return [Paragraph(title, HEAD), *(Paragraph(part, BODY) for part in text.split("\n\n"))]


def table(title: str, note: str, rows: list[accounts.Row]) -> list[Any]:
    years = [str(YEAR - back) for back in range(len(rows[-1].figures))]
    cells = [["", *years], *([row.label, *map(printed, row.figures or ())] for row in rows)]
    style = [
        ("FONT", (0, 0), (-1, -1), "Helvetica", 9.5),
        ("FONT", (0, 0), (-1, 0), "Helvetica-Bold", 9.5),
        ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.9, INK),
    ]
    for number, row in enumerate(rows, 1):
        whole = (0, number), (-1, number)
        if row.is_total:
            style += [("FONT", *whole, "Helvetica-Bold", 9.5), ("BACKGROUND", *whole, TINT)]
        elif row.figures is None:
            style += [("FONT", *whole, "Helvetica-Bold", 9.5), ("TEXTCOLOR", *whole, INK)]
    widths = [WIDTH - COLUMN * len(years)] + [COLUMN] * len(years)
    return [Paragraph(title, HEAD), Paragraph(note, NOTE), Table(cells, widths, 15.5, style)]


def printed(figure: Decimal) -> str:
    return f"({-figure})" if figure < 0 else str(figure)


def footer(canvas: Any, document: Any) -> None:
    canvas.setFont("Helvetica", 8)
    canvas.setFillColor(GREY)
    canvas.drawString(MARGIN + 6, 36, "A fictional report, made to demonstrate FinSwap")
    canvas.drawRightString(MARGIN + 6 + WIDTH, 36, str(document.page))
    canvas.setFillColor(INK)
    canvas.rect(0, LETTER[1] - 14, LETTER[0], 14, stroke=0, fill=1)


def story() -> list[Any]:
    per_share = "Years ended December 31 (in millions of dollars and shares, except per share)"
    at_year_end = "As of December 31 (in millions of dollars)"
    return [
        Paragraph(COMPANY, TITLE),
        Paragraph(f"Annual report for the year ended December 31, {YEAR}", BODY),
        Paragraph("This report is fictional. The company and all its figures are made up.", NOTE),
        Spacer(0, 4),
        *section("Business", BUSINESS),
        *section("Results of Operations", RESULTS),
        *section("Risk Factors", RISKS),
        *section("Outlook", OUTLOOK),
        PageBreak(),
        *table("Consolidated Statements of Income", per_share, accounts.INCOME),
        *table("Consolidated Balance Sheets", at_year_end, accounts.BALANCES),
        PageBreak(),
        *table("Consolidated Statements of Cash Flows", YEARS_ENDED, accounts.CASH_FLOWS),
        *table("Five-Year Summary", YEARS_ENDED, accounts.HISTORY),
        PageBreak(),
        *table("Revenue by Segment", YEARS_ENDED, accounts.SEGMENT_REVENUE),
        *table("Operating Income by Segment", YEARS_ENDED, accounts.SEGMENT_INCOME),
        *table("Revenue by Geographic Region", YEARS_ENDED, accounts.REGIONS),
    ]


def pdf() -> bytes:
    """The same bytes at each run. They are ASCII, since a Space's git refuses binary files."""
    file = BytesIO()
    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "bottom")} | {"topMargin": 48}
    about = {"title": f"{COMPANY} (fictional)", "author": "FinSwap"}
    document = SimpleDocTemplate(
        file, pagesize=LETTER, invariant=True, pageCompression=0, **margins | about
    )
    document.build(story(), footer, footer)
    return bytes(byte if byte < 128 else ord("-") for byte in file.getvalue())


if __name__ == "__main__":
    OUTPUT.write_bytes(pdf())
