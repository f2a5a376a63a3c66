"""The thread as a workbook: answers, with figures as numbers, and their sources and receipts."""

from collections.abc import Iterator, Sequence
from datetime import UTC

from finswap.web.page.workbench.figure_view import receipt_line, refusal_title
from finswap.web.page.workbench.markdown_export import cautions_of
from finswap.web.page.workbench.passage_view import CLOSEST
from finswap.web.page.workbench.record import Cite, Entry, Said
from finswap.web.page.workbench.thread import FICTION, ending_of, scope_of
from finswap.workbooks import spreadsheet
from finswap.workbooks.number_formats import figure
from finswap.workbooks.spreadsheet import Cell, Sheet, Spreadsheet

Row = list[spreadsheet.Entry]
# Each sheet's headings, and their widths.
ANSWERS = {"No.": 5, "Question": 40, "Answer": 36, "Measure": 24, "Period": 34, "Company": 24}
ANSWERS |= {"Formula": 34, "Working": 34, "Notes": 44}
SOURCES = {"No.": 5, "Kind": 14, "Row or text": 70, "Figure": 20, "Period": 34, "File": 28}
SOURCES |= {"Page": 6}
RECEIPTS = {"No.": 5, "Asked (UTC)": 17, "Files": 30, "Limited to": 20, "Receipt": 50, "Model": 22}
RECEIPTS |= {"Base revision": 24, "Adapter revision": 24, "Seed": 12, "Prompt tokens": 9}


def as_workbook(entries: Sequence[Entry], notes: Sequence[str] = ()) -> Spreadsheet:
    book = Spreadsheet()
    answers = _sheet(book, "Answers", ANSWERS)
    sources, receipts = _sheet(book, "Sources", SOURCES), _sheet(book, "Receipts", RECEIPTS)
    for number, entry in enumerate(entries, 1):
        question = _words(entry.heading)
        remarks = [FICTION if entry.is_fiction else "", ending_of(entry)]
        if not entry.answers:
            answers.add_row([number, question, *_filled([], remarks)])
        for side, said in enumerate(entry.answers):
            cautions = ["The bare base's answer." if side else "", *remarks, *cautions_of(said)]
            link = sources.place(sources.rows + 1, 1) if said.passages or said.figures else None
            for row in _answers(said):
                answers.add_row([Cell(number, link=link), question, *_filled(row, cautions)])
            for row in _sources(said):
                sources.add_row([number, *row])
            receipts.add_row([number, *_receipt(entry, said)])
    for note in notes:
        answers.add_row([None, _words(note)])
    return book


def _sheet(book: Spreadsheet, title: str, columns: dict[str, int]) -> Sheet:
    sheet = book.add_sheet(title, [*columns.values()])
    sheet.add_headings(columns)
    return sheet


def _words(text: str) -> Cell:
    return Cell(text, wrap=True)


def _filled(row: Row, notes: Sequence[str]) -> Row:
    """From `Answer` to `Notes`."""
    blanks: Row = [None] * (len(ANSWERS) - 3 - len(row))
    return [*row, *blanks, _words("\n".join(filter(None, notes)))]


def _answers(said: Said) -> Iterator[Row]:
    if said.declined:
        yield [_words(f"{refusal_title(said)}. {said.reply.text}")]
    elif said.finding or said.is_generated:
        yield [_words(said.finding.text if said.finding else said.reply.text)]
    for one in said.figures:
        subject = f"{one.subject} ({one.aside})" if one.aside else one.subject
        about = subject, one.when, one.company, one.formula, one.working
        yield [figure(one.value, one.unit), *map(_words, about)]


def _sources(said: Said) -> Iterator[Row]:
    for fact in (fact for one in said.figures for fact in one.facts):
        amount = figure(fact.value, fact.unit)
        yield ["Fact", _words(fact.label), amount, fact.period, *_place(fact.cite)]
    texts = [("Quote" if q.cite else "Quote not found", q.text, q.cite) for q in said.quotes]
    if said.sentence:
        texts.append((CLOSEST, said.sentence.text, said.sentence.cite))
    if not said.figures:
        kind = "Nearest" if said.declined else "Passage"
        texts += [(kind, passage.text, passage.cite) for passage in said.passages]
    for kind, text, cite in texts:
        yield [_words(kind), _words(text), None, None, *_place(cite)]


def _place(cite: Cite | None) -> Row:
    return [cite.file.name, cite.place.page] if cite else []


def _receipt(entry: Entry, said: Said) -> Row:
    reply, files = said.reply, ", ".join(file.name for file in entry.files)
    asked = f"{entry.asked_at.astimezone(UTC):%Y-%m-%d %H:%M}"
    row: Row = [asked, _words(files), scope_of(entry), _words(receipt_line(said)), reply.model]
    row += [reply.revisions.get("base"), reply.revisions.get("adapter")]
    return [*row, None if reply.seed is None else str(reply.seed), reply.prompt_tokens or None]
