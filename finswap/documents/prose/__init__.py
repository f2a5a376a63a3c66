"""From a question in prose to the passages that a model is sent, and the checks on its reply.

May import `formulas`, `check`, `search` and all that lies below them.
"""
