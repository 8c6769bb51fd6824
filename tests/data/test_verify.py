"""The lock, on a small dataset in the format of a catalog entry that has no known checksum."""

import json
from dataclasses import replace

import pytest

from support.own_files import delimited
from tagboard.data import lock, store
from tagboard.data.catalog import CATALOG
from tagboard.data.listing import listings
from tagboard.data.sources import Source
from tagboard.data.verify import verify
from tagboard.errors import TagboardError


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path))
    monkeypatch.setattr(lock, "LOCK_FILE", tmp_path / "lock.json")
    monkeypatch.setitem(CATALOG, "photo", replace(CATALOG["photo"], files=(Source("Photo.csv", None),), nodes=30))
    lock.LOCK_FILE.write_text("{}")
    rows = [(node, f"text {node}", "ab"[node % 2], [(node + 1) % 30]) for node in range(30)]
    path = tmp_path / "photo/Photo.csv"
    path.parent.mkdir()
    path.write_text(delimited(["node_id", "text", "category", "neighbour"], rows))
    return path


def state(name):
    return next((each.state, each.checked) for each in listings() if each.name == name)


def edit_lock(change):
    entries = json.loads(lock.LOCK_FILE.read_text())
    change(entries["photo"])
    lock.LOCK_FILE.write_text(json.dumps(entries))


def test_from_unchecked_to_locked(source):
    assert state("history") == ("not downloaded", "not yet checked against the real files")
    assert state("photo") == ("files at hand", "not yet checked against the real files")
    assert "not locked" in verify("photo")
    verify("photo", write_lock=True)
    assert state("photo") == ("downloaded", "locked")
    assert "11 split digests match" in verify("photo")


def test_the_first_lock_pins_the_source(source):
    verify("photo", write_lock=True)
    source.write_text(source.read_text().replace("text 7", "edited"))
    with pytest.raises(TagboardError, match="wrong checksum"):
        verify("photo", write_lock=True)


def test_another_split_is_an_error_and_is_never_locked_over(source):
    verify("photo", write_lock=True)
    edit_lock(lambda entry: entry["splits"].update({"link/3": "0" * 64}))
    with pytest.raises(TagboardError, match="Split link/3 of photo"):
        verify("photo", write_lock=True)
    dataset = store.load("photo")
    lock.check_split(replace(dataset, texts=["other"] * 30), "link/3", "1" * 64)  # the name alone binds nothing


def test_other_content_is_an_error_stored_or_fresh(source):
    verify("photo", write_lock=True)
    edit_lock(lambda entry: entry.update(digest="0" * 64))
    with pytest.raises(TagboardError, match="not the locked one"):
        store.describe("photo")
    with pytest.raises(TagboardError, match="is locked"):
        store.convert(CATALOG["photo"])
    assert state("photo")[0] == "damaged"


@pytest.mark.parametrize(
    ("old", "new", "message"), [("29,text 29,b,[0]\n", "", "29 nodes, not 30"), ("neighbour", "links", "neighbour")]
)
def test_unexpected_files_are_not_stored(source, old, new, message):
    source.write_text(source.read_text().replace(old, new))
    with pytest.raises(TagboardError, match=f"not as expected.*{message}"):
        store.load("photo")
    assert store.stored("photo") is None
