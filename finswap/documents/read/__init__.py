"""Reads a `Document`, with a module for each format. May import `document` and `engine.core`."""
