import pytest

from finswap.sums.comment import Comment
from finswap.sums.message import sketch_of
from finswap.sums.results import sums_of

SKETCH = sketch_of("The payment on $300,000 at 6% over 30 years?")
START = "That is a fixed payment. "


def streamed(text):
    """Each text that was shown, as the reply came in a character at a time."""
    comment, shown = Comment(SKETCH, sums_of("payment(A, B / 12, C * 12)", SKETCH)), []
    for end in range(len(text) + 1):
        comment.read(text[:end], is_finished=end == len(text))
        shown.append(comment.text)
    return shown, comment.is_cut


@pytest.mark.parametrize(
    "sentence",
    [
        "You pay $1,798.65 a month on $300,000.",
        "At 6% for thirty years it is about $1,799, or $1.8 thousand",
        "1. Pay it.\n2. Keep 3 months in hand.",
    ],
)
def test_figures_that_were_asked_or_computed_stay(sentence):
    shown, is_cut = streamed(START + sentence)
    assert (shown[-1], is_cut) == (START + sentence, False)


@pytest.mark.parametrize(
    "sentence",
    [
        "You pay $2,146 a month. Good luck.",
        "You pay $1,798.56",
        "You pay €1,798.65 a month.",
        "It costs $6 more.",
        "Answer: $300,000",
        "That is 30% of your pay.",
        "It is about two thousand five hundred dollars.",
        "We use this formula:\n\nP = 0.005 * 360 / n",
    ],
)
def test_any_other_figure_is_never_shown_and_ends_the_comment(sentence):
    shown, is_cut = streamed(START + sentence)
    assert (set(shown), is_cut) == ({"", START}, True)


def test_a_mere_echo_of_the_result_is_left_out():
    shown, is_cut = streamed(f'"Payment each month: $1,798.65."\n{START}Answer: $1,798.65')
    assert (shown[-1], is_cut) == (START, False)
