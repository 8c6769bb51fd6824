"""A user's own graph, from files or from Python objects."""

from tagboard.data.importing.objects import from_files, from_frames, from_networkx, from_pyg, read_nodes

__all__ = ["from_files", "from_frames", "from_networkx", "from_pyg", "read_nodes"]
