"""Tells a balance at a date from a flow over a period, where the column's heading does not."""

import re
from collections.abc import Sequence
from functools import lru_cache

from finswap.documents.facts.fact import Statement
from finswap.documents.facts.headings import read_when
from finswap.documents.facts.when import When

_OPENING = re.compile(
    r"(?i)\bbeginning\b|\bstart of\b|brought forward"
    r"|(?<!pre-)\bopening (?:balance(?! sheet)|cash|eq)"
)
_CLAUSE = re.compile(r"(?i)\b(?:that|which|included|recogni[sz]ed|held)\b")  # in a label of a flow
_CLOSING = re.compile(
    r"(?i)\bend of\b|\bending\b|\bclosing (?:bal|cash)|carried forward|(?:year|period)[- ]end\b"
)
_BALANCE = re.compile(
    r"""(?ix) (?:total[ ]|net[ ])? (?:
      (?:(?:non-?)?current[ ]|fixed[ ])? (?:assets|liabilities) | inventor(?:y|ies) | goodwill
    | cash(?:,|[ ]and|[ ]&)[ ]cash[ ]equivalents | cash(?:[ ]at[ ]bank.*)? | working[ ]capital
    | (?:long-term[ ]|short-term[ ])?(?:debt|borrowings) | (?:\w+holders['’]?[ ])?(?:equity|funds)
    | (?:accounts|trade)[ ](?:receivables?|payables?|debtors|creditors) | retained[ ]earnings
    ) (?:,?[ ]net)? $"""
)
_BALANCES_HEADING = re.compile(r"(?i)balance sheets?\b|financial position|reconciliation of cash")
_ASSETS = re.compile(r"(?i)(?:(?:total|segment|identifiable|long-lived) )*assets")
_FLOW = re.compile(
    r"""(?ix) (?:total[ ]|net[ ]|gross[ ]|operating[ ]|diluted[ ]|basic[ ])*
    (?:revenues?|sales|turnover|income|profit|earnings|loss|ebit(?:da)?|eps|cost[ ]of)\b
    (?!.*(?:payable|receivable|carry|reserve|assets?\b|liabilit))"""
)
_OF_BALANCES = re.compile(
    r"(?i)\b(?:assets|liabilities|inventor|debt|payables?|receivables?|equipment|"
    r"balance sheet|carrying)"
)
_OF_FLOWS = re.compile(
    r"(?i)\b(?:expense|cost|income|activit|change|gain|loss|sales|revenue|flows?)"
)
_EQUITY_BALANCE = re.compile(r"(?i)total\b.*\bequity\b|(?:common|preferred) stock$")
FLOWS: tuple[Statement, ...] = ("income", "comprehensive", "cash_flow")


@lru_cache(maxsize=4096)
def edge_of(label: str) -> When | None:
    """For a balance among flows: day 1 for the start of the period, or the day that it names."""
    if _CLAUSE.search(label):
        return None
    if _OPENING.search(label):
        return When(day=1)
    if _CLOSING.search(label):
        return When()
    said = read_when(label)[0]
    return said if said.day and not (said.year or said.months or said.several) else None


@lru_cache(maxsize=4096)
def is_balance(label: str, headings: tuple[str, ...], kind: Statement | None) -> bool | None:
    """None where neither the table nor the row tells."""
    if kind == "balance" or any(map(_BALANCES_HEADING.search, headings)):
        return True
    if kind == "cash_flow":  # where `Inventories` is a change in them
        return False
    if kind == "equity" and edge_of(label):
        return None
    if kind == "equity" and _EQUITY_BALANCE.match(label):
        return True
    if not headings and _BALANCE.match(label):
        return True if kind == "income" or label.lower().startswith("total") else None
    if not kind and headings and _ASSETS.fullmatch(headings[-1]):
        return True
    if kind in FLOWS or any(map(_FLOW.match, (label, *headings[-1:]))):
        return False
    return None


def lists_flows(captions: Sequence[str]) -> bool:
    """Such as `Operating income by segment was as follows`."""
    return any(_FLOW.match(text) and not _OF_BALANCES.search(text) for text in captions[-1:])


def lists_balances(captions: Sequence[str]) -> bool:
    subject = " ".join(captions[-2:])
    return bool(_OF_BALANCES.search(subject) and not _OF_FLOWS.search(subject))
