"""Scores for a list of answers beside the right ones. Every share is from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any


def interval(right: int, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays sensible near 0 and 1."""
    z2 = 1.96**2
    spread = math.sqrt(z2 * (right * (rows - right) / rows + z2 / 4))
    return (right + z2 / 2 - spread) / (rows + z2), (right + z2 / 2 + spread) / (rows + z2)


def label_scores(truth: Sequence[str], said: Sequence[str]) -> dict[str, Any]:
    pairs, true, given = Counter(zip(truth, said, strict=True)), Counter(truth), Counter(said)
    right = sum(pairs[label, label] for label in true)
    wrong = [{"truth": t, "said": s, "rows": n} for (t, s), n in pairs.most_common() if t != s]
    return {
        "accuracy": right / len(truth),
        "interval": interval(right, len(truth)),
        "macro_f1": fmean(2 * pairs[x, x] / (true[x] + given[x]) for x in true),
        "majority": max(true.values()) / len(truth),
        "confusions": wrong[:5],
    }


def _words(text: str) -> list[str]:
    """Lower case, without articles or punctuation; a number keeps its sign and its point."""
    ungrouped = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower())
    words = re.findall(r"(?<!\w)-?\d+(?:\.\d+)?(?!\w)|\w+", ungrouped)
    return [word for word in words if word not in ("a", "an", "the")]


def text_scores(truth: Sequence[str], said: Sequence[str]) -> dict[str, Any]:
    pairs = [(_words(t), _words(s)) for t, s in zip(truth, said, strict=True)]
    right, rows = sum(t == s for t, s in pairs), len(pairs)
    f1 = fmean(2 * (Counter(t) & Counter(s)).total() / len(t + s) if t + s else 1 for t, s in pairs)
    return {"exact_match": right / rows, "interval": interval(right, rows), "token_f1": f1}
