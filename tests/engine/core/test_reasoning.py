import pytest

from engine.core.reasoning import split_reasoning


@pytest.mark.parametrize(
    ("written", "opened", "expected"),
    [
        ("<think>a</think>b", False, ("a", "b")),
        ("a</think>b", False, ("a", "b")),
        ("<think>\na", False, ("a", "")),
        ("a", True, ("a", "")),
        ("<think>\n\n</think>\n\nb", False, (None, "b")),
        (" b <think>", False, (None, " b <think>")),
    ],
)
def test_reasoning_is_folded_away(written, opened, expected):
    assert split_reasoning(written, opened) == expected
