"""Reads one sheet of an XLSX file, and adds cells to it. May import `tables` and `engine`."""
