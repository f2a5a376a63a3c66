"""Reads a `Document`, with a module for each format.

May import `document`, `cells`, `facts`, `numbers`, `units`, `tables` and `engine.core`.
Start at `reading.py`. A format's module, such as `pdf.py`, returns the text of each page and a grid
for each table; those named after it, such as `pdf_rows.py`, are its steps.
"""
