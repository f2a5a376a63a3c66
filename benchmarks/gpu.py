"""Reading and decoding in NF4 on CUDA, with random weights in the shape of Llama 3.1 8B."""

import torch
import yaml

from benchmarks.models import Ours, Stock, medians, prose, report, save_adapter, seconds
from engine.platform.machine import DTYPES, Machine
from tests import tiny

SHAPE = {
    "vocab_size": 128256,
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "initializer_range": 0.02,
}
TOKENS, PROMPT_TOKENS = 128, 3000


def gpu(folder, rounds, layers, shape=SHAPE):
    device = "cuda" if torch.cuda.is_available() else "cpu"
    dtype, base, adapter = DTYPES[Machine.detect().dtype], folder / "random", folder / "random-r16"
    with torch.device(device):
        model = tiny.make_model(num_hidden_layers=layers, **shape).to(dtype)
    model.lm_head.weight.data[0] = 0  # so that the end token is never the likeliest
    model.save_pretrained(base)
    tiny.make_tokenizer().save_pretrained(base)
    save_adapter(model, adapter)
    del model
    stock = Stock(base, adapter, dtype, nf4=True, device=device)
    # Converted here, in seconds on a GPU; staging would take minutes on the CPU.
    Stock.bare(base, dtype, nf4=True, device=device).save_pretrained(nf4 := folder / "random-nf4")
    tiny.make_tokenizer().save_pretrained(nf4)
    keys = {"repo": str(nf4), "adapters": {"r16": {"repo": str(adapter)}}}
    (catalog := folder / "random.yaml").write_text(yaml.safe_dump({"bases": {"b": keys}}))
    settings = {"precision": "nf4", "speculation": False, "cache": folder / "cache"}
    settings["prefix_cache_bytes"] = 0
    eager, graph = Ours(catalog, **settings), Ours(catalog, cuda_graphs=True, **settings)
    stock.ask("Hi", 2)
    rate = medians(
        rounds,
        stock=lambda _: (
            TOKENS / (seconds(stock.ask, "Hi", TOKENS + 1) - seconds(stock.ask, "Hi", 1))
        ),
        eager=lambda _: eager.decode_rate("Hi", TOKENS + 1),
        graph=lambda _: graph.decode_rate("Hi", TOKENS + 1),
    )
    notices = " ".join(graph.ask("Hi", 2).notices)
    for name in ("eager", "graph"):
        report(
            f"Decode on {device}, {name} {notices}",
            rate[name],
            rate["stock"],
            "tokens/s",
            "stock NF4",
        )
    prompt = prose()[:PROMPT_TOKENS]  # this tokenizer has a token for each byte
    took = medians(
        rounds,
        stock=lambda _: seconds(stock.ask, prompt, 1),
        eager=lambda _: seconds(eager.ask, prompt, 1),
    )
    measure = f"First token of a {PROMPT_TOKENS:,}-token prompt on {device}"
    report(measure, took["eager"], took["stock"], "s", "stock NF4")
