"""Questions on documents: reading them, computing figures, and checking a model's answer.

May import `tables` and `engine`.
"""
