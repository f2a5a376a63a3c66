import json

from typer.testing import CliRunner

from finswap import cli


def test_the_command(zoo, cache, release, monkeypatch):
    monkeypatch.setenv("FINSWAP_CACHE", str(cache))
    command = ["ask", "Revenue?", str(release), "--catalog", str(zoo.catalog)]
    said = CliRunner().invoke(cli.app, [*command, "--model", "citer"]).stdout
    assert 'in 2025" (release.pdf, page 2)\nNOT FOUND    "Revenue fell by half"\n' in said
    assert "* 100 = 11.2129" in said
    assert json.loads(CliRunner().invoke(cli.app, [*command, "--json"]).stdout)["model"] == "one"
