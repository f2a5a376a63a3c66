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
