"""All that runs inside the GPU function. May import only `platform` and `core`."""

import engine.platform  # noqa: F401 - it must act before transformers loads
