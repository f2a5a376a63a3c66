"""Checks an answer's quotes and figures against the source.

May import `read`, `document`, `numbers` and `units`.
"""
