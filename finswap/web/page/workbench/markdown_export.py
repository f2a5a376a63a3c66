"""The thread as Markdown, in which text from a visitor, a filing or a model stays text."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC

from finswap.documents.check.figures import readable
from finswap.web.page.workbench.figure_view import notices_of, receipt_line, refusal_title
from finswap.web.page.workbench.passage_view import CLOSEST
from finswap.web.page.workbench.record import Entry, Figure, Said
from finswap.web.page.workbench.thread import FICTION, ending_of, scope_of

_MARKUP = re.compile(
    r"""(?mx) [\\`*\[\]<>|~] | &(?=\#?\w+;) | (?<![^\W_])_ | _(?![^\W_])
    | ^[-+=\#] | \#$"""
)
_NUMBERING = re.compile(r"(?m)^(\d+)([.)])(?= |$)")
_BLANK_LINES = re.compile(r"\n\s*\n")
_CUT_SHORT = {"length": "It reached its length limit.", "deadline": "It ran out of time."}


def as_markdown(entries: Sequence[Entry], notes: Sequence[str] = ()) -> str:
    blocks = [block for entry in entries for block in _entry(entry)]
    return "\n\n".join(["# FinSwap answers", *map(_note, notes), *blocks]) + "\n"


def cautions_of(said: Said) -> list[str]:
    """All that the page says against taking an answer as it stands."""
    lost = [quote.text for quote in said.quotes if not quote.cite]
    lost += [figure.text for figure in said.checked if figure.status == "unsupported"]
    cut = _CUT_SHORT.get(said.reply.finish_reason or "")
    missing = (f"Not in the passages: “{text}”" for text in lost)
    return [*notices_of(said), *missing, *filter(None, [cut])]


def _entry(entry: Entry) -> Iterator[str]:
    yield f"## {_line(entry.heading)}"
    files = ", ".join(file.name for file in entry.files)
    about = f"{entry.asked_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC", files, scope_of(entry)
    yield _line(" · ".join(filter(None, about)))
    if entry.is_fiction:
        yield _note(FICTION)
    for number, said in enumerate(entry.answers):
        if number:
            yield "### The bare base"
        yield from _answer(said)
        yield from map(_note, cautions_of(said))
        revisions = [f"{part} {one}" for part, one in said.reply.revisions.items() if one]
        yield f"Receipt: {_line(' · '.join([receipt_line(said), *revisions]))}"
    if ending := ending_of(entry):
        yield _note(ending)


def _answer(said: Said) -> Iterator[str]:
    if said.finding:
        yield _text(said.finding.text)
    if said.declined:
        yield f"**{refusal_title(said)}.** {_line(said.reply.text)}"
    elif said.is_generated and said.reply.text.strip():
        yield from map(_text, _BLANK_LINES.split(said.reply.text.strip()))
    for figure in said.figures:
        yield from _figure(figure)
    sources = [f"Found in {q.cite.where}: “{q.text}”" for q in said.quotes if q.cite]
    if said.sentence and said.sentence.cite:
        sources.append(f"{CLOSEST}, {said.sentence.cite.where}: “{said.sentence.text}”")
    for one in said.calculations if said.is_generated else ():
        value = one.problem if one.value is None else readable(one.value)
        sources.append(f"Computed: {one.expression} = {value}")
    if said.passages and not said.figures:
        places = "; ".join(dict.fromkeys(passage.cite.where for passage in said.passages))
        sources.append(f"{'Nearest' if said.declined else 'Passages used'}: {places}")
    if sources:
        yield "\n".join(f"- {_line(source)}" for source in sources)


def _figure(figure: Figure) -> Iterator[str]:
    subject = f"{figure.subject} ({figure.aside})" if figure.aside else figure.subject
    yield f"**{_line(figure.text)}**: {_line(f'{subject}, {figure.when}, {figure.company}')}"
    formula = " ".join(figure.formula.replace("`", "'").split())
    yield f"`{formula}` = {_line(figure.working)}"
    rows = [("Row", "Figure", "Period", "Source")]
    rows += [(fact.label, fact.text, fact.period, fact.cite.where) for fact in figure.facts]
    head, *lines = (f"| {' | '.join(map(_line, row))} |" for row in rows)
    yield "\n".join([head, "|---|--:|---|---|", *lines])


def _note(text: str) -> str:
    return f"> {_line(text)}"


def _line(text: str) -> str:
    return _text(" ".join(text.split()))


def _text(text: str) -> str:
    lines = "\n".join(line.strip() for line in text.splitlines() if line.strip())
    return _NUMBERING.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", lines)).replace("\n", "  \n")
