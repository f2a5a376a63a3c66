"""Reads one sheet of an XLSX file, and adds cells to it while every other part stays as it is.

openpyxl cannot do that: it drops charts and the values of formulas when it saves, and makes an
object of every blank and merged cell when it loads.
"""
