"""Makes a formula agree with the units of time in its message, which a small writer often slips on.

The writer chooses the kind of sum and which number goes where. The words then tell whether an
amount comes once or every period, a term is multiplied by 12, or a rate divided by it.
"""

import ast
import re
from fractions import Fraction

from finswap.sums.arithmetic import value_of
from finswap.sums.expansion import expanded, syntax_of
from finswap.sums.language import FUNCTIONS
from finswap.sums.message import Sketch

Arguments = dict[str, str]  # by parameter, as text
IN_A_YEAR: dict[str, Fraction | int] = {
    "decade": Fraction(1, 10), "year": 1, "yr": 1, "annual": 1, "quarter": 4, "month": 12, "mo": 12,
    "week": 52,
}  # fmt: skip
REGULAR = {"fv": "savings", "pv": "annuity"}
_EACH = r"%? ?(?:a |per |each |every |/ ?)(year|yr|quarter|month|mo|week)\b"
_COMPOUNDED = re.compile(r"compound(?:ed|ing|s)? (year|annual|quarter|month|week)ly")
_FREQUENCY = re.compile(r"[a-z]*(?:dai|week|month|quarter|annual|year|continuous)ly")
_ANNUAL = re.compile(r"an+ual|yearly|(?:a|per|each) year|cagr")
_IN_ADVANCE = re.compile(
    r"""(?x) (?:start|beginning|first[ ]day)[ ]of[ ](?:each|every|the)[ ]
    (?:year|quarter|month|week|period) | annuity[ -]due | (?:paid|payable|due)[ ]in[ ]advance"""
)
_RATE = re.compile(r"([A-Z])(?: / ([1-9]\d*))?")
_TERM = re.compile(r"\(?([A-Z]|[U-Z] - [U-Z])\)?(?: [*/] (\d+))?")


def mended(formula: str, sketch: Sketch) -> str:
    """Raises `SumError`."""
    pays_in_advance = bool(_IN_ADVANCE.search(sketch.text)) and "(1 + " not in formula
    parts = (_Mender(sketch, pays_in_advance).visit(syntax_of(one)) for one in formula.split(";"))
    return "; ".join(ast.unparse(part).replace("**", "^") for part in parts)


class _Mender(ast.NodeTransformer):
    def __init__(self, sketch: Sketch, pays_in_advance: bool) -> None:
        self._sketch = sketch
        self._pays_in_advance = pays_in_advance  # and the writer did not allow for it

    def visit_Call(self, call: ast.Call) -> ast.expr:
        self.generic_visit(call)
        name, texts = ast.unparse(call.func), [ast.unparse(one) for one in call.args]
        name = self._once_or_regular(name, texts)
        if name == "repeat" and texts[0] == "0" and re.fullmatch("[U-Z] - [U-Z]", texts[1]):
            texts[1] += " - 1"  # the years between, for the last one has the payoff
        elif name == "npv":
            texts = [self._discount_rate(texts[0], texts[1:]), *self._signed(texts[1:])]
        elif name == "irr":
            texts = self._signed(texts)
        elif name in FUNCTIONS and len(FUNCTIONS[name].parameters.split()) == len(texts):
            given = dict(zip(FUNCTIONS[name].parameters.split(), texts, strict=True))
            given = self._growth(given) if name == "cagr" else self._in_step(name, given)
            texts = [*self._borrowed(self._in_advance(name, given)).values()]
        return syntax_of(f"{name}({', '.join(texts)})")

    def _once_or_regular(self, name: str, texts: list[str]) -> str:
        """`fv` and `pv` are for one amount, and their twins for one that comes every period."""
        if len(texts) != 3 or texts[0] not in self._sketch.numbers:
            return name
        (amount, rate, term), text = texts, self._sketch.text
        if name == "annuity" and re.search(rf"{amount} (?:in|after) {re.escape(term)} years", text):
            return "pv"
        said = rf"(?:payment|deposit|contribution)s of \$?{amount}|{amount}[a-z ]* every [A-Z] mo"
        # Not "a rent of $900 a month that rises by 3% a year", whose periods differ.
        is_regular = rate.endswith(f" / {self._each(amount)}") or re.search(said, text)
        return REGULAR.get(name, name) if is_regular and " / " in rate else name

    def _in_step(self, name: str, given: Arguments) -> Arguments:
        """The rate and the term, for one and the same period."""
        rate, term = _RATE.fullmatch(given.get("rate", "")), _TERM.fullmatch(given.get("n", ""))
        if not (rate and term and self._unit(term[1])):
            return given
        own = self._each(rate[1]) or 1
        if own > 1 and name not in ("fv", "pv"):
            return given  # in "the payment at 6% per month", it may be the payment that is monthly
        times = own if own > 1 else self._times_a_year(name, given, int(rate[2] or 1), term)
        terms = {n: self._counted(given[n], times) for n in ("n", "paid") if n in given}
        return given | terms | {"rate": rate[1] if times == own else f"{rate[1]} / {times}"}

    def _times_a_year(self, name: str, given: Arguments, written: int, term: re.Match[str]) -> int:
        """How often interest is added. The writer's choice stands unless the words tell."""
        if name in ("fv", "pv"):
            stated = _COMPOUNDED.search(self._sketch.text)
            is_alone = len({*_FREQUENCY.findall(self._sketch.text)}) == 1  # no two are compared
            return int(IN_A_YEAR[stated[1]]) if stated and is_alone else written
        if paid := self._each(given.get("payment", "")):
            return paid
        is_monthly = self._unit(term[1]) == 12 or term[2] == "12"
        return 12 if written == 1 and is_monthly else written

    def _growth(self, given: Arguments) -> Arguments:
        term = _TERM.fullmatch(given["n"])
        if term and " - " in term[1] and self._value(term[1]) < 0:  # the later year came first
            given = {"start": given["end"], "end": given["start"], "n": _reversed(term[1])}
        if _ANNUAL.search(self._sketch.text):
            return given | {"n": self._counted(given["n"], 1)}
        return given

    def _discount_rate(self, rate: str, flows: list[str]) -> str:
        """A twelfth, for flows that come each month."""
        counts = re.findall(r"repeat\([A-Z], ([A-Z])\)", " ".join(flows))
        is_monthly = counts and all(self._unit(count) == 12 for count in counts)
        is_yearly = rate in self._sketch.numbers and self._each(rate) in (None, 1)
        return f"{rate} / 12" if is_monthly and is_yearly else rate

    def _signed(self, flows: list[str]) -> list[str]:
        """A later flow that is marked like the outlay, by a minus or brackets, is paid out too."""
        negative = [letter for letter in self._sketch.numbers if self._sketch.is_negative(letter)]
        bracketed = re.findall(r"\(\$?([A-Z])\)", self._sketch.text)
        for marked in (negative, bracketed):
            if flows and flows[0].removeprefix("-") in marked:
                return [f"-{flow}" if flow in marked else flow for flow in flows]
        return flows

    def _in_advance(self, name: str, given: Arguments) -> Arguments:
        """A payment at the start of a period earns one period more."""
        if name not in ("savings", "annuity") or not self._pays_in_advance:
            return given
        return given | {"payment": f"({given['payment']}) * (1 + {given['rate']})"}

    def _borrowed(self, given: Arguments) -> Arguments:
        """A price less its down payment, and not the other way round."""
        loan = given.get("loan", "")
        is_backwards = re.fullmatch("[A-Z] - [A-Z]", loan) and self._value(loan) < 0
        return given | {"loan": _reversed(loan)} if is_backwards else given

    def _counted(self, text: str, times: int) -> str:
        """A term in periods that come so many times a year."""
        term = _TERM.fullmatch(text)
        if not (term and (unit := self._unit(term[1]))):
            return text
        factor = Fraction(times) / unit
        up = f" * {factor.numerator}" if factor.numerator > 1 else ""
        down = f" / {factor.denominator}" if factor.denominator > 1 else ""
        return f"({term[1]}){up}{down}"

    def _unit(self, term: str) -> Fraction | int | None:
        """How many of what it counts make a year."""
        if term not in self._sketch.numbers:
            return 1 if " - " in term else None
        other = re.search(term + r" (decade|quarter|week)s\b", self._sketch.text)
        unit = self._sketch.time_unit(term) or (other and other[1])
        return IN_A_YEAR[unit.removesuffix("s")] if unit else None

    def _each(self, letter: str) -> int | None:
        """12 for so much a month."""
        found = letter in self._sketch.numbers and re.search(letter + _EACH, self._sketch.text)
        return int(IN_A_YEAR[found[1]]) if found else None

    def _value(self, text: str) -> float:
        return float(value_of(expanded(syntax_of(text), self._sketch.numbers)))


def _reversed(difference: str) -> str:
    return " - ".join(reversed(difference.split(" - ")))
