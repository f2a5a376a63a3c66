"""The environment of the tests, and how they are shared out among processes."""

import gc
import os
import warnings

import pytest

from tests.hub import Hub

HUB = Hub()
REAL_HUB = os.environ.setdefault(
    "TESTS_REAL_HUB", os.getenv("HF_ENDPOINT", "https://huggingface.co")
)
# The commits that the `hub` tests download, so that a push to a model cannot change their results.
COMMITS = {
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
}
for name in [name for name in os.environ if name.startswith("FINSWAP_")]:
    del os.environ[name]
os.environ |= {  # before huggingface_hub and torch are imported
    "HF_ENDPOINT": HUB.url,
    "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "OMP_NUM_THREADS": "1",
}
APPS = {"site", "space", "released_space"}


def pytest_configure(config):
    """The process that only hands out tests is spared the import of torch."""
    if not config.getoption("numprocesses", None):
        gc.disable()  # until all is imported
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # torch's own
            config.pluginmanager.import_plugin("tests.fixtures")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """An app takes many seconds to start, so all the tests that share one run in one process."""
    for item in items:
        used = {*item.fixturenames}
        if "app" in used:
            used.add(item.callspec.params["app"].removeprefix("cold_"))
        if used & {*APPS, "browser"}:
            item.add_marker("slow")
        if not item.get_closest_marker("xdist_group"):
            file = item.nodeid.partition("::")[0]
            item.add_marker(pytest.mark.xdist_group(min(used & APPS, default=file)))
    # Slow groups go first, so that no process is left working alone at the end.
    groups = {item: item.get_closest_marker("xdist_group").args[0] for item in items}
    slow = {groups[item] for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: (groups[item] not in APPS, groups[item] not in slow, groups[item]))


def pytest_collection_finish():
    gc.freeze()  # the engine collects after each swap or failure, and would walk all the libraries
    gc.enable()
