"""Downloads, converts and checks weights. May import `catalog`, `platform` and `core`."""

import engine.platform  # noqa: F401 - it must act before transformers loads
from engine.staging.stager import Plan, Report, Stager

__all__ = ["Plan", "Report", "Stager"]
