"""Puts numbers that are spelled out into digits, so that one reader finds them all."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_COUNTS = {word: n for n, word in enumerate(_SMALL)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_SCALES = {"grand": 10**3, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "billion": 10**9}

_DIGIT = "|".join(_SMALL[1:10])
_TO_99 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{_DIGIT}))?|{'|'.join(_SMALL)})\b"
_TO_999 = rf"(?:(?:a|{_TO_99})[ ]hundred\b(?:[ ](?:and[ ])?{_TO_99})?|{_TO_99})"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_SPELLED = re.compile(
    rf"""\b(?: (?:a|{_TO_999}) [ ] {_SCALE}          # two million
               (?: [ ]{_TO_999}[ ]thousand\b )?      # five hundred thousand
               (?: [ ](?=\w+[ ]hundred){_TO_999}     # two hundred and ten
                 | [ ]and[ ](?>{_TO_99})(?![ -]?(?:{_SCALE}|hundred|year|month|per|%)) )?
             | {_TO_999} )""",
    re.VERBOSE,
)
_DECIMALS = re.compile(rf"(?<= point )(?:zero|{_DIGIT})(?: (?:zero|{_DIGIT}))*\b")
# "Which one" and "zero coupon" count nothing.
_COUNTED = re.compile(r"[ -](?:year|month|week|day|per ?cent|dollar|euro|pound|point|and a|to )|%")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(\d+) point (\d+)\b", r"\1.\2"),
        (r"\b(\d+)(?: and a half\b| ?½| 1/2\b)", r"\1.5"),
        (r"\b(\d+)(?: and a quarter\b| ?¼| 1/4\b)", r"\1.25"),
        (r"(?<=\d) ?grand\b", " thousand"),
        (r"(?<=\d) ?mil\b", " million"),
        (r"\ba dozen\b", "12"),
    )
]


def in_digits(text: str) -> str:
    """`text` is in lower case."""
    text = re.sub(r"\bhalf a (?=million|billion|per ?cent)", "0.5 ", text)
    text = re.sub(r"\b(?:a )?quarter (?:of a )?(?=million|billion)", "0.25 ", text)
    text = re.sub(rf"\b(?:a|one) ({_SCALE}) and a half\b", r"1.5 \1", text)
    text = _DECIMALS.sub(lambda said: "".join(str(_COUNTS[w]) for w in said[0].split()), text)
    text = _SPELLED.sub(_digits, text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def _digits(match: re.Match[str]) -> str:
    if match[0] in ("zero", "one") and not _COUNTED.match(match.string, match.end()):
        return match[0]
    total = group = 0
    for word in re.split("[ -]", match[0]):
        if word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _COUNTS.get(word, 0)
    return f"{total + group:,}"
