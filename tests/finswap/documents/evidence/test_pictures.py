import io

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from engine.core.errors import RequestError
from finswap.documents.evidence.layout import read_layout
from finswap.documents.evidence.picture import LONG_SIDE_PIXELS, take_picture
from finswap.documents.evidence.place import Place, place_of
from finswap.documents.evidence.view import view_of
from finswap.documents.read.reading import read_document
from tests import papers

ROWS = [("", "2025", "2024"), ("Revenue", "900", "800"), ("Cost of sales", "500", "450")]
ROWS += [("Gross profit", "400", "350"), ("Net income", "120", "100")]
QUOTE = "demand for long-lived batteries rose sharply."


def statement(sideways=False, rotation=0, crop=None):
    """The figure 450 is printed in red, and QUOTE, which takes two lines, in blue."""
    canvas = Canvas(file := io.BytesIO(), pagesize=(600, 700))
    if sideways:
        canvas.transform(0, 1, -1, 0, 700, 0)
    canvas.drawString(100, 580, "Statement of income (in millions of dollars)")
    for number, (label, *figures) in enumerate(ROWS):
        canvas.drawString(100, 550 - 20 * number, label)
        for x, figure in zip((380, 480), figures, strict=True):
            canvas.setFillColor("red" if figure == "450" else "black")
            canvas.drawRightString(x, 550 - 20 * number, figure)
        canvas.setFillColor("black")
    for y, parts in (
        (380, ["Last year ", "demand for long-lived bat-"]),
        (365, ["", "teries rose sharply."]),
    ):
        text = canvas.beginText(100, y)
        for colour, part in zip(("black", "blue"), parts, strict=True):
            text.setFillColor(colour)
            text.textOut(part)
        canvas.drawText(text)
    canvas.save()
    pdf = pypdfium2.PdfDocument(file.getvalue())
    pdf[0].set_rotation(rotation)
    if crop:
        pdf[0].set_cropbox(*crop)
    pdf.save(changed := io.BytesIO())
    return changed.getvalue()


def ink(picture, channel):
    """The box around what is printed in red (0) or in blue (2), in shares of the picture."""
    pixels = np.asarray(Image.open(io.BytesIO(picture.webp)))
    down, across = np.nonzero((pixels[..., channel] > 180) & (pixels[..., 1] < 70))
    height, width, _ = pixels.shape
    return across.min() / width, down.min() / height, across.max() / width, down.max() / height


def around(marks):
    edges = np.array([(m.left, m.top, m.left + m.width, m.top + m.height) for m in marks])
    return (*edges.min(axis=0)[:2], *edges.max(axis=0)[2:])


def place_of_450(data):
    facts = read_document("a.pdf", data).filing.facts
    return place_of(next(fact for fact in facts if fact.value == 450_000_000))


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"rotation": 90},
        {"sideways": True},
        {"sideways": True, "rotation": 90},
        {"crop": (80, 300, 560, 650)},
        {"rotation": 180, "crop": (80, 300, 560, 650)},
    ],
)
def test_the_mark_lies_on_the_ink_and_the_text_is_upright(how):
    data = statement(**how)
    figure = take_picture("a.pdf", data, place_of_450(data))
    assert around(figure.marks) == pytest.approx(ink(figure, 0), abs=0.015)
    quote = take_picture("a.pdf", data, Place(1, QUOTE))
    assert around(quote.marks) == pytest.approx(ink(quote, 2), abs=0.015)
    first, second = quote.marks
    assert figure.marks[0].top < first.top < second.top
    assert second.width > second.height


def test_a_place_that_is_cropped_away_or_absent_is_not_marked():
    data = statement(crop=(80, 300, 400, 650))
    assert not take_picture("a.pdf", data, place_of_450(statement())).marks
    assert not take_picture("a.pdf", data, Place(1, "The factory burnt down.")).marks


@pytest.mark.parametrize("size", [(14400, 14400), (14400, 3), (3, 3)])
def test_a_picture_is_bounded_whatever_the_size_of_its_page(size):
    picture = take_picture("a.pdf", papers.pdf([["Text"]], pagesize=size), Place(1))
    assert (
        LONG_SIDE_PIXELS - 2 <= max(Image.open(io.BytesIO(picture.webp)).size) <= LONG_SIDE_PIXELS
    )


def test_a_child_process_takes_the_picture_or_says_why_not(release):
    data = release.read_bytes()
    view = view_of("a.pdf", data, Place(2, "rose to $412.6 million"), read_layout)
    words = view.body.words
    assert (view.pages, view.is_marked) == (2, True)
    assert words.text[slice(*words.mark)] == "rose to $412.6 million"
    with pytest.raises(RequestError, match="has no page 3"):
        view_of("a.pdf", data, Place(3), read_layout)
    with pytest.raises(RequestError, match="cannot be drawn"):
        view_of("a.pdf", data[:200], Place(1), read_layout)
