"""The checks and the passages of an `Answer` as HTML. The tab draws them from its own record."""

from collections.abc import Sequence

from finswap.documents.answer import Answer
from finswap.web.page.workbench import passage_view
from finswap.web.page.workbench.recording import by_name_alone, said_of


def checks_html(answer: Answer) -> str:
    return passage_view.checks_html(said_of(answer, None, by_name_alone))


def passages_html(answers: Sequence[Answer]) -> str:
    return passage_view.passages_html([said_of(one, None, by_name_alone) for one in answers])
