"""Tables to run on, and runs on them."""

import io
import zipfile

import openpyxl

from finswap.tables import read_table
from finswap.tables.run import TableRun

SHEET = "xl/worksheets/sheet1.xml"
NEWS = [["id", "Headline"], ["007", "Acme raises its guidance"], ["008", "Beta cuts its dividend"]]
STORIES = [row[1] for row in NEWS[1:]]


def saved(folder, name, data):
    (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder / name


def archive(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        for name, data in parts.items():
            file.writestr(name, data)
    return packed.getvalue()


def parts_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def workbook(path, sheets, change=lambda book: None):
    """`sheets` has the rows of each sheet. `change` gets the book before it is saved."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(path)
    return path


def rewritten(path, old, new, part=SHEET):
    """For what openpyxl does not write, or only slowly."""
    parts = parts_of(path)
    assert old.encode() in parts[part]
    parts[part] = parts[part].replace(old.encode(), new.encode())
    path.write_bytes(archive(parts))
    return path


def job(rig, path, model="one/mood", column=None, sheet=None):
    return TableRun(read_table(path, column, sheet), column, rig.library.catalog.find(model))


def finished(rig, path, *choices, **named):
    run = job(rig, path, *choices, **named)
    list(run.steps(rig.service, {"temperature": 0, "max_new_tokens": 4}))
    return run.save(path.with_name(f"out{run.table.suffix}"))
