"""Reads the figures in a document's tables as facts.

May import `cells`, `numbers` and `units`.

Start at `filing.py`. Each grid becomes a `Draft` of `Block`s. The drafts together tell which are
the statements, the filer's calendar and each table's units; then `table.py` makes the facts.
"""
