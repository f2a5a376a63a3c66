"""Weights in memory, and their forward passes. May import only `platform` and `core`."""
