"""What the model that writes a sum is sent."""

from engine.backend import Job, Model
from engine.core.inputs import Message, Options
from engine.service.exchange import render
from finswap.sums.grammar import grammar
from finswap.sums.language import FUNCTIONS
from finswap.sums.message import Sketch

PREFIX = "Sum: "  # the same adapter writes formulas for filings
MAX_TOKENS = 96
_SIGNATURES = ", ".join(
    f"{name}({', '.join(function.parameters.split())})" for name, function in FUNCTIONS.items()
)
# For a model that was not trained for this, unless the catalog gives it a prompt of its own.
SYSTEM = f"""Write the formula that the message asks for, and nothing else. Capital letters stand \
for its numbers, and a percentage is already a fraction. Write `none` if it asks for no \
calculation, or lacks a number. `rate` is for one period, and `n` counts the periods. The \
functions are {_SIGNATURES}, npv(rate, flows), irr(flows) and mean(numbers).

{PREFIX}what is A% of $B? => B * A
{PREFIX}payment on $A at B% over C years => payment(A, B / 12, C * 12)
{PREFIX}is B% a good rate for a $A loan? => none
{PREFIX}sales went from $A in X to $B in Y. cagr? => cagr(A, B, Y - X)
{PREFIX}pay $A, get $B a year for C years. npv at D%? => npv(D, -A, repeat(B, C))
{PREFIX}what percent of A is B? => percent(B / A)"""


def writers_job(writer: Model, sketch: Sketch, seed: int | None) -> Job[Model]:
    """Greedy, whatever the chat's own options are."""
    prompt = writer.entry.prompt
    is_trained = prompt.format == "raw" or (prompt.system and not prompt.history)
    options = Options(
        max_new_tokens=MAX_TOKENS,
        temperature=0.0,
        seed=seed,
        system=None if is_trained else SYSTEM,
        grammar=grammar(sketch),
    )
    return render(writer, [Message("user", PREFIX + sketch.text)], options)
