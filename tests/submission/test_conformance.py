"""Each check has an entry that fails it, and no other."""

import pytest

from support.planted import write_entry
from tagboard.schema.entries import read_entry
from tagboard.submission.conformance import check_entry
from tagboard.submission.new import write_entry as write_skeleton

MODEL = """
import numpy as np

class Model:
    def __init__(self, use_graph=True):
        pass

    def fit(self, graph, *given):
        self.fitted, self.table, self.random = graph, np.random.random(999), np.random.default_rng()
        self.offset = self.random.random()

    def score(self, graph, pairs):
        length = lambda graph: graph.word_counts.sum(axis=1)[pairs].sum(axis=1)
        degree = lambda graph: graph.degrees[pairs].sum(axis=1)
        both = length(graph) + degree(graph)
        {code}

    def classify(self, graph, nodes, known):
        both = (graph.word_counts.sum(axis=1) + graph.degrees)[nodes]
        odds = 1 + np.outer(both, np.arange(len(known.class_names))) % 5
        {code}
"""
NAMES_IN_TEXT = "np.array([[1 + graph.texts[n].startswith(c) for c in known.class_names] for n in nodes])"
ENCODER = '[encoders.text]\nmodel = "owner/{}"\n'


def failures(folder):
    return {each.check: each.detail for each in check_entry(str(folder)) if each.outcome == "failed"}


@pytest.mark.parametrize(
    ("check", "said", "code", "entry"),
    [
        (None, "", "return both", {}),
        (None, "", "return both + np.random.normal(0, 0.3, len(pairs))", {}),
        (None, "", "return self.table[pairs].sum(1)", {"modality": "structure", "top": "inductive = false"}),
        (None, "", "return both + 999 * self.table[pairs].sum(1)", {"top": "transfers = false"}),
        (None, "", f"return (odds := {NAMES_IN_TEXT}) / odds.sum(1)[:, None]", {"modality": "text", "tasks": ["node"]}),
        ("manifest", "Did you mean 'inductive'", "return both", {"top": "inductiv = false"}),
        ("manifest", "rules out", "return both", {"top": ENCODER.format("a")}),
        ("fit", "'width'", "return both", {"table": "params = { width = 1 }"}),
        ("shapes", "shape [] for 1 queries", "return both.squeeze()", {}),
        ("shapes", "not probabilities", "return odds", {"tasks": ["node"]}),
        ("finite", "answered inf", "return both / 0", {}),
        ("same-seed", "default_rng(context.seed)", "return both * (1 + self.offset)", {}),
        ("other-queries", "Without half", "return both - both.mean()", {}),
        ("inputs-unchanged", "`score` changed graph.adjacency", "graph.adjacency.data *= 2; return both", {}),
        ("empty-and-isolated", "without edges", "return both / graph.degrees[pairs].min(1)", {}),
        (
            "modality",
            "do not move when all edges go",
            "return length(graph) + degree(self.fitted)",
            {"top": "transfers = false"},
        ),
        ("modality", "do not move when all words go", "return degree(graph)", {}),
        ("modality", "reads no words, but", "return both", {"modality": "structure"}),
        ("modality", "reads no edges, but", "return both", {"modality": "text"}),
        (
            "modality",
            "when it is fitted",
            "return length(self.fitted)",
            {"modality": "structure", "top": "inductive = false"},
        ),
        ("inductive", "renumbered", "return both + 999 * self.table[pairs].sum(1)", {}),
        ("inductive", "remove `inductive = false`", "return both", {"top": "inductive = false"}),
        (
            "inductive",
            "`transfers = false`",
            "return (odds / odds.sum(1)[:, None])[:, [0, 1, 2, 3]]",
            {"tasks": ["node"]},
        ),
    ],
)
def test_each_fault_fails_its_own_check(tmp_path, check, said, code, entry):
    found = failures(write_entry(tmp_path, code=MODEL.format(code=code), **{"tasks": ["link"]} | entry))
    assert list(found) == ([check] if check else [])
    assert said in found.get(check, "")


def test_answers_in_another_order_fail(tmp_path):
    assert "query-order" in failures(
        write_entry(tmp_path, code=MODEL.format(code="return np.sort(both)"), tasks=["link"])
    )


@pytest.mark.parametrize(
    ("encoder", "modality", "said"), [("a", "text", None), ("b", "text", "owner/b"), ("a", "gnn", "not text")]
)
def test_the_text_ablation_must_use_the_same_encoders(tmp_path, encoder, modality, said):
    write_entry(tmp_path, "graph-half")
    write_entry(tmp_path, "text-half", modality=modality, top=ENCODER.format(encoder))
    top = 'needs_gpu = true\n[ablations]\ngraph = "graph-half"\ntext = "text-half"\n' + ENCODER.format("a")
    verdicts = {each.check: each for each in check_entry(str(write_entry(tmp_path, modality="fusion", top=top)))}
    assert verdicts["ablations"].outcome == ("failed" if said else "passed")
    assert (said or "") in verdicts["ablations"].detail
    assert verdicts["fit"].outcome == "skipped"


def test_an_ablation_that_changes_nothing_fails(tmp_path, monkeypatch):
    monkeypatch.setattr("tagboard.tasks.features.model_folder", lambda download: tmp_path)
    top = "[ablations]\ngraph = { params = { use_graph = true } }\ntext = { params = { use_graph = false } }\n"
    top += '[downloads.model]\nmodel = "owner/a"'
    found = failures(
        write_entry(tmp_path, code=MODEL.format(code="return both"), modality="fusion", tasks=["link"], top=top)
    )
    assert list(found) == ["ablations"]
    assert "mine-text-only reads no edges, but its answers move" in found["ablations"]


def test_a_graph_half_that_reads_the_encoder_fails(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = write_skeleton("mine", "fusion", [])
    manifest = folder / "submission.toml"
    manifest.write_text(manifest.read_text().replace('{ features = "words" }', "{ hops = 2 }"))
    found = failures(folder)
    assert list(found) == ["ablations"]
    assert "A graph half gets no pretrained model" in found["ablations"]


def test_a_new_entry_passes_and_one_failure_fails_the_command(cli, tmp_path):
    cli("new", "mine", "--maintainer", "@someone")
    assert read_entry(tmp_path / "submissions/mine").manifest.maintainers == ["someone"]
    done = cli("check", "absent", "mine", status=1)
    assert done.stdout.partition("\nmine\n")[2].count("passed") == 22
    assert done.stderr.endswith("Error: absent failed manifest\n")


@pytest.mark.parametrize("modality", ["text", "fusion"])
def test_the_other_skeletons_are_valid(tmp_path, monkeypatch, modality):
    monkeypatch.chdir(tmp_path)
    manifest = read_entry(write_skeleton("mine", modality, [])).manifest
    assert (manifest.modality, manifest.link.params["features"]) == (modality, *manifest.encoders)
