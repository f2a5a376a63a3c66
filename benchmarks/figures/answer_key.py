"""The line items of a filing by its own tags, to score answers. It shares no code with FinSwap."""

import re
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from lxml import etree

# The first of a name's tags that the filing uses. A name with none is not asked about.
TAGS = {
    "revenue": "Revenues RevenueFromContractWithCustomerExcludingAssessedTax",
    "cost_of_revenue": "CostOfRevenue CostOfGoodsAndServicesSold",
    "gross_profit": "GrossProfit",
    "research": "ResearchAndDevelopmentExpense",
    "sga": "SellingGeneralAndAdministrativeExpense",
    "operating_income": "OperatingIncomeLoss",
    "interest_expense": "InterestExpense InterestExpenseNonoperating",
    "pretax_income": "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItems"
    "NoncontrollingInterest IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterest"
    "AndIncomeLossFromEquityMethodInvestments",
    "income_tax": "IncomeTaxExpenseBenefit",
    "net_income": "NetIncomeLoss",
    "eps_basic": "EarningsPerShareBasic",
    "eps_diluted": "EarningsPerShareDiluted",
    "diluted_shares": "WeightedAverageNumberOfDilutedSharesOutstanding",
    "operating_cash_flow": "NetCashProvidedByUsedInOperatingActivities",
    "investing_cash_flow": "NetCashProvidedByUsedInInvestingActivities",
    "financing_cash_flow": "NetCashProvidedByUsedInFinancingActivities",
    "capex": "PaymentsToAcquirePropertyPlantAndEquipment PaymentsToAcquireProductiveAssets",
    "dividends_paid": "PaymentsOfDividendsCommonStock PaymentsOfDividends",
    "buybacks": "PaymentsForRepurchaseOfCommonStock",
    "depreciation_amortization": "DepreciationDepletionAndAmortization DepreciationAndAmortization",
    "stock_compensation": "ShareBasedCompensation",
    "cash": "CashAndCashEquivalentsAtCarryingValue",
    "receivables": "AccountsReceivableNetCurrent",
    "inventory": "InventoryNet",
    "current_assets": "AssetsCurrent",
    "ppe": "PropertyPlantAndEquipmentNet",
    "goodwill": "Goodwill",
    "assets": "Assets",
    "payables": "AccountsPayableCurrent",
    "current_liabilities": "LiabilitiesCurrent",
    "long_term_debt": "LongTermDebtNoncurrent LongTermDebtAndCapitalLeaseObligations",
    "liabilities": "Liabilities",
    "retained_earnings": "RetainedEarningsAccumulatedDeficit",
    "equity": "StockholdersEquity",
}
QUARTER_DAYS = 91.3
_LEGAL = re.compile(r"(?i)^the |(?:\.com)?,? (?:inc|corp|corporation|co|company)\.?$")


class Span(NamedTuple):
    year: int  # fiscal
    quarter: int
    months: int  # 0 for a balance


class AnswerKey:
    """Only the primary statements count: those that come before the first note."""

    def __init__(self, html: str) -> None:
        parser = etree.XMLParser(huge_tree=True, resolve_entities=False)
        root = etree.fromstring(html.encode(), parser)
        contexts = {context.get("id"): context for context in root.iter("{*}context")}
        cover = {tag.get("name"): tag for tag in root.iter("{*}nonNumeric")}
        self.company = _LEGAL.sub("", " ".join(_text(cover["dei:EntityRegistrantName"]).split()))
        self.company = self.company.title() if self.company.isupper() else self.company
        year, part = cover["dei:DocumentFiscalYearFocus"], cover["dei:DocumentFiscalPeriodFocus"]
        quarter = int(_text(part).replace("FY", "Q4")[1])
        self.own = Span(int(_text(year)), quarter, 12 if quarter == 4 else 3)
        own_end = _dates(contexts[year.get("contextRef")])[-1]
        self.ends: dict[tuple[int, int], date] = {}
        by_tag: dict[str, dict[Span, float]] = {}
        for tag in root.iter("{*}nonFraction"):
            context = contexts[tag.get("contextRef")]
            in_note = next(tag.iterancestors("{*}nonNumeric", "{*}continuation"), None) is not None
            in_table = next(tag.iterancestors("{*}table"), None) is not None
            if in_note or not in_table or context.find(".//{*}segment") is not None:
                continue
            dates = _dates(context)
            back = round((own_end - dates[-1]).days / QUARTER_DAYS)
            fiscal, index = divmod(4 * self.own.year + quarter - 1 - back, 4)
            span = Span(fiscal, index + 1, 3 * round((dates[-1] - dates[0]).days / QUARTER_DAYS))
            digits = "".join(sign for sign in _text(tag) if sign.isdigit() or sign == ".")
            value = Decimal(digits or 0).scaleb(int(tag.get("scale", 0)))
            signed = -value if tag.get("sign") else value
            by_tag.setdefault(tag.get("name").split(":")[1], {})[span] = float(signed)
            self.ends[span[:2]] = dates[-1]
        self._values = {
            name: next((by_tag[tag] for tag in tags.split() if tag in by_tag), {})
            for name, tags in TAGS.items()
        }

    @property
    def has_statements(self) -> bool:
        return bool(self._values["assets"])

    def value(self, name: str, span: Span) -> float | None:
        values = self._values[name]
        return values.get(span, values.get(span._replace(months=0)))


def _dates(context: etree._Element) -> list[date]:
    return [date.fromisoformat(_text(day)) for day in context.find("{*}period")]


def _text(element: etree._Element) -> str:
    return "".join(element.itertext()).strip()
