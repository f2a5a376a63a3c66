"""Checks an answer's quotes and figures against the source. May import `read` and `document`."""
