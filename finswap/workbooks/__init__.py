"""Writes what documents hold to Excel workbooks: their statements, or a grid of answers.

May import `documents` and `tables`. Every workbook is written through `spreadsheet.py`.
"""
