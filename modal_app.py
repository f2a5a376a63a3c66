"""FinSwap on Modal: `modal deploy modal_app.py`. See docs/deployment.md."""

from dataclasses import replace

import modal
from starlette.applications import Starlette
from starlette.types import ASGIApp

from engine import InferenceEngine
from engine.core.errors import SettingsError
from engine.platform.machine import WEIGHTS_SHARE, Machine
from engine.service import Service
from engine.service.library import Library
from engine.startup import start_service
from finswap.deploy.files import app_files
from finswap.places import HOME, catalog_file, open_catalog
from finswap.web import access, openai, server

GPUS = {"L4": 24e9, "L40S": 48e9, "A100-80GB": 80e9}
HOST, PORT = "0.0.0.0", 7860
IDLE_SECONDS, HOUR = 300, 3600


def choose_gpu() -> str:
    """The smallest that holds the first default base in NF4, going by its `config.json`."""
    catalog = open_catalog()
    largest = int(WEIGHTS_SHARE * max(GPUS.values()))
    machine = replace(Machine.detect(), precision="nf4", dtype="bf16", memory_bytes=largest)
    needed = Library(catalog, machine).plan(catalog.find(catalog.defaults[0])).memory_bytes
    return next(name for name, size in GPUS.items() if needed <= WEIGHTS_SHARE * size)


def stage() -> None:
    """At image build: the default base and its adapters, so that a container downloads nothing."""
    catalog = open_catalog()
    library, default = Library(catalog, Machine.detect()), catalog.find(catalog.defaults[0])
    library.prepare(default).wait()
    for entry in catalog.family(default):
        library.prepare(entry).done.wait()


image, gpu = modal.Image.debian_slim("3.12"), None
if modal.is_local():  # a container imports this file too, and needs none of this
    gpu, file = choose_gpu(), catalog_file().resolve()
    wanted = set(app_files(open_catalog(), file)) - {"catalog.yaml"}
    image = image.pip_install_from_pyproject(str(HOME / "pyproject.toml"))
    for root in dict.fromkeys((HOME, file.parent)):
        image = image.add_local_dir(
            root, "/app", copy=True, ignore=lambda p: p.as_posix() not in wanted
        )
    image = image.add_local_file(file, "/app/catalog.yaml", copy=True)
    image = image.env({"PYTHONPATH": "/app", "FINSWAP_CACHE": "/weights"})
secrets = [modal.Secret.from_name("finswap", required_keys=["FINSWAP_API_KEY"])]
image = image.run_function(stage, gpu=gpu, secrets=secrets, timeout=HOUR)
app = modal.App("finswap", image=image, secrets=secrets)


class Container:
    engine: InferenceEngine
    service: Service

    @modal.enter()
    def load(self) -> None:
        if not access.api_key():
            raise SettingsError("Set FINSWAP_API_KEY in the Modal secret named 'finswap'.")
        self.engine = InferenceEngine()
        self.service = start_service(open_catalog(), self.engine, self.engine.run)
        self.service.entry(None)  # waits for the default

    @modal.exit()
    def free(self) -> None:
        self.engine.unload()


@app.cls(gpu=gpu, scaledown_window=IDLE_SECONDS, timeout=HOUR, max_containers=1)
@modal.concurrent(max_inputs=200)
class Page(Container):
    """One container at most, because Gradio's queue needs a visitor to stay on it."""

    @modal.web_server(PORT, startup_timeout=120)
    def web(self) -> None:
        server.launch(self.service, HOST, PORT, block=False)


@app.cls(gpu=gpu, scaledown_window=IDLE_SECONDS, timeout=HOUR, max_containers=10)
@modal.concurrent(max_inputs=16, target_inputs=2)
class Api(Container):
    """`/v1` keeps no state, so it scales out."""

    @modal.asgi_app()
    def web(self) -> ASGIApp:
        return access.guarded(Starlette(routes=openai.routes(self.service)))
