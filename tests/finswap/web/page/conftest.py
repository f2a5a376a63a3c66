"""Fixtures for the tabs other than Chat."""

import time
from dataclasses import asdict
from types import SimpleNamespace
from uuid import uuid4

import pytest

from tests.apps import until
from tests.browser import Visitor


@pytest.fixture
def tab(context, space):
    def visit(name):
        visitor = Visitor(context, space.url)
        visitor.page.get_by_role("tab", name=name).click()
        return visitor

    return visit


@pytest.fixture
def outcomes(context, space):
    """A function that lists how this test's leases ended."""
    visitor = uuid4().hex
    context.set_extra_http_headers({"x-ip-token": visitor})
    return lambda: [lease.outcome for lease in space.leases(visitor)]


@pytest.fixture
def one_lease_a_token(space, monkeypatch):
    """Each lease outlasts every token that was issued before it, however fast the machine is."""
    standin, granted, grant = space.standin, [0.0], space.standin.grant

    class Policy(SimpleNamespace):
        token_seconds = property(lambda _: time.time() - granted[-1])

    def noted(*args):
        granted.append(time.time())
        return grant(*args)

    monkeypatch.setattr(standin, "grant", noted)
    monkeypatch.setattr(standin, "policy", Policy(**asdict(standin.policy)))


@pytest.fixture
def held_leases(context, space, monkeypatch):
    """A function that grants only so many more leases, and leaves the others in the queue."""
    grant, left, asked = space.standin.grant, [0], []

    def rationed(lease, patience):
        asked.append(lease)
        if not left[0]:
            return time.sleep(patience)
        granted = grant(lease, patience)
        left[0] -= bool(granted)
        return granted

    def allow(count):
        left[0] = count

    monkeypatch.setattr(space.standin, "grant", rationed)
    yield allow
    # A lease that is granted just as its visitor leaves would keep the GPU from the next test.
    allow(0)
    for page in context.pages:
        page.close()
    until(lambda: all(lease.outcome != "open" for lease in asked))
