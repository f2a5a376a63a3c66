"""`finswap deploy space`: check, create or update, upload, and follow the build."""

import re
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, SpaceHardware
from huggingface_hub.errors import HfHubHTTPError

from engine.catalog import read_catalog
from engine.core.errors import SettingsError, SourceError, brief, readable_size
from finswap.deploy.files import app_files
from finswap.deploy.rules import catalog_faults, front_matter_faults, requirement_faults

VARIABLES = {"GRADIO_SSR_MODE": "false"}  # its Node proxy would stand in front of /v1
OWN_FOLDERS = ("engine/", "finswap/", "adapters/")
PLAN_ADVICE = {
    "other": "This hardware needs a paid plan. ZeroGPU is the free one: try --hardware zerogpu.",
    "zerogpu": "A free account needs a verified email and an age of 30 days to host on ZeroGPU, "
    "and may have two such Spaces. An organization needs a paid plan.",
}
POLL_SECONDS, STALE_SECONDS, LIMIT_SECONDS = 2.0, 30, 2 * 3600


def deploy_space(
    name: str, catalog_file: Path, hardware: str, private: bool, dry_run: bool
) -> None:
    hardware = "zero-a10g" if hardware == "zerogpu" else hardware
    if hardware not in (known := [kind.value for kind in SpaceHardware]):
        raise SettingsError(f"Unknown hardware '{hardware}'. Use zerogpu, {', '.join(known)}.")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        raise SettingsError(f"Name the Space as OWNER/NAME, not '{name}'.")
    catalog = read_catalog(catalog_file)
    files = app_files(catalog, catalog_file)
    readme, needs = (files[n].read_text("utf-8-sig") for n in ("README.md", "requirements.txt"))
    zerogpu = hardware == "zero-a10g"
    faults = [*front_matter_faults(readme), *requirement_faults(needs, zerogpu)]
    faults += catalog_faults(catalog)
    if faults:
        raise SettingsError("\n".join(("Nothing was uploaded.", *faults)))
    visibility = ", private" if private else ""
    print(f"Space {name}, on {hardware}{' (ZeroGPU)' if zerogpu else ''}{visibility}")
    print(*(f"Variable {key}={value}" for key, value in VARIABLES.items()), sep="\n")
    size = readable_size(sum(file.stat().st_size for file in files.values()))
    print(f"{len(files)} files, {size}", *(f"  {path}" for path in files if dry_run), sep="\n")
    if dry_run:
        return
    api = HfApi()
    try:
        _follow(api, name, _upload(api, name, files, SpaceHardware(hardware), private))
    except HfHubHTTPError as error:
        status = error.response.status_code
        hint = {
            401: "Sign in with `hf auth login`, or set HF_TOKEN.",
            402: PLAN_ADVICE["zerogpu" if zerogpu else "other"],
            403: "The token needs write access, and the account a plan with this hardware.",
        }.get(status, "")
        said = f"{error.server_message} {hint}"
        raise SourceError(f"The Hub refused (HTTP {status}): {said}") from None
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise SourceError(f"The deployment stopped ({brief(error)}). Run it again.") from None


def _upload(
    api: HfApi, name: str, files: dict[str, Path], hardware: SpaceHardware, private: bool
) -> str:
    """Settings come first, so that the one build has them. Returns the commit."""
    kind: dict[str, Any] = {"repo_type": "space", "space_sdk": "gradio", "space_hardware": hardware}
    api.create_repo(name, private=private, exist_ok=True, **kind)
    if private:  # creating leaves a Space that exists as it is
        api.update_repo_settings(name, repo_type="space", private=True)
    if api.get_space_runtime(name).requested_hardware != hardware:
        api.request_space_hardware(name, hardware)
    for key, value in VARIABLES.items():
        api.add_space_variable(name, key, value)
    there = api.list_repo_files(name, repo_type="space")
    stale = [path for path in there if path.startswith(OWN_FOLDERS) and path not in files]
    added = [CommitOperationAdd(path, file) for path, file in files.items()]
    changes = added + [CommitOperationDelete(path) for path in stale]
    return api.create_commit(name, changes, commit_message="Deploy FinSwap", repo_type="space").oid


def _follow(api: HfApi, name: str, commit: str) -> None:
    started, stage, built = time.monotonic(), None, False
    while (seconds := time.monotonic() - started) < LIMIT_SECONDS:
        runtime = api.get_space_runtime(name)
        before, stage = stage, str(runtime.raw["stage"])
        if stage != before:
            print(stage.replace("_", " ").capitalize(), flush=True)
        busy = stage.endswith(("BUILDING", "STARTING"))
        built = built or busy
        # At first the Hub may still tell of the build before this one.
        if not busy and (built or runtime.raw.get("sha") == commit or seconds > STALE_SECONDS):
            break
        time.sleep(POLL_SECONDS)
    page = f"{api.endpoint}/spaces/{name}"
    if stage == "RUNNING":
        print(page)
        return
    log: deque[str] = deque(maxlen=40)
    with suppress(httpx2.HTTPError, OSError):
        log.extend(map(str.rstrip, api.fetch_space_logs(name, build=stage == "BUILD_ERROR")))
    why = runtime.raw.get("errorMessage") or ""
    raise SourceError("\n".join(filter(None, (f"The Space is in {stage}: {page}", why, *log))))
