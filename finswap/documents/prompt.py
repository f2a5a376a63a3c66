"""What a model is sent with a question on documents. The analyst adapter is trained on this."""

from collections.abc import Iterable

DECLINE = "The document does not say."
SYSTEM = (
    "Answer from the context alone. Put the sentences that you rely on in quotation marks. "
    "Write any calculation as an expression. "
    f"If the context does not hold the answer, reply: {DECLINE}"
)


def user_turn(passages: Iterable[str], question: str) -> str:
    context = "\n\n".join(passages)
    return f"Context:\n{context}\n\nQuestion: {question}"
