"""The cells of a filing's primary statements, by its inline XBRL. It shares no code with FinSwap.

Filers must wrap each note in a text block, so the primary statements are the tagged tables that
come before the first note. Each is known by a tag that only it has.
"""

import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lxml import etree

_STATEMENTS = {  # the first that fits a table's tags
    "cash_flow": "NetCashProvidedByUsedIn",
    "balance": "(?:Assets|LiabilitiesAndStockholdersEquity)$",
    "income": "EarningsPerShare|IncomeTaxExpenseBenefit$",
    "equity": "StockholdersEquity(?:Including|$)",
    "comprehensive": "ComprehensiveIncomeNetOfTax",
}
_QUARTER_DAYS = 91.3


class KeyCell(NamedTuple):
    value: Decimal  # in whole units, signed as printed
    scale: int
    unit: str
    end: date
    fiscal: tuple[int, int, int]  # the year, the quarter, and the length in months


class KeyRow(NamedTuple):
    statement: str
    label: str
    cells: list[KeyCell]


class _Tags:
    def __init__(self, root: etree._Element) -> None:
        self._dates = {
            context.get("id"): [date.fromisoformat(_text(day)) for day in context.find("{*}period")]
            for context in root.iter("{*}context")
        }
        self._units = {
            unit.get("id"): "/".join(_text(m).split(":")[-1] for m in unit.iter("{*}measure"))
            for unit in root.iter("{*}unit")
        }
        cover = {tag.get("name"): tag for tag in root.iter("{*}nonNumeric")}
        year, part = cover["dei:DocumentFiscalYearFocus"], cover["dei:DocumentFiscalPeriodFocus"]
        self._end = self._dates[year.get("contextRef")][-1]
        self._quarters = 4 * int(_text(year)) + int(_text(part).replace("FY", "Q4")[1]) - 1

    def cell(self, tag: etree._Element, is_negative: bool) -> KeyCell:
        dates = self._dates[tag.get("contextRef")]
        back = round((self._end - dates[-1]).days / _QUARTER_DAYS)
        year, quarter = divmod(self._quarters - back, 4)
        months = 3 * round((dates[-1] - dates[0]).days / _QUARTER_DAYS)
        scale = 10 ** max(int(tag.get("scale", 0)), 0)
        value = Decimal(re.sub(r"[^\d.]", "", _text(tag)) or 0) * scale
        unit = (
            self._units[tag.get("unitRef")].replace("/shares", "/share").replace("pure", "percent")
        )
        signed = -value if is_negative else value
        return KeyCell(signed, scale, unit, dates[-1], (year, quarter + 1, months))


def answer_key(html: str) -> list[KeyRow]:
    root = etree.fromstring(html.encode(), etree.XMLParser(huge_tree=True, resolve_entities=False))
    tags = _Tags(root)
    key: list[KeyRow] = []
    for element in root.iter("{*}table", "{*}nonNumeric"):
        if element.get("name", "").endswith("TextBlock") and key:
            break
        if not element.tag.endswith("table") or _is_in_note(element):
            continue
        names = [tag.get("name").split(":")[1] for tag in element.iter("{*}nonFraction")]
        fitting = (s for s, mark in _STATEMENTS.items() if any(re.match(mark, n) for n in names))
        # A table with no mark of its own carries on the statement before it.
        if statement := next(fitting, key[-1].statement if key else None):
            key += _rows(element, statement, tags)
    return key


def _is_in_note(table: etree._Element) -> bool:
    return next(table.iterancestors("{*}nonNumeric", "{*}continuation"), None) is not None


def _rows(table: etree._Element, statement: str, tags: _Tags) -> Iterator[KeyRow]:
    """A figure inside a label, such as a par value, is not a cell."""
    for row in table.iter("{*}tr"):
        label, before, cells = "", "", []
        for cell in row:
            text, tag = _text(cell), cell.find(".//{*}nonFraction")
            if re.search("[A-Za-z]{2}", text):
                label = label or text
            elif tag is not None and text:  # a nil tag prints nothing
                opening = before.strip("$ ") if before.endswith("(") else ""
                opening += text.partition(_text(tag) or "—")[0]
                cells.append(tags.cell(tag, bool(re.search("[(−-]", opening))))
            before = text or before
        if cells:
            yield KeyRow(statement, label, cells)


def _text(element: etree._Element) -> str:
    return " ".join("".join(element.itertext()).split())
