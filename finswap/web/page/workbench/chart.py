"""Series as an inline SVG: bars for amounts, and lines for rates. The style sheet colours it."""

import math
import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from finswap.documents.formulas.amounts import SYMBOLS
from finswap.web.page.workbench.citing import exhibits_of, opening
from finswap.web.page.workbench.record import Figure
from finswap.web.page.workbench.series import Series, labels_of

WIDTH, HEIGHT = 260, 150
TOP, AXIS = 16, 20  # room for the highest value's text, and for the periods
TEXT_HEIGHT, LETTER_WIDTH = 11, 5.6
COLOURS = 4  # `.series-0` and so on, in documents_chart.css
RATES = {"percent": "%", "ratio": "ratio", "days": "days"}
SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 10**3: "thousand"}
_YEAR = re.compile(r"(?:19|20)[0-9]{2}")


class Point(NamedTuple):
    figure: Figure
    series: int
    x: float
    y: float


def chart_html(title: str, series: Sequence[Series]) -> str:
    """The series share a unit. A pointer opens a point's evidence; the table beside it has keys."""
    labels = _with_missing_years(labels_of(series))
    figures = [figure for one in series for figure in one.figures]
    unit, values = figures[0].unit, [figure.value for figure in figures]
    title = title or (series[0].title if len(series) == 1 else "")
    is_rate = unit in RATES
    scale = 1 if is_rate else next((s for s in SCALES if max(map(abs, values)) >= s), 1)
    low, high = _range(values, is_rate)
    floor = HEIGHT - AXIS - (TEXT_HEIGHT if low < 0 else 0)

    def y_of(value: float) -> float:
        return floor - (value - low) / (high - low) * (floor - TOP)

    step = WIDTH / len(labels)
    bar = 0 if is_rate else min(0.84 * step / len(series), 40)
    middles = {label: (n + 0.5) * step for n, label in enumerate(labels)}
    points = [
        Point(f, n, middles[f.label] + (n - (len(series) - 1) / 2) * bar, y_of(f.value))
        for n, one in enumerate(series)
        for f in one.figures
    ]
    shapes = [*_periods(middles, step)]
    if low <= 0 <= high:
        shapes.append(f'<path class="axis" d="M0 {y_of(0):.1f}H{WIDTH}"/>')
    shapes += _lines(points, step) if is_rate else _bars(points, bar, y_of(0))
    shapes += _values(points, scale, step if is_rate else bar + 4, is_rate)
    said = "; ".join(
        f"{one.title}: {', '.join(f'{f.label} {f.text}' for f in one.figures)}" for one in series
    )
    return (
        f'<figure class="chart"><figcaption><b>{escape(title)}</b>'
        f"<small>{escape(_unit_name(unit, scale))}</small>{_legend(series, title)}</figcaption>"
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{escape(said)}">'
        f"{''.join(shapes)}</svg></figure>"
    )


def _with_missing_years(labels: list[str]) -> list[str]:
    """A year that the files lack keeps its place, so that its neighbours do not seem to adjoin."""
    if not all(_YEAR.fullmatch(label) for label in labels):
        return labels
    return [*map(str, range(int(min(labels)), int(max(labels)) + 1))]


def _range(values: Sequence[float], is_rate: bool) -> tuple[float, float]:
    """Bars stand on zero. Lines leave enough room that a small move does not look like a leap."""
    low, high = min(values), max(values)
    if is_rate:
        room = max(0.15 * (high - low), 0.08 * max(abs(low), abs(high)))
        low, high = max(low - room, 0) if low >= 0 else low, high + room / 3
    else:
        low, high = min(low, 0), max(high, 0)
    return low, high if high > low else low + 1


def _periods(middles: dict[str, float], step: float) -> Iterator[str]:
    """As many as fit, counting back from the latest."""
    every = math.ceil((max(map(len, middles)) * LETTER_WIDTH + 4) / step)
    for label, x in [*middles.items()][::-every]:
        yield f'<text class="period" x="{x:.1f}" y="{HEIGHT - 5}">{escape(label)}</text>'


def _bars(points: Sequence[Point], width: float, zero: float) -> Iterator[str]:
    for point in points:
        across = f'x="{point.x - 0.46 * width:.1f}" width="{0.92 * width:.1f}"'
        down = f'y="{min(point.y, zero):.1f}" height="{max(abs(point.y - zero), 1):.1f}"'
        yield _opens("rect", f'{across} {down} rx="2"', point)


def _lines(points: Sequence[Point], step: float) -> Iterator[str]:
    """A line breaks where its series lacks a period."""
    runs: list[list[Point]] = []
    for point in sorted(points, key=lambda point: (point.series, point.x)):
        last = runs[-1][-1] if runs else None
        if not (last and last.series == point.series and point.x - last.x < 1.5 * step):
            runs.append([])
        runs[-1].append(point)
    for run in runs:
        path = " ".join(f"{point.x:.1f},{point.y:.1f}" for point in run)
        yield f'<polyline class="series-{run[0].series % COLOURS}" points="{path}"/>'
    for point in points:
        yield _opens("circle", f'cx="{point.x:.1f}" cy="{point.y:.1f}" r="3.2"', point)


def _opens(tag: str, shape: str, point: Point) -> str:
    figure = point.figure
    hint = f"<title>{escape(f'{figure.subject}, {figure.when}: {figure.text}')}</title>"
    opens = opening(exhibits_of(figure.facts))
    return f'<{tag} class="series-{point.series % COLOURS}" {shape} {opens}>{hint}</{tag}>'


def _values(points: Sequence[Point], scale: int, room: float, is_rate: bool) -> Iterator[str]:
    """Each above its point, or else below. One that would be printed over another is left out."""
    taken: dict[float, list[float]] = {}  # the heights in use, at each place across
    for point in sorted(points, key=lambda point: point.y):
        text = _short(point.figure.value / scale, point.figure.unit)
        above, below = point.y - (6 if is_rate else 4), point.y + (13 if is_rate else TEXT_HEIGHT)
        heights = [above, below] if is_rate else [below if point.figure.value < 0 else above]
        others = taken.setdefault(point.x, [])
        free = [y for y in heights if all(abs(y - other) >= TEXT_HEIGHT for other in others)]
        if free and len(text) * LETTER_WIDTH <= room and free[0] <= HEIGHT - AXIS + 2:
            others += [free[0], point.y + 5] if is_rate else []
            tone = f"value series-{point.series % COLOURS}"
            yield f'<text class="{tone}" x="{point.x:.1f}" y="{free[0]:.1f}">{text}</text>'


def _short(value: float, unit: str | None) -> str:
    size = abs(value)
    places = 0 if size >= 100 else 1 if size >= 10 or unit == "percent" else 2
    return f"{value:,.{places}f}".replace("-", "−")


def _unit_name(unit: str | None, scale: int) -> str:
    if unit in RATES:
        return RATES[unit]
    if unit == "shares":
        return f"{SCALES.get(scale, '')} shares".strip()
    currency, _, per = (unit or "").partition("/")
    parts = SYMBOLS.get(currency, currency), SCALES.get(scale), per and "per share"
    return " ".join(filter(None, parts))


def _legend(series: Sequence[Series], title: str) -> str:
    if [one.title for one in series] == [title]:
        return ""
    keys = (
        f'<span class="key series-{n % COLOURS}">{escape(one.title)}</span>'
        for n, one in enumerate(series)
    )
    return f'<span class="legend" aria-hidden="true">{"".join(keys)}</span>'
