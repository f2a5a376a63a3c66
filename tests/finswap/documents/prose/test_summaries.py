from dataclasses import replace

import pytest

from engine.core.inputs import Options
from engine.core.request import Reply
from engine.platform.vocabulary import load_tokenizer
from finswap.documents.answer import answered, inquire, plan
from finswap.documents.prose.summary import PARTS


def prompts(rig):
    (request,) = rig.requests
    return [load_tokenizer(row.base).decode(row.prompt.tokens) for row in request.rows]


def paragraphs(count):
    return "\f".join(
        f"Ship {n} sailed north. " + "It was calm that day. " * 20 for n in range(count)
    )


@pytest.mark.parametrize(
    ("question", "topic", "pages"),
    [
        ("Summarise the risk factors", "", "3-4"),
        ("What are the main risks?", "", "3-4"),
        ("Can you give me a brief summary of pages 2 to 3?", "", "2-3"),
        ("What is on page 5?", "", "5"),
        ("Summarize this annual report in three sentences.", "", ""),
        ("What is this document about?", "", ""),
        ("Summarise what it says about ink", "ink", ""),
    ],
)
def test_what_is_to_be_summarised(index, question, topic, pages):
    asked = inquire(index, question)
    assert (asked.is_summary, asked.searched) == (True, topic)
    assert asked.scope.name.rpartition(" ")[2].rstrip(")") == pages


def test_a_section_is_read_whole_and_nothing_else_is(answer_to, index, rig):
    answer, read = answer_to(index, "Summarise the risk factors"), "".join(prompts(rig))
    assert ("A strike" in read, "Storms" in read, "on time" in read) == (True, True, False)
    assert answer.to_dict()["coverage"]["share"] == 1
    assert answer.reply.notices[0].startswith("Read all of “Item 1A. Risk Factors” (pages 3-4)")


def test_the_parts_hold_every_page_and_share_one_request(answer_to, index_of, rig):
    answer = answer_to(index_of(log=paragraphs(16)), "Summarise it", "citer", tokens=9)
    parts = prompts(rig)
    assert [sum(f"Ship {n} " in part for part in parts) for n in range(16)] == [1] * 16
    assert answer.coverage.text == "Read all of log.txt, in 3 parts."
    assert [line[:11] for line in answer.reply.text.split("\n\n")] == [
        "Pages 1-5: ",
        "Pages 6-10:",
        "Pages 11-16",
    ]
    assert (answer.reply.finish_reason, answer.reply.completion_tokens >= 6) == ("stop", True)


def test_too_much_is_sampled_from_end_to_end_and_the_share_is_true(rig, index_of):
    model, text = rig.library.prepare(rig.service.catalog.find("one")).wait(), paragraphs(300)
    reading = plan(rig.service, inquire(index_of(log=text), "Summarise it"), None)
    sent = reading.render(model, Options())
    answer = answered(sent, [Reply(text="Calm.", finish_reason="stop")] * PARTS)
    pages = [passage.page for passage in answer.passages]
    share = sum(len(reading.message(part)) for part in sent.parts) / len(text)
    assert answer.to_dict()["figures"] == []
    assert (min(pages), max(pages) > 290) == (1, True)
    assert answer.coverage.share == pytest.approx(share, abs=0.005)
    assert answer.coverage.text.startswith(f"Read {int(100 * answer.coverage.share)}% of log.txt")


def test_a_small_window_gets_smaller_parts(rig_for, zoo, index_of):
    service = rig_for({"b": {"repo": zoo.root / "one", "max_total_tokens": 900}}).service
    model = service.library.prepare(service.catalog.find("b")).wait()
    reading = plan(service, inquire(index_of(log=paragraphs(16)), "Summarise it"), None)
    sent = reading.render(model, Options())
    assert (len(sent.jobs), any(job.prompt.cut for job in sent.jobs)) == (PARTS, False)


def test_a_part_that_the_lease_never_reached_does_not_count_as_read(rig, index_of):
    model = rig.library.prepare(rig.service.catalog.find("one")).wait()
    reading = plan(rig.service, inquire(index_of(a="Ships.", b="Trams."), "Summarise both"), None)
    sent, done = reading.render(model, Options()), Reply(text="Ships.", finish_reason="stop")
    answer = answered(sent, [done, replace(done, text="", finish_reason="deadline")])
    assert (answer.reply.text, answer.coverage.share) == ("a.txt, page 1: Ships.", 0.5)


def test_a_topic_that_is_not_there_is_declined(answer_to, index, rig):
    assert (answer_to(index, "Summarise the zeppelins").declined, rig.requests) == (
        "unsupported",
        [],
    )


@pytest.fixture
def summed_up(rig):
    """The answer, had a model written these parts and got no further."""
    model = rig.library.prepare(rig.service.catalog.find("one")).wait()

    def answer(index, *texts, reason="length"):
        sent = plan(rig.service, inquire(index, "Summarise"), None).render(model, Options())
        return answered(sent, [Reply(text=text, finish_reason=reason) for text in texts])

    return answer


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("We own ships. They carry 3,62", "We own ships."),
        ("Ships | 12\nTonnes | 3,62", "Ships | 12"),
        ("They carry 3,62", "They carry"),
    ],
)
def test_a_summary_that_was_cut_off_never_ends_inside_a_figure(summed_up, index_of, text, kept):
    assert summed_up(index_of(a="Ships carry 3,625 tonnes."), text).reply.text == kept


@pytest.mark.parametrize("reason", ["stop", None])
def test_the_digits_of_a_files_name_are_no_figures(summed_up, index_of, reason):
    index = index_of(**{"a-2024-11-01": "We own ships.", "b-2024-11-02": "We own trams."})
    assert summed_up(index, "We own ships.", "We own trams.", reason=reason).arithmetic == ([], [])
