import json
import tomllib

import pytest

from support.planted import MODEL, communities, write_entry
from tagboard.data import store


@pytest.fixture(scope="module")
def dataset(home):
    made = communities("tune-home", nodes=300)
    store.save(made, force=True)
    return made


def test_tuning_finds_the_best_setting_and_sends_no_test_query(cli, tmp_path, dataset):
    log = tmp_path / "calls.log"
    table = f'params = {{ log = "{log}", weight = -1.0 }}  # kept\ngrid = {{ weight = [-1.0, 2.0] }}'
    manifest = write_entry(tmp_path, table=table) / "submission.toml"
    cli("tune", "mine", "-d", "tune-home", "--write", "--jobs", 1)
    assert tomllib.loads(manifest.read_text())["link"]["params"]["weight"] == 2
    assert "# kept" in manifest.read_text()
    asked = [line for line in log.read_text().splitlines() if line != "fit"]
    on_links, on_nodes = (
        f"score {len(dataset.link_split(0).train)}",
        f"classify {json.dumps(dataset.node_split().valid.tolist())}",
    )
    assert asked == [on_links] * 2 + [on_nodes] * 2


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({}, "Nothing to tune"),
        ({"table": "grid = { absent = [1] }"}, "unexpected keyword argument 'absent'"),
        ({"table": "grid = { weight = [1] }", "top": "trains_on_validation = true"}, "cannot choose parameters"),
    ],
)
def test_what_cannot_be_tuned_says_why(cli, tmp_path, dataset, written, message):
    assert message in cli("tune", write_entry(tmp_path, **written), "-d", "tune-home", status=1).stderr


def test_what_is_tuned_in_one_setting_stays_there(cli, tmp_path, dataset):
    table = "params = { weight = -1.0 }\ngrid = { weight = [-1.0, 2.0] }"
    code = MODEL.replace("graph.adjacency if self.use_graph else graph.word_counts", "graph.word_counts")
    manifest = write_entry(tmp_path, code=code, tasks=["link"], table=table) / "submission.toml"
    cli("tune", "mine", "-d", "tune-home", "--setting", "new-nodes", "--write")
    link = tomllib.loads(manifest.read_text())["link"]
    assert (link["params"], link["settings"]) == ({"weight": -1}, {"new-nodes": {"weight": 2}})
