"""A list of questions, one a line, as people type it or as an editor or a spreadsheet saves it."""

import csv
import re
from contextlib import suppress
from pathlib import Path

from engine.core.encoding import WORLD, decode_text
from engine.core.errors import RequestError
from engine.core.inputs import checked_text
from finswap.tables import read_table

MAX_QUESTIONS, MAX_BYTES = 100, 500_000
MAX_QUESTION_CHARACTERS = 2000  # as in `answer.py`, whose import would bring torch
_MARKER = re.compile(r"^(?:[-*•–] |\(?\d{1,3}[.)] )")  # of an item in a list
_HEADING = re.compile(r"(?i)#* ?(?:questions?|quer(?:y|ies)):?|sep=.?")
_COMMENT = re.compile(r"#+ (?!of )|```")  # but `# of stores` is a question
_NOT_TEXT = re.compile(rb"(?i)\s*(?:%PDF-|PK\x03\x04|\xd0\xcf\x11\xe0|\{\\rtf|<[!?h])")
_EMPTY_CELLS = " ,;|"  # what a spreadsheet leaves at the ends of a line


def read_questions(path: Path) -> list[str]:
    advice = "The questions come first, in a plain text file with one on each line."
    if path.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        if column := _question_column(path):
            return parse_questions(column)
        advice += " A table needs a column that is headed Question."
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if _NOT_TEXT.match(data.removeprefix(b"\xef\xbb\xbf")):
            raise UnicodeError("another format")
        if len(data) > MAX_BYTES:
            raise RequestError(f"'{path.name}' is over the limit of 500 kB. {advice}")
        text = decode_text(data, WORLD)
        if "\0" in text:
            raise UnicodeError("binary data")
    except OSError as error:
        raise RequestError(f"'{path}' cannot be read: {error.strerror}. {advice}") from None
    except UnicodeError:
        raise RequestError(f"'{path.name}' is not plain text. {advice}") from None
    return parse_questions(text)


def parse_questions(text: object) -> list[str]:
    """Blank lines, comments that start with `#`, a heading and list markers are passed over."""
    if isinstance(text, list):
        text = "\n".join(" ".join(checked_text(one, "A question").split()) for one in text)
    questions: list[str] = []
    for number, line in enumerate(checked_text(text or "", "The questions").splitlines(), 1):
        if len(line) > MAX_QUESTION_CHARACTERS:
            limit = f"{MAX_QUESTION_CHARACTERS:,} characters"
            raise RequestError(f"The question on line {number} is over {limit}.")
        question = _bare(line)
        is_heading = not questions and _HEADING.fullmatch(question)
        if re.search(r"\w", question) and not (is_heading or _COMMENT.match(question)):
            questions.append(question)
    if not questions:
        raise RequestError("There is no question. Put one on each line.")
    if len(questions) > MAX_QUESTIONS:
        count = f"{len(questions):,} questions"
        raise RequestError(f"That is {count}, over the limit of {MAX_QUESTIONS}.")
    return questions


def _question_column(path: Path) -> list[str]:
    """Empty if the table has none, and may then be a bare list."""
    for heading in ("Question", "Questions"):
        with suppress(RequestError):
            return [*filter(None, read_table(path, heading).inputs(heading).values())]
    return []


def _bare(line: str) -> str:
    line = " ".join(re.sub("[\ufeff\u200b\x1a]", "", line).split()).strip(_EMPTY_CELLS)
    if re.fullmatch(r'"(?:[^"]|"")*"', line):  # as a CSV file holds a question with a comma
        (line,) = next(csv.reader([line]))
    return _MARKER.sub("", line.strip())
