"""Made-up documents for the tests and the benchmarks."""

import io
import random

from reportlab.pdfgen.canvas import Canvas

WORDS = (
    "revenue margin segment customers supply contract pricing demand interest currency lease "
    "inventory warranty freight software pension dividend capacity backlog the of and in to for"
).split()
RELEASE = ["Revenue rose to $412.6 million in 2025, from $371.0 million."]
ACCOUNTS = """
    {company}
    Annual report for the year ended December 31, 2025
    The board thanks the staff for a busy year.
    ---
    Consolidated statements of income
    (in millions of dollars)
    | Year ended December 31, | <
    | 2025 | 2024
    Net sales | $ {sales} | $ 400.0
    Cost of sales | {costs} | 260.0
    Gross profit | 200.0 | 140.0
    Research and development | 50.0 | 40.0
    Operating income | 150.0 | 100.0
    Income tax expense | 30.0 | 20.0
    Net income | $ 120.0 | $ 80.0
"""


def pdf(pages, **settings):
    """Each page is its lines of text."""
    canvas = Canvas(file := io.BytesIO(), **settings)
    for lines in pages:
        canvas.setFont("Helvetica", 9)
        for number, line in enumerate(lines):
            canvas.drawString(40, 800 - 13 * number, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def report(count):
    """Pages of some 500 words: prose, then a table."""
    chance = random.Random(0)
    for page in range(1, count + 1):
        prose = [" ".join(chance.choices(WORDS, k=13)) for _ in range(32)]
        prose = [f"{line}." if n % 2 else line.capitalize() for n, line in enumerate(prose)]
        rows = [
            f"{chance.choice(WORDS).title()} {chance.randrange(9999):,} {chance.randrange(999)}"
            for _ in range(14)
        ]
        yield ["Annual report", *prose, "(in millions)", "2025 2024", *rows, str(page)]
