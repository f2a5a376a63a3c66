import weakref

from finswap.documents.shelf import Shelf
from tests.apps import until


def test_the_shelf_reads_once_for_each_visitor_within_its_bounds():
    shelf = Shelf(size_bytes=60_000)
    first = shelf.open("ann", "Sales grew.", [])[0]
    assert shelf.open("ann", "Sales grew.", [])[0] is first
    assert shelf.open("bob", "Sales grew.", [])[0].documents[0] is not first.documents[0]
    shelf.open("bob", "Sales fell.", [])
    assert shelf.open("ann", "Sales grew.", [])[0] is not first


def test_an_idle_shelf_forgets():
    kept = weakref.ref((shelf := Shelf(keep_seconds=0.2)).open("ann", "Sales grew.", [])[0])
    assert until(lambda: kept() is None)
    assert shelf.open("ann", "Sales grew.", [])[0].passages


def test_facts_count_towards_the_shelfs_bound():
    rows = ["Item|2025|2024", *(f"Cost of item {n}|1,{n}|2,{n}" for n in range(100, 300))]
    shelf = Shelf(size_bytes=300_000)
    for bar, is_kept in ((" and ", True), ("|", False)):
        text = "\n".join(rows).replace("|", bar)
        first, second = (shelf.open("ann", text, [])[0].documents[0] for _ in range(2))
        assert (first is second, bool(first.filing.facts)) == (is_kept, not is_kept)
