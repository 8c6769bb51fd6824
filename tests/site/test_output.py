import json

import pytest

from tagboard.errors import TagboardError
from tagboard.files import file_digest
from tagboard.site import output
from tagboard.site.output import LEDGER, write_site


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.name != LEDGER)


def test_a_rebuild_removes_its_own_leftovers_and_nothing_else(tmp_path):
    write_site({"index.html": b"1", "a/b/gone.html": b"", "c/gone.html": b"", "edited.html": b""}, tmp_path)
    for name in ("CNAME", "c/notes.txt", "edited.html"):
        (tmp_path / name).write_text("mine")
    write_site({"index.html": b"2"}, tmp_path)
    assert listing(tmp_path) == ["CNAME", "c", "c/notes.txt", "edited.html", "index.html"]
    assert (tmp_path / "index.html").read_bytes() == b"2"


def test_a_file_that_was_already_right_stays_the_users(tmp_path):
    (tmp_path / "schema.json").write_bytes(b"same")
    write_site({"schema.json": b"same"}, tmp_path)
    write_site({}, tmp_path)
    assert listing(tmp_path) == ["schema.json"]


@pytest.mark.parametrize("name", ["index.html", "boards"])
def test_a_file_in_the_way_stops_the_build_before_anything_is_written(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(TagboardError, match=f"{name} is in the site's way"):
        write_site({"a.html": b"", "boards/x.html": b"", "index.html": b""}, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_list_that_points_outside_the_site_deletes_nothing_there(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / LEDGER).write_text(json.dumps({"../mine.txt": file_digest(tmp_path / "mine.txt")}))
    write_site({"index.html": b""}, tmp_path / "site")
    assert (tmp_path / "mine.txt").exists()


def test_a_build_that_was_cut_short_can_be_run_again(tmp_path, monkeypatch):
    write = output._write

    def fill_the_disk(path, content):
        if path.name == "b.html":
            write(path, b"")
            raise OSError("No space left")
        write(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(output, "_write", fill_the_disk)
        write_site({"a.html": b"1", "b.html": b"1"}, tmp_path)
    write_site({"a.html": b"2", "b.html": b"2"}, tmp_path)
    assert [(tmp_path / name).read_bytes() for name in listing(tmp_path)] == [b"2", b"2"]
