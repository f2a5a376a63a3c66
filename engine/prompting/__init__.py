"""Turns messages into a prompt, in the main process. May import `catalog`, `platform`, `core`."""
