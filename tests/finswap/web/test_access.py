import httpx
import openai
import pytest
import yaml
from gradio_client import Client
from playwright.sync_api import expect

from tests.apps import App, chat
from tests.standin import Policy

pytestmark = pytest.mark.slow
HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(scope="module")
def locked(zoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("locked")
    bases = {"one": {"repo": str(zoo.root / "one")}}
    (folder / "catalog.yaml").write_text(yaml.safe_dump({"bases": bases}))
    settings = {
        "FINSWAP_CATALOG": folder / "catalog.yaml",
        "FINSWAP_PRECISION": "fp32",
        "FINSWAP_API_KEY": "sesame",
        "FINSWAP_CORS_ORIGINS": "https://friend.example",
    }
    with App(folder, Policy(quota=1), **settings) as app:
        yield app


def test_the_key_guards_all_but_health(locked):
    paths = "/ /config /v1/models /gradio_api/info /gradio_api/startup-events /gradio_api/upload"
    for path in (*paths.split(), "/gradio_api/call/generate", "/gradio_api/queue/join", "/login"):
        for method in ("GET", "POST"):
            wrong = {"Authorization": "Bearer wrong"}
            assert httpx.request(method, locked.url + path, headers=wrong).status_code == 401, path
    assert httpx.get(f"{locked.url}/health").json()["ready"]
    for way in ({"headers": {"Authorization": "Bearer sesame"}}, {"auth": ("anyone", "sesame")}):
        client = Client(locked.url, verbose=False, **way)
        assert client.predict(api_name="/status")["ready"]
        client.close()
    with pytest.raises(openai.AuthenticationError):
        chat(locked)(model="one", messages=HELLO)
    with pytest.raises(openai.RateLimitError, match="quota"):
        chat(locked, key="sesame")(model="one", messages=HELLO, stream=True)


def test_the_page_asks_for_the_key(locked, context):
    (page := context.new_page()).goto(locked.url)
    page.get_by_label("API key").fill("sesame")
    page.get_by_role("button").click()
    expect(page.locator("#card .status")).to_contain_text("base model")


@pytest.mark.parametrize("path", ["/v1/models", "/config"])
@pytest.mark.parametrize(
    "origin", ["https://friend.example", "https://other.example", "http://localhost:1"]
)
def test_only_listed_origins_get_cors_access(locked, path, origin):
    headers = {"Origin": origin, "Host": "finswap.example", "X-API-Key": "sesame"}
    for method in ("GET", "OPTIONS"):
        asks = headers | {"Access-Control-Request-Method": "GET"}
        allowed = httpx.request(method, locked.url + path, headers=asks).headers
        assert allowed.get("access-control-allow-origin") == (
            origin if "friend" in origin else None
        )
