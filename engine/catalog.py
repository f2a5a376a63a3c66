"""The models on offer: what `catalog.yaml` may say, and the entries that it comes to."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from engine.errors import RequestError
from engine.request import Server
from engine.sources import Source
from engine.yaml_file import YamlFile


def _has_input(template: str) -> str:
    if "{input}" not in template:
        raise ValueError("must contain {input}, where the message goes")
    return template


def _distinct(texts: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(texts)) < len(texts):
        raise ValueError("lists the same label twice")
    return texts


def _api_root(address: str) -> str:
    url = urlsplit(address.strip().rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise ValueError("should be an address such as http://host:8000/v1")
    if url.username or url.password or url.query:
        raise ValueError("cannot hold a key; put it in the variable that 'server_key_env' names")
    return url._replace(path=url.path or "/v1").geturl()


def _variable(name: str) -> str:
    if not (name.isidentifier() and name.isupper()):
        raise ValueError("should be the NAME of an environment variable, not the key itself")
    return name


Id = Annotated[str, StringConstraints(pattern=r"^[^/\s]+$")]
Text = Annotated[str, StringConstraints(min_length=1)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, data: Any) -> Any:
        """`adapters:` with nothing under it means the same as leaving it out."""
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}


class PromptFormat(_Keys):
    """How messages become a prompt. An adapter takes from its base what it does not set."""

    format: Literal["chat", "raw"] = "chat"
    system: str | None = None
    template: Annotated[str, AfterValidator(_has_input)] = "{input}"
    template_options: dict[str, Any] = {}
    history: bool = True
    labels: Annotated[Texts, AfterValidator(_distinct)] = ()
    stop: Texts = ()

    @property
    def single_turn(self) -> bool:
        return self.format == "raw" or not self.history


class Score(_Keys):
    """An adapter's result beside its bare base's, in percent."""

    data: str
    metric: str = "accuracy"
    adapter: float = Field(ge=0, le=100)
    base: float | None = Field(default=None, ge=0, le=100)
    rows: int | None = None
    precision: str | None = None
    by: Literal["author", "finswap"] = "author"


class AdapterKeys(PromptFormat):
    repo: Text
    revision: str | None = None
    subfolder: str = ""
    title: str | None = None
    description: str = ""
    license: str | None = None
    examples: Texts = ()
    task: str | None = None
    scores: tuple[Score, ...] = ()
    served_as: Text | None = None


class BaseKeys(AdapterKeys):
    nf4_repo: str | None = None
    server: Annotated[str, AfterValidator(_api_root)] | None = None
    server_key_env: Annotated[str, AfterValidator(_variable)] = "FINSWAP_SERVER_KEY"
    max_total_tokens: int = Field(4096, ge=16)
    adapters: dict[Id, AdapterKeys] = {}


class CatalogKeys(_Keys):
    version: int = Field(1, ge=1, le=1)
    default: Texts = ()
    system: str | None = None
    presets: dict[str, str] = {}
    bases: dict[Id, BaseKeys] = Field(min_length=1)


@dataclass(frozen=True)
class Entry:
    """One model id, with everything that it inherits filled in."""

    id: str
    base_id: str
    title: str
    base_title: str
    description: str
    license: str | None
    examples: tuple[str, ...]
    task: str
    scores: tuple[Score, ...]
    base: Source
    nf4_base: Source | None
    adapter: Source | None
    max_total_tokens: int
    prompt: PromptFormat
    server: Server | None = None
    # The names that a server may have for the base and for the adapter, the usual one first.
    served_as: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())


class Catalog:
    def __init__(self, keys: CatalogKeys, root: Path) -> None:
        """`root` is the folder that relative paths start from."""
        self.presets = keys.presets
        self.entries = {
            entry.id: entry
            for base_id, base in keys.bases.items()
            for name in (None, *base.adapters)
            for entry in [_entry(keys, base_id, name, root)]
        }
        self.defaults = keys.default or tuple(keys.bases)

    def find(self, model: object) -> Entry:
        """The only way from a visitor's words to weights, so no visitor can name a repo or path."""
        if isinstance(model, str) and model in self.entries:
            return self.entries[model]
        raise RequestError(f"Unknown model {model!r:.80}. Choose from: {', '.join(self.entries)}.")


def _entry(keys: CatalogKeys, base_id: str, name: str | None, root: Path) -> Entry:
    base = keys.bases[base_id]
    own = base.adapters[name] if name else base
    prompt: dict[str, Any] = {"system": keys.system}
    for level in (base, own):
        prompt |= level.model_dump(include=set(PromptFormat.model_fields), exclude_unset=True)
    prompt["template_options"] = base.template_options | own.template_options
    prompt["stop"] = tuple(dict.fromkeys(base.stop + own.stop))
    base_title = base.title or base_id
    base_names = (base.served_as,) if base.served_as else (base_id, base.repo)
    own_names = (own.served_as,) if own.served_as else (f"{base_id}/{name}", name or "", own.repo)
    return Entry(
        server=Server(base.server, base.server_key_env) if base.server else None,
        served_as=(base_names, tuple(n for n in own_names if name and n not in base_names)),
        id=f"{base_id}/{name}" if name else base_id,
        base_id=base_id,
        title=f"{base_title} · {own.title or name}" if name else base_title,
        base_title=base_title,
        description=own.description,
        license=own.license,
        examples=own.examples,
        task=own.task or ("Classification" if prompt.get("labels") else "Chat"),
        scores=own.scores,
        base=Source(base.repo, root, base.revision, base.subfolder),
        nf4_base=Source(base.nf4_repo, root) if base.nf4_repo else None,
        adapter=Source(own.repo, root, own.revision, own.subfolder) if name else None,
        max_total_tokens=base.max_total_tokens,
        prompt=PromptFormat(**prompt),
    )


def read_catalog(path: Path | str) -> Catalog:
    """Read and check a catalog file. A fault names the file, the line and the key."""
    path = Path(path).expanduser()
    file = YamlFile(path, typed=("template_options",))
    try:
        keys = CatalogKeys.model_validate(file.data)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the spelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        place = tuple(part for part in fault["loc"] if part != "[key]")
        raise file.fault(place, _explain(fault["type"], fault["msg"], place)) from None
    catalog = Catalog(keys, path.resolve().parent)
    for index, model in enumerate(keys.default):
        if model not in catalog.entries:
            raise file.fault(("default", index), f"'{model}' is not a model in this catalog")
    return catalog


def _explain(kind: str, message: str, place: tuple[str | int, ...]) -> str:
    if kind == "extra_forbidden":
        levels: dict[int, type[_Keys]] = {1: CatalogKeys, 3: BaseKeys, 7: Score}
        level = levels.get(len(place), AdapterKeys)
        close = difflib.get_close_matches(str(place[-1]).lower(), level.model_fields, 1)
        return "unknown key" + (f" (perhaps '{close[0]}')" if close else "")
    if place == ("version",):
        return "this release reads version 1"
    return {
        "missing": "is required",
        "model_type": "should hold keys and values, such as 'repo: owner/name'",
        "string_type": "should be text (put it in quotes if it starts with { or holds ': ')",
        "string_pattern_mismatch": "an id cannot hold a slash or a space",
    }.get(kind, message.removeprefix("Value error, ").removeprefix("Input "))
