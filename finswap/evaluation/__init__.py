"""Scores a model on a labelled table. May import `tables` and `engine`."""
