"""Prompt lookup: guesses that the text goes on as it did the last time that it got here."""

from collections.abc import Iterator, Sequence
from os.path import commonprefix

import torch

from engine.worker.models.sequence import TokenSequence
from engine.worker.sampling import LONGEST_FORCED_RUN, Sampler

MATCH_TOKENS = 4
FIRST_DRAFT, LONGEST_DRAFT = 3, 15
FIRST_PAUSE, LONGEST_PAUSE = 4, 64  # steps


class Drafter:
    """Drafts grow while they are right. After each miss in a row, it pauses for twice as long."""

    def __init__(self) -> None:
        self._follows: dict[tuple[int, ...], int] = {}  # a run of tokens -> where it last ended
        self._indexed = MATCH_TOKENS
        self._length, self._pause, self._next_pause = FIRST_DRAFT, 0, FIRST_PAUSE

    def draft(self, text: Sequence[int], limit: int) -> Sequence[int]:
        for end in range(self._indexed, len(text)):
            self._follows[tuple(text[end - MATCH_TOKENS : end])] = end
        self._indexed = max(self._indexed, len(text))
        start = self._follows.get(tuple(text[-MATCH_TOKENS:]))
        self._pause -= 1
        if start is None or self._pause >= 0:
            return ()
        return text[start : start + min(self._length, limit)]

    def learn(self, drafted: int, accepted: int) -> None:
        longer = min(2 * self._length + 1, LONGEST_DRAFT)
        self._length = longer if accepted == drafted else FIRST_DRAFT
        if accepted > 1:  # checking a draft costs about two plain steps
            self._next_pause = FIRST_PAUSE
        else:
            self._pause = self._next_pause
            self._next_pause = min(2 * self._pause, LONGEST_PAUSE)


def sampled_tokens(
    sequence: TokenSequence,
    logits: torch.Tensor,
    sample: Sampler,
    limit: int,
    speculate: bool,
    skip_forced: bool = False,
) -> Iterator[tuple[int, torch.Tensor | None]]:
    """Up to `limit` tokens, each with its logits, starting from the `logits` after `sequence`.

    Each token is sampled from the model as it would be with no draft, and a draft only saves the
    pass when it names that very token. So a seed gives the same reply either way.

    With `skip_forced`, a token that the grammar forces comes with no logits. It is a draft that
    cannot be wrong, so it waits for the pass that the next real choice needs, if there is one.
    """
    text, drafter = list(sequence.tokens), Drafter()
    end = len(text) + limit
    start = len(text)  # where `draft` would go; `logits[n]` come after `n` tokens of it
    draft: Sequence[int] = ()
    while len(text) < end:
        may_skip = skip_forced and len(text) - start < LONGEST_FORCED_RUN
        if may_skip and (token := sample.forced()) is not None:
            text.append(token)
            yield token, None
            continue
        accepted = len(commonprefix([list(draft), text[start:]]))
        if unread := text[start + accepted :]:
            if draft:
                drafter.learn(len(draft), accepted)
                sequence.rewind(start + accepted)
            draft = drafter.draft(text, end - len(text) - 1) if speculate else ()
            logits = sequence.feed([*unread, *draft], keep=1 + len(draft))
            start = len(text)
        after = logits[len(text) - start]
        text.append(sample(after, text))
        yield text[-1], after
