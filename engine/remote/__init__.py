"""The client for a model on another server. May import `prompting`, `catalog` and `core`."""
