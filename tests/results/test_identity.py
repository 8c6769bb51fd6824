"""An identity follows everything that can change a score, and nothing else."""

import pytest

from support.planted import write_entry
from tagboard.errors import TagboardError
from tagboard.results import scoring_code as scoring
from tagboard.results.entry_code import entry_code
from tagboard.results.identity import Version
from tagboard.results.source_code import read_source
from tagboard.schema.entries import find_entry, read_entry
from tagboard.settings import find_setting

CODE = '"""A model."""\nimport helper\nfrom parts import deep\n\nclass Model:\n    weight = 1  # of each\n'
READS_FILES = "from pathlib import Path\nHERE = Path(__file__).parent\n"


def identity(folder, dataset="cora", setting="standard"):
    entry = read_entry(folder).manifest
    return Version(entry, entry_code(folder, entry.link).digest).identity("link", dataset, setting)


def edit(path, old, new):
    text = path.read_text() if path.exists() else ""
    assert old in text
    path.write_text(text.replace(old, new, 1))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An entry with a sibling module, a link to a folder of code, and an import from a package of the user's."""
    folder = write_entry(tmp_path, code=CODE, tasks=["link"], table="params = { a = 1 }\ngrid = { a = [1] }")
    (folder / "helper.py").write_text("import own_package.inner\n")
    for package in (tmp_path / "elsewhere", tmp_path / "path/own_package"):
        package.mkdir(parents=True)
        (package / "__init__.py").write_text("")
    (tmp_path / "elsewhere/deep.py").write_text("from . import deeper\n")
    (tmp_path / "elsewhere/deeper.py").write_text("VALUE = 1\n")
    (tmp_path / "path/own_package/inner.py").write_text("VALUE = 1\n")
    (folder / "parts").symlink_to(tmp_path / "elsewhere")
    monkeypatch.syspath_prepend(tmp_path / "path")
    return folder


@pytest.mark.parametrize(
    ("file", "old", "new", "counts"),
    [
        ("model.py", "weight = 1", "weight = 2", True),
        ("helper.py", "\n", "\nX = 1\n", True),
        ("../elsewhere/deeper.py", "1", "2", True),
        ("../path/own_package/inner.py", "1", "2", True),
        ("submission.toml", "a = 1 }", "a = 2 }", True),
        ("submission.toml", "[link]", 'requires = ["six==1.0"]\n[link]', True),
        ("submission.toml", "[link]", '[downloads.x]\nmodel = "a/b"\n[link]', True),
        ("submission.toml", "[1] }", "[1] }\ndatasets.cora.a = 3", True),
        ("submission.toml", "[1] }", "[1] }\ndatasets.citeseer.a = 3\nsettings.new-nodes.a = 3", False),
        ("submission.toml", "[1]", "[1, 2]", False),
        ("submission.toml", "A test entry", "Described again", False),
        ("model.py", "of each", "reworded", False),
        ("model.py", "A model.", "Another docstring.", False),
        ("model.py", "\n\n", "\r\n\r\n\r\n", False),
        ("README.md", "", "Read me", False),
        ("plots.py", "", "import this", False),
        ("notes.txt", "", "unread", False),
    ],
)
def test_what_changes_an_identity(folder, file, old, new, counts):
    before = identity(folder)
    edit(folder / file, old, new)
    assert (identity(folder) != before) == counts


@pytest.mark.parametrize(("file", "counts"), [("weights.npy", True), ("prompt.md", True), ("README.md", False)])
def test_code_that_can_find_its_folder_is_taken_to_read_it(folder, file, counts):
    edit(folder / "helper.py", "", READS_FILES)
    before = identity(folder)
    (folder / file).write_text("new")
    assert (identity(folder) != before) == counts


def test_an_entry_in_a_package_is_followed(folder):
    edit(folder / "submission.toml", "model.py:Model", "own_package.inner:Model")
    before = identity(folder)
    edit(folder / "model.py", "1", "2")
    assert identity(folder) == before
    edit(folder / "../path/own_package/inner.py", "1", "2")
    assert identity(folder) != before


def test_what_was_tuned_on_a_graph_stays_in_the_standard_setting(folder):
    edit(folder / "submission.toml", "[1] }", "[1] }\ndatasets.cora.a = 3\nsettings.new-nodes.b = 4")
    table = read_entry(folder).manifest.link
    assert [table.params_for("cora", name) for name in ("standard", "new-nodes")] == [{"a": 3}, {"a": 1, "b": 4}]


def test_the_digest_of_source_is_the_same_on_every_python():
    assert read_source(b'def f(x):\n    """Doc."""\n    return f"{x!r:>4}" + "a"  # c\n').digest[:12] == "0f790efc2594"


@pytest.mark.parametrize(
    ("module", "changed"),
    [
        ("models.link_loop", {"gcn", "hybrid"}),
        ("models.structure.heuristics", {"cn"}),
        ("text.passes", {"hybrid"}),
        ("metrics.ranking", {"cn", "gcn", "hybrid"}),
        ("settings.new_nodes", set()),
        ("board.gains", set()),
    ],
)
def test_the_scoring_code_is_what_the_run_loads(monkeypatch, module, changed):
    def digests():
        entries = map(find_entry, ("cn", "gcn", "hybrid"))
        return {
            entry.name: scoring.scoring_code.__wrapped__(
                find_setting("link", "standard"),
                entry_code(entry.folder, entry.manifest.link).tagboard_imports,
                bool(entry.manifest.encoders),
            )
            for entry in entries
        }

    before, source = digests(), scoring._source
    assert source(module)
    monkeypatch.setattr(scoring, "_source", lambda name: read_source(b"x = 1") if name == module else source(name))
    found = {name for name, digest in digests().items() if digest != before[name]}
    assert found == changed


def test_an_entry_cannot_name_its_own_derived_half(tmp_path):
    fusion = {"modality": "fusion", "tasks": ["link"]}
    own = write_entry(tmp_path, "own", top='ablations = { graph = "own-graph-only", text = "sbert" }', **fusion)
    with pytest.raises(TagboardError, match="not its own ablation"):
        read_entry(own)
    for name, other in (("one", "two"), ("two", "one")):
        write_entry(tmp_path, name, top=f'ablations = {{ graph = "{other}-graph-only", text = "sbert" }}', **fusion)
    with pytest.raises(TagboardError, match="No entry 'two-graph-only'"):
        read_entry(tmp_path / "one").ablation("graph")
