import json
import subprocess
import sys
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from support.planted import dataset_of
from tagboard.data import parquet, store
from tagboard.data.catalog.entry import CatalogEntry
from tagboard.errors import TagboardError
from tagboard.paths import store_dir

RING = [(node, (node + 1) % 30) for node in range(30)]


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGBOARD_HOME", str(tmp_path))


def test_everything_survives_the_store():
    parts = ["train", "valid", "test"] * 10
    dataset = dataset_of(RING, splits=parts, label=["b", "", "a", "a", "b"] * 6, group=["g", ""] * 15, split=parts)
    store.save(dataset)
    assert store.load("made").digest == dataset.digest
    assert store.describe("made").tasks == ("link", "node")


@pytest.mark.parametrize("times", [[2001, None, 2003.5], [date(2001, 2, 3), None, date(1950, 1, 1)]])
def test_times_and_sides_survive_the_store(times):
    dataset = replace(dataset_of(RING, time=times * 10), sides=np.arange(30, dtype=np.int8) % 3 - 1)
    store.save(dataset)
    loaded = store.load("made")
    assert list(map(loaded.time_text, loaded.times)) == list(map(dataset.time_text, dataset.times))
    assert loaded.sides.tolist() == [-1, 0, 1] * 10


def test_a_dataset_is_replaced_only_by_force_and_only_whole(monkeypatch):
    old, new = dataset_of(RING), dataset_of(RING[1:])
    store.save(old)
    with pytest.raises(TagboardError, match="--force"):
        store.save(new)

    def fill_the_disk(table, path, write=parquet.write_table):
        if path.name.startswith("edges"):
            raise OSError("No space left on device")
        write(table, path)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(parquet, "write_table", fill_the_disk)
        store.save(new, force=True)
    assert store.load("made").digest == old.digest
    store.save(new, force=True)
    assert store.load("made").digest == new.digest
    assert len(list((store_dir() / "made").iterdir())) == 3


@pytest.mark.parametrize(
    ("name", "message"), [("Cora", "of the catalog"), ("../up", "use letters"), ("", "use letters")]
)
def test_names_that_will_not_do(name, message):
    with pytest.raises(TagboardError, match=message):
        store.named(name)


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(TagboardError, match="Did you mean 'citeseer'"):
        store.load("CiteSear")


def test_changes_on_disk_are_errors():
    store.save(dataset_of(RING))
    (nodes,) = (store_dir() / "made").glob("nodes-*")
    pq.write_table(pq.read_table(nodes).set_column(1, "text", pa.array(["edited"] * 30)), nodes)
    with pytest.raises(TagboardError, match=r"changed on disk.*data add made --force"):
        store.load("made")
    nodes.write_bytes(nodes.read_bytes()[:50])
    with pytest.raises(TagboardError, match="cannot be read"):
        store.load("made")
    for record, message in (("{", "damaged"), (json.dumps({"format_version": 99}), "Another version")):
        (store_dir() / "made/dataset.json").write_text(record)
        with pytest.raises(TagboardError, match=message):
            store.describe("made")


def test_a_graph_says_why_it_cannot_serve_a_task():
    record = store.save(dataset_of(RING[:5]))
    assert record.tasks == ()
    assert "5 edges" in record.why_not["link"] and "label column" in record.why_not["node"]


def test_two_processes_convert_once_and_describing_stays_light():
    script = (
        "import sys; from tagboard.data import store; record = store.describe('scipy-api');"
        "print(record.digest, 'numpy' in sys.modules)"
    )
    processes = [subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) for _ in range(2)]
    digest_and_heavy = sorted(process.communicate()[0].split() for process in processes)
    digest = store.load("scipy-api").digest
    assert digest_and_heavy == [[digest, "False"], [digest, "True"]]


def test_scipy_api_follows_the_installed_version(monkeypatch):
    for version, edges in (("1.0", RING), ("1.0", RING[:25]), ("2.0", RING[:25])):
        monkeypatch.setattr("importlib.metadata.version", lambda name, version=version: version)
        monkeypatch.setattr(
            CatalogEntry, "build", lambda entry, edges=edges: replace(dataset_of(edges), info=entry.info)
        )
        assert store.describe("scipy-api").edges == {"1.0": 30, "2.0": 25}[version]
