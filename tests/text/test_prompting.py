"""Entries that read class names, with their real models."""

import json
from pathlib import Path

import pytest

from support import program

TOPICS = {
    "cooking": ["Fry the onions", "Bake the bread", "Boil the pasta", "Season the soup", "Roast the chicken"],
    "astronomy": ["A distant galaxy", "The moons of Jupiter", "A comet's orbit", "Stars in Orion", "A new telescope"],
}


@pytest.mark.parametrize("entry", [Path(__file__).parents[1] / "released/0.1.0-manual/prompted", "minilm-cosine"])
def test_it_classifies_by_the_names_alone_from_inside_the_sandbox(cli, tmp_path, entry):
    """The first loads its own model from `[downloads]`, and the second asks `context.encode`."""
    program("bwrap")
    nodes = [
        f"{topic}{number},{text},{topic},{part}"
        for topic, texts in TOPICS.items()
        for number, (text, part) in enumerate(zip(texts, ["train", "valid", "test", "test", "test"], strict=True))
    ]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,text,label,split", *nodes]))
    (tmp_path / "edges.csv").write_text("source,target\ncooking0,cooking1\nastronomy0,astronomy1\n")
    cli("data", "add", "two-topics", "--nodes", "nodes.csv", "--edges", "edges.csv", "--force")
    cli("run", entry, "-d", "two-topics", "--task", "node", "--level", 1, "--runs", 1, "--sandbox")
    sheet = json.loads((tmp_path / "results" / Path(entry).name / "two-topics/node.json").read_text())
    assert sheet["scores"]["accuracy"]["mean"] == 1
