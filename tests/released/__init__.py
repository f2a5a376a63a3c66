"""What the release at 730a8ac promised. Add to these tests and files, but never edit them to pass.

`programs/` holds that release's own scripts, which owners copy, and `stored/` holds files that it
wrote or read. The workbook is in base64, because a Space refuses binary files in a git push.
"""

from pathlib import Path

PROGRAMS, STORED = Path(__file__).parent / "programs", Path(__file__).parent / "stored"
