"""How a question wants its answer: the scale, the rounding, and as a percentage or an amount."""

import re
from dataclasses import dataclass
from typing import Literal

from finswap.documents.units import scale_of

Form = Literal["percent", "points", "amount", "ratio"]
_PLACES = {"zero": 0, "no": 0, "one": 1, "a": 1, "two": 2, "three": 3, "four": 4}
_PLACES |= {"tenth": 1, "hundredth": 2, "cent": 2, "penny": 2}
_FLAGS = re.VERBOSE | re.IGNORECASE
_ROUND = r"(?:(?:and[ ])?round(?:ed|ing)?(?:[ ](?:it|off|your|the|answer|result))*[ ])?"
_DECIMALS = re.compile(  # "rounded to two decimal places", "2dp"
    rf"""{_ROUND} (?:\b(?:to|with|at)[ ])? \b(?P<places>\d|zero|no|one|two|three|four|(?<=to[ ])a)
    [ -]? (?:decimals?(?:[ ](?:place|point)s?)?|d\.?p\b|places?) \b""",
    _FLAGS,
)
_NEAREST = re.compile(  # "to the nearest tenth of a", "to whole"
    rf"""{_ROUND} (?:\b(?:to|in|as)[ ])? (?:the[ ]|a[ ])?
    (?: nearest(?:[ ]whole)? | (?<=to[ ])(?:the[ ](?=cent|penny)|whole) | whole(?=[ ]number) )
    [ ]? (?P<places>tenth|hundredth|cent\b|penny)? (?:[ ]of[ ]an?|number|integer|days?)?""",
    _FLAGS,
)
_SCALE = re.compile(  # "in USD millions", "in billions of dollars", "($m)"
    r"""(?:\bin[ ](?:units[ ]of[ ])?)? (?:(?:\busd|\beur|\bgbp|\binr|\bus\$|[$€£₹])[ _]*)?
    (?<![\d.][ ]) (?<![a-z\d])
    (?: (?P<word>thousand|million|billion|trillion|crore|lakh|bn|mn|mm)s?
      | (?:(?<=[$€£])|(?<=usd[ ]))(?P<letter>[kmb]) ) \b
    (?:[ ](?:of[ ])?(?:us[ ])?(?:dollars|usd|euros|pounds|rupees|shares))?""",
    _FLAGS,
)
_NOT = re.compile(  # "not as a percentage"
    r"""\b(?:not|rather[ ]than|instead[ ]of|no)[ ](?:(?:as|in|an?|the)[ ])*
    (?:percent\w*|%|dollars?|decimal|ratio|points|relative)
    (?:[ ](?:terms|amount|change|points))?""",
    _FLAGS,
)
_AS_PERCENT = re.compile(  # "in percent", but not "as a percent of sales"
    r"""\b(?:in|as)[ ](?:units[ ]of[ ])?(?:an?[ ])?(?:percent(?:age)?s?\b|per[ ]cent\b|pct\b|%)
    (?![ ](?:of|from|points?|change|increase|growth)\b) (?:[ ]terms)? | [(,][ ]?%\)?(?![ ]of)""",
    _FLAGS,
)
_AS_RATIO = re.compile(r"(?i)\b(?:as|in) (?:an? )?(?:plain )?(?:decimal|ratio|multiple)\b(?! of)")
_FORMS: dict[Form, re.Pattern[str]] = {
    "points": re.compile(
        r"(?i)\b(?:percent(?:age)?|basis|many|in) points?\b|\b(?:bps|pp|ppts?)\b(?!&)"
    ),
    "ratio": _AS_RATIO,
    "percent": re.compile(
        r"(?i)percent|per cent|\bpct\b|(?<!\d)%|\b(?:what|a) (?:share|proportion|portion|slice)\b"
    ),
    "amount": re.compile(
        r"(?i)\b(?:in|many|more|fewer) (?:\w+ )?dollars\b|\bdollar \w|\babsolute|\bwhat amount"
    ),
}


@dataclass(frozen=True)
class Orders:
    scale: int | None = None
    places: int | None = None
    form: Form | None = None


def read_orders(text: str) -> tuple[Orders, str]:
    """The orders, and the text without those that a formula does not depend on."""
    text = _NOT.sub("", text)
    form = next((form for form, cue in _FORMS.items() if cue.search(text)), None)
    scale = places = None
    if rounding := _DECIMALS.search(text) or _NEAREST.search(text):
        word = (rounding["places"] or "0").lower()
        places = int(word) if word.isdigit() else _PLACES[word]
    if scaled := _SCALE.search(text):
        scale = scale_of(scaled["word"] or scaled["letter"])
    for order in (_DECIMALS, _NEAREST, _SCALE, _AS_PERCENT, _AS_RATIO):
        text = order.sub("", text)
    return Orders(scale, places, form or ("amount" if scale else None)), text
