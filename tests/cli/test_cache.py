import re

from tagboard.cli.cache import SECTIONS
from tagboard.paths import PACKAGE


def test_shows_and_clears_caches_but_nothing_else(cli, tmp_path):
    files = {"cache/embeddings/a/b.npy": 3000, "cache/models/c": 2000, "cache/mine/d": 1, "datasets/own/e": 1}
    for name, size in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(bytes(size))
    (tmp_path / "cache/models/link").symlink_to(tmp_path / "datasets")
    home = {"TAGBOARD_HOME": str(tmp_path)}

    def left():
        return [name for name in files if (tmp_path / name).exists()]

    shown = cli("cache", env=home).stdout
    assert re.search(r"embeddings +3\.0 kB", shown) and re.search(r"total +5\.0 kB", shown)
    assert "'../datasets' is not one of" in cli("cache", "clear", "../datasets", env=home, status=2).stderr
    assert cli("cache", "clear", "embeddings", env=home).stdout == "Freed 3.0 kB.\n"
    assert left() == ["cache/models/c", "cache/mine/d", "datasets/own/e"]
    cli("cache", "clear", env=home)
    assert left() == ["cache/mine/d", "datasets/own/e"]


def test_knows_every_section_in_use():
    sources = "".join(file.read_text() for file in PACKAGE.rglob("*.py"))
    assert set(re.findall(r'cache_dir\("([\w-]+)"\)', sources)) == set(SECTIONS)
