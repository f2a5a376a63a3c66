"""The words for currencies and scales, and what a table's heading says of them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_CODES = (
    "USD EUR GBP JPY CNY INR CHF CAD AUD NZD HKD SGD TWD SEK NOK DKK ISK PLN CZK HUF RON ZAR "
    "BRL MXN CLP ARS KRW IDR MYR THB PHP VND PKR LKR NPR BDT ILS AED SAR QAR EGP NGN KES RUB TRY"
)
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "CLP", "ARS")
_RUPEES = ("INR", "PKR", "LKR", "NPR")
_SIGNS = {
    "USD": "US$ U.S.$ $US", "CAD": "C$ CA$ CAD$ Cdn$ CDN$", "AUD": "A$ AU$ AUD$ $A", "NZD": "NZ$",
    "HKD": "HK$", "SGD": "S$", "TWD": "NT$", "BRL": "R$", "MXN": "Mex$ MX$", "EUR": "€",
    "GBP": "£", "CNY": "RMB CN¥", "JPY": "JP¥", "INR": "₹", "KRW": "₩", "ILS": "₪ NIS",
    "RUB": "₽", "TRY": "₺", "NGN": "₦", "PHP": "₱", "MYR": "RM", "IDR": "Rp", "PLN": "zł",
}  # fmt: skip
# Each mark's currencies, the likeliest first. None stands first where no one is likeliest.
MARKS: dict[str, tuple[str | None, ...]] = {
    **{code: (code,) for code in _CODES.split()},
    **{sign: (code,) for code, signs in _SIGNS.items() for sign in signs.split()},
    **{"$": _DOLLARS, "¥": ("JPY", "CNY"), "Rs": _RUPEES, "Rs.": _RUPEES, "₨": _RUPEES},
    "kr": (None, "SEK", "NOK", "DKK", "ISK"),
}
_NAMES = {
    "USD": "us dollar,u.s. dollar,united states dollar", "CAD": "canadian dollar",
    "AUD": "australian dollar", "NZD": "new zealand dollar", "HKD": "hong kong dollar",
    "SGD": "singapore dollar", "TWD": "taiwan dollar", "$": "dollar", "EUR": "euro",
    "GBP": "pounds sterling,pound sterling,british pound,sterling", "JPY": "yen",
    "CNY": "yuan,renminbi", "INR": "indian rupee", "Rs": "rupee", "CHF": "swiss franc",
    "SEK": "swedish krona,swedish kronor", "NOK": "norwegian krone,norwegian kroner",
    "DKK": "danish krone,danish kroner", "BRL": "reais", "MXN": "mexican peso",
    "KRW": "korean won", "ZAR": "south african rand", "PLN": "zloty",
}  # fmt: skip
_MARK_OF_NAME = {name: mark for mark, names in _NAMES.items() for name in names.split(",")}
_SCALE_WORDS = {
    10**3: "thousand tsd", 10**5: "lakh lac", 10**6: "million mn mln mio mio. mm", 10**7: "crore",
    10**9: "billion bn bln mrd mrd.", 10**12: "trillion tn trn",
}  # fmt: skip
_SCALES = {word: scale for scale, words in _SCALE_WORDS.items() for word in words.split()}
_SCALES |= {"lakh crore": 10**12, "cr": 10**7, "k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


MARK = rf"(?:{_any_of(MARKS)})"
NAME = rf"(?i:(?:{_any_of(_MARK_OF_NAME)})s?)"
SCALE_WORD = rf"(?i:(?:{_any_of(word for word in _SCALES if len(word) > 1 and word != 'cr')})s?)"
_THOUSANDS = r"['’‘`]?000(?:['’]?s)?(?![.,]?\d)"
_MILLIONS = r"['’‘`]?000[,'’]000s?(?![.,]?\d)"
_LONG_WORD = r"(?i:(?:lakh[ ]crore|thousand|million|billion|trillion|lakh|lac|crore)s?)"
_SHORT_WORD = rf"(?:{SCALE_WORD}|[kKmMbB]|[Cc]rs?)"
_STATED_SCALE = re.compile(
    rf"""(?<![A-Za-z\d]) (?:
      (?P<letter>[TtKkMm]) {MARK}                                          # TEUR, k€
    | {MARK} [ ]? (?:in[ ])? \(? (?P<after>{_MILLIONS}|{_THOUSANDS}|{_SHORT_WORD})  # £'000, € m
    | (?i:in) [ ] (?P<inside>{SCALE_WORD}|{_THOUSANDS})                    # in thousands
    | (?<![\d.,][ ]) (?<![.,]) (?P<before>{SCALE_WORD}) [ ] (?i:of[ ])? (?:{MARK}|{NAME})
    | (?:^|(?<=[(\[|])|(?<=[|,][ ])) (?P<alone>{_LONG_WORD}|['’‘]000s?|000['’]?s)  # (Millions)
      (?= [ ]?(?:$|[,;)\]|]) | [ ](?i:except|omitted|unless) )
    | (?:^|(?<=\() | (?i:in)[ ]) (?:[A-Z]{{3}}[ ])? (?P<nordic>1[,. ]000)      # EUR 1,000
      (?= [ ]{MARK} | (?<=[A-Z][ ].....) (?:$|\)) )
    | (?i:nearest) [ ] (?P<nearest>{_LONG_WORD})
    ) (?![A-Za-z&])""",
    re.VERBOSE,
)
_STATED_CURRENCY = re.compile(
    rf"(?:(?<![A-Za-z])[TtKkMm]??(?P<mark>{MARK})(?:m|mn|bn|k|M|MM)?|\b(?P<name>{NAME}))(?![A-Za-z])"
)
_SHARES = r"(?<!per[ -])(?<!per[ -]common[ ])\bshares?\b"
_SHARES_ALONE = re.compile(  # `shares in thousands`, but not `dollars and shares in thousands`
    rf"""(?ix) (?<!and[ ]) {_SHARES} (?:[ ](?:data|amounts|counts?|outstanding))? ,?[ ]
    (?:which[ ]are[ ])? (?:(?:reflected|presented|stated|shown|expressed)[ ])?
    \(? in[ ] (?P<scale>{_LONG_WORD})"""
)
_SHARES_EXCEPTED = re.compile(rf"(?i)\b(?:except|excluding|other than)\b[^;)]{{0,60}}{_SHARES}")


class Units(NamedTuple):
    scale: int | None = None  # of amounts of money. It never applies to an amount per share
    currency: str | None = None
    share_scale: int | None = None  # of counts of shares, if set apart: 1 for "except share data"


def scale_of(word: str) -> int:
    """Of a word that `SCALE_WORD` matches, a letter such as `k`, or `'000`."""
    if "000" in word:
        return 10**6 if word.count("000") == 2 else 10**3
    return _SCALES[word.lower().removesuffix("s")]


def prefix_scale(letter: str) -> int:
    """Before a currency, as in TEUR, a T stands for thousands and not for trillions."""
    return 10**6 if letter in "Mm" else 10**3


def mark_of(name: str) -> str:
    """Of a name that `NAME` matches: `$` for dollars."""
    name = name.casefold()
    return _MARK_OF_NAME.get(name) or _MARK_OF_NAME.get(name[:-1], "$")


def stated_units(text: str) -> Units:
    """What a heading states, such as `in thousands of euros`, `£'000` or `₹ crore`."""
    text = " ".join(text.split())
    share_scale = 1 if _SHARES_EXCEPTED.search(text) else None
    if shares := _SHARES_ALONE.search(text):
        share_scale = scale_of(shares["scale"])
        text = text[: shares.start()] + text[shares.end() :]
    scale = None
    if stated := _STATED_SCALE.search(text):
        word = stated[stated.lastgroup or 0]
        scale = prefix_scale(word) if stated["letter"] else scale_of(word)
    marks = [found["mark"] or mark_of(found["name"]) for found in _STATED_CURRENCY.finditer(text)]
    surest = min((MARKS[mark] for mark in marks), key=len, default=(None,))
    return Units(scale, surest[0], share_scale)
