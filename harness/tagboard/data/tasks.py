"""Which tasks a dataset can serve."""

from tagboard.data.dataset import Dataset


def obstacles(dataset: Dataset) -> dict[str, str]:
    """For each task that the dataset cannot serve, the reason."""
    return {} if len(dataset.class_names) >= 2 else {"node": "It has fewer than two classes."}
