"""Where the app's own files are, in a checkout or in an installed package."""

import os
from pathlib import Path

PACKAGES = Path(__file__).parent.parent
HOME = next(filter(Path.is_dir, (PACKAGES / "finswap/bundled", PACKAGES)))


def catalog_file(given: Path | None = None) -> Path:
    return Path(given or os.environ.get("FINSWAP_CATALOG") or HOME / "catalog.yaml")
