"""Answers with a figure: a question becomes a formula, and a filing's facts supply the numbers.

May import `facts`, `document`, `search`, `numbers`, `units` and `engine`. Start at `desk.py`.
"""
