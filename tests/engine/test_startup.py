"""What is in memory when a ZeroGPU Space launches."""

from unittest.mock import patch

import pytest
import yaml

from engine import InferenceEngine, read_catalog
from engine.platform.machine import Machine
from engine.startup import start_service


@pytest.mark.parametrize(
    ("formulas", "memory_bytes", "resident"),
    [
        ("two/a", 10**9, {"one", "two"}),
        ("one/a", 10**9, {"one"}),
        ("two/a", 600_000, {"one"}),  # room for either base, and not for both
        ("gone", 10**9, {"one"}),
    ],
)
def test_the_formula_entry_joins_the_default_if_it_can(
    zoo, cache, formulas, memory_bytes, resident
):
    keys = yaml.safe_load(zoo.catalog.read_text()) | {"formulas": formulas}
    (catalog := zoo.root / "startup.yaml").write_text(yaml.safe_dump(keys))
    engine = InferenceEngine(Machine("zerogpu", "fp32", "fp32", memory_bytes, cache))
    with patch.object(engine, "move_resident"):  # which needs the `spaces` package's CUDA
        service = start_service(read_catalog(catalog), engine, engine.run)
    assert {base.repo for base in engine.loaded} == resident
    assert (service.default.id, service.status()["ready"]) == ("one", True)
    assert service.state(service.entry(formulas)).name == (
        "unavailable" if formulas == "gone" else "ready"
    )
