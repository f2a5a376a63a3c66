"""Whether a figure that is in no table may be stated in a sentence, so that a quote can answer."""

import re
from dataclasses import replace

from finswap.documents.document import Passage, Piece
from finswap.documents.formulas.desk import Outcome
from finswap.documents.formulas.standards import title_of
from finswap.documents.formulas.words import ARITHMETIC, KNOWN, PARTS, PLAIN, words_of
from finswap.documents.numbers import find_numbers
from finswap.documents.search import Index, synonyms, terms

CANDIDATES = 25  # passages
NEEDED_SHARE = 2 / 3  # of a question's own words, where no formula was written
_COUNTED = re.compile(r"\bhow many (\w+)")
_MOVE = re.compile(r"\b(?:in|de)creased (?:by )?\S+(?: [mb]illion)?")  # is not the figure itself
SPARE_WORDS = 2  # that may stand among those of a line item
_IS_PROSE = re.compile(  # "What does it plan to spend?", but not "its pension plan assets"
    r"^what (?:has )?happened\b|\bplan(?:s|ning)? (?:to|on)\b"
    r"|\b(?:does|do|did|is) [\w' ]{1,30}(?:expect|guid|forecast|intend)"
)
_DATE = re.compile(r"\b(?:\d\d?, )?(?:19|20)\d\d\b")


def last_resort(index: Index, outcome: Outcome) -> tuple[Outcome, list[Passage]]:
    """A figure that no table gave goes to the passages that state it, if there are any."""
    if not outcome.declined or outcome.declined.reason == "company":
        return outcome, []
    if _IS_PROSE.search(outcome.question.outline):  # no statement holds a forecast or a story
        return replace(outcome, declined=None), []
    if outcome.declined.reason not in ("item", "narrowed", "unclear"):
        return outcome, []
    if len(outcome.question.terms) > 1:  # a quote does no arithmetic
        return outcome, []
    words = _words(outcome)
    wanted = {stem for stems in terms(words) for stem in stems}
    passages = [
        passage
        for passage in index.search(" ".join(words), CANDIDATES, outcome.documents)
        if any(_states(passage, passage.document.pieces[n], wanted, outcome) for n in passage.body)
    ]
    return replace(outcome, declined=None) if passages else outcome, passages


def _words(outcome: Outcome) -> list[str]:
    """What the sentence must speak of."""
    if query := outcome.turn.query:
        titles = words_of(" ".join(map(title_of, query.formula.terms)))
        return [word for word in titles if word not in PLAIN | ARITHMETIC | PARTS]
    said = [word for word in words_of(outcome.question.sketch) if len(word) > 1]
    ordinary = [word for word in said if word not in PLAIN | ARITHMETIC]  # "a one-off charge"
    return [word for word in said if word not in KNOWN] or ordinary


def _states(passage: Passage, piece: Piece, wanted: set[str], outcome: Outcome) -> bool:
    """A table's row is no sentence: had it fitted a line item, a formula would have used it."""
    question, document = outcome.question, passage.document
    numbers = [*find_numbers(_MOVE.sub("", _DATE.sub("", piece.text)))]
    if question.terms:
        numbers = [n for n in numbers if (n.currency or n.percent) and not piece.table]
    elif "how many" in question.outline:
        numbers = [n for n in numbers if not (n.currency or n.percent)]
    headings = (document.pieces[number].text for number in piece.heading)
    (stems,) = terms([" ".join((*headings, piece.text))])
    own_year = document.filing.period and document.filing.period.year
    years = {str(when.year) for when in question.times.whens if when.year not in (None, own_year)}
    needed = len(wanted) if outcome.turn.query else NEEDED_SHARE * len(wanted)
    reach = len(wanted) + SPARE_WORDS if outcome.turn.query else len(stems)
    runs = (stems[at : at + reach] for at in range(max(1, len(stems) - reach + 1)))
    has_words = any(len(wanted & synonyms(run)) >= max(needed, 1) for run in runs)
    counted = _COUNTED.findall(question.outline)
    (essential,) = terms([" ".join((*question.narrowing, *set(counted) & set(question.topic)))])
    has_words = has_words and set(essential) <= synonyms(stems)
    return bool(numbers) and has_words and years <= set(stems)
