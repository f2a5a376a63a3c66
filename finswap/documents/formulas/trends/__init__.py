"""Trends, comparisons and rankings: read by rules, and answered from facts with no model.

`inquiry.py` reads a question, and `findings.py` answers it. May import what `formulas` may.
"""
