"""What the model that writes a formula is sent."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from engine.core.inputs import Options
from engine.core.request import Reply
from engine.service import Service
from finswap.documents.formulas.formula import NONE, PROSE, Term, grammar
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.standards import STANDARDS, is_trend

MAX_TOKENS = 96
# For a model that was not trained for this, unless the catalog gives it a prompt of its own.
SYSTEM = """Write the formula that answers the question, and nothing else. Names that may fit are \
in brackets. Y is the latest period and X an earlier one. Write `prose` if the question wants no \
figure, and `none` if it needs something that has no name.

How much cash went on dividends in Y? [cash, dividends_paid] => dividends_paid
What share of revenue went to R&D in Y? [revenue, research] => research / revenue
By what percent did EPS grow from X to Y? [eps_diluted] => growth(eps_diluted)
How much did inventory change between X and Y? [inventory] => change(inventory)
Average capex as a % of sales, X to Y [capex, net_sales] => average(capex / net_sales)
ROA in Y, as profit over average assets [roa, net_income, assets] => \
roa; roa = net_income / average(assets)
What was revenue in the cloud business? [revenue] => revenue[cloud]
What was revenue per employee? [revenue] => none
What explains the fall in goodwill? [goodwill] => prose"""
_STANDARD = {name: Term(name) for name in STANDARDS if not is_trend(Term(name))}


def name_of(term: Term) -> str:
    return term.name.replace(" ", "_")


def meanings(question: Question) -> dict[str, Term]:
    """A model may write any standard name, and the printed rows that the question mentions."""
    return _STANDARD | {name_of(term): replace(term, narrowed=()) for term in question.terms}


def prompt_of(question: Question) -> str:
    return f"{question.sketch} [{', '.join(dict.fromkeys(map(name_of, question.terms)))}]"


def options_for(service: Service, model: str, asked: Options, question: Question) -> Options:
    """Greedy, whatever the options `asked`. A base must not stand in for a missing adapter."""
    prompt = service.catalog.find(model).prompt
    is_trained = prompt.format == "raw" or (prompt.system and not prompt.history)
    ways_out = [NONE] if question.orders_a_figure else [PROSE, NONE]
    return Options(
        max_new_tokens=MAX_TOKENS,
        temperature=0.0,
        seed=asked.seed,
        system=None if is_trained else SYSTEM,
        require_adapter=True,
        grammar=grammar(meanings(question), question.numbers, question.topic, ways_out),
    )


def write(service: Service, model: str, asked: Options, question: Question) -> Generator[Reply]:
    options = options_for(service, model, asked, question)
    with closing(service.stream(prompt_of(question), model, options)) as replies:
        yield from replies
