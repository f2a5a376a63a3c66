import shutil
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.core.errors import DiskError
from engine.staging import store
from engine.staging.store import Store, is_whole


def test_the_stalest_copies_make_room_and_nothing_else_is_touched(tmp_path, monkeypatch):
    def usage(_):
        return namedtuple("Usage", "free")(store.SPARE_BYTES + 3500 - store.folder_bytes(tmp_path))

    def add(name, size=1000):
        return shelf.build(
            shelf.path(name, "hub", name), size, lambda d: (d / "w").write_bytes(bytes(size))
        )

    monkeypatch.setattr(shutil, "disk_usage", usage)
    in_use = []
    shelf = Store(tmp_path, lambda: in_use)
    first, second, third = add("first"), add("second"), add("third")
    in_use.append(first)
    (abandoned := first.with_name("x-hub-0.draft-1")).mkdir()
    (foreign := first.with_name("someone-elses")).mkdir()
    with pytest.raises(DiskError, match=r"needs 0\.003 MB of disk"):
        add("too large", 3000)
    assert all(map(is_whole, (first, second, third)))
    add("fourth")
    assert [is_whole(folder) for folder in (first, second, third)] == [True, False, True]
    assert (abandoned.exists(), foreign.exists()) == (False, True)


def test_many_copies_can_be_built_at_once(tmp_path):
    shelf = Store(tmp_path)

    def add(n):
        return shelf.build(shelf.path("m", "hub", n % 60), 1, lambda d: (d / "w").write_text("w"))

    with ThreadPoolExecutor(8) as pool:
        assert all(map(is_whole, list(pool.map(add, range(120)))))
