import re

from tagboard.cli.cache import SECTIONS
from tagboard.files import built_once, claim
from tagboard.paths import PACKAGE


def test_shows_and_clears_what_tagboard_made_and_nothing_else(cli, tmp_path):
    shared, cache, commit = tmp_path / "shared", tmp_path / "cache", "a" * 40
    theirs = [shared / "notes.txt", shared / "org--own" / commit / "weights", shared / "org--own/main"]
    theirs += [cache / "embeddings/mine.npy", cache / "mine/d", tmp_path / "datasets/own/e"]
    for file in theirs:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(commit)
    (cache / "models").symlink_to(shared)
    (shared / "link").symlink_to(claim(tmp_path / "elsewhere"))
    vectors = built_once(cache / "embeddings/a", lambda folder: (folder / "b.npy").write_bytes(bytes(300_000)))
    model = built_once(shared / "org--name" / commit, lambda folder: (folder / "c").write_bytes(bytes(200_000)))
    (model.parent / "main").write_text(commit)
    interrupted = claim(cache / "token-states/f.part")
    home = {"TAGBOARD_HOME": str(tmp_path)}

    shown = cli("cache", env=home).stdout
    assert re.search(r"embeddings +300\.0 kB", shown) and re.search(r"total +500\.1 kB", shown)
    assert "'../datasets' is not one of" in cli("cache", "clear", "../datasets", env=home, status=2).stderr
    assert cli("cache", "clear", "embeddings", env=home).stdout == "Freed 300.0 kB.\n"
    assert model.exists() and not vectors.exists()
    assert str(cache / "models") in cli("cache", "clear", env=home).stderr
    assert not model.parent.exists() and not interrupted.exists()
    assert all(path.exists() for path in [*theirs, tmp_path / "elsewhere/.seal"])


def test_knows_every_section_in_use():
    sources = "".join(file.read_text() for file in PACKAGE.rglob("*.py"))
    assert set(re.findall(r'cache_dir\("([\w-]+)"\)', sources)) == set(SECTIONS)
