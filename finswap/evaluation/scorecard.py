"""Scores an adapter and its bare base on a labelled table, through the app's own request path."""

from collections.abc import Callable
from typing import Any

from engine.catalog import Entry
from engine.core.errors import RequestError
from engine.service import Service
from engine.service.batch import batch
from finswap.evaluation.metrics import label_scores, text_scores
from finswap.tables import Table
from finswap.tables.columns import listed, plain_name

ANSWER_NAMES = ("answer", "label", "target", "sentiment", "intent", "expected")
Rows = list[tuple[str, str]]  # each input, with its right answer
Advance = Callable[[], object]  # is told of each finished row


def guesses(table: Table, column: str | None, answer_column: str | None) -> list[str]:
    """What `labelled_rows` chooses where the caller has not, in plain sentences."""
    notices = table.input_notices(table.find(column), bool(column))
    if not answer_column:
        name = table.column_names[table.find(None, ANSWER_NAMES)]
        notices.append(f"The column {listed([name])} was taken as the answer.")
    return notices


def labelled_rows(
    table: Table, entry: Entry, column: str | None, answer_column: str | None
) -> Rows:
    inputs = table.inputs(column)
    answers = table.cells(table.find(answer_column, ANSWER_NAMES))
    labels = {plain_name(label): label for label in entry.prompt.labels}
    rows = []
    for n, answer in answers.items():
        if not answer.strip() or (labels and plain_name(answer) not in labels):
            wrong = f"'{answer:.60}', which is not a label of {entry.id}" if answer else "no answer"
            raise RequestError(f"Row {n + 1} of '{table.name}' has {wrong}.")
        rows.append((inputs[n], labels.get(plain_name(answer), answer)))
    return rows


def score(
    service: Service, entry: Entry, rows: Rows, bare: bool, advance: Advance = lambda: None
) -> dict[str, Any]:
    """Greedy. A row that cannot be run counts as wrong."""
    prompt, options = entry.prompt, dict[str, object](temperature=0, max_new_tokens=128)
    told = f"{prompt.system or ''} {prompt.template}"
    if (bare or not entry.adapter) and not all(label in told for label in prompt.labels):
        order = f"Answer with one of these labels: {', '.join(prompt.labels)}."
        options["system"] = f"{prompt.system or ''}\n{order}".strip()
    replies = {}
    for number, reply in batch(service, [text for text, _ in rows], entry.id, options, bare):
        if number is not None:
            replies[number] = reply
            advance()
    said = [replies[number].text for number in range(len(rows))]
    ran = [reply for reply in replies.values() if not reply.error]
    scores = (label_scores if prompt.labels else text_scores)([truth for _, truth in rows], said)
    receipt = {key: getattr(ran[0], key) for key in ("precision", "revisions")} if ran else {}
    return {"rows": len(rows), "rows_not_run": len(rows) - len(ran), **receipt, **scores}
