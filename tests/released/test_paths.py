"""An import path of the release leads to the present home of what the module held."""

import importlib
import shutil
import subprocess
import sys

import pytest

from tests.apps import ROOT
from tests.released import STORED


def test_every_module_that_moved_can_be_imported_by_its_old_name():
    names = (STORED / "modules.txt").read_text().split()
    assert len([importlib.import_module(name) for name in names]) == 104


def test_an_old_path_gives_the_very_same_objects():
    import engine
    from engine.core import errors, reasoning
    from engine.errors import RequestError
    from engine.text import TextStream, split_reasoning
    from engine.worker import text_stream
    from finswap.v1.tool_calls import split_calls
    from finswap.web.openai import tool_calls

    assert engine.errors is errors
    assert (RequestError, split_calls) == (errors.RequestError, tool_calls.split_calls)
    assert (TextStream, split_reasoning) == (text_stream.TextStream, reasoning.split_reasoning)


@pytest.mark.parametrize("name", ["engine.nothing", "finswap.v1.nothing", "engine.errors.nothing"])
def test_a_path_that_never_was_is_still_missing(name):
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module(name)


def test_a_folder_that_a_pull_left_behind_does_not_hide_the_old_path(tmp_path):
    for package in ("engine", "finswap"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / "engine/errors/__pycache__").mkdir(parents=True)
    script = "import engine.errors as errors; print(errors.__file__)"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert said.strip() == str(tmp_path / "engine/core/errors.py")
