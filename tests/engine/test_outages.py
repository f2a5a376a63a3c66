"""A Hub that is busy, stalled or away for a while."""

import pytest

from engine import startup
from engine.catalog import sources
from engine.core.errors import SourceError
from tests.apps import until


@pytest.fixture
def rig(rig_for, hub, zoo, monkeypatch):
    monkeypatch.setattr(sources, "RETRY_PAUSES_SECONDS", (0, 0))
    monkeypatch.setattr(startup, "FIRST_PAUSE_SECONDS", 0.05)
    hub.repos |= {"owner/one": zoo.root / "one", "owner/two": zoo.root / "two"}
    bases = {"far": "owner/one", "other": "owner/two", "near": zoo.root / "two"}
    return lambda *default: rig_for({name: {"repo": repo} for name, repo in bases.items()}, default)


@pytest.mark.parametrize("where", ["/api/models/owner/one", "/tree/", "config.json", "safetensors"])
def test_one_503_costs_nothing(rig, hub, zoo, where):
    hub.busy = [where]
    assert rig().ask("far").text == zoo.expected("one", "Hello", 12)
    assert hub.busy == []


def test_a_stalled_listing_times_out_and_is_asked_for_again(rig, hub, monkeypatch):
    monkeypatch.setattr(sources, "HUB_TIMEOUT_SECONDS", 1)
    library = rig().library
    hub.stalled = ["/tree/"]
    assert library.plan(library.catalog.find("far")).listing.sizes
    hub.stalled = ["/tree/"] * 3
    with pytest.raises(SourceError, match="cannot be reached"):
        library.plan(library.catalog.find("other"))


@pytest.mark.parametrize(("defaults", "meanwhile"), [(["far", "near"], True), (["far"], False)])
def test_a_default_that_was_passed_over_takes_its_place_when_the_hub_is_back(
    rig, hub, defaults, meanwhile
):
    hub.down, built = True, rig(*defaults)
    service = startup.start_service(built.service.catalog, built.engine, built.engine.run)
    assert service.entry(None).id == defaults[-1]
    assert service.status()["ready"] == meanwhile
    until(lambda: service.state(service.entry("other")).name == "unavailable")
    hub.down = False
    until(lambda: service.status()["ready"] and service.status()["default"] == "far")
    assert service.status()["error"] is None
    until(lambda: service.state(service.entry("other")).name == "listed")
