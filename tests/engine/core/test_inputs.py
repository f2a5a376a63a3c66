import pytest

from engine.core.errors import RequestError
from engine.core.inputs import latest_that_fit, parse_messages


def user(content):
    return {"role": "user", "content": content}


BAD = {
    "empty": ("", {}, "empty"),
    "blank": (" \n", {}, "empty"),
    "no messages": ([], {}, "empty"),
    "a number": (5, {}, "not int"),
    "a list of strings": (["hi"], {}, "Message 1 must be a dict"),
    "an odd role": ([{"role": ["user"], "content": "x"}], {}, "'role'"),
    "no content": ([{"role": "user"}], {}, "must be a string"),
    "an image": ([user([{"type": "image"}])], {}, "Each part"),
    "ends on a reply": ([user("a"), {"role": "assistant", "content": "b"}], {}, "last message"),
    "over 1 MB": ("€" * 340_000, {}, "limit of 1 MB"),
    "over 4 MB": ([user("x" * 900_000)] * 5, {}, "limit of 4 MB"),
    "too many": ([user("x")] * 2001, {}, "2000 messages"),
    "a surrogate": ("\ud83d", {}, "half of a Unicode character"),
    "unknown option": ("hi", {"temp": 1}, "Unknown option 'temp'"),
    "text for a number": ("hi", {"temperature": "0.5"}, "'temperature'"),
    "nan": ("hi", {"temperature": float("nan")}, "'temperature'"),
    "a flag for a count": ("hi", {"max_new_tokens": True}, "'max_new_tokens'"),
    "no tokens": ("hi", {"max_new_tokens": 0}, "'max_new_tokens'"),
    "huge seed": ("hi", {"seed": 2**70}, "'seed'"),
    "empty stop": ("hi", {"stop": [""]}, "'stop'"),
    "top_p": ("hi", {"top_p": 1.5}, "'top_p'"),
    "system fills the window": ("hi", {"system": "x" * 5000}, "Shorten the system prompt"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_is_refused_before_the_gpu_function_and_the_next_request_is_served(
    rig, zoo, case
):
    messages, options, said = BAD[case]
    with pytest.raises(RequestError, match=said):
        rig.ask("one", messages, **options)
    assert rig.requests == []
    assert rig.ask("one").text == zoo.expected("one", "Hello", 12)


def test_a_list_of_parts_gives_the_same_tokens_as_a_string(rig):
    turns = [user("One"), {"role": "assistant", "content": "Two"}, user("Three")]
    rig.ask("one", turns)
    rig.ask("one", [t | {"content": [{"type": "text", "text": t["content"]}]} for t in turns])
    assert rig.requests[0].rows[0].prompt.tokens == rig.requests[1].rows[0].prompt.tokens


def test_a_chat_that_outgrows_the_limits_goes_on_from_its_latest_turns():
    chat = [user("x" * 900_000)] * 6 + [user("last")]
    assert [len(m.content) for m in parse_messages(latest_that_fit(chat))] == [900_000] * 4 + [4]
