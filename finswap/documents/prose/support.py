"""Whether the passages, and then the reply, speak of what was asked."""

import math
import re
from collections.abc import Sequence

from finswap.documents.check.quotes import Quote
from finswap.documents.document import Document, Passage, Piece
from finswap.documents.prose.ranking import Ranking
from finswap.documents.prose.reranker import Reranker
from finswap.documents.search import FILLERS, Index, synonyms, terms
from finswap.documents.sections import sections_of

WEAK_LOGIT, FAIR_LOGIT, SURE_LOGIT, PLAIN_LOGIT = -5.5, -3.0, 0.0, 4.0
SENTENCES, SENTENCE_TOKENS = 8, 600  # that the reranker chooses among
SHORTEST_SENTENCE, LONGEST_SENTENCE = 20, 600  # a longer quote leaves the answer few tokens
RIVALS, RIVAL_LOGITS = 3, 2.0  # how many plain sentences there may be, and how far below the best
Place = tuple[Document, int]  # of a piece
_WANTS_AMOUNT = re.compile(
    r"""^\W*(?: how[ ](?:much|many|old)\b | what[ ](?:percent|percentage|share|proportion)\b
    | what(?:'s|[ ]is|[ ]was)[ ](?:(?!of[ ]|for[ ]|on[ ]|in[ ])[\w'’&-]+[ ]){0,5}
      (?:salary|pay|bonus|wage|age|price|rate|amount|number|headcount)
      (?=\W*$|[ ](?:of|for|in)\b) )""",
    re.VERBOSE | re.IGNORECASE,
)
_NO_AMOUNT = re.compile(r"(?i)\b(?:(?:item|note|part|form) \d\S*|(?:the|in|of|fiscal) 20\d\d\b)")
_AMOUNT = re.compile(
    r"""\d | \b(?:no|none|nil|zero|all|half|third|quarter|dozen|hundred|thousand|[mb]illion|one|two
    |three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty
    |(?:six|seven|eigh|nine)ty|not)\b""",
    re.VERBOSE | re.IGNORECASE,
)


def missing_words(question: str, texts: Sequence[str]) -> tuple[list[str], int]:
    """The question's own words that the texts lack, even as synonyms, and how many it has."""
    said = [*dict.fromkeys(re.findall(r"\b[^\W\d_][\w&]+", question))]
    held = {stem for stems in terms(texts) for stem in synonyms(stems)}
    own = [(w, stems) for w, stems in zip(said, terms(said), strict=True) if set(stems) - FILLERS]
    return [word for word, stems in own if not held.issuperset(stems)], len(own)


def wants_amount(question: str) -> bool:
    return bool(_WANTS_AMOUNT.search(question))


def weakness(index: Index, question: str, ranking: Ranking) -> str | None:
    """Why the match is too weak to answer from, if it is."""
    texts = [f"{index.titles.get(p, '')} {p.text}" for p in ranking.passages]
    missing, count = missing_words(question, texts)
    needed = FAIR_LOGIT if wants_amount(question) else WEAK_LOGIT
    is_weak = 2 * len(missing) >= count if ranking.logit is None else ranking.logit < needed
    # A model that reads the whole text can see past one word, as in "Who is the boss?".
    allowed = 1 if ranking.is_whole and not wants_amount(question) else 0
    if not is_weak or len(missing) <= allowed:
        return None
    return f"The nearest passages do not mention {' or '.join(f'“{w}”' for w in missing[:3])}."


def lacks_amount(question: str, answer: str) -> bool:
    """As when a name is given for a salary."""
    return wants_amount(question) and not _AMOUNT.search(_NO_AMOUNT.sub("", answer))


def best_sentence(
    question: str,
    passages: Sequence[Passage],
    reranker: Reranker | None,
    least_logit: float = -math.inf,
) -> Quote | None:
    """The sentence or table row of the passages that fits the question best, as a found quote."""
    places = _likely_places(question, passages)
    if not places:
        return None
    document, number = places[0]
    if reranker:
        logit, (document, number) = _reranked(question, places, reranker)[0]
        if logit < least_logit:
            return None
    piece = document.pieces[number]
    return Quote(piece.text, (0, 0), document, piece.page, ((number, (0, len(piece.text))),))


def plain_sentences(
    question: str, passages: Sequence[Passage], reranker: Reranker
) -> tuple[str, ...]:
    """The few that plainly answer it, if the best is one that a model can be made to quote."""
    scored = _reranked(question, _likely_places(question, passages), reranker)
    if not scored or scored[0][0] < PLAIN_LOGIT:
        return ()
    least = scored[0][0] - RIVAL_LOGITS
    pieces = [document.pieces[n] for logit, (document, n) in scored[:RIVALS] if logit > least]
    if not _is_quotable(pieces[0]):
        return ()
    return tuple(dict.fromkeys(piece.text for piece in pieces if _is_quotable(piece)))


def _is_quotable(piece: Piece) -> bool:
    """A row means little without its table, and a straight quotation mark would end the quote."""
    fits = SHORTEST_SENTENCE <= len(piece.text) <= LONGEST_SENTENCE
    return fits and not piece.table and '"' not in piece.text


def _likely_places(question: str, passages: Sequence[Passage]) -> list[Place]:
    """The sentences and rows that share the most words with the question, but no titles."""
    places = [
        (passage.document, number)
        for passage in passages
        for number in (*passage.body, *passage.further)
    ]
    sections = ((d, s) for d in {passage.document for passage in passages} for s in sections_of(d))
    titles = {(document, section.body.start) for document, section in sections}
    places = [place for place in dict.fromkeys(places) if place not in titles]
    texts = [document.pieces[number].text for document, number in places]
    asked, *sentences = terms([question, *texts])
    wanted = set(asked) - FILLERS or set(asked)
    shared = [len(wanted & synonyms(stems)) for stems in sentences]
    order = sorted(range(len(texts)), key=lambda n: (len(texts[n]) < SHORTEST_SENTENCE, -shared[n]))
    return [places[n] for n in order[:SENTENCES] if shared[n]]


def _reranked(question: str, places: list[Place], reranker: Reranker) -> list[tuple[float, Place]]:
    texts = [document.pieces[number].text for document, number in places]
    logits = reranker.scores(question, texts, SENTENCE_TOKENS)
    return sorted(zip(logits, places, strict=False), key=lambda scored: -scored[0])
