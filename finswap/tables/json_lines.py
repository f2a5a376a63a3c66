"""JSON Lines. Each line keeps its own text, so that `1.50` does not come back as `1.5`."""

import json
import re
from pathlib import Path

from engine.core.errors import RequestError
from finswap.tables.table import REPLY, RESULTS, Results, Table, check_rows

MAX_KEYS = 200


class JsonLines(Table):
    def __init__(self, name: str, text: str) -> None:
        self._lines = re.split(r"\r\n|[\r\n]", text.rstrip())
        check_rows(name, len(self._lines) // 2)
        records = {}
        for n, line in enumerate(self._lines):
            try:
                record = json.loads(line, parse_float=str, parse_int=str) if line.strip() else {}
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise RequestError(f"Line {n + 1} of '{name}' is not a JSON object on one line.")
            records[n] = record
        header = list(dict.fromkeys(key for record in records.values() for key in record))
        if len(header) > MAX_KEYS:
            raise RequestError(f"'{name}' is over the limit of {MAX_KEYS} different keys.")
        rows = {n: [_text(record.get(key)) for key in header] for n, record in records.items()}
        super().__init__(name, header, rows)

    def save(self, path: Path, results: Results) -> None:
        with path.open("w", encoding="utf-8", newline="\n") as file:
            for n, line in enumerate(self._lines):
                if n in results:
                    own = line.rstrip()[:-1]
                    if REPLY in self.header and f', "{REPLY}": ' in own:  # an earlier run's results
                        own = own.rpartition(f', "{REPLY}": ')[0]
                    added = json.dumps(dict(zip(RESULTS, results[n], strict=True)))
                    line = f"{own}, {added[1:]}"
                file.write(line + "\n")


def _text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)
