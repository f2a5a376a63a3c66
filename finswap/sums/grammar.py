"""Holds a model to the language of sums, and each number of a message to the places that suit it.

A grammar has no figure but the constants, so none can be miscopied. Functions do not nest, which
bounds the size of a sum once they are written out.
"""

from collections.abc import Iterable

from finswap.sums.language import CONSTANTS, FUNCTIONS, NONE
from finswap.sums.message import Sketch

# The rule for each parameter. Any other takes an amount of money.
PLACES = {"rate": "rate", "n": "count", "paid": "count"} | dict.fromkeys(
    ("start", "end", "old", "new"), "level"
)
LONGEST_TERM = 40_000  # a century, in days
# A number under this, and a thousandth of another, counts bedrooms or children and is no amount.
FEW = 100


def grammar(sketch: Sketch) -> str:
    """In Lark's syntax. A place restricts only the number that its argument starts with."""
    numbers = sketch.numbers
    largest = max(number.value for number in numbers.values())
    rates, counts, levels, amounts = [], [], [], []
    for letter, number in numbers.items():
        is_bare = number.kind in ("plain", "year")
        if number.kind == "percent" or (is_bare and number.value < 1):
            rates.append(letter)
        if is_bare and number.value <= LONGEST_TERM:
            counts.append(letter)
        if number.kind != "percent" and not sketch.time_unit(letter):
            levels.append(letter)
            if not (is_bare and 0 < number.value < FEW and 1000 * number.value < largest):
                amounts.append(letter)
    calls = [
        f'"{name}(" '
        + ' ", " '.join(PLACES.get(p, "amount") for p in f.parameters.split())
        + ' ")"'
        for name, f in FUNCTIONS.items()
        if name != "percent"
    ]
    return f"""start: " "? ("{NONE}" | result ("; " result)? ("; " result)?)
result: sum | "percent(" sum ")"
sum: term (sign term)*
term: "-"? (number | call | over_list | "exp(" plain ")" | "(" sum ")")
call: {" | ".join(calls)}
over_list: ("npv(" rate | "irr(" flow) (", " flow)+ ")" | "mean(" plain (", " plain)+ ")"
flow: amount | "repeat(" amount ", " count ")"
rate: {_starting_with(rates)}
count: {_starting_with([*counts, *CONSTANTS])}
level: {_starting_with([*levels, *CONSTANTS])}
amount: {_starting_with([*amounts, "0", "1"])}
plain: factor (sign factor)*
factor: "-"? (number | "(" plain ")")
sign: " + " | " - " | " * " | " / " | " ^ "
number: {_choice([*numbers, *CONSTANTS])}
"""


def _starting_with(numbers: Iterable[str]) -> str:
    firsts = [*(f'"{number}"' for number in numbers), '"(" plain ")"']
    return f'"-"? ({" | ".join(firsts)}) (sign factor)*'


def _choice(texts: Iterable[str]) -> str:
    return " | ".join(f'"{text}"' for text in texts)
