"""Shows where in its file a fact or a quote stands.

May import `read`, `document`, `facts`, `cells` and `engine.core`.
Start at `view.py`. A PDF gives a picture of its page; any other file gives a table or its text.
"""
