import pytest

from engine.core.errors import SettingsError
from engine.core.settings import read_settings
from engine.platform.machine import Machine


@pytest.mark.parametrize(
    "name", ["FINSWAP_PRECISION", "FINSWAP_MEMORY_GB", "FINSWAP_MAX_LEASE_SECONDS"]
)
def test_a_wrong_setting_is_refused_by_name(monkeypatch, name):
    monkeypatch.setenv(name, "plenty")
    with pytest.raises(SettingsError, match=f"{name} is 'plenty'"):
        Machine.detect()


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("MEMORY_GB", "0", "a positive number"),
        ("MEMORY_GB", "inf", "a positive number"),
        ("PREFIX_CACHE_MB", "-1", "a positive number"),
        ("SERVER_TIMEOUT_SECONDS", "nan", "a positive number"),
        ("SPECULATION", "maybe", "1 or 0"),
        ("PRECISION", "int4", "one of auto, nf4, int8, full, fp32"),
    ],
)
def test_a_refusal_says_what_to_use(monkeypatch, name, text, advice):
    monkeypatch.setenv(f"FINSWAP_{name}", text)
    with pytest.raises(SettingsError, match=f"FINSWAP_{name} is '{text}'; use {advice}"):
        read_settings()


def test_a_key_is_text_whatever_it_looks_like(monkeypatch):
    monkeypatch.setenv("FINSWAP_API_KEY", " [007] ")
    assert (read_settings().api_key, "007" in repr(read_settings())) == ("[007]", False)


def test_a_name_in_another_case_is_another_variable(monkeypatch):
    monkeypatch.setenv("FINSWAP_API_KEY", "sesame")
    monkeypatch.setenv("finswap_api_key", "")
    assert read_settings().api_key == "sesame"
