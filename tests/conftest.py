# ruff: noqa: E402 - the environment must be set before huggingface_hub and torch are imported
import os

from tests.hub import Hub

HUB = Hub()
REAL_HUB = os.environ.setdefault(
    "TESTS_REAL_HUB", os.getenv("HF_ENDPOINT", "https://huggingface.co")
)
for name in [name for name in os.environ if name.startswith("FINSWAP_")]:
    del os.environ[name]
os.environ |= {
    "HF_ENDPOINT": HUB.url,
    "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "OMP_NUM_THREADS": "1",
}

from collections import deque
from dataclasses import replace

import pytest
import torch
import yaml
from hypothesis import HealthCheck, settings

from engine import InferenceEngine, read_catalog
from engine.library import Library
from engine.machine import Machine
from engine.service import Service
from tests.apps import App
from tests.browser import CHROMIUM, chromium
from tests.standin import Policy
from tests.zoo import Zoo

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs CUDA")


class Rig:
    """An engine and its service in this process, with a record of what reached the GPU function."""

    def __init__(self, catalog, cache, **machine):
        self.machine = replace(Machine("cpu", "fp32", "fp32", 10**9, cache), **machine)
        self.engine = InferenceEngine(self.machine)
        self.library = Library(read_catalog(catalog), self.machine)
        self.service = Service(self.library, self._run)
        self.requests = []

    def stream(self, model, messages="Hello", **options):
        return self.service.stream(
            messages, model, {"temperature": 0, "max_new_tokens": 12} | options
        )

    def ask(self, model, messages="Hello", **options):
        return deque(self.stream(model, messages, **options), maxlen=1)[0]

    def state(self, model):
        return self.library.state(self.library.catalog.find(model))

    def _run(self, request):
        self.requests.append(request)
        return self.engine.run(request)


@pytest.fixture(scope="session")
def zoo(tmp_path_factory):
    return Zoo(tmp_path_factory.mktemp("zoo")).build()


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def rig(zoo, cache):
    return Rig(zoo.catalog, cache)


@pytest.fixture
def rig_for(tmp_path):
    """A rig around `bases`, with an empty cache."""

    def build(bases, default=(), **machine):
        def paths(dumper, path):
            return dumper.represent_str(str(path))

        yaml.SafeDumper.add_representer(type(tmp_path), paths)
        catalog = tmp_path / "catalog.yaml"
        catalog.write_text(
            yaml.safe_dump({"bases": bases, "default": list(default)}, sort_keys=False)
        )
        return Rig(catalog, tmp_path / "cache", **machine)

    return build


@pytest.fixture
def hub():
    yield HUB
    HUB.reset()


@pytest.fixture(scope="module")
def site(zoo, tmp_path_factory):
    settings = {"FINSWAP_CATALOG": zoo.catalog, "FINSWAP_PRECISION": "fp32"}
    with App(tmp_path_factory.mktemp("site"), **settings) as app:
        yield app


@pytest.fixture(scope="session")
def space(zoo, cache, tmp_path_factory):
    settings = {"FINSWAP_CATALOG": zoo.catalog, "FINSWAP_CACHE": cache, "FINSWAP_PRECISION": "fp32"}
    with App(tmp_path_factory.mktemp("space"), Policy(grace=60), **settings) as app:
        yield app


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        yield context
