"""A loopback stand-in for the Hub's read API, which the real `huggingface_hub` client talks to."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c0ffee" + "0" * 34


class Hub:
    def __init__(self):
        self.repos = {}  # id -> folder
        self.gated = set()
        self.down = False
        self.busy = []  # each text here gets one 503, at the first address that holds it
        self.stalled = []  # the same, but no answer at all until `reset`
        self._was_reset = threading.Event()
        self.fetched = []  # (repo, file)
        self.flowing = threading.Event()  # cleared: weights stall halfway
        self.flowing.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), type("H", (_Handler,), {"hub": self}))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def reset(self):
        self.repos, self.gated, self.down, self.fetched = {}, set(), False, []
        self.flowing.set()
        self.busy, self.stalled = [], []
        self._was_reset.set()
        self._was_reset = threading.Event()


def _takes(faults, path):
    if found := next((fault for fault in faults if fault in path), None):
        faults.remove(found)
    return found


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        match = re.fullmatch(r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/([^/]+)/?(.*))?", path)
        repo, verb, revision, name = match.groups() if match else [None] * 4
        if self.hub.down:
            return self.connection.close()
        if _takes(self.hub.stalled, path):
            return self.hub._was_reset.wait()
        if _takes(self.hub.busy, path):
            return self._send(503)
        if repo not in self.hub.repos:
            return self._send(404, error="RepoNotFound")
        if revision not in (None, "main", COMMIT):
            return self._send(404, error="RevisionNotFound")
        if verb in (None, "revision"):
            return self._send(200, json.dumps({"id": repo, "sha": COMMIT}).encode())
        root = self.hub.repos[repo]
        place = root / name
        if not place.exists():
            return self._send(404, error="EntryNotFound")
        if verb == "tree":
            files = [
                {"type": "file", "path": str(f.relative_to(root)), "size": size, "oid": "0"}
                for f in place.glob("**/*" if "recursive=true" in self.path.lower() else "*")
                if f.is_file() and (size := f.stat().st_size) >= 0
            ]
            return self._send(200, json.dumps(files).encode())
        if repo in self.hub.gated:
            return self._send(403, error="GatedRepo")
        if self.command == "GET":
            self.hub.fetched.append((repo, name))
        return self._send(200, place.read_bytes(), stalls=name.endswith(".safetensors"))

    do_HEAD = do_GET

    def _send(self, status, body=b"", error=None, stalls=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha1(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        if error:
            self.send_header("X-Error-Code", error)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: len(body) // 2])
            if stalls:
                self.hub.flowing.wait(60)
            self.wfile.write(body[len(body) // 2 :])
