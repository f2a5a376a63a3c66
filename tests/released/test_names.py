"""The exports, commands, flags, variables and entry points that the release documented."""

import dataclasses
import inspect
import runpy
import sys

import pytest
import typer

import engine
from engine.inputs import Options
from engine.machine import Machine
from finswap import cli
from finswap.places import catalog_file

FIELDS = {
    "Request": "rows lease_seconds batched",
    "Event": "row text activity finish_reason failure precision cached_tokens completion_tokens "
    "startup_seconds load_seconds first_token_seconds total_seconds scores notices sampled shifts "
    "prompt_tokens",
    "Reply": "model text reasoning finish_reason base adapter revisions precision seed "
    "prompt_tokens cached_tokens completion_tokens load_seconds first_token_seconds total_seconds "
    "notices scores activity shifts error server",
}
METHODS = {
    "__init__": "self machine",
    "load": "self base adapter",
    "chat": "self messages options",
    "stream": "self messages options",
    "run": "self request",
    "unload": "self",
}
COMMANDS = {
    "serve": "--catalog --host --port",
    "ask": "question files --model --json --catalog",
    "batch": "model file --column --output --max-new-tokens --temperature --catalog",
    "eval": "model file --column --answer-column --rows --base --no-base --json --catalog",
    "check": "models --prompt --no-prompt --catalog",
    "deploy space": "name --hardware --private --dry-run --catalog",
    "deploy vllm": "base --catalog",
}
ENTRY_POINTS = {
    "finswap": "deploy",
    "adapters.train": "--catalog --checkpoint --rows --batch --rate --rank --threads",
    "adapters.analyst_rows": "--output",
    "benchmarks": "--model --rounds --scratch --layers reply decode batch gpu",
    "benchmarks.documents": "--rows",
    "benchmarks.soak": "--requests --plain",
    "tests.standin": "--reuse --quota --ledger",
}


def starts_with(names, released):
    """Later releases may add to the end."""
    return list(names)[: len(released.split())] == released.split()


def test_the_engine_exports_the_same_names():
    released = {"Catalog", "FinSwapError", "InferenceEngine", "read_catalog", *FIELDS}
    assert released <= set(engine.__all__) & set(dir(engine))
    assert all(callable(getattr(engine, name)) for name in released)
    for name, fields in FIELDS.items():
        assert starts_with((f.name for f in dataclasses.fields(getattr(engine, name))), fields)
    for name, arguments in METHODS.items():
        method = getattr(engine.InferenceEngine, name)
        assert starts_with(inspect.signature(method).parameters, arguments)


def test_the_options_keep_their_names_and_defaults():
    released = {
        "max_new_tokens": 512,
        "temperature": 0.7,
        "top_p": 0.9,
        "top_k": 50,
        "repetition_penalty": 1.0,
        "seed": None,
        "stop": (),
        "system": None,
        "tools": (),
        "require_adapter": False,
    }
    assert Options().model_dump(include=set(released)) == released


@pytest.mark.parametrize("words", COMMANDS)
def test_a_command_keeps_its_arguments_and_flags(words):
    command = typer.main.get_command(cli.app)
    for word in words.split():
        command = command.commands[word]
    offered = [name for one in command.params for name in (*one.opts, *one.secondary_opts)]
    assert set(COMMANDS[words].split()) <= set(offered)
    positional = [name for name in COMMANDS[words].split() if not name.startswith("--")]
    assert starts_with((name for name in offered if name[0] != "-"), " ".join(positional))


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("module", ENTRY_POINTS)
def test_an_entry_point_keeps_its_flags(module, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [module, "--help"])
    with pytest.raises(SystemExit) as ended:
        runpy.run_module(module, run_name="__main__")
    said = capsys.readouterr().out
    assert not ended.value.code
    assert [flag for flag in ENTRY_POINTS[module].split() if flag not in said] == []


def test_the_variables_keep_their_meaning(monkeypatch, tmp_path):
    variables = {
        "CATALOG": str(tmp_path / "mine.yaml"),
        "CACHE": str(tmp_path),
        "PRECISION": " FP32 ",
        "MEMORY_GB": "1.5",
        "PREFIX_CACHE_MB": "0",
        "SPECULATION": "0",
        "CUDA_GRAPHS": "1",
        "MAX_LEASE_SECONDS": "12.5",
    }
    for name, value in variables.items():
        monkeypatch.setenv(f"FINSWAP_{name}", value)
    machine = Machine.detect()
    assert catalog_file() == tmp_path / "mine.yaml"
    assert (machine.cache, machine.precision, machine.memory_bytes) == (tmp_path, "fp32", 1.5e9)
    assert (machine.prefix_cache_bytes, machine.max_lease_seconds) == (0, 13)
    assert (machine.speculation, machine.cuda_graphs) == (False, True)
    for name in variables:
        monkeypatch.setenv(f"FINSWAP_{name}", "")
    machine = Machine.detect()
    assert (machine.max_lease_seconds, machine.prefix_cache_bytes) == (30, 500_000_000)
    assert (machine.speculation, catalog_file().name) == (True, "catalog.yaml")
