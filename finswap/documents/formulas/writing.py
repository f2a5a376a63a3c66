"""What the model that writes a formula is sent, and the checks on what it wrote."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace

from engine.core.inputs import Options
from engine.core.request import Reply
from engine.service import Service
from finswap.documents.formulas.formula import NONE, Call, Formula, Term, grammar, parse, walk
from finswap.documents.formulas.ledger import DeclinedError
from finswap.documents.formulas.question import Question
from finswap.documents.formulas.standards import STANDARDS, is_trend, title_of
from finswap.documents.formulas.words import PARTS, plain, words_of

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
_ADVICE = "Try a shorter question that names the line items and the period."
_STANDARD = {name: Term(name) for name in STANDARDS if not is_trend(Term(name))}


def name_of(term: Term) -> str:
    return term.name.replace(" ", "_")


def meanings(question: Question) -> dict[str, Term]:
    """A model may write any standard name, and the printed rows that the question mentions."""
    return _STANDARD | {name_of(term): replace(term, narrowed=()) for term in question.terms}


def prompt_of(question: Question) -> str:
    return f"{question.sketch} [{', '.join(dict.fromkeys(map(name_of, question.terms)))}]"


def write(service: Service, model: str, asked: Options, question: Question) -> Generator[Reply]:
    """Greedy, whatever the options `asked`. A base must not stand in for a missing adapter."""
    prompt = service.catalog.find(model).prompt
    is_trained = prompt.format == "raw" or (prompt.system and not prompt.history)
    options = Options(
        max_new_tokens=MAX_TOKENS,
        temperature=0.0,
        seed=asked.seed,
        system=None if is_trained else SYSTEM,
        require_adapter=True,
        grammar=grammar(meanings(question), question.numbers, question.topic),
    )
    with closing(service.stream(prompt_of(question), model, options)) as replies:
        yield from replies


def formula_of(reply: Reply, question: Question) -> Formula:
    """Raises `DeclinedError` if there is none, or it leaves out what the question said."""
    if reply.finish_reason != "stop":
        raise DeclinedError("unclear", f"The model did not finish its formula. {_ADVICE}")
    if reply.text.strip() == NONE:
        words = question.narrowing or question.unknown
        about = (
            f" “{' '.join(words)}” matches no row, and names no file's company." if words else ""
        )
        raise DeclinedError("item", f"No row or formula gives that figure.{about}")
    try:
        formula = parse(reply.text.strip(), meanings(question).__getitem__)
    except ValueError as error:
        raise DeclinedError("unclear", f"The formula is wrong: {error}. {_ADVICE}") from None
    _refuse_lookalikes(formula, question)
    formula = formula.mapped(lambda term: _narrowed(term, formula, question))
    if len(question.times.whens) > 1 and not _spans_periods(formula):
        return replace(formula, asked=tuple(Call("each", part) for part in formula.asked))
    return formula


def _refuse_lookalikes(formula: Formula, question: Question) -> None:
    """The row "Accrued warranty" is not answered with the standard item "accrued liabilities"."""
    if {term.name for term in formula.terms} <= {term.name for term in question.terms}:
        return
    said = {word for term in formula.terms for word in words_of(title_of(term))}
    for term in question.terms:
        if term.printed and " " in term.name and not said.issuperset(term.name.split()):
            text = f"It is not clear how “{term.name}” enters the formula. {_ADVICE}"
            raise DeclinedError("unclear", text)


def _narrowed(term: Term, formula: Formula, question: Question) -> Term:
    """With the words that surely narrow it, unless the model has found them a place."""
    placed = words_of(" ".join(w for other in formula.terms for w in (other.name, *other.narrowed)))
    mentioned = [other.narrowed for other in question.terms if other.name == term.name]
    words = min(mentioned, key=len, default=question.narrowing)
    left_out = [word for word in words if plain(word) not in placed and plain(word) not in PARTS]
    return replace(term, narrowed=(*term.narrowed, *left_out))


def _spans_periods(formula: Formula) -> bool:
    parts = [*formula.asked, *formula.definitions.values()]
    for term in formula.terms:
        if not term.printed and term not in formula.definitions:
            parts += filter(None, [STANDARDS[term.name].expression])
    calls = (node for part in parts for node in walk(part) if isinstance(node, Call))
    return any(call.function not in ("margin", "per_share", "optional") for call in calls)
