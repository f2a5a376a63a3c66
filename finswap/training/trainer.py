"""Train a catalog adapter on a JSON Lines file of `input` and `answer`, on a CPU.

Rows are rendered by the app's own prompt code, so the adapter learns exactly what it will be
sent. Run the same command again to resume from the last checkpoint. With other rows or settings,
it starts afresh.
"""

import argparse
import hashlib
import json
import random
import re
import time
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors.torch import load_file, save_file
from transformers import AutoModelForCausalLM, get_linear_schedule_with_warmup

from engine.catalog import read_catalog
from engine.core.inputs import Message, Options
from engine.platform.machine import Machine
from engine.platform.vocabulary import load_tokenizer
from engine.prompting.prompter import Prompter
from engine.service.library import Library

LINK = re.compile(r"\s*https?://\S+")
KEPT_LINKS = 0.15  # a link is 15 tokens of noise; a few stay, so that the adapter has met them
CHECKPOINT_STEPS = 20
HEAVIEST_TOKENS = 40  # a longer answer weighs no more than this, or it would drown the short ones


@dataclass(frozen=True)
class Example:
    prompt: list[int]
    answer: list[int]
    group: int | None = None


def packed_loss(model: Any, examples: list[Example]) -> torch.Tensor:
    """Mean loss per example, from one unpadded sequence that holds each shared prefix once."""
    slots: dict[tuple[int, int], int] = {}  # (the slot before, token) -> slot
    paths = []
    for example in examples:
        path = [-1]
        for token in (example.prompt + example.answer)[:-1]:
            path.append(slots.setdefault((path[-1], token), len(slots)))
        paths.append(torch.tensor(path[1:]))
    visible = torch.zeros(len(slots), len(slots), dtype=torch.bool)
    for own in paths:
        visible[own[:, None], own] = True
    visible.tril_()
    sizes = [len(example.answer) for example in examples]
    logits = model(
        input_ids=torch.tensor([[token for _, token in slots]]),
        position_ids=visible.sum(1)[None] - 1,
        attention_mask=visible[None, None],
        logits_to_keep=torch.cat([own[-size:] for own, size in zip(paths, sizes, strict=True)]),
        use_cache=False,
    ).logits[0]
    targets = torch.tensor([token for example in examples for token in example.answer])
    weights = torch.tensor([min(1, HEAVIEST_TOKENS / size) for size in sizes for _ in range(size)])
    losses = torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")
    return (losses * weights).sum() / len(examples)


def _fingerprint(model: Any, batches: list[list[Example]], rate: float) -> str:
    """Tells one run from another. The starting weights stand for the base and the LoRA's shape."""
    sums = [weight.detach().double().sum().item() for weight in model.parameters()]
    start = [f"{total:.6g}" for total in sums]  # the last digits vary with the processor
    return hashlib.sha256(repr((start, batches, rate)).encode()).hexdigest()


def fit(model: Any, examples: list[Example], args: argparse.Namespace) -> None:
    def step_of(item: tuple[int, Example]) -> int:
        return item[0] // args.batch if item[1].group is None else item[1].group

    batches = [[one for _, one in same] for _, same in groupby(enumerate(examples), step_of)]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=args.rate, weight_decay=0.0, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    done, run = 0, _fingerprint(model, batches, args.rate)
    saved = torch.load(args.checkpoint) if args.checkpoint.exists() else None
    if saved and saved.get("run") != run:
        kept = args.checkpoint.replace(args.checkpoint.with_suffix(".earlier.pt"))
        print(f"Starting afresh. A checkpoint of other rows or settings is now {kept}.", flush=True)
    elif saved:
        set_peft_model_state_dict(model, saved["weights"])
        optimizer.load_state_dict(saved["optimizer"])
        schedule.load_state_dict(saved["schedule"])
        done = saved["step"]
    losses, since = [], time.monotonic()
    for step, batch in enumerate(batches[done:], done + 1):
        with torch.autocast("cpu", enabled=model.dtype == torch.bfloat16):
            loss = packed_loss(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == len(batches):
            state = {"weights": get_peft_model_state_dict(model), "step": step, "run": run}
            state |= {"optimizer": optimizer.state_dict(), "schedule": schedule.state_dict()}
            partial = args.checkpoint.with_suffix(".partial")
            torch.save(state, partial)
            partial.replace(args.checkpoint)
            pace = (time.monotonic() - since) / len(losses)
            mean = sum(losses) / len(losses)
            print(f"step {step}/{len(batches)}  loss {mean:.3f}  {pace:.1f} s a step", flush=True)
            losses, since = [], time.monotonic()


def read_examples(args: argparse.Namespace, prompter: Prompter, end_token: int) -> list[Example]:
    lines = args.file.read_text(encoding="utf-8-sig").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()][: args.rows]
    chance = random.Random(0)
    examples = []
    for row in rows:
        text = row["input"]
        if chance.random() >= KEPT_LINKS:
            text = LINK.sub("", text) or text
        prompt = prompter.render([Message("user", text)], Options(system=row.get("system")))
        answer = [*prompter.answer_tokens(row["answer"]), end_token]
        examples.append(Example(list(prompt.tokens), answer, row.get("group")))
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="the adapter's id in the catalog; its folder is the output")
    parser.add_argument("file", type=Path, help="the training rows, already shuffled")
    parser.add_argument("--catalog", type=Path, default=Path("catalog.yaml"))
    parser.add_argument("--checkpoint", type=Path, help="default: in checkpoints/")
    parser.add_argument("--rows", type=int, help="use only the first so many")
    parser.add_argument("--batch", type=int, default=10, help="rows a step")
    parser.add_argument("--rate", type=float, default=5e-4, help="the peak learning rate")
    parser.add_argument("--rank", type=int, default=8)
    parser.add_argument("--start", type=Path, help="go on from the adapter in this folder")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--bf16", action="store_true", help="faster with AVX512-BF16 or AMX")
    args = parser.parse_args()
    args.checkpoint = args.checkpoint or Path("checkpoints", f"{args.model.replace('/', '-')}.pt")
    args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)

    catalog = read_catalog(args.catalog)
    entry = catalog.find(args.model)
    if entry.adapter is None or (output := entry.adapter.folder) is None:
        parser.error(f"{args.model} must be an adapter whose repo is a folder")
    library = Library(catalog, replace(Machine.detect(), precision="fp32", dtype="fp32"))
    base = library.stager.base(library.plan(entry), lambda progress: None)
    end_token = load_tokenizer(base).eos_token_id
    examples = read_examples(args, Prompter(entry, base, None, None), end_token)

    torch.manual_seed(0)
    config = LoraConfig(
        r=args.rank, lora_alpha=2 * args.rank, target_modules="all-linear", task_type="CAUSAL_LM"
    )
    dtype = torch.bfloat16 if args.bf16 else torch.float32  # the adapter's own weights stay fp32
    bare = AutoModelForCausalLM.from_pretrained(base.folder, dtype=dtype)
    model: Any = get_peft_model(bare, config)
    if args.start:
        set_peft_model_state_dict(model, load_file(args.start / "adapter_model.safetensors"))
    fit(model, examples, args)

    config = model.peft_config["default"]
    config.base_model_name_or_path, config.inference_mode = base.repo, True
    config.target_modules = sorted({name.rpartition(".")[2] for name in config.target_modules})
    config.save_pretrained(str(output))
    halves = {name: tensor.half() for name, tensor in get_peft_model_state_dict(model).items()}
    save_file(halves, output / "adapter_model.safetensors")
