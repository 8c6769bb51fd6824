"""A site's pages as trees, for tests that need no browser, and results to fill a whole site with."""

from html.parser import HTMLParser
from itertools import product
from xml.etree.ElementTree import TreeBuilder

from support.results import generator, result
from tagboard.board.leaderboard import Leaderboard
from tagboard.settings import PUBLISHED
from tagboard.site.pages import render_site

_EMPTY = {"img", "input", "link", "meta"}
ZERO_SHOT = ("minilm-cosine", "hybrid")


class _Parser(HTMLParser):
    """Fails on a tag that is closed out of turn."""

    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.handle_data = self.tree.data

    def handle_starttag(self, tag, attributes):
        self.tree.start(tag, {name: value or "" for name, value in attributes})
        if tag in _EMPTY:
            self.tree.end(tag)

    def handle_endtag(self, tag):
        assert self.tree.end(tag).tag == tag


def parsed(content):
    parser = _Parser()
    parser.feed(content.decode())
    return parser.tree.close()


def text(element):
    """With single plain spaces, and ASCII minus signs."""
    return " ".join(" ".join(element.itertext()).replace("−", "-").split()).replace(" .", ".").replace(" ,", ",")


def links(element):
    return [part.get(name) for part in element.iter() for name in ("href", "src") if name in part.attrib]


def rendered(results, repository=None, url=None):
    return render_site(Leaderboard(results), repository, url)


def every_problem(datasets, extras=0, queries=300, level=1):
    """A panel in each published setting on each dataset. The fewer the labels, the more a language model adds."""
    panel = {"gcn": ("gnn", 0.66), "gat": ("gnn", 0.64), "sbert": ("text", 0.55), "minilm-cosine": ("text", 0.45)}
    panel |= {"degree": ("structure", 0.2), "hybrid": ("fusion", 0.66), "minilm-gcn": ("fusion", 0.64)}
    modalities = ("fusion", "structure", "fusion", "gnn", "text")
    panel |= {f"model-{index}": (modalities[index % 5], 0.62 - index / 100) for index in range(extras)}
    hardness = {"standard": 0, "new-nodes": 0.08, "20-shot": 0.1, "5-shot": 0.18, "zero-shot": 0.25}
    results = []
    for setting, dataset in product(PUBLISHED, datasets):
        lost = hardness[setting.name]
        served = {name: kind for name, kind in panel.items() if setting.name != "zero-shot" or name in ZERO_SHOT}
        for name, (modality, skill) in served.items():
            luck = generator(name, dataset, setting).normal(0, 0.01) + generator(dataset).uniform(0, 0.2)
            results.append(
                result(
                    name,
                    skill + luck - lost * (0.7 if modality in ("fusion", "text") else 1),
                    dataset=dataset,
                    task=setting.task.name,
                    setting=setting.name,
                    modality=modality,
                    level=3 if setting.name == "standard" else level,
                    queries=queries,
                    seconds=10 ** generator(name).uniform(-3, 0),
                    left_out={other: "it needs labels" for other in ("gcn", "gat", "sbert") if other not in served},
                )
            )
    return results
