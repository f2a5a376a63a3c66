"""What a base's `config.json` alone tells: its shapes, its size and whether it can run here."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, AutoConfig

from engine.core.errors import ModelError, brief
from engine.core.lock import BUILDING
from engine.platform.families import head_size
from engine.platform.machine import DTYPES

BYTES_PER_WEIGHT = {"int8": 1.0, "nf4": 0.516}  # NF4 has a quantized scale for every 64


@dataclass(frozen=True)
class Blueprint:
    config: Any
    parameters: int
    quantizable: int  # the parameters in linear layers other than the output head
    is_nf4: bool

    @classmethod
    def read(cls, repo: str, config_file: Path) -> Self:
        try:
            keys = json.loads(config_file.read_text(encoding="utf-8"))
            config = AutoConfig.from_pretrained(config_file.parent, trust_remote_code=False)
            model = skeleton(config)
        except Exception as error:  # whatever a stranger's config makes a model's code raise
            raise ModelError(
                f"'{repo}' is not a language model that transformers runs without remote code, "
                f"which FinSwap never trusts ({brief(error)})."
            ) from None
        quantization = keys.get("quantization_config") or {}
        is_nf4 = quantization.get("bnb_4bit_quant_type") == "nf4"
        if quantization and not (is_nf4 and quantization.get("load_in_4bit")):
            raise ModelError(f"'{repo}' is quantized, but not to NF4; name the original weights.")
        head = model.get_output_embeddings()
        linear = [m for m in model.modules() if isinstance(m, torch.nn.Linear) and m is not head]
        return cls(config, model.num_parameters(), sum(m.weight.numel() for m in linear), is_nf4)

    @property
    def context_tokens(self) -> int | None:
        """LongRoPE ends at its original length: past that, it rotates all earlier tokens anew."""
        config = self.config.get_text_config()
        rope = getattr(config, "rope_parameters", None) or {}
        if rope.get("rope_type") == "longrope":
            return int(rope["original_max_position_embeddings"])
        return getattr(config, "max_position_embeddings", None)

    def token_bytes(self, dtype: str) -> int:
        """Of attention cache. It is 0 where the config does not have the usual names."""
        config = self.config.get_text_config()
        try:
            heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
            numbers = 2 * config.num_hidden_layers * heads * head_size(config)
            return int(numbers * DTYPES[dtype].itemsize)
        except (AttributeError, TypeError):
            return 0

    def memory_bytes(self, precision: str, dtype: str) -> int:
        quantized = self.quantizable if precision in BYTES_PER_WEIGHT else 0
        rest_bytes = (self.parameters - quantized) * DTYPES[dtype].itemsize
        return int(quantized * BYTES_PER_WEIGHT.get(precision, 0) + rest_bytes)


def skeleton(config: Any) -> Any:
    """The model with shapes and no weights. Building it also imports its code ahead of a lease."""
    model_class: Any = MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    if model_class.config_class is not type(config):
        config = config.get_text_config()
    with BUILDING.held(), torch.device("meta"):
        return model_class(config)
