"""Reads a question as a trend, a comparison or a ranking, if every word of it is understood."""

import re
from dataclasses import replace

from finswap.documents.formulas.companies import FIRM
from finswap.documents.formulas.formula import Term
from finswap.documents.formulas.mentions import Names
from finswap.documents.formulas.orders import read_orders
from finswap.documents.formulas.question import read_question
from finswap.documents.formulas.trends.asides import changes_nothing, sentences_of
from finswap.documents.formulas.trends.cues import (
    CUES,
    DATA,
    LEVELS,
    MARK,
    MOVES,
    SUPERLATIVES,
    take,
    take_limit,
)
from finswap.documents.formulas.trends.forms import SIZE, has_a_known_form
from finswap.documents.formulas.trends.inquiry import KINDS_OF_PART, Inquiry
from finswap.documents.formulas.trends.spans import Span, read_span
from finswap.documents.formulas.trends.subjects import (
    Subject,
    names_activities,
    read_activities,
    read_subject,
)
from finswap.documents.formulas.words import compile_pattern

MAX_SENTENCES, MAX_MEASURES = 12, 6
_PACES = {"more": "faster", "less": "slower", "faster": "faster", "slower": "slower"}  # of growth
_WHOLES = {item: [compile_pattern(pattern)] for pattern, item in DATA["wholes"].items()}
_YES_OR_NO = re.compile(
    r"""(?:^|[,;:.?!–—-][ ]?) \W* (?:(?:and|so|but|ok|now)[ ])?
    (?:is|are|was|were|does|did|do|has|have|had)[ ](?!you\b)
    | ^true[ ]or[ ]false | \bwhether\b
    | \b(?:me|know|check|see|confirm|wonder|wondering|out)[ ]if\b""",
    re.VERBOSE | re.IGNORECASE,
)
_HOW_MUCH = re.compile(
    r"(?i)(?:\b(?:and|by),? )*\b(?:how (?:much|many \w+)|by what (?:amount|percent\w*))\b"
)
_IDLE = re.compile(  # "yes or no", "on a percentage basis"
    r"""\byes(?:[ ]or[ ]|/)no\b | \bor[ ]not\b | ^true[ ]or[ ]false\W*
    | \bthan[ ](?:before|previously)\b
    | \b(?:percent(?:age)?|absolute|dollar)(?=[ ](?:basis|terms)|\W*$|\))""",
    re.VERBOSE | re.IGNORECASE,
)
_TOLERANCE = re.compile(r"(?i)\((?=[^()]*\d)[^()]*\b(?:not?|within|less|under)\b[^()]*\)")
_OUTFLOW = re.compile(r"(?i)\b(?:use[ds]?|spen[dt]|consum\w+|outflows?|burn\w*|los[et]|drain\w*)\b")
_DEFICIT = re.compile(r"(?i)\b(?:loss(?:es)?|loses?|lost|deficit|used|outflows?|burn\w*)\b")
_EARNED_MOST = re.compile(  # with nothing after it to say of what
    rf"(?i)\b(?:earn(?:s|ed)?|loses?|lost) (?:the )?{MARK}(?=\W*$| (?:in|during|last|this)\b)"
)
_TOP_FEW = re.compile(  # "What are the top 3 segments?", which a ranking of them all answers
    r"""^(?P<opening> (?:(?:what|which)[ ](?:are|were)[ ] | (?:list|name|show|give)[ ](?:me[ ])?)?
    (?:(?:the|its|firm's)[ ])? ) top[ ](?:[2-9]|10|two|three|four|five|ten)[ ]
    (?=(?:segments|divisions|regions|countries|products)(?:[ ](?:by|in)\b|\W*$))""",
    re.VERBOSE | re.IGNORECASE,
)
_SHARE_OF = re.compile(rf"(?i){MARK} (?:share|portion|proportion|slice|part|percentage) of\b")
_HOW_MANY = re.compile(r"(?i)\b(any|all)\b")  # "Did any segment shrink?"
_HOW_OFTEN = re.compile(  # "in any year", "in each of the last three years"
    r"""\b(?:(?P<any>any)|each|every|all)[ ](?:one[ ]|single[ ])?(?:of[ ])?(?:the[ ]|th[eo]se[ ])?
    (?:(?:last|past)[ ])?(?:\w+[ ]){0,2}?(?:years?|periods?|(?P<quarters>quarters?))\b""",
    re.VERBOSE | re.IGNORECASE,
)
_BY_AMOUNT = re.compile(r"(?i)\b(?:add(?:ed|s)?|contribut\w+)\b")  # and not by its rate of growth
_BY_PART = re.compile(r"(?i)\b(?:by|per|each|across) (?:\w+ )?(?:segm|reg|geog|prod|countr|divis)")
_OF_TIME = re.compile(r"(?i)\b(?:when|years|\w+st year|peak year)\b|\d{4},? or (?:FY ?)?\d{4}")


def read_inquiry(text: str, names: Names) -> Inquiry | None:
    """`text` has `FIRM` in the place of the companies that it names."""
    sentences = sentences_of(text)
    if len(sentences) > MAX_SENTENCES:
        return None
    naming = [sentence for sentence in sentences if read_question(sentence, names).terms]
    inquiry = _read(" ".join(sentences), names) if len(naming) < 2 else None
    inquiry = inquiry or _read_one_of(sentences, names)
    orders = read_orders(take_limit(text)[1])[0]  # a limit's "%" or "million" is no order
    is_of_parts = inquiry and inquiry.among in KINDS_OF_PART and inquiry.cues & MOVES
    if is_of_parts and _BY_AMOUNT.search(text):
        orders = replace(orders, form=orders.form or "amount")
    return inquiry and replace(inquiry, orders=orders)


def _read_one_of(sentences: list[str], names: Names) -> Inquiry | None:
    for number, sentence in enumerate(sentences if len(sentences) > 1 else ()):
        if (inquiry := _read(sentence, names)) and inquiry.measures:
            asked = read_question(sentence, names)
            others = sentences[:number] + sentences[number + 1 :]
            wants_size = inquiry.wants_size or any(map(SIZE.search, others))
            if wants_size and "compare" in inquiry.cues:  # "Compare them. Give the gap."
                return None
            if all(changes_nothing(other, asked, names) for other in others):
                return replace(inquiry, wants_size=wants_size and inquiry.is_yes_or_no)
    return None


def _read(sentence: str, names: Names) -> Inquiry | None:
    asks = _YES_OR_NO.search(sentence)
    asks_what = re.search(r"(?i)\b(?:how|what|which|who|whose|when)\b", sentence)
    is_yes_or_no = bool(asks and not (asks_what and asks_what.start() < asks.start()))
    limit, text = take_limit(sentence)
    if tolerance := _TOLERANCE.search(sentence):  # "(moving no more than 2% a year)"
        limit, text = take_limit(tolerance[0])[0], sentence.replace(tolerance[0], "")
        limit = limit and limit._replace(side="within")
    text, sizes = _HOW_MUCH.subn("", text) if is_yes_or_no else (text, 0)
    text = text if is_yes_or_no else _TOP_FEW.sub(r"\g<opening>top ", text)
    said, text = take(CUES, _IDLE.sub("", text), MARK)
    cues, among = set(said), _among(said, sentence, is_yes_or_no)
    if among and is_yes_or_no and not cues & SUPERLATIVES:
        cues |= {word.lower() for word in _HOW_MANY.findall(sentence)}
    if is_yes_or_no and not among and (often := _HOW_OFTEN.search(sentence)):
        cues |= {"ever" if often["any"] else "always", "quarters" if often["quarters"] else "run"}
    if among == "activity" and _OUTFLOW.search(text):
        cues, text = cues | {"outflow"}, _OUTFLOW.sub("", text)
    names_deficit = bool(_DEFICIT.search(text))
    if among in KINDS_OF_PART and _EARNED_MOST.search(text):  # few parts have a net income
        cues, text = cues | {"profit"}, _EARNED_MOST.sub(MARK, text)
    among, subject = _subject(text, names, cues, among)
    if not subject or len(subject.measures) > MAX_MEASURES:
        return None
    span = read_span(text, subject.question, cues)
    if is_yes_or_no and subject.is_group and not (cues or limit):  # "Is it capital-intensive?"
        cues.add("opinion")
    if is_yes_or_no or "compare" in cues:
        among = among or _rivals(subject, cues, span)
    inquiry = Inquiry(
        subject.measures,
        frozenset(cues),
        span,
        among=among,
        limit=limit,
        is_group=subject.is_group,
        is_yes_or_no=is_yes_or_no,
        wants_size=bool(sizes),
        names_deficit=names_deficit,
        assumes_revenue=subject.measures == (Term("revenue"),) and not subject.question.terms,
    )
    inquiry = _as_meant(inquiry, subject.question.outline)
    return inquiry if has_a_known_form(inquiry, sentence, subject.question.outline) else None


def _among(said: list[str], sentence: str, is_yes_or_no: bool) -> str | None:
    """What competes, if it asks which comes first."""
    cues = set(said)
    kind = next((cue for cue in said if cue in (*KINDS_OF_PART, "year", "quarter")), None)
    if is_yes_or_no:
        is_of_each = cues & {"up", "down"} and _HOW_MANY.search(sentence)
        return kind if kind in KINDS_OF_PART and (cues & SUPERLATIVES or is_of_each) else None
    choosing = (
        LEVELS | {"better", "worse", "faster", "slower"} | ({"up", "down"} if kind else set())
    )
    chooses = re.search(r"(?i)\b(?:which|who|whose)\b", sentence) and cues & choosing
    if not (cues & (SUPERLATIVES | {"rank"}) or chooses or (kind and _BY_PART.search(sentence))):
        return None
    if "activity" in cues or (names_activities(sentence) and re.search("(?i)cash|activ", sentence)):
        return "activity"
    if kind or "company" in cues or len(re.findall(rf"\b{FIRM}\b", sentence)) > 1:
        return kind or "company"
    return "year" if _OF_TIME.search(sentence) else "measure"


def _subject(
    text: str, names: Names, cues: set[str], among: str | None
) -> tuple[str | None, Subject | None]:
    """And what competes, which the subject may settle."""
    if among == "activity":
        return "measure", read_activities(text, names)
    if among in KINDS_OF_PART:  # the largest part has the largest share too
        text = _SHARE_OF.sub(MARK, text)
    wholes, rest = take(_WHOLES, text) if among == "measure" else ([], text)
    subject = read_subject(rest, names, None) if len(wholes) == 1 else None
    if subject and not subject.measures:
        return "row", subject._replace(measures=(Term(wholes[0]),))
    default = Term("revenue") if among not in (None, "measure") else None
    if cues & {"profit", "loss"}:
        by_kind = dict.fromkeys(KINDS_OF_PART, "operating_income")
        default = Term(by_kind.get(among or "", "net_income"))
    return among, read_subject(text, names, default)


def _rivals(subject: Subject, cues: set[str], span: Span) -> str | None:
    """Whether it sets one measure or company against another, and not against an earlier time."""
    outline = subject.question.outline
    is_against = cues & {"exceeds", "covers", "below", "compare", "faster"} or " than" in outline
    if not is_against or (span.is_run and "compare" in cues):
        return None
    if span.has_baseline and "since" not in outline:
        return None
    if len(subject.measures) > 1 and not subject.is_group:
        return "measure"
    return "company" if outline.count(FIRM) > 1 else None


def _as_meant(inquiry: Inquiry, outline: str) -> Inquiry:
    if inquiry.among == "measure" and f"{MARK} by " in outline and inquiry.is_yes_or_no:
        return replace(inquiry, measures=inquiry.measures[::-1])  # "Is A covered by B?"
    cues = inquiry.cues
    if (
        "up" in cues
        and cues & {*_PACES}
        and not inquiry.among
        and ("than" in outline or not cues & LEVELS)
    ):
        return replace(inquiry, cues=frozenset(_PACES.get(cue, cue) for cue in cues - {"up"}))
    if inquiry.among == "company" and "profit" in cues:  # whatever their sizes
        return replace(inquiry, measures=(Term("net_margin"),))
    first = next(iter(inquiry.measures), None)
    is_claim = inquiry.among in KINDS_OF_PART and inquiry.is_yes_or_no and cues & SUPERLATIVES
    if is_claim and isinstance(first, Term):
        measures = (replace(first, narrowed=()), *inquiry.measures[1:])
        return replace(inquiry, measures=measures, claimed=first.narrowed)
    return inquiry
