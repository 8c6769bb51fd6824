import json
import tomllib

import jsonschema
import pytest

from support.planted import write_entry
from tagboard.errors import TagboardError
from tagboard.paths import bundled
from tagboard.schema.entries import find_entry, read_entry
from tagboard.schema.json_schemas import schema_files

SCHEMAS = bundled("schemas")


def test_the_committed_schemas_are_those_of_the_models():
    assert {file.name: file.read_text() for file in SCHEMAS.iterdir()} == schema_files(), "run `make schemas`"


def test_every_shipped_manifest_fits_the_schema():
    validator = jsonschema.Draft202012Validator(json.loads((SCHEMAS / "manifest.schema.json").read_text()))
    manifests = sorted(bundled("submissions").glob("*/submission.toml"))
    assert manifests
    for path in manifests:
        validator.validate(tomllib.loads(path.read_text()))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"top": "indutive = false"}, "unknown key 'indutive'. Did you mean 'inductive'?"),
        ({"table": "parms = {}"}, "link: unknown key 'parms'. Did you mean 'params'?"),
        ({"top": 'paper = "javascript:alert(1)"'}, "http or https"),
        ({"top": 'requires = ["--index-url=x"]'}, "requires.0"),
        ({"top": "oops"}, "line 7"),
        ({"modality": "fusion"}, "needs [ablations]"),
        ({"modality": "both"}, "'structure', 'gnn', 'text' or 'fusion'"),
        ({"tasks": ()}, "[link] or a [node]"),
        ({"name": "My_Model"}, "lower-case letters"),
    ],
)
def test_a_bad_manifest_names_the_cause(tmp_path, written, message):
    with pytest.raises(TagboardError, match=r"submission\.toml") as raised:
        read_entry(write_entry(tmp_path, **written))
    assert message in str(raised.value)


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    folder = write_entry(tmp_path)
    before = read_entry(folder).manifest.model_dump(exclude={"digest"})
    manifest = folder / "submission.toml"
    manifest.write_text(manifest.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_entry(folder).manifest.model_dump(exclude={"digest"}) == before


def test_reading_runs_no_code_and_the_digest_follows_the_files(tmp_path):
    folder = write_entry(tmp_path, code="raise SystemExit")
    digest = read_entry(folder).manifest.digest
    (folder / "__pycache__").mkdir()
    (folder / "__pycache__" / "model.pyc").write_text("compiled")
    assert read_entry(folder).manifest.digest == digest
    (folder / "helper.py").write_text("")
    assert read_entry(folder).manifest.digest != digest


def test_an_own_ablation_overrides_every_dataset(tmp_path):
    ablations = 'ablations = { graph = "gcn", text = { params = { use_graph = false } } }'
    table = "params = { weight = 2 }\ndatasets.cora = { use_graph = true }"
    folder = write_entry(tmp_path, modality="fusion", top=ablations, table=table)
    assert [each.name for each in read_entry(folder).baselines()] == ["gcn", "gat", "sbert", "mine-text-only"]
    half = find_entry(f"{folder}-text-only").manifest
    assert (half.modality, half.ablation_of) == ("text", "mine")
    assert half.link.params_for("cora") == {"weight": 2, "use_graph": False}


def test_only_the_text_half_keeps_the_language_model(tmp_path):
    top = "ablations = { graph = { params = { use_text = false } }, text = { params = { use_graph = false } } }\n"
    top += 'encoders.text.model = "owner/a"\ndownloads.lm.model = "owner/b"'
    entry = read_entry(write_entry(tmp_path, modality="fusion", top=top))
    graph, text = entry.ablation("graph").manifest, entry.ablation("text").manifest
    assert (list(graph.encoders), list(graph.downloads)) == ([], [])
    assert (list(text.encoders), list(text.downloads)) == (["text"], ["lm"])


def test_an_unknown_entry_gets_a_suggestion():
    with pytest.raises(TagboardError, match="Did you mean 'gcn'"):
        find_entry("gcnn")
