"""Chooses the passages for a question: keywords, then the reranker, then each file's share."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest

from finswap.documents.document import Document, Passage
from finswap.documents.formulas.companies import FIRM, read_names
from finswap.documents.prose.reranker import Reranker
from finswap.documents.prose.scope import Scope
from finswap.documents.search import Index

PASSAGES = 5
MOST_PASSAGES = 10  # when more than five files match
WHOLE_CHARACTERS = 2500  # documents this short are sent whole
CANDIDATES = 40  # of which the reranker reads as many as its budget allows
KEYWORD_LOGITS = 6.0  # what the best keyword score adds to a logit
SAME_PAGE_LOGITS = 2.0  # taken off for each better passage of the same page
UNREAD_LOGIT = -20.0
_FISCAL = re.compile(r"(?i)\bFY ?['’]?(?:20)?(\d\d)\b")


@dataclass(frozen=True)
class Ranking:
    passages: Sequence[Passage]  # the best first
    logit: float | None  # the reranker's best, if it ran
    is_whole: bool  # they are all that there is


def plainly(question: str, documents: Sequence[Document]) -> str:
    """Without any orders after its last question mark, and in a filing's own words.

    A filing calls itself "the company", and has its name mostly on the cover and in exhibits.
    """
    asked = question[: question.rindex("?") + 1] if "?" in question[10:] else question
    asked = re.sub(rf"(?:\bthe )?\b{FIRM}\b", "the company", read_names(asked, documents)[1])
    return _FISCAL.sub(r"fiscal 20\1", asked)


def rank(
    index: Index,
    question: str,
    documents: Sequence[Document],
    scope: Scope,
    reranker: Reranker | None,
    first: Sequence[Passage] = (),
    rows: Sequence[Passage] = (),
    count: int = PASSAGES,
) -> Ranking:
    """`question` comes from `plainly`. `first` and statements' `rows` were found in other ways."""
    keywords = {
        passage: score
        for passage, score in index.scored(question)
        if passage.document in documents and scope.holds(passage)
    }
    candidates = _by_turns(keywords)
    texts = [f"{index.titles[p]}: {p.text}" if index.titles[p] else p.text for p in candidates]
    logits = (
        dict(zip(candidates, reranker.scores(question, texts), strict=False)) if reranker else {}
    )
    top = max(keywords.values(), default=0.0) or 1.0
    merits = {
        p: logits.get(p, UNREAD_LOGIT) + KEYWORD_LOGITS * keywords[p] / top for p in candidates
    }
    spread = _spread(merits, bool(logits))
    ranked = [*dict.fromkeys([*first, *spread[:1], *rows, *spread])]
    is_whole = all(size <= WHOLE_CHARACTERS for size in accumulate(len(p.text) for p in keywords))
    if is_whole:
        chosen = [*dict.fromkeys(p for p in (*ranked, *keywords) if p in keywords)]
    else:
        chosen = _shared(ranked, [p for p in ranked if keywords.get(p, 1)], count)
    return Ranking(chosen, max(logits.values(), default=None), is_whole)


def _by_turns(keywords: dict[Passage, float]) -> list[Passage]:
    """Each file's best, then each one's second best, so that a long file crowds out no other."""
    matching = [passage for passage, score in keywords.items() if score]
    files = dict.fromkeys(passage.document for passage in matching)
    each = ([p for p in matching if p.document is file][:CANDIDATES] for file in files)
    turns = (passage for passage in chain(*zip_longest(*each)) if passage)
    return [*dict.fromkeys(chain(turns, [*keywords][:CANDIDATES]))][:CANDIDATES]


def _spread(merits: dict[Passage, float], is_reranked: bool) -> list[Passage]:
    """The best first, with a page's further passages held back a little."""
    seen = Counter[tuple[Document, int]]()
    lowered = {}
    for passage in sorted(merits, key=lambda passage: -merits[passage]):
        page = passage.document, passage.page
        repeats = min(seen[page], 2) if is_reranked else 0
        lowered[passage] = merits[passage] - SAME_PAGE_LOGITS * repeats
        seen[page] += 1
    return sorted(lowered, key=lambda passage: -lowered[passage])


def _shared(ranked: Sequence[Passage], matching: Sequence[Passage], count: int) -> list[Passage]:
    """Each file that matches at all gets an equal share, and what is left goes by merit."""
    files = [*dict.fromkeys(passage.document for passage in matching)][:MOST_PASSAGES]
    share = max(1, count // max(1, len(files)))
    due = [p for file in files for p in [p for p in matching if p.document is file][:share]]
    chosen = {
        *due,
        *[passage for passage in ranked if passage not in due][: max(0, count - len(due))],
    }
    return [passage for passage in ranked if passage in chosen]
