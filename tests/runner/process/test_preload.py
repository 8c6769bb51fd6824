import pytest

from tagboard.runner.process.preload import libraries_of


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("import numpy", ()),
        ("def broken(", ()),
        ("def fit():\n    from torch import nn", ("torch",)),
        ("import torch\ntorch.optim.Adam", ("torch", "torch._dynamo")),
        ("graph.to_pyg()", ("torch", "torch._dynamo", "torch_geometric")),
    ],
)
def test_libraries_are_read_from_the_source(tmp_path, code, libraries):
    (tmp_path / "model.py").write_text(code)
    assert libraries_of(tmp_path, "model.py:Model") == libraries


def test_a_heuristic_does_not_wait_for_torch(tmp_path):
    assert "torch" not in libraries_of(tmp_path, "tagboard.models:CommonNeighbours")
    assert "torch" in libraries_of(tmp_path, "tagboard.models:NCN")
