"""What Spaces and ZeroGPU insist on, checked before an upload in place of after a failed build."""

import re
from collections.abc import Iterator
from urllib.parse import urlsplit

import yaml
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from engine.catalog import Catalog

ZEROGPU_TORCH = ("2.8.0", "2.9.1", "2.10.0", "2.11.0")
SPACE = {"sys_platform": "linux", "python_full_version": "3.12.12", "python_version": "3.12"}
COLOURS = ("red", "yellow", "green", "blue", "indigo", "purple", "pink", "gray")


def front_matter_faults(readme: str) -> Iterator[str]:
    block = re.match(r"---\n(.*?)\n---", readme, re.DOTALL)
    try:
        front = dict(yaml.safe_load(block[1] if block else ""))
    except (yaml.YAMLError, TypeError, ValueError):
        yield "README.md must open with YAML between two lines of ---."
        return
    rules = {
        "sdk must be gradio": front.get("sdk") == "gradio",
        "sdk_version must be a Gradio 6 release": str(front.get("sdk_version")).startswith("6."),
        'python_version must be "3.12"': str(front.get("python_version")) in ("3.12", "3.12.12"),
        "app_file must be app.py": front.get("app_file", "app.py") == "app.py",
        "short_description takes 60 characters": len(str(front.get("short_description"))) <= 60,
        f"colours are {', '.join(COLOURS)}": all(
            front.get(key, "red") in COLOURS for key in ("colorFrom", "colorTo")
        ),
    }
    yield from (f"README.md: {rule}." for rule, holds in rules.items() if not holds)


def requirement_faults(text: str, zerogpu: bool) -> Iterator[str]:
    for line in filter(None, (re.sub(r"(^|\s)#.*", "", line).strip() for line in text.split("\n"))):
        try:
            wanted = Requirement(line)
        except InvalidRequirement:
            if not re.match(r"(git\+)?https://|--(extra-)?index-url|--find-links", line):
                yield f"requirements.txt: '{line}' cannot work; the file is installed on its own."
            continue
        if wanted.marker and not wanted.marker.evaluate(SPACE):
            continue
        name = canonicalize_name(wanted.name)
        pins_pydantic = name == "pydantic" and wanted.specifier
        if name in ("gradio", "spaces", "huggingface-hub") or pins_pydantic:
            yield f"requirements.txt: leave {name} to the Space."
        if zerogpu and name == "torch" and not any(v in wanted.specifier for v in ZEROGPU_TORCH):
            yield f"requirements.txt: ZeroGPU takes only torch {', '.join(ZEROGPU_TORCH)}."


def catalog_faults(catalog: Catalog) -> Iterator[str]:
    for entry in catalog.entries.values():
        host = entry.server and not entry.adapter and urlsplit(entry.server.url).hostname
        if host in ("localhost", "127.0.0.1", "0.0.0.0", "::1"):
            yield f"The server of '{entry.id}' is on this machine, where a Space cannot reach it."
