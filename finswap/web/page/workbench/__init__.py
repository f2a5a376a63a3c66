"""The server's side of the documents tab, whose controls are in `../documents.py`.

The browser holds the tab's state: a secret that names the visitor, the list of files, and the
thread. It sends what each request needs, and `record.py` and `files.py` validate all of that.

May import what `page` may.
"""
