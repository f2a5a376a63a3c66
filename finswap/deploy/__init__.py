"""Puts FinSwap on a Space, or one of its bases on vLLM. May import `engine`."""
