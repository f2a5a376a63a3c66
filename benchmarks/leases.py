"""How long a cold worker holds its lease for one token, under the ZeroGPU stand-in."""

import sys

from benchmarks.models import medians, report
from tests.apps import App, generate, until
from tests.standin import Policy

COLD = Policy(reuse="never", grace=600)


def held(app, call):
    before = len(app.standin.rows)
    call()
    return until(lambda: app.standin.rows[before:])[0].held


def leases(setup, rounds):
    command = [sys.executable, "-m", "benchmarks.stock_space", setup.base, setup.adapter]
    with App(setup.folder, COLD, command) as stock:
        for precision, models in (("nf4", ("b/r16", "c/r16")), ("fp32", ("b/r16",))):
            compare(setup, rounds, stock, precision, models)


def compare(setup, rounds, stock, precision, models):
    settings = {"FINSWAP_CATALOG": setup.catalog, "FINSWAP_PRECISION": precision}
    with App(setup.folder, COLD, **settings) as ours:
        client, stock_client = ours.client(), stock.client()

        def lease(model):
            return lambda _: held(ours, lambda: generate(client, "Hi", model, max_new_tokens=1))

        def stock_lease(_):
            return held(stock, lambda: stock_client.predict(precision == "nf4", api_name="/answer"))

        took = medians(rounds, stock=stock_lease, **{model: lease(model) for model in models})
    for model, name in zip(models, ("resident base", "swapped-in base"), strict=False):
        other = "quantizing in the call" if precision == "nf4" else "loading in the call"
        report(f"Cold lease, {name}, {precision}", took[model], took["stock"], "s", other)
