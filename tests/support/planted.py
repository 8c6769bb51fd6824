"""Small graphs and models whose right scores are known by construction."""

import numpy as np

from tagboard.data.assemble import assemble
from tagboard.schema.dataset import DatasetInfo


def dataset_of(edges, nodes=None, name="made", splits=None, **columns):
    ids = [str(node) for node in (nodes if nodes is not None else sorted({end for edge in edges for end in edge}))]
    ends = {"source": [str(edge[0]) for edge in edges], "target": [str(edge[1]) for edge in edges]}
    node_table = {"id": ids, "text": [f"text {node}" for node in ids]} | columns
    return assemble(DatasetInfo(name=name), node_table, ends | ({"split": splits} if splits else {}))[0]


def communities(name="communities", nodes=900, classes=3, edges_per_node=2.5, seed=0, **columns):
    """Most edges and a third of the words stay within a class. A text starts with its node's number."""
    random = np.random.default_rng(seed)
    sources = (random.random(int(nodes * edges_per_node)) ** 1.5 * nodes).astype(int)
    steps = random.integers(1, 12, len(sources)) * classes + (random.random(len(sources)) < 0.1)
    texts = [
        " ".join(
            [f"n{node}"]
            + [f"topic{node % classes}x{word}" for word in random.integers(0, 12, random.integers(3, 9))]
            + [f"common{word}" for word in random.integers(0, 150, random.integers(6, 18))]
        )
        for node in range(nodes)
    ]
    labels = [f"class{node % classes}" for node in range(nodes)]
    edges = list(zip(sources, (sources + steps) % nodes, strict=True))
    return dataset_of(edges, range(nodes), name, **{"text": texts, "label": labels} | columns)


class Untrained:
    def fit(self, *given):
        pass


def scorer(function):
    """A link model class from `function(graph, pairs)`."""
    return type("Scorer", (Untrained,), {"score": staticmethod(function)})


def classifier(function):
    return type("Classifier", (Untrained,), {"classify": staticmethod(function)})


def common_neighbours(graph, pairs):
    return (graph.adjacency[pairs[:, 0]] * graph.adjacency[pairs[:, 1]]).sum(axis=1)


def topic_votes(graph, nodes, known):
    """Reads the text alone."""
    classes = range(len(known.class_names))
    votes = np.array([[graph.texts[node].count(f"topic{each}") + 0.1 for each in classes] for node in nodes])
    return votes / votes.sum(axis=1, keepdims=True)


MODEL = """
import numpy as np

class Model:
    def __init__(self, weight=1.0, use_graph=True, use_text=True, log=None):
        self.weight, self.use_graph, self.use_text, self.log = weight, use_graph, use_text, log

    def fit(self, graph, *given):
        self.note("fit")

    def note(self, line):
        if self.log:
            with open(self.log, "a") as file:
                print(line, file=file)

    def features(self, graph):
        words = graph.word_counts if self.use_text else graph.adjacency
        return words + graph.adjacency @ words if self.use_graph else words

    def score(self, graph, pairs):
        self.note(f"score {len(graph.edges)}")
        rows = graph.adjacency if self.use_graph else graph.word_counts
        return self.weight * (rows[pairs[:, 0]] * rows[pairs[:, 1]]).sum(axis=1)

    def classify(self, graph, nodes, known):
        self.note(f"classify {sorted(nodes.tolist())}")
        rows = self.features(graph)
        members = np.eye(len(known.class_names))[known.labels]
        votes = (rows[nodes] @ rows[known.nodes].T) @ (members / members.sum(axis=0)) + 1e-9
        return votes / votes.sum(axis=1, keepdims=True)
"""


def write_entry(parent, name="mine", code=MODEL, modality="gnn", tasks=("link", "node"), table="", top=""):
    """An entry that needs no torch, so that its workers start at once."""
    folder = parent / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.py").write_text(code)
    tables = "".join(f'[{task}]\nentry = "model.py:Model"\n{table}\n' for task in tasks)
    (folder / "submission.toml").write_text(
        f'name = "{name}"\ntitle = "Mine"\ndescription = "A test entry."\nauthors = ["The Tagboard contributors"]\n'
        f'license = "MIT"\nmodality = "{modality}"\n{top}\n{tables}'
    )
    return folder
