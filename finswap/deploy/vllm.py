"""`finswap deploy vllm`: the `vllm serve` command for a base and its adapters."""

import json
import shlex
from urllib.parse import urlsplit

from engine.catalog import Catalog
from engine.catalog.sources import TEXT_FILES, Source
from engine.core.errors import FinSwapError, RequestError
from engine.platform.machine import Machine
from engine.staging.stager import Stager
from engine.staging.store import Store

RANKS = (8, 16, 32, 64, 128, 256, 320, 512)  # what --max-lora-rank takes
GUESSED_RANK = 64


def vllm_command(catalog: Catalog, model: str) -> tuple[str, list[str]]:
    """The command, and a note for each adapter that is left out or could not be read."""
    base = catalog.find(catalog.find(model).base_id)
    if base.base.subfolder and not base.base.folder:
        repo = base.base.repo
        raise RequestError(f"vLLM cannot take a subfolder of '{repo}'. Download it first.")
    flags = [
        ["vllm", "serve", str(base.base.folder or base.base.repo)],
        ["--served-model-name", base.served_as[0][0]],
        ["--max-model-len", str(base.max_total_tokens)],
        ["--generation-config", "vllm"],  # so that only the request sets the sampling
    ]
    if base.base.revision:
        flags.append(["--revision", base.base.revision])
    if port := base.server and urlsplit(base.server.url).port:
        flags.append(["--port", str(port)])
    modules, ranks, notes = [], [], list[str]()
    for entry in catalog.family(base):
        if entry.adapter:
            try:
                ranks.append(_rank(entry.adapter, notes))
            except FinSwapError as error:
                notes.append(f"{entry.id} is left out. {error}")
                continue
            name, path = entry.served_as[1][0], str(entry.adapter.folder or entry.adapter.repo)
            simple = not {",", "="} & set(name + path)
            modules.append(f"{name}={path}" if simple else json.dumps({"name": name, "path": path}))
    if modules:
        rank = next(rank for rank in RANKS if rank >= max(ranks))
        limits = ["--max-loras", str(len(modules)), "--max-lora-rank", str(rank)]
        flags.append(["--enable-lora", *limits])
        flags += [["--lora-modules"], *([module] for module in modules)]
    return " \\\n  ".join(map(shlex.join, flags)), notes


def _rank(adapter: Source, notes: list[str]) -> int:
    if not adapter.folder and (adapter.revision or adapter.subfolder):
        raise RequestError("vLLM takes no revision or subfolder for an adapter; download it first.")
    machine = Machine.detect()
    stager = Stager(machine, Store(machine.cache))
    try:
        folder = stager.small_files(stager.listing(adapter), TEXT_FILES)
        config = json.loads((folder / "adapter_config.json").read_bytes())
        rank = int(max([config["r"], *(config.get("rank_pattern") or {}).values()]))
    except (FinSwapError, OSError, ValueError, KeyError):
        if adapter.folder:
            raise RequestError(f"'{adapter.repo}' has no readable adapter_config.json.") from None
        notes.append(f"'{adapter.repo}' cannot be read, so its rank is taken as {GUESSED_RANK}.")
        return GUESSED_RANK
    unsupported = ("use_dora", "modules_to_save", "alpha_pattern")
    if rank > RANKS[-1] or any(map(config.get, unsupported)):
        raise RequestError("It uses DoRA, modules_to_save, alpha_pattern or too high a rank.")
    return rank
