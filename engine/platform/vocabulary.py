"""What a base's and an adapter's small files say about text: tokenizer, template, end tokens."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer

from engine.core.errors import ModelError, brief
from engine.core.staged import StagedAdapter, StagedBase


@lru_cache(maxsize=16)
def load_tokenizer(base: StagedBase) -> Any:
    """Cached for the process, so a ZeroGPU worker inherits the one that rendered its prompt."""
    try:
        tokenizer = AutoTokenizer.from_pretrained(base.folder, trust_remote_code=False)
    except Exception as error:  # the tokenizers library raises plain `Exception`
        raise ModelError(f"'{base.repo}' has no usable tokenizer ({brief(error)}).") from None
    if not tokenizer.encode("a", add_special_tokens=False):  # made up, for want of files
        raise ModelError(f"'{base.repo}' has no tokenizer files.")
    return tokenizer


def chat_template(base: StagedBase, adapter: StagedAdapter | None) -> str | None:
    """The adapter's own template, else the base's."""
    if adapter:
        if (file := adapter.folder / "chat_template.jinja").exists():
            return file.read_text(encoding="utf-8-sig")
        own = _settings(adapter.folder / "tokenizer_config.json").get("chat_template")
        if isinstance(own, list):
            own = {item["name"]: item["template"] for item in own}.get("default")
        if own:
            return str(own)
    tokenizer = load_tokenizer(base)
    return str(tokenizer.get_chat_template()) if tokenizer.chat_template else None


def end_tokens(base: StagedBase, adapter: StagedAdapter | None) -> frozenset[int]:
    """Every token that any of their files calls the end of a turn."""
    tokenizer = load_tokenizer(base)
    found = [tokenizer.eos_token_id]
    for folder in (base.folder, adapter.folder) if adapter else (base.folder,):
        for name in ("config.json", "generation_config.json"):
            ids = _settings(folder / name).get("eos_token_id")
            found += ids if isinstance(ids, list) else [ids]
        for name in ("tokenizer_config.json", "special_tokens_map.json"):
            token = _settings(folder / name).get("eos_token")
            token = token.get("content") if isinstance(token, dict) else token
            found.append(tokenizer.get_added_vocab().get(token))
    return frozenset(token for token in found if token is not None)


def _settings(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise ModelError(f"The model's {file.name} is corrupt ({brief(error)}).") from None
