"""Whose document it is and what it covers, from its first pages or its inline XBRL."""

import re
from datetime import date
from typing import NamedTuple

from finswap.documents.cells import Content
from finswap.documents.facts.headings import dates_in, read_when

_COVER_PAGES, _COVER_CHARACTERS = 3, 12_000
_HEADLINE_CHARACTERS = 700
_LETTER_PAGES = 30
_SEC = re.compile(r"EXCHANGE\sCOMMISSION\s+W(?i:ashington)")
_FORM = re.compile(  # as a title, which a mention in a sentence is not
    r"(?m)(?:^|20549 )(?i:form) ?(10-?[KQ]|8-?K|20-?F|40-?F|6-?K)(?:/A)?(?= ?$| \(M| \W? ?[A-Z]{6})"
)
_ENDED = re.compile(r"(?i)for the (?:fiscal |quarterly )?(?:year|period|quarter) ended:? (.{6,40})")
_REGISTRANT = re.compile(r"(?i)\(?exact name of (?:the )?(?:registrant|issuer|company)")
_LEGAL_FORM = (
    r"(?:(?i:inc|incorporated|corp|corporation|company|co|ltd|limited|plc|p\.l\.c|llc|llp|gmbh|oyj"
    r"|holdings|group|bancorp)|L\.?P|AG|SE|S\.?A|N\.?V|B\.?V|S\.p\.A|AB|ASA?|A/S|Oy|KGaA)\b\.?"
)
_COMPANY = re.compile(  # such as `Johnson & Sons Co., Ltd.`
    rf"""(?<![\w&’'-]) (?:[A-Z\d][\w&.’'-]{{0,30}},?[ ](?:(?:&|and|of|de)[ ])?){{1,6}}?
    {_LEGAL_FORM} (?:,?[ ]{_LEGAL_FORM}){{0,3}} (?![\w’'-])""",
    re.VERBOSE,
)
_NOT_A_NAME = re.compile(
    r"""(?ix) (?:the|our|parent|total|a|this|private|public|consolidated|documents|group)[ ]\S+$
    | .* (?:stock[ ](?:exchange|market)|(?:reporting|growth|shell|limited)[ ]company)"""
)
_BEFORE_A_NAME = re.compile(
    r"(?i).*\b(?:statements?|reports?|accounts|sheets?|release) (?:of |for )?"
)
_HEADLINE = re.compile(r"(?m)^(.{2,60}?) (?i:reports|announces|delivers|posts)\b")
_LISTED = re.compile(r"\b(?i:nasdaq|nyse|lse|tsx|asx|nse|aim)[\w ]{0,24}: ?([A-Z][A-Z.]{0,5})\b")
_SYMBOL = re.compile(  # in the cover's table of securities
    r"""(?m)^.{0,20}(?i:common|ordinary|capital)[ ](?i:stock|shares).{0,90}?
    [ |]([A-Z]{1,5}(?:\.[A-Z])?)[ |]+(?i:(?:the[ ])?(?:new[ ]york|nasdaq|nyse))""",
    re.VERBOSE,
)
_IN_PROSE = re.compile(
    r"(?:under\s+the|ticker|trading)\s+symbol(?:,|\s+is)?\s+[“\"']?([A-Z]{1,5})\b"
)


class Cover(NamedTuple):
    company: str | None
    tickers: tuple[str, ...]
    form: str | None
    end: date | None  # of the period that a form reports on
    quarter: int | None  # that a release's headline names
    fiscal_year: int | None  # as tagged, or as a headline names it

    @property
    def is_annual(self) -> bool:
        return self.form in ("10-K", "20-F", "40-F")

    @property
    def is_periodic(self) -> bool:
        return self.is_annual or self.form == "10-Q"


def read_cover(content: Content) -> Cover:
    # An annual report may put a letter to shareholders before its form.
    starts = (
        at for at, page in enumerate(content.pages[:_LETTER_PAGES]) if _SEC.search(page, 0, 400)
    )
    pages = content.pages[next(starts, 0) :][:_COVER_PAGES]
    front = "\n".join(page[:_COVER_CHARACTERS] for page in pages)
    lines = [" ".join(line.split()) for line in re.split(r"\n|_{3,}", front) if line.strip()]
    front, tags = "\n".join(lines), content.cover
    form = tags.get("DocumentType", "").removesuffix("/A") or None
    if not form and (printed := _FORM.search(front)):
        form = re.sub(r"-?([KQF])", r"-\1", printed[1].upper())
    cover = Cover(
        company=tags.get("EntityRegistrantName") or _company(lines),
        tickers=_tickers(content, front),
        form=form,
        end=None,
        quarter=None,
        fiscal_year=None,
    )
    if not cover.is_periodic:
        return cover._replace(quarter=_headline_quarter(front))
    ended = _ENDED.search(front.replace("\n", " ").replace(" | ", " "))
    end = next(dates_in(f"{tags.get('DocumentPeriodEndDate', '')}; {ended and ended[1]}"), None)
    focus = re.fullmatch(r"Q([1-3])", tags.get("DocumentFiscalPeriodFocus", ""))
    year = read_when(tags.get("DocumentFiscalYearFocus", ""))[0].year
    return cover._replace(end=end, quarter=int(focus[1]) if focus else None, fiscal_year=year)


def _headline_quarter(front: str) -> int | None:
    headline = front[:_HEADLINE_CHARACTERS].replace("\n", " ")
    if not re.search(r"(?i)\b(?:reports?|announces|results|earnings)\b", headline):
        return None
    named = re.search(r"(?i)\b(?:first|second|third|fourth)[- ]quarter|\bQ[1-4]\b", headline)
    return read_when(named[0])[0].quarter if named else None


def _company(lines: list[str]) -> str | None:
    for number, line in enumerate(lines):
        if found := _REGISTRANT.search(line):
            name = line[: found.start()].strip(" |") or lines[max(number - 1, 0)].strip(" |_")
            if re.search(r"[A-Za-z]{2}", name) and not re.search(r"(?i)commission|file n", name):
                return name[:100]
    for line in lines:
        for found in _COMPANY.finditer(line[:300]):
            name = _BEFORE_A_NAME.sub("", found[0])
            if " " in name and not _NOT_A_NAME.match(name):
                return name
    headline = _HEADLINE.search("\n".join(lines[:10]))
    return headline[1] if headline else None


def _tickers(content: Content, front: str) -> tuple[str, ...]:
    found = [*_SYMBOL.findall(front), *_LISTED.findall(front)[:1]]
    if tagged := content.cover.get("TradingSymbol"):
        found.insert(0, tagged)
    if not found:  # older forms name it only where they describe the market for the stock
        pages = (page for page in content.pages if "symbol" in page)
        found = next(filter(None, map(_IN_PROSE.findall, pages)), [])[:1]
    return tuple(dict.fromkeys(ticker.rstrip(".") for ticker in found))
