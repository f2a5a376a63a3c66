"""Whether an answer is right, wrong or declined."""

import math
import re

from benchmarks.documents import DECLINES
from benchmarks.figures.questions import Case
from finswap.documents.answer import Answer
from finswap.documents.formulas.finding import Finding

_NUMBER = re.compile(r"(-?)\$?(\d[\d,]*(?:\.(\d+))?)")
_SCALES = (1, 1e3, 1e6, 1e9)
HARD_ROUNDING = 0.005  # a published answer may give 8,738 million as "8.70"


def _without_result(answer: Answer) -> str:
    """A figure that a model wrote from passages counts as wrong, whatever it is."""
    return "declined" if answer.declined or DECLINES.search(answer.short) else "wrong"


def by_tags(case: Case, answer: Answer) -> str:
    if not answer.results:
        return _without_result(answer)
    value, unit = float(answer.results[0].value), answer.results[0].unit
    if {unit, case.unit} == {"percent", "ratio"}:  # the same figure, whichever way it is written
        value, unit = value / 100 if unit == "percent" else value * 100, case.unit
    is_right = unit == case.unit and math.isclose(value, case.value, rel_tol=1e-6)
    return "right" if is_right else "wrong"


def by_sign(case: Case, finding: Finding | None) -> str:
    """The answer is yes where the case's value is positive. No verdict counts as declined."""
    said = finding.text.partition(".")[0] if finding else ""
    if said not in ("Yes", "No"):
        return "declined"
    return "right" if (said == "Yes") == (case.value > 0) else "wrong"


def by_published(published: str | None, answer: Answer) -> str:
    """A published answer is rounded, and need not state its scale."""
    if not (answer.results and published):
        return "wrong" if answer.results else _without_result(answer)
    sign, digits, decimals = _NUMBER.search(published).groups()
    wanted, result = float(sign + digits.replace(",", "")), answer.results[0]
    if result.unit in ("percent", "ratio"):
        percent = float(result.value) * (1 if result.unit == "percent" else 100)
        readings = [percent] if "%" in published else [percent, percent / 100]
    else:
        readings = [float(result.value) / scale for scale in _SCALES]
    slack = max(0.5001 * 10 ** -len(decimals or ""), HARD_ROUNDING * abs(wanted))
    return "right" if any(abs(value - wanted) <= slack for value in readings) else "wrong"
