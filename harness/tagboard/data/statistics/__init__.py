"""What a dataset is like, in numbers. Each costly part has a budget of work, beyond which it samples and says so."""

from tagboard.data.dataset import Dataset
from tagboard.data.statistics.audit import identical_texts
from tagboard.data.statistics.structure import cores, degrees, paths, triangles
from tagboard.data.statistics.text import labels, wording

type Statistics = dict[str, bool | int | float | None]


def grouped_statistics(dataset: Dataset, task: str = "node") -> dict[str, Statistics]:
    """Of the graph that `task` uses. None stands where a statistic is undefined."""
    used = dataset.for_links if task == "link" else dataset
    adjacency, nodes, edges = used.graph.adjacency, used.num_nodes, len(used.edges)
    homophily, lengths = wording(used)
    groups: dict[str, Statistics] = {
        "Density": {
            "nodes": nodes,
            "edges": edges,
            "density": 2 * edges / (nodes * (nodes - 1)),
            "mean_degree": 2 * edges / nodes,
            "isolated_nodes": int((used.graph.degrees == 0).sum()),
        },
        "Hierarchy": degrees(used.graph.degrees) | cores(adjacency),
        "Locality": triangles(adjacency) | paths(adjacency),
        "Homophily": labels(used) | homophily,
        "Text": identical_texts(used, task) | lengths,
    }
    # Nine digits, so that a platform's last bits change no factsheet.
    return {
        group: {key: float(f"{value:.9g}") if isinstance(value, float) else value for key, value in values.items()}
        for group, values in groups.items()
    }


def statistics(dataset: Dataset, task: str = "node") -> Statistics:
    return {key: value for values in grouped_statistics(dataset, task).values() for key, value in values.items()}
