"""The models on offer, as `catalog.yaml` lists them. May import `core`, and no torch."""

from engine.catalog.entries import Catalog, Entry, Server, read_catalog
from engine.catalog.keys import CatalogKeys, PromptFormat, Score

__all__ = ["Catalog", "CatalogKeys", "Entry", "PromptFormat", "Score", "Server", "read_catalog"]
