"""An `Answer` from tables as HTML. The tab draws it from its own record."""

from engine.catalog import Catalog
from finswap.documents.answer import Answer
from finswap.web.page.transcript import turn_of
from finswap.web.page.workbench import figure_view, passage_view
from finswap.web.page.workbench.figure_view import UNIT_NOTES
from finswap.web.page.workbench.recording import by_name_alone, said_of

__all__ = ["UNIT_NOTES", "figures_html", "rows_html"]


def figures_html(catalog: Catalog, answer: Answer) -> str:
    title = turn_of(catalog, answer.reply).title
    return figure_view.figures_html(said_of(answer, title, by_name_alone))


def rows_html(answer: Answer) -> str:
    return passage_view.rows_html(said_of(answer, None, by_name_alone))
