"""From tokens to a reply's text: incremental decoding, stop strings and reasoning."""

from typing import Any

THINK, END_THINK = "<think>", "</think>"
KEPT = (THINK, END_THINK, "<tool_call>", "</tool_call>")  # control tokens that are read later


class TextStream:
    """Turns tokens into pieces that join to the one-shot decode, up to the first stop string."""

    def __init__(self, tokenizer: Any, stop_strings: tuple[str, ...] = ()) -> None:
        self._tokenizer, self._stops = tokenizer, stop_strings
        self._hidden = {
            token
            for token, added in tokenizer.added_tokens_decoder.items()
            if added.special and added.content not in KEPT
        }
        self._context: list[int] = []  # already sent, but decides the next piece's leading space
        self._pending: list[int] = []  # may end inside a character
        self._held = ""  # may be the start of a stop string
        self.stopped = False

    def add(self, token: int) -> str:
        if token not in self._hidden:
            self._pending.append(token)
        piece = self._decode_pending()
        if not piece or piece.endswith("\ufffd"):
            return ""
        self._context, self._pending = self._pending, []
        return self._release(piece, final=False)

    def finish(self) -> str:
        return "" if self.stopped else self._release(self._decode_pending(), final=True)

    def _decode_pending(self) -> str:
        before, after = (
            self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
            for tokens in (self._context, self._context + self._pending)
        )
        return str(after[len(before) :])

    def _release(self, piece: str, final: bool) -> str:
        text = self._held + piece
        if found := [at for stop in self._stops if (at := text.find(stop)) >= 0]:
            self.stopped = True
            return text[: min(found)]
        starts = (
            at for at in range(len(text)) if any(s.startswith(text[at:]) for s in self._stops)
        )
        cut = len(text) if final else next(starts, len(text))
        self._held = text[cut:]
        return text[:cut]


def split_reasoning(written: str, opened: bool = False) -> tuple[str | None, str]:
    """The reasoning, if any, and the answer. `opened` says that the prompt ended in `<think>`."""
    thought, closed, answer = written.partition(END_THINK)
    if not (closed or opened or thought.lstrip().startswith(THINK)):
        return None, written
    return thought.strip().removeprefix(THINK).strip() or None, answer.lstrip()
