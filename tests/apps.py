"""Runs the real app in a process of its own, plainly or under the ZeroGPU stand-in."""

import os
import socket
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import openai
from gradio_client import Client

from tests.standin import StandIn

ROOT = Path(__file__).parent.parent
# Apps speak plain HTTP. Left to itself, httpx reads every certificate again for each request.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def until(condition, seconds=120):
    """Wait for a condition and return it. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class App:
    def __init__(self, folder, policy=None, command=(sys.executable, "app.py"), cwd=ROOT, **env):
        port = free_port()
        self.url, self.log = f"http://127.0.0.1:{port}", folder / "app.log"
        self.policy, self._command, self._cwd = policy, command, cwd
        self._clients = []
        defaults = {"GRADIO_SERVER_PORT": port, "FINSWAP_CACHE": folder / "cache"}
        self._env = {name: str(value) for name, value in (defaults | env).items()}

    def __enter__(self):
        with ExitStack() as stack:
            log = stack.enter_context(self.log.open("ab"))
            popen = {"cwd": self._cwd, "stdout": log, "stderr": log}
            if self.policy:
                self.standin = stack.enter_context(StandIn(self.policy))
                self.process = self.standin.spawn(self._command, self._env, **popen)
            else:
                self.process = subprocess.Popen(self._command, env=os.environ | self._env, **popen)
                stack.callback(self.process.wait)
                stack.callback(self.process.kill)
            until(self._is_up, 600)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        with ThreadPoolExecutor(64) as pool:  # each one waits a second for its heartbeat to end
            list(pool.map(Client.close, self._clients))
        self._clients.clear()
        self._stack.close()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def client(self, visitor="anonymous"):
        client = Client(self.url, headers={"x-ip-token": visitor}, verbose=False, ssl_verify=NO_TLS)
        self._clients.append(client)
        return client

    def leases(self, visitor):
        rows = self.standin.rows if self.policy else []
        return [lease for lease in rows if lease.visitor == visitor]

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/config", verify=NO_TLS).status_code in (200, 401)


def generate(client, messages, model=None, **options):
    return client.predict(messages, model, options, api_name="/generate")


def chat(app, visitor="anonymous", key="none"):
    """The official OpenAI client's `create`."""
    headers = {"x-ip-token": visitor}
    client = openai.OpenAI(base_url=f"{app.url}/v1", api_key=key, default_headers=headers)
    return client.with_options(max_retries=0).chat.completions.create


def start_endless(client, model="endless"):
    """A reply that is streaming, and would go on for minutes."""
    job = client.submit("Go", model, {"max_new_tokens": 16000}, api_name="/generate")
    until(lambda: job.done() or any(reply["text"] for reply in job.outputs()[-1:]))
    assert not job.done(), job.result()
    return job
