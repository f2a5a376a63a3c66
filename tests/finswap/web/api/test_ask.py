"""`/ask` under the ZeroGPU stand-in."""

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests import papers


def test_ask_checks_quotes_figures_and_sums_in_one_lease(space, release, tmp_path):
    (tmp_path / "empty.txt").touch()
    files = [handle_file(release), handle_file(tmp_path / "empty.txt")]
    reply = space.client("ann").predict("Revenue?", files=files, model="citer", api_name="/ask")
    assert reply["passages"][0] == {"file": "release.pdf", "page": 2, "text": papers.RELEASE[0]}
    assert [(q["found"], q["file"], q["page"]) for q in reply["quotes"]] == [
        (True, "release.pdf", 2),
        (False, None, None),
    ]
    assert reply["calculations"][0]["value"] == pytest.approx(11.2129, abs=1e-4)
    assert reply["figures"][-1] == {"text": "$77 million", "status": "unsupported"}
    assert (reply["notices"], len(space.leases("ann"))) == (["'empty.txt' is empty."], 1)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"question": " ", "context": "Sales."}, "question is empty"),
        ({"question": "Why?"}, "no document"),
        ({"question": "Why?", "context": "Sales.", "model": "one/mood"}, "cannot answer"),
        ({"question": "Why?", "context": "Sales.", "options": {"beams": 2}}, "beams"),
    ],
)
def test_a_bad_question_takes_no_gpu(space, arguments, said):
    with pytest.raises(AppError, match=said):
        space.client("bad").predict(**arguments, api_name="/ask")
    assert not space.leases("bad")


def test_a_caller_reads_neither_a_path_on_the_server_nor_an_upload(space, release):
    api, file = f"{space.url}/gradio_api", {"path": str(release)}
    for named in (file, file | {"meta": {"_type": "gradio.FileData"}}):
        data = ["Revenue?", None, [named], "citer", None, None]
        event = httpx.post(f"{api}/call/ask", json={"data": data}).json()["event_id"]
        said = httpx.get(f"{api}/call/ask/{event}").text
        assert ("event: error" in said, "371.0 million" in said) == (True, False)
    (path,) = httpx.post(f"{api}/upload", files={"files": release.read_bytes()}).json()
    assert httpx.get(f"{api}/file={path}").status_code == 403
