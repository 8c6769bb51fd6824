from support.results import baselines, crowd, result, save


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_same_results_give_the_same_bytes_wherever_they_lie(cli, tmp_path):
    results = crowd(6)
    save(results, tmp_path / "whole")
    save(results[1::2], tmp_path / "one")
    save(results[::2], tmp_path / "other")
    cli("site", "whole", "--out", "first", env={"PYTHONHASHSEED": "1"})
    cli("site", "one", "other", "--out", "second", env={"PYTHONHASHSEED": "2"})
    assert contents(tmp_path / "first") == contents(tmp_path / "second") != {}


def test_an_invalid_factsheet_is_named_and_leaves_the_old_site(cli, tmp_path):
    save(baselines(), tmp_path / "results")
    assert (tmp_path / "site/index.html").as_uri() in cli("site", "results").stderr
    before = contents(tmp_path / "site")
    path = save([result("edited", paper="https://example.org")], tmp_path / "results") / "edited/citeseer/node.json"
    path.write_text(path.read_text().replace('"paper": "https://example.org"', '"paper": "javascript:alert(1)"'))
    message = cli("site", "results", status=1).stderr
    assert "results/edited/citeseer/node.json" in message
    assert "http or https" in message
    assert contents(tmp_path / "site") == before
