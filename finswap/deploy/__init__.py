"""Getting FinSwap onto a Space, or one of its bases onto vLLM."""
