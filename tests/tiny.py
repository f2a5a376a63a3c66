"""Tiny real models and adapters, and the oracle: plain `generate()` with plain PEFT."""

import json
import shutil
import warnings
from functools import cache

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast

SPECIAL = ["<|im_end|>", "<|im_start|>", "<s>", "<|eot|>"]  # so the end token's id is 0
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
KINDS = {
    "a": {},
    "b": {"target_modules": ["q_proj", "v_proj"], "r": 2},
    "rslora": {"use_rslora": True},
    "dora": {"use_dora": True},
    "patterns": {"rank_pattern": {"q_proj": 2}, "alpha_pattern": {"down_proj": 32}},
    "saved-head": {"target_modules": ["o_proj"], "modules_to_save": ["lm_head", "norm"]},
    "on-embeddings": {"target_modules": ["embed_tokens", "lm_head", "up_proj"]},
}
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 5e5,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
YARN = {"rope_type": "yarn", "rope_theta": 1e4, "factor": 16.0}
FAMILIES = {
    "llama3": {"rope_parameters": LLAMA3, "attention_bias": True, "mlp_bias": True},
    "qwen2": {"family": "qwen2"},
    "qwen3": {"family": "qwen3", "head_dim": 32},
    "yarn": {"rope_parameters": YARN | {"original_max_position_embeddings": 2048}},
    "odd-sizes": {"hidden_size": 72, "intermediate_size": 101, "head_dim": 24},
    "windowed": {"family": "mistral", "sliding_window": 8},
    "gemma": {"family": "gemma"},
    "gelu": {"hidden_act": "gelu"},
    "neox": {"family": "gpt_neox"},
}


def make_tokenizer(template=CHATML, pieces=(), adds_bos=False):
    """One token for each byte, so random models write broken UTF-8 as well as whole characters."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    backend = Tokenizer(models.BPE({t: i for i, t in enumerate(SPECIAL + alphabet)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.add_special_tokens(SPECIAL)
    backend.add_tokens(list(pieces))
    if adds_bos:
        backend.post_processor = processors.TemplateProcessing(
            "<s> $A", special_tokens=[("<s>", 2)]
        )
    ends = {"eos_token": SPECIAL[0], "pad_token": SPECIAL[0], "bos_token": "<s>"}
    return PreTrainedTokenizerFast(tokenizer_object=backend, chat_template=template, **ends)


def make_model(family="llama", seed=0, **changes):
    torch.manual_seed(seed)
    shape = {
        "vocab_size": 260,
        "hidden_size": 64,
        "intermediate_size": 128,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "head_dim": 16,
        "max_position_embeddings": 32768,
        "initializer_range": 0.15,
        "tie_word_embeddings": False,
        "eos_token_id": 0,
        "pad_token_id": 0,
        "bos_token_id": 2,
    }
    return AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **shape | changes))


def make_base(folder, family="llama", seed=0, tokenizer=None, **changes):
    make_model(family, seed, **changes).save_pretrained(folder)
    (tokenizer or make_tokenizer()).save_pretrained(folder)
    return folder


def make_family(folder, name):
    """The folders of a base and of its adapter."""
    model = make_model(**FAMILIES[name])
    for weight in model.parameters():  # biases start at zero and norms at one, which hides mistakes
        weight.data += 0.2 * torch.randn_like(weight) * (weight.ndim == 1)
    model.save_pretrained(base := folder / "base")
    make_tokenizer().save_pretrained(base)
    return base, make_adapter(folder / "a", base)


def make_reciter(folder, pieces, then="<|im_end|>", template=CHATML):
    """A real model with weights set to write `pieces`, and `then`, whatever it is asked."""
    tokenizer = make_tokenizer(template, pieces)
    ids = [tokenizer.get_added_vocab()[piece] for piece in (*pieces, then)]
    model = make_model(vocab_size=len(tokenizer))
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_(1.0 if "norm" in name else 0.0)
        embeddings = model.get_input_embeddings().weight
        embeddings[:, 0] = 1
        for place, token in enumerate(ids[:-1], 1):
            embeddings[token] = torch.eye(64)[place]
        model.lm_head.weight[ids[-1], : len(ids)] = 5  # its choice when a grammar bars the piece
        for place, token in enumerate(ids):
            model.lm_head.weight[token, place] = 10
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def make_adapter(folder, base, seed=0, **settings):
    model = (
        base if isinstance(base, torch.nn.Module) else AutoModelForCausalLM.from_pretrained(base)
    )
    config = LoraConfig(**{"r": 4, "lora_alpha": 8, "target_modules": "all-linear"} | settings)
    torch.manual_seed(1000 + seed)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        adapted = get_peft_model(model, config)
        for weight in adapted.parameters():
            if weight.requires_grad:
                weight += 0.1 * torch.randn_like(weight)
        adapted.save_pretrained(folder)
    return folder


def altered(adapter, folder, tensors=None, **config):
    """A copy of an adapter, with `tensors` applied to its tensors and `config` laid on top."""
    shutil.copytree(adapter, folder)
    weights, settings = folder / "adapter_model.safetensors", folder / "adapter_config.json"
    if tensors:
        save_file({k: v.clone() for k, v in tensors(load_file(weights)).items()}, weights)
    settings.write_text(json.dumps(json.loads(settings.read_text()) | config))
    return folder


@cache
def plain_model(base, adapter=None, dtype=torch.float32):
    model = AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
    return PeftModel.from_pretrained(model, adapter) if adapter else model


@cache
def oracle(base, adapter, text, max_new_tokens, dtype=torch.float32, **settings):
    tokenizer = AutoTokenizer.from_pretrained(base)
    chat = [{"role": "user", "content": text}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt")
    tokens = plain_model(base, adapter, dtype).generate(
        **prompt, max_new_tokens=max_new_tokens, do_sample=False, **settings
    )
    return tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)
