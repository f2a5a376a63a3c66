"""Questions on documents: reading, splitting, searching, and checking the answer. No GPU work."""
