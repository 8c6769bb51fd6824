"""A dataset's statistics, named and grouped for its page."""

from collections.abc import Sequence

from tagboard.schema.dataset import DatasetFacts

type Line = tuple[str, list[bool | int | float | None]]

GROUPS = {
    "Density": {
        "nodes": "Nodes",
        "edges": "Edges",
        "density": "Density",
        "mean_degree": "Mean degree",
        "isolated_nodes": "Isolated nodes",
    },
    "Hierarchy": {
        "max_degree": "Largest degree",
        "degree_gini": "Gini coefficient of degree",
        "degree_heterogeneity": "Degree heterogeneity",
        "power_law_alpha": "Power-law exponent",
        "max_core": "Largest core number",
        "mean_core": "Mean core number",
    },
    "Locality": {
        "triangles": "Triangles",
        "mean_clustering": "Mean clustering",
        "transitivity": "Transitivity",
        "triangles_sampled": "Triangles are from a sample",
        "components": "Connected components",
        "largest_component_nodes": "Nodes in the largest",
        "mean_shortest_path": "Mean shortest path",
        "diameter": "Diameter",
        "paths_sampled": "Paths are from a sample",
    },
    "Homophily": {
        "classes": "Classes",
        "labelled_nodes": "Labelled nodes",
        "smallest_class": "Nodes in the smallest class",
        "label_homophily": "Share of edges within a class",
        "edge_homophily": "TF-IDF cosine of linked nodes",
        "random_pair_homophily": "TF-IDF cosine of random pairs",
        "homophily_sampled": "Cosines are from a sample",
    },
    "Text": {
        "empty_texts": "Empty texts",
        "repeated_texts": "Repeated texts",
        "edges_with_identical_texts": "Edges between identical texts",
        "identical_across_split": "Test queries with a twin in training",
        "mean_words": "Mean words",
        "median_words": "Median words",
        "max_words": "Most words",
        "class_name_in_text": "Share of texts that name their class",
        "other_class_name_in_text": "Share that name one other class",
        "near_duplicates_across_cut": "Share of the newest 20% with an older near-duplicate",
        "near_duplicates_sampled": "Near-duplicates are from a sample",
        "words_sampled": "Words are from a sample",
    },
}


def statistics_table(graphs: Sequence[DatasetFacts]) -> dict[str, list[Line]]:
    """A value per graph on each line. A flag shows only where it is set, and an unknown key under "Other"."""
    keys = {key: None for graph in graphs for key, value in graph.statistics.items() if value is not False}
    named = {key for names in GROUPS.values() for key in names}
    groups = GROUPS | {"Other": {key: key.replace("_", " ").capitalize() for key in keys if key not in named}}
    table = {
        group: [(name, [graph.statistics.get(key) for graph in graphs]) for key, name in names.items() if key in keys]
        for group, names in groups.items()
    }
    return {group: lines for group, lines in table.items() if lines}
