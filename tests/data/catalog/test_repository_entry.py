"""Each way to get an open graph: a repository here or elsewhere, or the converted copy that a site offers."""

import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pyarrow.parquet as pq
import pytest

from support.github import commit, git
from support.repositories import entry_of, relationship, stix, write_files
from tagboard.data import lock, store
from tagboard.data.catalog import CATALOG
from tagboard.data.listing import listings
from tagboard.data.mirror import write_mirror
from tagboard.data.verify import verify
from tagboard.errors import TagboardError
from tagboard.paths import cache_dir

UNREAD = "enterprise-attack/enterprise-attack.json"


@pytest.fixture
def upstream(tmp_path, monkeypatch):
    """A locked `attack` of 30 nodes, which the history has moved on from. Nothing of it is on this machine."""
    folder = tmp_path / "first/attack/repo"
    write_files(folder, {"old": "history"})
    git(folder, "init", "--quiet")
    commit(folder)
    files = {"LICENSE.txt": "The licence ©", UNREAD: "large"}
    for node in range(30):
        files |= stix("tool", f"n{node}") | relationship(f"n{node}", f"n{(node + 1) % 30}")
    entry = entry_of("attack", folder, files)
    write_files(folder, stix("tool", "later"))
    commit(folder)
    git(folder, "config", "uploadpack.allowFilter", "true")
    monkeypatch.setitem(CATALOG, "attack", entry)
    monkeypatch.setattr(lock, "LOCK_FILE", tmp_path / "lock.json")
    lock.LOCK_FILE.write_text("{}")
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "first-home"))
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path / "first"))
    verify("attack", write_lock=True)
    with_urls(monkeypatch, (tmp_path / "gone").as_uri())
    assert [each.info.name for each in write_mirror(tmp_path / "site")] == ["attack"]
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TAGBOARD_MIRROR")
    return folder


def with_urls(monkeypatch, *urls):
    entry = CATALOG["attack"]
    monkeypatch.setitem(CATALOG, "attack", replace(entry, repository=replace(entry.repository, urls=urls)))


def state():
    return next(each.state for each in listings() if each.name == "attack")


def test_a_fetch_brings_one_commit_and_only_what_is_read(upstream, tmp_path, monkeypatch):
    with_urls(monkeypatch, (tmp_path / "gone").as_uri(), upstream.as_uri())
    assert state() == "not downloaded"
    assert store.load("attack").num_nodes == 30
    (fetched,) = cache_dir("downloads").glob("attack/*/repo")
    objects = git(fetched, "cat-file", "--batch-all-objects", "--batch-check")
    assert objects.count(" commit ") == 1
    assert git(upstream, "rev-parse", f"HEAD:{UNREAD}") not in objects
    shutil.rmtree(upstream)
    assert "match the lock" in verify("attack")


def test_a_failed_fetch_says_what_to_do_and_leaves_nothing(upstream, tmp_path):
    with pytest.raises(TagboardError, match=r"(?s)gone: .*TAGBOARD_MIRROR .* attack/repo"):
        store.load("attack")
    assert [path.suffix for path in cache_dir("downloads").glob("attack/*")] in ([], [".lock"])


def test_a_mirror_may_link_to_a_bare_repository_that_lacks_unread_files(upstream, tmp_path, monkeypatch):
    (tmp_path / "mirror/attack").mkdir(parents=True)
    (tmp_path / "mirror/attack/repo").symlink_to(upstream / ".git")
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path / "mirror"))

    def lose(path):
        blob = git(upstream, "rev-parse", f"HEAD:{path}")
        (upstream / ".git/objects" / blob[:2] / blob[2:]).unlink()

    lose(UNREAD)
    assert state() == "files at hand"
    assert "match the lock" in verify("attack")
    lose("enterprise-attack/tool/n3.json")
    with pytest.raises(TagboardError, match=r"it lacks enterprise-attack/tool/n3\.json"):
        verify("attack")


def test_a_site_is_a_mirror_and_passes_the_licence_on(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TAGBOARD_MIRROR", f"http://127.0.0.1:{server.server_port}/site")
        try:
            assert write_mirror(tmp_path / "next") == []
            assert store.load("attack").digest == lock.locked("attack").digest
        finally:
            server.shutdown()
    ((*_, licence, notice),) = (each.files for each in write_mirror(tmp_path / "next"))
    assert licence.read_text() == "The licence ©"
    assert CATALOG["attack"].repository.commit in notice.read_text()
    assert "© 2025 The MITRE Corporation" in notice.read_text()


DAMAGE = {
    "edited": (
        lambda at: pq.write_table(pq.read_table(at / "edges.parquet")[1:], at / "edges.parquet"),
        "digest",
    ),
    "no table": (lambda at: (at / "nodes.parquet").write_text("<html>"), "not the converted dataset"),
    "another licence": (lambda at: (at / "LICENSE.txt").write_text("Mine"), "LICENSE.txt: wrong checksum"),
    "no licence": (lambda at: (at / "LICENSE.txt").unlink(), "LICENSE.txt"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE)
def test_a_converted_copy_is_checked_against_the_lock(upstream, tmp_path, monkeypatch, damage, message):
    monkeypatch.setenv("TAGBOARD_MIRROR", str(tmp_path / "site"))
    damage(tmp_path / "site/attack")
    with pytest.raises(TagboardError, match=f"site/attack: .*{message}"):
        store.load("attack")
    with_urls(monkeypatch, upstream.as_uri())
    assert store.load("attack").num_nodes == 30
