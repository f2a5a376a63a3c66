import codecs

import pytest

from engine import read_catalog
from engine.core.errors import RequestError, SettingsError
from tests.apps import ROOT

CLEAN = """\
default: 1.10
system: Soyez précis €
bases:
  1.10:
    repo: owner/name
    revision: 0012345
    stop: END
    template_options: {enable_thinking: false}
    adapters:
      on:
        repo: ./here
        labels: [Yes, No, 007]
        stop: ["###"]
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_a_catalog_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "c.yaml").write_bytes(saved)
    catalog = read_catalog(tmp_path / "c.yaml")
    entry = catalog.find("1.10/on")
    assert catalog.defaults == ("1.10",)
    assert entry.base.revision == "0012345"
    assert entry.prompt.system == "Soyez précis €"
    assert entry.prompt.labels == ("Yes", "No", "007")
    assert entry.prompt.stop == ("END", "###")
    assert entry.prompt.template_options == {"enable_thinking": False}
    assert (entry.base.folder, entry.adapter.folder) == (None, tmp_path / "here")


def aliases(form):
    """Nine levels, each of which uses the one before it ten times."""
    levels = [f"  l{n + 1}: &l{n + 1} " + form.format(f"*l{n}, " * 10) for n in range(9)]
    return "\n".join(["template_options:", "  l0: &l0 {a: b}", *levels])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "bases:\n  a:\n    rpo: x/y",
            r"line 3, key 'bases.a.rpo': unknown key \(perhaps 'repo'\)",
        ),
        ("bases:\n  a:\n    title: A", "line 2, key 'bases.a.repo': is required"),
        ("bases:\n  a: x/y", "line 2, key 'bases.a': should hold keys"),
        ("bases:\n  a: {repo: x}\n  a: {repo: y}", "line 3, key 'bases.a': appears twice"),
        ("bases:\n  a/b: {repo: x}", "line 2, key 'bases.a/b': an id cannot hold a slash"),
        ("bases:\n\ta: {repo: x}", "line 2: .*not tabs"),
        ("bases:\n  a:\n    repo: x\n    template: Hi", "line 4.*must contain {input}"),
        ("bases:\n  a:\n    repo: x\n    template: {input}", "line 4.*put it in quotes"),
        ("bases:\n  a:\n    repo: x\n    max_total_tokens: lots", "line 4.*valid integer"),
        ("bases:\n  a: {repo: x, labels: [up, up]}", "line 2.*same label twice"),
        ("bases:\n  a: {repo: x}\ndefault: [b]", "line 3.*'b' is not a model"),
        ("bases:\n  a: {repo: x}\nformulas: a/b", "line 3, key 'formulas': 'a/b' is not a model"),
        ("formulas: a\nbases:\n  a: {repo: x, labels: [up]}", "line 1, key 'formulas'.*has labels"),
        ("formulas: [a]\nbases:\n  a: {repo: x}", "line 1, key 'formulas': should be text"),
        ("formula: a\nbases:\n  a: {repo: x}", r"line 1.*\(perhaps 'formulas'\)"),
        ("version: 2\nbases:\n  a: {repo: x}", "line 1, key 'version'.*reads version 1"),
        ("bases:\n  a:\n    repo:\xa0x\n    title: y", "no-break spaces"),
        ("bases: &loop {a: *loop}", "refers to itself"),
        ("", "line 1, key 'bases': is required"),
        ("- a", "line 1: should hold keys"),
        ("\0", "not plain text"),
        pytest.param("#" * 1_000_001, "limit of 1 MB", id="huge"),
        pytest.param(aliases("[{}]"), "limit of 100,000 values", id="aliases"),
        pytest.param(aliases("{{<<: [{}]}}"), "limit of 100,000 values", id="merges"),
        pytest.param(
            f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]", "limit of 100,000", id="long alias"
        ),
    ],
)
def test_a_broken_catalog_names_file_line_and_key(tmp_path, text, said):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(SettingsError, match=f"c.yaml.*{said}"):
        read_catalog(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    ("line", "named"), [("", None), ("formulas:", None), ("formulas: a/b", "a/b")]
)
def test_a_catalog_may_name_the_entry_that_writes_formulas(tmp_path, line, named):
    (tmp_path / "c.yaml").write_text(
        f"{line}\nbases:\n  a: {{repo: x, adapters: {{b: {{repo: y}}}}}}"
    )
    assert read_catalog(tmp_path / "c.yaml").formulas == named


def test_a_missing_folder_beside_its_parent_is_never_taken_for_a_hub_id(tmp_path):
    (tmp_path / "adapters").mkdir()
    (tmp_path / "c.yaml").write_text("bases:\n  a: {repo: adapters/later}")
    assert read_catalog(tmp_path / "c.yaml").find("a").base.folder == tmp_path / "adapters/later"


@pytest.mark.parametrize("model", ["HuggingFaceTB/SmolLM2-360M-Instruct", "/etc", "", 3, ["x"]])
def test_a_visitor_cannot_name_a_repo_or_a_path(model):
    with pytest.raises(RequestError, match=r"Unknown model .* smol-360m"):
        read_catalog(ROOT / "catalog.yaml").find(model)


def test_the_hub_adapters_get_their_authors_prompts():
    entries = read_catalog(ROOT / "catalog.yaml").entries
    banking = entries["qwen2.5-1.5b/banking"].prompt
    assert len(banking.labels) == 77
    assert banking.template == (
        "Classify the customer message into exactly one of these intents:\n"
        f"{', '.join(sorted(banking.labels))}\n\n"
        "Message: {input}\nAnswer with the intent label only."
    )
    assert entries["llama-3.1-8b/sentiment"].prompt.template.endswith(
        "an answer from {negative/neutral/positive}.\nInput: {input}\nAnswer: "
    )
