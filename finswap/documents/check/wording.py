"""What the words around a figure say of its sign: a loss or a profit, a fall or a rise."""

import re
from typing import Literal, NamedTuple

Level = Literal["profit", "loss", "cost", "either"]


class Wording(NamedTuple):
    level: Level | None = None  # a cost is printed with either sign, and spoken of with none
    change: int = 0  # 1 for a rise by this much, and -1 for a fall. A fall *to* it is neither

    @property
    def is_negative(self) -> bool:
        return self.change < 0 or self.level == "loss"


_DOWN = r"""fell|fall(?:s|en|ing)?|declin\w+|decreas\w+|drop\w*|down|lower|less|shr[aiu]nk\w*
    |reduc\w+|contraction|contracted|slipped|slid|dipped"""
_UP = r"rose|ris(?:es?|en|ing)|increas\w+|grew|grow\w*|up|higher|more|climbed|jumped|gained"
_CHANGE = rf"\b(?:(?P<down>{_DOWN})|(?P<up>{_UP}))\b"
_ROUGHLY = r"(?:(?:about|approximately|around|roughly|nearly|almost|some|just|over|only|a)[ ])?"
_CHANGE_BEFORE = re.compile(
    rf"""(?ix) {_CHANGE} (?:
      (?:[ ]\w+ly|[ ]rate)? (?:[ ](?:of|was|is)|:)?      # fell sharply 5%, a decline of 5%
    | [ ] (?:[^,;]{{0,60}}[ ])? by                       # reduced its debt by $5
    | [ ]in[ ] [^,;]{{0,60}} (?:[ ](?:of|was|is)|:)      # the decrease in sales was 5%
    ) [ ] {_ROUGHLY} $"""
)
_CHANGE_AFTER = re.compile(
    r"""(?ix) [ ] (?:year-o[nv](?:er)?-year[ ])?
    (?: (?P<down>decrease|decline|drop|fall|reduction|lower|less(?=[ ]than))
      | (?P<up>increase|rise|growth|higher|more(?=[ ]than)) ) \b"""
)
_SAME_CHANGE = re.compile(r"(?i),? (?:or|and) (?:by )?| ?\(")  # fell $5 million, or 2%
_LEVEL = re.compile(
    r"""(?ix) \b(?:
      (?P<title> income[ ]statements? | statements?[ ]of[ ]\w+ | earnings[ ](?:release|call|report)
        | profit[ ](?:and|&)[ ]loss[ ]statement )
    | (?P<cost> income[ ]tax\w* | tax(?:es|ation)? | costs? | expenses? | expenditures? | capex
        | charges? | purchases? | repurchases? | buybacks? | payments? | repayments? | paid
        | spen[dt]\w* | dividends? | depreciation | amorti[sz]ation | impairments? | provisions?
        | allowances? | wages | salaries | rent | overheads | treasury | acquisitions? | research
        | marketing | administrative | creditors )
    | (?P<loss> loss(?:es)? | lost | deficit | outflows? | shortfall | burn\w*
        | used(?=[ ](?:in|for|by)\b|[ ]?$) )
    | (?P<profit> income | profits? | earnings | earned | eps | ebit(?:da)? | gains? | surplus
        | margins? | inflows? | provided | generated | equity | result(?!s) )
    )\b"""
)
_LEVEL_OF = re.compile(rf"(?i)\b(\w+) of {_ROUGHLY}$")
_LEVEL_AFTER = re.compile(r"(?i) (?:(?:net|operating|pre-?tax|per[ -]share) )?(loss|profit|gain)\b")
# The second name of a row, which applies where its figure is in brackets.
_OTHER_NAME = re.compile(r"\([A-Za-z ]{3,20}\)|(?<=[a-z]) ?/ ?loss|(?<=rofit) (?:or|and) loss")
_INVERTED = re.compile(r"(?i)\((?:gains?|income|profits?|benefit|increase)\)")
_CLAUSE_END = re.compile(r"(?i)[,;]|\b(?:but|while|whereas|despite|although)\b")
_GOES_ON = re.compile(  # a loss of $5 in 2025, compared with $3
    r"""(?ix) (?: [\W\d] | \b(?:in|for|and|or|to|from|with|versus|vs|against|compared|up|down
    |the|a|fiscal|year|quarter|per|share|diluted|basic)\b )*+"""
)
_LEVELS: tuple[Level, ...] = ("profit", "loss", "cost")


def of_label(label: str) -> Wording:
    """Of a row. In `Other (income) expense`, brackets mean a gain, so its signs tell nothing."""
    if _INVERTED.search(label):
        return Wording("either")
    change = re.search(r"(?i)\b(?:(?P<down>decrease)|(?P<up>increase))\b", label)
    return Wording(_level(label), 0 if _OTHER_NAME.search(label) else _direction(change))


def in_prose(before: str, after: str, previous: Wording | None) -> Wording:
    """`before` goes back to the start of the sentence, or to its `previous` amount."""
    change = _direction(_CHANGE_AFTER.match(after) or _CHANGE_BEFORE.search(before))
    if previous and not change and _SAME_CHANGE.fullmatch(before):
        return previous
    nearest = _LEVEL_AFTER.match(after) or _LEVEL_OF.search(before)
    clauses = [nearest[1] if nearest else "", *reversed(_CLAUSE_END.split(before))]
    level = next(filter(None, map(_level, clauses)), None)
    if previous and not level and _GOES_ON.fullmatch(before):
        level = previous.level
    return Wording(level, change)


def _direction(match: re.Match[str] | None) -> int:
    if not match:
        return 0
    return -1 if match["down"] else 1


def _level(text: str) -> Level | None:
    """The first such word leads, as in `Loss before income taxes`, unless it is an adjective."""
    text = re.sub(r"(?i)\b(?:pre|after|post)[- ]tax\b", "", _OTHER_NAME.sub("", text))
    for match in _LEVEL.finditer(text):
        for level in _LEVELS:
            if match[level]:
                return level
    return None
