"""Turns what a model wrote from passages into an answer."""

import re
from collections.abc import Sequence
from dataclasses import replace

from engine.core.request import Reply
from finswap.documents.check.quotes import Quote
from finswap.documents.passages import Sent
from finswap.documents.prompt import DECLINE
from finswap.documents.prose.misreading import is_echo, misreading
from finswap.documents.prose.ranking import plainly
from finswap.documents.prose.reranker import Reranker
from finswap.documents.prose.summary import coverage_of, label_of
from finswap.documents.prose.support import FAIR_LOGIT, best_sentence, lacks_amount
from finswap.documents.response import Answer

_WHOLE_PARTS = [re.compile(rf"(?s).*{end}") for end in (r"[a-z)%][.!?](?=\s|$)", r"\S\n", r"\S ")]


def answered(sent: Sent, replies: Sequence[Reply]) -> Answer:
    """`replies` has one for each job, finished or not."""
    reading = sent.reading
    is_summary = reading.summary_of and sent.parts
    reply = _joined(sent, replies) if is_summary else replies[0]
    reply = replace(reply, notices=(*reading.notices, *reply.notices))
    passages = tuple(passage for part in sent.parts for passage in part)
    answer = Answer(reply, reading.turn.question, passages, turn=reading.turn)
    if not reply.finish_reason:
        return answer
    if not reading.summary_of:
        return _checked(sent, answer)
    read = [part for part, one in zip(sent.parts, replies, strict=True) if not _is_unread(one)]
    coverage = coverage_of(read, reading.passages, reading.summary_of)
    reply = replace(reply, notices=(coverage.text, *reply.notices))
    return replace(answer, reply=reply, coverage=coverage)


def _checked(sent: Sent, answer: Answer) -> Answer:
    reading, reply = sent.reading, answer.reply
    question = plainly(reading.question, reading.index.documents)
    if reply.text.strip().startswith(DECLINE):
        declined = replace(answer, declined="unsupported" if reading.may_decline else None)
        return replace(declined, sentence=_overlooked(question, answer, reading.reranker))
    found = [quote.text for quote in answer.quotes if quote.document]
    may_overrule = reading.may_decline and reply.finish_reason == "stop"
    if may_overrule and lacks_amount(question, answer.short):
        return _declined(answer, f"{DECLINE} The passages give no such figure.")
    if may_overrule and is_echo(reading.question, answer.short):
        answer = _declined(answer, "No answer is given. The model only repeats the question.")
    elif may_overrule and (why := misreading(question, answer.short, found)):
        answer = _declined(answer, f"No answer is given. {why}")
    elif found:
        return answer
    return replace(answer, sentence=best_sentence(question, answer.passages, reading.reranker))


def _overlooked(question: str, answer: Answer, reranker: Reranker | None) -> Quote | None:
    """A small model often declines beside the answer, which the reranker may still point to."""
    sentence = reranker and best_sentence(question, answer.passages, reranker, FAIR_LOGIT)
    return sentence if sentence and not lacks_amount(question, sentence.text) else None


def _declined(answer: Answer, text: str) -> Answer:
    return replace(answer, reply=replace(answer.reply, text=text), declined="unsupported")


def _is_unread(reply: Reply) -> bool:
    """As when the lease ended before its first word."""
    return reply.finish_reason == "deadline" and not reply.text.strip()


def _joined(sent: Sent, replies: Sequence[Reply]) -> Reply:
    """One paragraph for each part, under one receipt."""
    if len(replies) == 1:
        return replace(replies[0], text=_tidied(replies[0]))
    with_file = len({part[0].document for part in sent.parts}) > 1
    written = [(part, _tidied(reply)) for part, reply in zip(sent.parts, replies, strict=True)]
    paragraphs = [f"{label_of(part, with_file)}: {text}" for part, text in written if text]
    reasons = [reply.finish_reason for reply in replies]
    early = [reason for reason in reasons if reason != "stop"]
    latest = max(replies, key=lambda reply: (reply.total_seconds, bool(reply.base)))
    return replace(
        latest,
        text="\n\n".join(paragraphs),
        finish_reason=None if None in reasons else next(iter(early), "stop"),
        prompt_tokens=sum(reply.prompt_tokens for reply in replies),
        cached_tokens=sum(reply.cached_tokens for reply in replies),
        completion_tokens=sum(reply.completion_tokens for reply in replies),
        first_token_seconds=replies[0].first_token_seconds,
        notices=tuple(dict.fromkeys(notice for reply in replies for notice in reply.notices)),
        confidence=None,
    )


def _tidied(reply: Reply) -> str:
    """One that was cut off ends with its last whole sentence, or line, or word."""
    if reply.finish_reason in ("length", "deadline"):
        for pattern in _WHOLE_PARTS:
            if whole := pattern.match(reply.text):
                return whole[0].strip()
    return reply.text.strip()
