"""The language of sums: its constants and its functions."""

from dataclasses import dataclass

NONE = "none"  # the writer's way out
CONSTANTS = "0 1 2 3 4 5 6 7 10 12 24 26 52 72 100 360 365 1000".split()


@dataclass(frozen=True)
class Function:
    """`rate` is for one period, and `n` counts the periods."""

    title: str  # `{period}` is a month, a quarter and so on
    parameters: str
    formula: str
    without_interest: str | None = None  # where the formula would divide by a rate of zero
    is_percent: bool = False


FUNCTIONS = {
    "fv": Function("Future value", "amount rate n", "amount * (1 + rate) ^ n"),
    "pv": Function("Present value", "amount rate n", "amount / (1 + rate) ^ n"),
    "savings": Function(
        "Future value", "payment rate n", "payment * ((1 + rate) ^ n - 1) / rate", "payment * n"
    ),
    "annuity": Function(
        "Present value", "payment rate n", "payment * (1 - (1 + rate) ^ -n) / rate", "payment * n"
    ),
    "deposit": Function(
        "Deposit each {period}", "goal rate n", "goal * rate / ((1 + rate) ^ n - 1)", "goal / n"
    ),
    "payment": Function(
        "Payment each {period}", "loan rate n", "loan * rate / (1 - (1 + rate) ^ -n)", "loan / n"
    ),
    "interest": Function("Total interest", "loan rate n", "payment(loan, rate, n) * n - loan"),
    "balance": Function(
        "Still owed",
        "loan rate n paid",
        "loan * ((1 + rate) ^ n - (1 + rate) ^ paid) / ((1 + rate) ^ n - 1)",
        "loan * (1 - paid / n)",
    ),
    "payoff": Function(
        "Number of {period}s",
        "loan rate payment",
        "-ln(1 - loan * rate / payment) / ln(1 + rate)",
        "loan / payment",
    ),
    "periods": Function("Number of {period}s", "start end rate", "ln(end / start) / ln(1 + rate)"),
    "growth": Function("Change", "old new", "(new - old) / old", is_percent=True),
    "cagr": Function(
        "Compound annual growth", "start end n", "(end / start) ^ (1 / n) - 1", is_percent=True
    ),
    "effective": Function(
        "Effective annual rate", "rate n", "(1 + rate / n) ^ n - 1", is_percent=True
    ),
    "percent": Function("Result", "fraction", "fraction", is_percent=True),
}
# These take any number of arguments, and `expansion.py` writes them out.
OVER_LISTS = {
    "npv": Function("Net present value", "rate", ""),
    "irr": Function("Internal rate of return", "", "", is_percent=True),
    "mean": Function("Average", "", ""),
}
