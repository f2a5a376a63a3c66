"""Where files are: the app's own, in a checkout or an installed package, and a command's output."""

from pathlib import Path

from engine.catalog import Catalog, read_catalog
from engine.core.errors import RequestError
from engine.core.settings import read_settings

PACKAGES = Path(__file__).parent.parent
HOME = next(filter(Path.is_dir, (PACKAGES / "finswap/bundled", PACKAGES)))


def catalog_file(given: Path | None = None) -> Path:
    return Path(given or read_settings().catalog or HOME / "catalog.yaml")


def open_catalog(path: Path | None = None) -> Catalog:
    return read_catalog(catalog_file(path))


def check_writable(path: Path | None) -> None:
    if path and (path.is_dir() or not path.resolve().parent.is_dir()):
        raise RequestError(f"'{path}' cannot be written: name a file in a folder that exists.")
