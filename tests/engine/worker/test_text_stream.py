import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models
from transformers import ByT5Tokenizer, PreTrainedTokenizerFast

from engine.worker.text_stream import TextStream
from tests import tiny

TOKENIZER = tiny.make_tokenizer()


def streamed(tokens, stops=()):
    stream, pieces = TextStream(TOKENIZER, stops), []
    for token in tokens:
        pieces += [] if stream.stopped else [stream.add(token)]
    return "".join(pieces) + stream.finish()


@given(st.lists(st.integers(0, 259), max_size=30))
@example(TOKENIZER.encode("€5 ₹9 円 📈"))
@example(TOKENIZER.encode("a real \ufffd, and one last \ufffd"))
def test_streamed_pieces_join_to_the_one_shot_decode(tokens):
    assert streamed(tokens) == TOKENIZER.decode(tokens, skip_special_tokens=True)


@given(st.text("ab€", max_size=12), st.text("ab€", min_size=1, max_size=3))
def test_no_part_of_a_stop_string_is_ever_streamed(text, stop):
    assert streamed(TOKENIZER.encode(text), (stop,)) == text.partition(stop)[0]


def spelling_tokenizer():
    """As Llama 2 has it: words carry their space, and rare characters are spelt in bytes."""
    names = ["<unk>", "▁up", "side", "<0xE2>", "<0x82>", "<0xAC>"]
    backend = Tokenizer(models.BPE({name: n for n, name in enumerate(names)}, []))
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    backend.decoder = decoders.Sequence([*steps, decoders.Strip(" ", left=1)])
    return PreTrainedTokenizerFast(tokenizer_object=backend)


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ([1, 2, 1, 3, 4, 5, 1], "upside up€ up"),
        ([1, 3, 4, 5, 3, 1, 1], "up€\ufffd up up"),
        ([1, 3, 4], "up\ufffd\ufffd"),
    ],
)
def test_bytes_and_spaces_stream_even_past_a_stray_byte(tokens, text):
    stream = TextStream(spelling_tokenizer())
    assert "".join(map(stream.add, tokens)) + stream.finish() == text


def test_a_tokenizer_that_is_written_in_python_streams_too():
    tokenizer = ByT5Tokenizer()
    stream = TextStream(tokenizer)
    tokens = tokenizer.encode("a€b", add_special_tokens=False)
    assert [stream.add(token) for token in tokens] == ["a", "", "", "€", "b"]
