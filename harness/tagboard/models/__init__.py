"""The reference methods and their parts. Each is imported on first use: a heuristic needs no torch."""

from importlib import import_module
from typing import Any

_MODULES: dict[str, str] = {
    "LinkModel": "composed",
    "NCN": "composed",
    "NCNC": "composed",
    "NodeModel": "composed",
    "NodeVectors": "composed",
    "EncoderDecoder": "composed",
    "NeuralLinkPredictor": "link_loop",
    "LinkNetwork": "link_loop",
    "NeuralNodeClassifier": "node_loop",
    "NodeNetwork": "node_loop",
    "GraphView": "view",
    "make_features": "features",
    "make_encoder": "graph_encoders",
    "PairDecoder": "decoders",
    "ProductDecoder": "decoders",
    "CosineDecoder": "cosine",
    "pair_product": "decoders",
    "NCNDecoder": "ncn",
    "NCNCDecoder": "ncn",
    "CommonNeighbourSum": "ncn",
    "NeoDecoder": "neognn",
    "MLP": "layers",
    "Linear": "layers",
    "Dropout": "layers",
    "SparseMatrix": "sparse",
    "FineTuned": "tuning.fine_tuned",
    "LMGJoint": "tuning.lmgjoint",
    "LastBlock": "tuning.last_block",
    "TextCosine": "text_cosine",
    "ClassNameCosine": "text_cosine",
    "Degree": "structure.heuristics",
    "CommonNeighbours": "structure.heuristics",
    "AdamicAdar": "structure.heuristics",
    "ResourceAllocation": "structure.heuristics",
    "Katz": "structure.heuristics",
    "ShortestPath": "structure.heuristics",
    "PersonalisedPageRank": "structure.heuristics",
    "common_neighbours": "structure.overlap",
    "adamic_adar": "structure.overlap",
    "resource_allocation": "structure.overlap",
    "walk_counts": "structure.paths",
    "distances": "structure.paths",
    "personalised_pagerank": "structure.pagerank",
    "pair_similarities": "structure.similarity",
    "neighbour_similarities": "structure.similarity",
    "random_walks": "structure.walks",
    "enclosing_subgraphs": "structure.subgraphs",
    "Sketches": "structure.sketches",
    "DeepWalk": "structure.node_embeddings",
    "Node2Vec": "structure.node_embeddings",
    "LINE": "structure.node_embeddings",
    "SEAL": "structure.seal",
    "SketchDecoder": "structure.buddy",
    "ELPH": "structure.buddy",
    "BUDDY": "structure.buddy",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tagboard.models' has no attribute {name!r}")
    return getattr(import_module(f"tagboard.models.{_MODULES[name]}"), name)
