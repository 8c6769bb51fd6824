import pytest

from tagboard.errors import TagboardError
from tagboard.submission.new import write_entry


@pytest.mark.parametrize(
    ("name", "maintainer", "message"),
    [
        ("../out", "me", "lower-case"),
        ("My Model", "me", "lower-case"),
        ("cn", "me", "has an entry named"),
        ("gcn-text-only", "me", "kept for ablations"),
        ("taken", "me", "left as it is"),
        ("fine", 'me"]', "GitHub login"),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, monkeypatch, name, maintainer, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "submissions/taken").mkdir(parents=True)
    with pytest.raises(TagboardError, match=message):
        write_entry(name, "gnn", [maintainer])
    assert [path.name for path in tmp_path.rglob("*")] == ["submissions", "taken"]
