"""A small annual report in prose, a tiny real cross-encoder, and a way to ask."""

import random
import re
from collections import deque

import pytest
import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertForSequenceClassification

from finswap.documents.answer import ask
from finswap.documents.read.reading import read_document
from finswap.documents.search import Index
from tests import papers

PAGES = [
    """Tern Media Inc.
    Table of Contents
    Item 1. Business 2
    Item 1A. Risk Factors 3
    Item 7. Management's Discussion and Analysis 5""",
    """Item 1. Business
    Tern sells magazines in Norway, where a supplier of ink prints them too.
    Executive Officers
    Jane Doe is our Chief Executive Officer. She joined us from a bank.""",
    """Item 1A. Risk Factors
    A strike at our only supplier of paper would stop the presses.
    {filler}""",
    """Weather
    Storms can close the harbour for weeks at a time, and nothing can be shipped meanwhile.
    {filler}""",
    """Item 7. Management's Discussion and Analysis
    We paid each supplier on time. See Item 1A. Risk Factors for more about them.
    {filler}""",
    """Note 1. Debt
    The loan is owed to a supplier and falls due in 2031.
    Note 2. Leases
    We rent one floor in Bergen.""",
]


def filler(count, seed=0):
    chance = random.Random(seed)
    sentences = (" ".join(chance.choices(papers.WORDS, k=25)) for _ in range(count))
    return "\n".join(f"Our {sentence}." for sentence in sentences)


@pytest.fixture(scope="session")
def annual():
    pages = (
        re.sub(r"\n +", "\n", page).format(filler=filler(6, n)) for n, page in enumerate(PAGES)
    )
    return read_document("tern.txt", "\f".join(pages).encode())


@pytest.fixture
def index(annual):
    return Index([annual])


@pytest.fixture
def index_of():
    """Each text is a file, and `{filler}` in it stands for some pages of other words."""

    def build(**texts):
        filled = {name: text.replace("{filler}", filler(20)) for name, text in texts.items()}
        return Index([read_document(f"{name}.txt", text.encode()) for name, text in filled.items()])

    return build


@pytest.fixture
def answer_to(rig):
    rig.service.start(lambda entry: None)

    def answer(index, question, model=None, tokens=2, **limits):
        steps = ask(rig.service, index, question, model, {"max_new_tokens": tokens}, **limits)
        return deque(steps, maxlen=1)[0]

    return answer


@pytest.fixture(scope="session")
def cross_encoder(tmp_path_factory):
    """It is trained to give about 8 to a passage with "because" in it, and -8 to any other."""
    folder = tmp_path_factory.mktemp("cross-encoder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "because", "sales"]
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.Whitespace(),
    )
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(words), num_hidden_layers=1, num_labels=1, **sizes)
    model = BertForSequenceClassification(config).eval()
    embeddings = model.bert.embeddings
    for unused in (embeddings.position_embeddings, embeddings.token_type_embeddings):
        unused.weight.requires_grad_(False).zero_()
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for step in range(150):
        rows = torch.tensor([1, 1, 3, 5])[torch.randint(4, (16, 8 + step % 5 * 30))]
        rows[:, 0], rows[:8, 1] = 2, 4
        wanted = torch.tensor([8.0] * 8 + [-8.0] * 8)
        (model(rows).logits[:, 0] - wanted).square().mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder)
    return folder
