"""Turns a reply's tokens into text as they come, up to the first stop string."""

from collections.abc import Sequence
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from tokenizers import Tokenizer, decoders, models

from engine.core.reasoning import END_THINK, THINK

KEPT = (THINK, END_THINK, "<tool_call>", "</tool_call>")  # control tokens that are read later


class TextStream:
    """Its pieces join to what decoding all the tokens at once would give."""

    def __init__(
        self, tokenizer: Any, stop_strings: tuple[str, ...] = (), after: Sequence[int] = ()
    ) -> None:
        """The text is decoded as if it followed the tokens `after`."""
        self._tokenizer, self._stops = _native(tokenizer), stop_strings
        added = tokenizer.added_tokens_decoder.items()
        self._hidden = {token for token, one in added if one.special and one.content not in KEPT}
        self._stream = decoders.DecodeStream(list(after))
        self._pending: list[int] = []  # the stream holds these back, as they end inside a character
        self._held = ""  # may be the start of a stop string
        self.stopped = False

    def add(self, token: int) -> str:
        if token in self._hidden:
            return ""
        self._pending.append(token)
        try:
            piece = self._stream.step(self._tokenizer, token)
        except Exception:  # its plain `Exception` for a stray byte after a character spelt in bytes
            piece, self._stream = self._decode_pending(), decoders.DecodeStream([token])
        if not piece:
            return ""
        self._pending.clear()
        return self._release(piece, final=False)

    def finish(self) -> str:
        return "" if self.stopped else self._release(self._decode_pending(), final=True)

    def _decode_pending(self) -> str:
        return str(self._tokenizer.decode(self._pending, skip_special_tokens=False))

    def _release(self, piece: str, final: bool) -> str:
        text, stops = self._held + piece, self._stops
        if found := [at for stop in stops if (at := text.find(stop)) >= 0]:
            self.stopped = True
            return text[: min(found)]
        starts = (at for at in range(len(text)) if any(s.startswith(text[at:]) for s in stops))
        cut = len(text) if final else next(starts, len(text))
        self._held = text[cut:]
        return text[:cut]


@lru_cache(maxsize=16)
def _native(tokenizer: Any) -> Any:
    """`DecodeStream` takes only its own library's tokenizers, so one in Python is wrapped."""
    if tokenizer.is_fast:
        return tokenizer.backend_tokenizer
    joiner = SimpleNamespace(decode_chain=lambda parts: [tokenizer.convert_tokens_to_string(parts)])
    wrapper = Tokenizer(models.WordLevel(tokenizer.get_vocab()))
    wrapper.decoder = decoders.Decoder.custom(joiner)
    return wrapper
