"""Sums in chat: a model writes the formula, and FinSwap computes it. May import `documents`."""
