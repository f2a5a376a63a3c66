"""Retake the README's picture from a running app: `python -m docs.screenshot URL`."""

import base64
import io
import sys
from pathlib import Path

from PIL import Image

from tests.browser import Visitor, chromium

WIDTH, HEIGHT = 1200, 760

with chromium() as browser:
    visitor = Visitor(browser.new_context(viewport={"width": WIDTH, "height": HEIGHT}), sys.argv[1])
    visitor.say("What is a bond? Answer in one sentence.")
    visitor.choose("360M · News sentiment")
    visitor.say("Acme beats earnings estimates and raises its full-year guidance")
    picture = io.BytesIO()
    Image.open(io.BytesIO(visitor.page.screenshot())).save(picture, "WEBP", quality=85)

# A Space refuses binary files in a plain git push, so the picture travels inside a text one.
Path(__file__).with_suffix(".svg").write_text(
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">'
    f'<image width="{WIDTH}" height="{HEIGHT}" '
    f'href="data:image/webp;base64,{base64.b64encode(picture.getvalue()).decode()}"/></svg>\n'
)
