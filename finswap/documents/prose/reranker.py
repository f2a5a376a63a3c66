"""A cross-encoder, which reads a question and a passage together and scores how well they fit.

It runs on the CPU in the main process, so it takes no lease. Search does without it while it is
being fetched, or if it cannot be.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent import futures
from functools import partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from tokenizers import Encoding, Tokenizer

from engine.catalog.sources import Source
from engine.core.errors import ModelError, brief
from engine.platform import compute_thread
from engine.staging.attempt import Attempt

# isort: split
from transformers import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING, AutoConfig  # after `preload`

BUDGET_TOKENS = 2400  # for one question: what two cores with only AVX2 read in under a second
PAIR_TOKENS, QUESTION_CHARACTERS = 192, 300
BATCH_PAIRS = 3  # of like length. A reply that is being written gets its turn between batches
DOWNLOAD_WAIT_SECONDS = 10.0  # from the start of the first download, and not for each question
HUB_SECONDS, RETRY_SECONDS = 4.0, 600.0
LOADING = "Loading"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
FILES = ["config.json", TOKENIZER, WEIGHTS]
log = logging.getLogger(__name__)


class Reranker:
    def __init__(self, folder: Path) -> None:
        """Not by `from_pretrained`, whose patches to torch another load or a fork would inherit."""
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        model_class: Any = MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING[type(config)]
        self._model = model_class(config).float().eval()
        loaded = self._model.load_state_dict(load_file(folder / WEIGHTS), strict=False)
        if loaded.missing_keys or config.num_labels != 1:
            raise ValueError("it is not a cross-encoder with one output")
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.enable_truncation(PAIR_TOKENS)
        self._tokenizer.no_padding()

    def scores(self, question: str, texts: Sequence[str], budget: int | None = None) -> list[float]:
        """Logits for the first of the texts: as many as `budget` tokens allow, and at least one."""
        left = BUDGET_TOKENS if budget is None else budget
        pairs: list[Encoding] = []
        for text in texts:
            pair = self._tokenizer.encode(question[-QUESTION_CHARACTERS:], text)
            left -= len(pair)
            if pairs and left < 0:
                break
            pairs.append(pair)
        by_length = sorted(range(len(pairs)), key=lambda number: len(pairs[number]))
        logits: dict[int, float] = {}
        for start in range(0, len(pairs), BATCH_PAIRS):
            numbers = by_length[start : start + BATCH_PAIRS]
            batch = compute_thread.call(partial(self._logits, [pairs[n] for n in numbers]))
            logits.update(zip(numbers, batch, strict=True))
        return [logits[number] for number in range(len(pairs))]

    def _logits(self, pairs: list[Encoding]) -> list[float]:
        longest = max(map(len, pairs))
        for pair in pairs:
            pair.pad(longest, pad_id=self._model.config.pad_token_id or 0)
        with torch.inference_mode():
            logits = self._model(
                input_ids=torch.tensor([pair.ids for pair in pairs]),
                attention_mask=torch.tensor([pair.attention_mask for pair in pairs]),
                token_type_ids=torch.tensor([pair.type_ids for pair in pairs]),
            ).logits
        return [float(logit) for logit in logits[:, 0]]


_LOCK = threading.Lock()
_ATTEMPTS: dict[Source, tuple[Attempt[Reranker], float]] = {}  # and until when to wait for each


def prepare(source: Source) -> tuple[Attempt[Reranker], float]:
    """Starts to fetch and load it, and returns at once. Nobody waits for a second try."""
    with _LOCK:
        now = time.monotonic()
        if source not in _ATTEMPTS:
            _ATTEMPTS[source] = Attempt(partial(_load, source)), now + DOWNLOAD_WAIT_SECONDS
        attempt = _ATTEMPTS[source][0]
        if attempt.future.done() and not attempt.result and now > attempt.ended_at + RETRY_SECONDS:
            _ATTEMPTS[source] = Attempt(partial(_load, source)), now
        return _ATTEMPTS[source]


def reranker_of(source: Source) -> Reranker | None:
    """None if it cannot be had now. Files that are on disk are always waited for."""
    attempt, deadline = prepare(source)
    futures.wait([attempt.future], max(0.0, deadline - time.monotonic()))
    if attempt.progress == LOADING:
        futures.wait([attempt.future])
    return attempt.result


def _load(source: Source, report: Callable[[str], None]) -> Reranker:
    try:
        folder = source.folder or _fetched(source.repo)
        report(LOADING)
        if not folder.is_dir():
            raise FileNotFoundError("the folder is missing")
        reranker = Reranker(folder)
        reranker.scores("Does it run?", ["It does."])
        return reranker
    except Exception as error:  # the Hub's client and transformers raise many kinds
        problem = f"The reranker '{source.repo}' cannot be used ({brief(error)})."
        log.warning("%s Search goes by keywords alone.", problem)
        raise ModelError(problem) from None


def _fetched(repo: str) -> Path:
    """A whole copy in the Hub's cache serves without a word to the Hub."""
    files = [try_to_load_from_cache(repo, name) for name in FILES]
    if not all(isinstance(file, str) for file in files):
        HfApi().model_info(repo, timeout=HUB_SECONDS)  # it fails at once; a download would retry
        files = [hf_hub_download(repo, name) for name in FILES]
    return Path(str(files[-1])).parent
