"""Reads the workbooks that FinSwap writes, and has LibreOffice compute them."""

import os
import shutil
import subprocess

import pytest
from openpyxl import load_workbook

SOFFICE = shutil.which("soffice")


def values(path, title):
    return [*load_workbook(path, data_only=True)[title].iter_rows(values_only=True)]


def by_period(path, title):
    """A statement's or the ratios' rows in order, each as its label and its cells by heading."""
    rows = values(path, title)
    at = next(at for at, row in enumerate(rows) if row[1] == "Unit")
    cells = (zip(rows[at][1:], row[1:], strict=True) for row in rows[at + 1 :])
    return [
        (row[0], {name: value for name, value in named if name and value is not None})
        for row, named in zip(rows[at + 1 :], cells, strict=True)
        if row[0]
    ]


def recalculated(workbooks, folder):
    """The paths of copies that LibreOffice computed. openpyxl saves no formula's value."""
    if not SOFFICE and not os.environ.get("CI"):
        pytest.skip("needs LibreOffice's soffice on PATH")
    names = [f"{number}.xlsx" for number in range(len(workbooks))]
    for workbook, name in zip(workbooks, names, strict=True):
        workbook.save(folder / name)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed"]
    subprocess.run([*command, *names], cwd=folder, check=True, capture_output=True, timeout=600)
    return [folder / "computed" / name for name in names]
