"""Decides, with no language model, whether a question is answered already or what is to be read."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from engine.core.request import Reply
from engine.service import Service
from finswap.documents.document import Document, Passage
from finswap.documents.formulas.companies import companies_of
from finswap.documents.formulas.desk import Outcome, Turn, desk_of
from finswap.documents.formulas.ledger import Reason
from finswap.documents.formulas.rows import as_passages
from finswap.documents.formulas.sentences import last_resort
from finswap.documents.passages import Reading
from finswap.documents.prompt import DECLINE
from finswap.documents.prose.asked import Asked
from finswap.documents.prose.ranking import PASSAGES, plainly, rank
from finswap.documents.prose.reranker import reranker_of
from finswap.documents.prose.statement_rows import statement_rows
from finswap.documents.prose.support import (
    FAIR_LOGIT,
    SURE_LOGIT,
    best_sentence,
    plain_sentences,
    weakness,
)
from finswap.documents.response import Answer
from finswap.documents.search import in_words_of

NO_MODEL = "No model ran."
FROM_SENTENCES = "No table gave this figure, so a model read the text. Check it against the quote."
ONLY_FORMULAS = "This model only writes formulas. Name no model, or one that reads passages."
NO_RERANKER = "The reranker is not available, so the passages were ranked by keywords alone."
TOPIC_PASSAGES = 10  # for a summary of something that no section is named after
STATEMENT_PAGES = 2


def plan(
    service: Service, asked: Asked, outcome: Outcome | None, named: bool = False
) -> Answer | Reading:
    """`outcome` is the desk's on `asked.text`; there is none for a summary or a `named` model."""
    index, scope = asked.index, asked.scope
    if outcome is None:
        documents = _named(asked)
        if asked.is_summary:
            return _summary(service, asked, documents, named)
        terms_read = _without_a_writer(asked)
        return _reading(service, asked, replace(terms_read, documents=documents), (), named)
    outcome, stating = last_resort(index, outcome)
    outcome = within_scope(asked, outcome)
    if outcome.results or (outcome.declined and outcome.declined.reason == "company"):
        return from_tables(asked, outcome)
    if outcome.declined and not (scope and outcome.declined.reason == "ambiguous"):
        return _with_nearest_text(service, asked, outcome)
    return _reading(service, asked, outcome, [*filter(scope.holds, stating)], named)


def within_scope(asked: Asked, outcome: Outcome) -> Outcome:
    """Without its results, if one of their figures is from a page that was ruled out."""
    sources = (source for result in outcome.results for source in result.sources)
    if all(asked.scope.has_page(source.document, source.fact.page) for source in sources):
        return outcome
    return replace(outcome, results=(), finding=None)


def from_tables(asked: Asked, outcome: Outcome) -> Answer:
    """The receipt is that of the model that wrote the formula, or says that none ran."""
    results, declined = outcome.results, outcome.declined
    receipt = outcome.receipt or Reply(notices=(NO_MODEL,))
    reason: Reason | None = None
    if results:
        lines = [f"{result.text}: {result.caption}" for result in results]
        text = "\n".join([outcome.finding.text, *lines] if outcome.finding else lines)
        sources = [source for result in results for source in result.sources]
    elif declined:
        text, reason = str(declined), declined.reason
        sources = [s for s in declined.nearest if asked.scope.has_page(s.document, s.fact.page)]
    else:
        text, sources, reason = ONLY_FORMULAS, [], "unclear"
    reply = replace(receipt, text=text, finish_reason="stop", activity=None)
    rows = as_passages(sources)
    return Answer(reply, asked.own, rows, results, reason, outcome.turn, outcome.finding)


def _with_nearest_text(service: Service, asked: Asked, outcome: Outcome) -> Answer:
    """The refusal stands, but the reader is shown any text that is plainly on the subject."""
    answer, source = from_tables(asked, outcome), service.catalog.reranker
    reranker = reranker_of(source) if source and answer.declined != "period" else None
    if not reranker:
        return answer
    question = plainly(asked.searched, asked.index.documents)
    count = max(1, PASSAGES - len(answer.passages))
    ranking = rank(asked.index, question, outcome.documents, asked.scope, reranker, count=count)
    if ranking.logit is None or ranking.logit < FAIR_LOGIT:
        return answer
    found = ranking.passages[:count]
    sentence = best_sentence(question, found, reranker)
    return replace(answer, passages=(*answer.passages, *found), sentence=sentence)


def _named(asked: Asked) -> Sequence[Document]:
    desk = desk_of(asked.index)
    return desk.named(asked.text) or desk.named(asked.question) or asked.index.documents


def _without_a_writer(asked: Asked) -> Outcome:
    """For the line items that the question names."""
    (outcome,) = deque(desk_of(asked.index).solve(asked.searched, None, None), maxlen=1)
    assert isinstance(outcome, Outcome)
    return replace(outcome, turn=Turn(asked.question))


def _reading(
    service: Service, asked: Asked, outcome: Outcome, stating: Sequence[Passage], named: bool
) -> Answer | Reading:
    notices = [FROM_SENTENCES] if stating else []
    if outcome.receipt:
        notices.insert(0, f"{outcome.receipt.model} ran first, and no formula gave the answer.")
    turn = replace(outcome.turn, question=asked.question)
    reading = Reading(asked.index, asked.searched, (), turn, tuple(notices), may_decline=not named)
    rows = [] if stating else [*filter(asked.scope.holds, _rows(asked, outcome))]
    step = _searched(service, asked, reading, outcome.documents, stating, rows)
    if isinstance(step, Reading) and not named:
        return _guided(replace(step, seeks_figure=outcome.question.seeks_figure))
    if isinstance(step, Answer) and outcome.receipt:
        receipt = replace(
            outcome.receipt, text=step.reply.text, finish_reason="stop", activity=None
        )
        said = tuple(notice for notice in step.reply.notices if notice != NO_MODEL)
        return replace(step, reply=replace(receipt, notices=said))
    return step


def _guided(reading: Reading) -> Reading:
    """A small model misses a synonym, and the reranker points to a sentence better than it does."""
    text = " ".join(passage.text for passage in reading.passages)
    reading = replace(reading, question=in_words_of(text, reading.question))
    if not reading.reranker:
        return reading
    question = plainly(reading.question, reading.index.documents)
    return replace(reading, evidence=plain_sentences(question, reading.passages, reading.reranker))


def _rows(asked: Asked, outcome: Outcome) -> list[Passage]:
    desk, terms = desk_of(asked.index), outcome.question.terms
    books = (book for one in companies_of(outcome.documents) for book in desk.ledger(one).books)
    pages = STATEMENT_PAGES if len(outcome.documents) == 1 else 1
    return [row for book in books for row in statement_rows(book, terms)[:pages]]


def _summary(
    service: Service, asked: Asked, documents: Sequence[Document], named: bool
) -> Answer | Reading:
    index, scope, topic = asked.index, asked.scope, asked.searched
    reading = Reading(index, topic, (), Turn(asked.question), may_decline=not named)
    if not topic:
        passages = [p for p in index.passages if p.document in documents and scope.holds(p)]
        files = documents[0].name if len(documents) == 1 else f"the {len(documents)} files"
        return replace(reading, passages=passages, summary_of=scope.name or files)
    step = _searched(service, asked, reading, documents, count=TOPIC_PASSAGES)
    if isinstance(step, Answer):
        return step
    passages = [passage for passage in index.passages if passage in step.passages]
    name = f"the {len(passages)} passages that best match “{topic}”, and nothing else"
    return replace(step, passages=passages, summary_of=name)


def _searched(
    service: Service,
    asked: Asked,
    reading: Reading,
    documents: Sequence[Document],
    stating: Sequence[Passage] = (),
    rows: Sequence[Passage] = (),
    count: int = PASSAGES,
) -> Answer | Reading:
    """The reading with its passages, or a refusal if they match too weakly."""
    index, source, notices = asked.index, service.catalog.reranker, reading.notices
    reranker = reranker_of(source) if source else None
    question = plainly(asked.searched, index.documents)
    ranking = rank(index, question, documents, asked.scope, reranker, stating, rows, count)
    notices += (f"Limited to {asked.scope.name}.",) if asked.scope else ()
    notices += (NO_RERANKER,) if source and not reranker else ()
    why = None if stating or rows else weakness(index, question, ranking)
    if why and reading.may_decline:
        reply = Reply(text=f"{DECLINE} {why}", finish_reason="stop", notices=(*notices, NO_MODEL))
        return Answer(reply, asked.question, ranking.passages, (), "unsupported", reading.turn)
    notices += (why,) if why else ()
    is_sure = ranking.logit is not None and ranking.logit > SURE_LOGIT
    reading = replace(reading, passages=ranking.passages, notices=notices)
    return replace(reading, reranker=reranker, is_sure=is_sure)
