"""What a model is sent with a question on documents. The analyst adapter is trained on this."""

import json
from collections.abc import Iterable

DECLINE = "The document does not say."
SYSTEM = (
    "Answer from the context alone. Put the sentences that you rely on in quotation marks. "
    "Write any calculation as an expression. "
    f"If the context does not hold the answer, reply: {DECLINE}"
)
QUOTE_FIRST = r'start: /"(.|\n)+/'  # a grammar, which leaves no way to begin with a refusal
SUMMARY_SYSTEM = (
    "Provide a concise, objective summary of the input text in up to three sentences. "
    "Use only facts and figures that the text states."
)


def quoting_grammar(sentences: Iterable[str], may_refuse: bool) -> str:
    """Holds a reply to one of the sentences, word for word, and then its answer."""
    quotes = (f'"{" ".join(sentence.split())}"\n' for sentence in sentences)
    choice = " | ".join(json.dumps(quote, ensure_ascii=False) for quote in quotes)
    refusal = f'"{DECLINE}" | ' if may_refuse else ""
    return f'start: {refusal}({choice}) ("Answer:" | "Calculation:") / .+/'


def under_name(file: str, text: str) -> str:
    """With several files, the model has to know whose passages it is reading."""
    return f"File: {' '.join(file.split())}\n{text}"


def summary_turn(passages: Iterable[str]) -> str:
    """Without the order at its end, the analyst only quotes."""
    return "\n\n".join([*passages, "Summarize the text above in two or three sentences."])


def user_turn(passages: Iterable[str], question: str) -> str:
    context = "\n\n".join(passages)
    return f"Context:\n{context}\n\nQuestion: {question}"
