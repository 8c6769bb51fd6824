"""The example of `[downloads]` in docs/language-models.md, with its real model."""

import json
import re

from tagboard.paths import bundled

TOPICS = {
    "cooking": ["Fry the onions", "Bake the bread", "Boil the pasta", "Season the soup", "Roast the chicken"],
    "astronomy": ["A distant galaxy", "The moons of Jupiter", "A comet's orbit", "Stars in Orion", "A new telescope"],
}


def test_the_docs_example_classifies_by_prompting(cli, tmp_path):
    page = (bundled("docs") / "language-models.md").read_text(encoding="utf-8")
    (tmp_path / "prompted").mkdir()
    for name, content in re.findall(r'```\w+ title="(prompted/.+?)"\n(.*?)```', page, re.DOTALL):
        (tmp_path / name).write_text(content)
    nodes = [
        f"{topic}{number},{text},{topic},{part}"
        for topic, texts in TOPICS.items()
        for number, (text, part) in enumerate(zip(texts, ["train", "valid", "test", "test", "test"], strict=True))
    ]
    (tmp_path / "nodes.csv").write_text("\n".join(["id,text,label,split", *nodes]))
    (tmp_path / "edges.csv").write_text("source,target\ncooking0,cooking1\nastronomy0,astronomy1\n")
    cli("data", "add", "two-topics", "--nodes", "nodes.csv", "--edges", "edges.csv")
    cli("run", "./prompted", "-d", "two-topics", "--level", 1, "--runs", 1)
    sheet = json.loads((tmp_path / "results/prompted/two-topics/node.json").read_text())
    assert sheet["scores"]["accuracy"]["mean"] == 1
