"""Questions on documents: reading, searching and checking the answer. May import `engine`."""
