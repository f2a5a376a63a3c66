"""The income statement, balance sheet and cash flow of some filings, as a workbook."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from engine.core.errors import RequestError
from finswap.documents.document import Document
from finswap.documents.formulas.book import Book
from finswap.workbooks.filers import Filer, filers_of
from finswap.workbooks.merging import Merged
from finswap.workbooks.printed import TITLES, Printed, printed_in
from finswap.workbooks.ratios import RatioSheet
from finswap.workbooks.record import Note, Record
from finswap.workbooks.scales import Scales
from finswap.workbooks.spreadsheet import Sheet, Spreadsheet
from finswap.workbooks.statement_sheet import MISSED, RESTATED, StatementSheet

MAX_FIGURES, MAX_PERIODS = 30_000, 400  # in the statements of all the files
_PREFIX_CHARACTERS = 12  # of a company's name, before the name of each of its sheets


class Statements:
    def __init__(self, documents: Sequence[Document], faults: Sequence[str] = ()) -> None:
        """`faults` are about the files that could not be read, and become notices."""
        found = {document: printed_in(document) for document in documents}
        self.notices = [*faults, *filter(None, map(_what_is_missing, found, found.values()))]
        found = {document: printed for document, printed in found.items() if printed}
        if not found:
            raise RequestError(" ".join(self.notices))
        _check_size([printed for statements in found.values() for printed in statements])
        filers = filers_of(found)
        self.companies = [filer.name for filer in filers]
        self.notices += _whose(filers)
        self._book = Spreadsheet()
        self._record = Record([Note("Files", notice) for notice in self.notices])
        prefixes = _prefixes(filers)
        for filer, prefix in zip(filers, prefixes, strict=True):
            self._add_company(filer, prefix, found)
        self._record.add_sheets(self._book)
        self.notices += self._counts()
        self._folder = tempfile.TemporaryDirectory(prefix="finswap-")

    @property
    def name(self) -> str:
        """For its file."""
        words = re.findall(r"[^\W_]+", self.companies[0])[:4] if len(self.companies) == 1 else []
        return "-".join([*(word[:20].lower() for word in words), "statements.xlsx"])

    def save(self, path: Path | None = None) -> Path:
        """With no path, the file lasts as long as this object."""
        return self._book.save(path or Path(self._folder.name, self.name))

    def _add_company(
        self, filer: Filer, prefix: str, found: Mapping[Document, Sequence[Printed]]
    ) -> None:
        def add_sheet(title: str, widths: Sequence[float]) -> Sheet:
            return self._book.add_sheet(prefix + title, widths)

        scales, books = Scales(filer.documents), [*map(Book, filer.documents)]
        statements = {kind: Merged(kind) for kind in TITLES}
        for book in books:
            for printed in found[book.document]:
                statements[printed.kind].add(printed, book)
                self._note_left_out(printed)
        for kind, merged in statements.items():
            sheet = StatementSheet(merged, scales, self._record)
            sheet.write(add_sheet(TITLES[kind], sheet.widths), filer.name)
        periods = [period for merged in statements.values() for period in merged.columns]
        RatioSheet(filer.name, books, scales, self._record, add_sheet).write(periods)

    def _note_left_out(self, printed: Printed) -> None:
        if printed.left_out:
            names = ", ".join(f"“{name}”" for name in printed.left_out)
            where = f"The {TITLES[printed.kind].lower()} in {printed.document.name}"
            text = f"{where} has further columns for the same periods: {names}."
            self._record.notes.append(Note("Columns left out", text))

    def _counts(self) -> list[str]:
        kinds = [note.kind for note in self._record.notes]
        counts = {
            "Totals that do not add up": kinds.count(MISSED),
            "Figures that a later filing restated": kinds.count(RESTATED),
        }
        return [f"{what}: {count}. See the Notes sheet." for what, count in counts.items() if count]


def _what_is_missing(document: Document, statements: Sequence[Printed]) -> str | None:
    kinds = {printed.kind for printed in statements}
    names = {"income": "income statement", "balance": "balance sheet"}
    missing = [names.get(kind, "cash flow statement") for kind in TITLES if kind not in kinds]
    if not missing:
        return None
    listed = " or ".join(filter(None, (", ".join(missing[:-1]), missing[-1])))
    return f"No {listed} was found in '{document.name}'."


def _check_size(statements: Sequence[Printed]) -> None:
    figures = sum(len(line.facts) for printed in statements for line in printed.lines)
    periods = len({period for printed in statements for period in printed.periods})
    for count, limit, what in (
        (figures, MAX_FIGURES, "figures"),
        (periods, MAX_PERIODS, "periods"),
    ):
        if count > limit:
            raise RequestError(
                f"The statements have {count:,} {what}, over the limit of {limit:,}."
            )


def _whose(filers: Sequence[Filer]) -> list[str]:
    notices = []
    for filer in filers:
        unnamed = ", ".join(f"'{d.name}'" for d in filer.documents if not d.filing.company)
        if unnamed and len(filer.documents) > 1:
            merged = f"{len(filer.documents)} files were merged as one company's ({filer.name})"
            notices.append(f"{merged}, though none is named in {unnamed}.")
    if len(filers) > 1:
        names = "; ".join(filer.name for filer in filers)
        notices.append(f"The files are of {len(filers)} companies, with sheets for each: {names}")
    return notices


def _prefixes(filers: Sequence[Filer]) -> list[str]:
    """Nothing for one company. Otherwise its ticker or its first word, or if need be a number."""
    names = []
    for filer in filers:
        tickers = [ticker for document in filer.documents for ticker in document.filing.tickers]
        words = re.findall(r"[^\W_]+", re.sub(r"(?i)^the ", "", filer.name))
        names.append(next(iter(tickers + words), "")[:_PREFIX_CHARACTERS])
    if len({name.lower() for name in names}) < len(names):
        names = [f"{name}{n}" for n, name in enumerate(names, 1)]
    return [f"{name} " for name in names] if len(filers) > 1 else [""]
