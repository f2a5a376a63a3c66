import pytest

from engine.core.inputs import Options
from engine.core.request import Reply
from finswap.documents.answer import answered, inquire, plan
from finswap.documents.formulas.desk import desk_of
from finswap.documents.prompt import DECLINE
from finswap.documents.search import Index
from tests.reports import ANNUAL, report
from tests.rig import sent

SALARY = "What is the CEO's salary?"
SHOPS = "We have 28 shops: 12 in Peru, 9 in Chile and 7 in Cuba."
RISE, EARLIER_RISE = "Staff got a rise of 4% in May.", "Last year, staff got a rise of 2%."
PAY = f"Jane Doe is our CEO. The board sets her salary. {RISE} {EARLIER_RISE} {SHOPS}"


@pytest.fixture
def replied(rig, index_of):
    """The answer, had a model written `text`."""
    model = rig.library.prepare(rig.service.catalog.find("one")).wait()

    def answer(question, text, named=False):
        reading = plan(rig.service, inquire(index_of(a=PAY), question), None, named)
        return answered(reading.render(model, Options()), [Reply(text=text, finish_reason="stop")])

    return answer


def test_a_weak_match_is_declined_with_no_model_and_shows_what_was_nearest(answer_to, index, rig):
    answer = answer_to(index, SALARY)
    assert (answer.declined, rig.requests) == ("unsupported", [])
    assert answer.reply.text == f"{DECLINE} The nearest passages do not mention “salary”."
    assert "Jane Doe" in answer.passages[0].text
    assert not answer_to(index, "Who is the CEO?").declined


def test_a_text_that_is_sent_whole_may_lack_a_word_but_not_an_amount(answer_to, index_of):
    index = index_of(a="Jane Doe is our CEO.")
    assert not answer_to(index, "Who is the boss?").declined
    assert answer_to(index, SALARY).declined


def test_a_named_model_still_answers_but_with_a_warning(answer_to, index):
    answer = answer_to(index, SALARY, "one")
    assert (answer.declined, answer.reply.model) == (None, "one")
    assert "do not mention “salary”" in answer.reply.notices[0]


@pytest.mark.parametrize(
    ("question", "text", "is_declined"),
    [
        (SALARY, '"Jane Doe is our CEO."\nAnswer: Jane Doe', True),
        (SALARY, "Answer: See Item 11 of the 2025 proxy", True),
        (SALARY, DECLINE, True),
        ("Who sets the CEO's salary?", '"The board sets her salary."\nAnswer: The board', False),
        ("How much was the staff's rise?", '"Staff got a rise of 4% in May."\nAnswer: 4%', False),
    ],
)
def test_a_reply_that_is_beside_the_point_is_declined(replied, question, text, is_declined):
    answer = replied(question, text)
    assert (answer.declined, answer.reply.text.startswith(DECLINE)) == (
        "unsupported" if is_declined else None,
        is_declined,
    )
    assert replied(question, text, named=True).reply.text == text


@pytest.mark.parametrize(
    ("question", "quote", "figure", "shown"),
    [
        ("How many shops are in Chile?", SHOPS, "12", SHOPS),
        ("How many shops are in Chile?", SHOPS, "9", None),
        ("How many shops are there?", SHOPS, "28", None),
        ("How many shops are in Chile?", RISE, "12", SHOPS),
        ("How many shops are in Chile?", RISE, "nine", SHOPS),
        ("What was the staff's rise in the prior year?", RISE, "4%", EARLIER_RISE),
        ("What was the staff's rise a year earlier?", EARLIER_RISE, "2%", None),
    ],
)
def test_a_figure_for_something_else_gives_way_to_the_source(
    replied, question, quote, figure, shown
):
    answer = replied(question, f'"{quote}"\nAnswer: {figure}')
    assert (answer.sentence and answer.sentence.text, bool(answer.declined)) == (shown, bool(shown))
    assert (figure in answer.reply.text) != bool(shown)


def test_without_a_found_quote_the_sources_own_sentence_is_given_apart(replied):
    text = '"Salaries are up to the directors."\nAnswer: The directors'
    reply = replied("Who sets the salary?", text).to_dict()
    assert reply["sentence"] == {"text": "The board sets her salary.", "file": "a.txt", "page": 1}
    assert (reply["text"], [quote["found"] for quote in reply["quotes"]]) == (text, [False])
    assert replied("Who sets the salary?", '"The board sets her salary."').sentence is None


def test_a_title_is_never_the_closest_sentence(answer_to, index_of):
    index = index_of(a="Tariffs and Other Trade Measures\nNew tariffs raised our costs.")
    sentence = answer_to(index, "What about tariffs and trade measures?").sentence
    assert sentence.text == "New tariffs raised our costs."


def test_each_file_has_its_share_and_its_name(answer_to, index_of, rig):
    loud = "\f".join(["The strike, a long strike, was the strike of the year."] * 9)
    index = index_of(
        loud=loud + "\f{filler}", quiet="{filler}\fA strike began at last.", none="Hi."
    )
    answer = answer_to(index, "When was the strike?")
    names = [passage.document.name for passage in answer.passages]
    assert sorted(names) == ["loud.txt"] * 4 + ["quiet.txt"]
    assert "Context:\nFile: loud.txt\nThe strike" in sent(rig)
    assert "\n\nFile: quiet.txt\nA strike began at last." in sent(rig)


def test_more_than_five_files_each_get_a_passage(answer_to, index_of):
    index = index_of(**{f"f{n}": "A strike began.\f{filler}" for n in range(7)})
    assert (
        len({passage.document for passage in answer_to(index, "When was the strike?").passages})
        == 7
    )


def test_the_rows_behind_a_metric_are_sent_though_no_text_names_it(answer_to, rig):
    sketch = ANNUAL.replace("The company had", "Our margin of safety is wide. " * 200 + "It had")
    answer = answer_to(Index([report(sketch=sketch)]), "Why did the operating margin change?")
    (rows,) = [passage.text for passage in answer.passages if passage.further]
    assert ("Total revenue" in rows, "Operating income" in rows) == (True, True)
    assert ("Warranty" in rows, "in millions" in rows) == (False, True)


def test_a_forecast_goes_to_the_text_though_a_table_has_the_item(answer_to):
    sentence = "We plan capital expenditures of $95 million in 2026."
    index = Index([report(sketch=ANNUAL.replace("The company had 1,200 employees.", sentence))])
    answer = answer_to(index, "What capex does it expect in 2026?")
    assert (answer.declined, sentence in answer.passages[0].text) == (None, True)


@pytest.mark.parametrize(
    ("question", "said", "is_echo"),
    [
        ("Who sets the salary?", "The salary", True),
        ("Who sets the salary?", "The board", False),
        ("Who sets the salary, the board or the staff?", "The board", False),
        ("Does the board set the salary?", "The board sets the salary", False),
    ],
)
def test_an_answer_that_repeats_the_question_gives_way_to_the_source(
    replied, question, said, is_echo
):
    answer = replied(question, f'"Jane Doe is our CEO."\nAnswer: {said}')
    shown = answer.sentence and answer.sentence.text
    assert (bool(answer.declined), shown == "The board sets her salary.") == (is_echo, is_echo)


@pytest.mark.parametrize(
    ("question", "model", "asked"),
    [
        ("Who are the Rivals?", None, "Who are the competitors?"),
        ("Who is the CEO of the competitor?", None, "Who is the CEO of the competitor?"),
        ("Which competitors are arrivals?", None, "Which competitors are arrivals?"),
        ("Who are the rivals?", "one", "Who are the rivals?"),
    ],
)
def test_the_default_model_is_asked_in_the_words_of_its_passages(
    answer_to, index_of, rig, question, model, asked
):
    answer = answer_to(index_of(a="Our competitors are Auk and Gull."), question, model)
    assert (f"Question: {asked}" in sent(rig), answer.question) == (True, question)


def test_a_one_off_charge_that_no_row_names_is_left_to_the_text():
    desk = desk_of(Index([report()]))
    *_, outcome = desk.solve("How large was the one-off charge a year earlier?", None, None)
    assert (outcome.question.wants_prose, outcome.results, outcome.declined) == (True, (), None)
