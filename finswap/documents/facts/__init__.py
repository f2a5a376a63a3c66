"""Reads the figures in a document's tables as facts. May import `cells` and `numbers`."""
