import re

from tests.apps import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("adapters/**/README.md")]


def test_the_annotated_tree_names_each_module_and_no_other():
    tree = (ROOT / "docs/architecture.md").read_text().split("```text\n")[1].partition("```")[0]
    described, path = {}, []
    for indent, name, words in re.findall(r"(?m)^( *)(\S+) +(.*)$", tree):
        path[len(indent) // 2 :] = [name]
        place = ROOT.joinpath(*path)
        described[place] = re.findall(r"\w+", words)
        if len(path) > 1:  # a module's line may list its helpers after a colon
            described[place.parent] += re.findall(r"\w+", words.partition(":")[2])
    assert [place for place in described if not place.exists()] == []
    modules = [file for top in ("engine", "finswap") for file in (ROOT / top).rglob("[!_]*.py")]
    unnamed = [f for f in modules if f not in described and f.stem not in described[f.parent]]
    assert unnamed == [], "add these to the tree in docs/architecture.md"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors(target), (page, file, anchor)
