"""The two kinds of model, and what they are given besides the graph."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import index
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tagboard.contract.graph import Graph
from tagboard.metrics.ranking import reciprocal_ranks


def as_array(answer: Any) -> NDArray:
    """A model's answer, be it an array or a torch tensor on any device, as float64."""
    if hasattr(answer, "detach"):
        answer = answer.detach().cpu()
        answer = answer.numpy(force=True) if answer.is_complex() else answer.double().numpy()
    if np.iscomplexobj(answer):
        raise TypeError("The answers are complex numbers, which have no order. Return real ones.")
    return np.asarray(answer, np.float64)


def _no_harness(method: str, *arguments: Any) -> Any:
    raise RuntimeError(f"`context.{method}` works in a context that Tagboard made.")


def _strings(given: Sequence[str], what: str) -> list[str]:
    if isinstance(given, str):
        raise TypeError(f"Give a list of {what}, not one text.")
    return [*map(str, given)]


@dataclass(frozen=True)
class Context:
    """One run's surroundings. Python's, NumPy's and torch's generators are already seeded."""

    seed: int
    device: str
    scratch: Path
    model_paths: Mapping[str, Path] = field(default_factory=dict)
    setting: str = "standard"
    """Such as `new-nodes`, `5-shot` or `zero-shot`."""
    request: Callable[..., Any] = field(default=_no_harness, repr=False)
    """Hands a method's name and arguments to the harness, which caches the work and counts its cost."""

    def encode(self, name: str, texts: Sequence[str]) -> NDArray:
        """float32 [len(texts), d]: any texts, such as class names, by a declared encoder. It works after `fit` too."""
        return self.request("encode", name, _strings(texts, "texts"))

    def complete(self, name: str, prompts: Sequence[str], max_tokens: int = 128) -> list[str]:
        """A declared language model's likeliest reply to each prompt, cut at `max_tokens`."""
        return self.request("complete", name, _strings(prompts, "prompts"), index(max_tokens))

    def choose(self, name: str, prompts: Sequence[str], options: Sequence[str]) -> NDArray:
        """[len(prompts), len(options)]: how likely each option is as the reply. Each row sums to 1."""
        return self.request("choose", name, _strings(prompts, "prompts"), _strings(options, "options"))

    def rank(self, name: str, text_pairs: Sequence[Sequence[str]]) -> NDArray:
        """[len(text_pairs)]: a declared cross-encoder's scores, higher for a better match."""
        return self.request("rank", name, [_strings(pair, "pairs of texts") for pair in text_pairs])

    def model_path(self, name: str) -> Path:
        """The read-only folder of a declared encoder or download."""
        if name not in self.model_paths:
            raise KeyError(f"No model '{name}': declare [encoders.{name}] or [downloads.{name}] in the manifest.")
        return self.model_paths[name]


@dataclass(frozen=True)
class LabelledNodes:
    nodes: NDArray
    labels: NDArray
    """Positions in `class_names`."""
    class_names: Sequence[str]


@dataclass(frozen=True)
class LabelledPairs:
    pairs: NDArray
    """int64 [P, 2]."""
    labels: NDArray
    """1 for an edge, 0 for none."""
    ranking_pairs: NDArray
    """int64 [M, 2]: the distinct pairs that `mrr` scores."""
    ranking_rows: NDArray
    """[L, 1 + K] rows of `ranking_pairs`: a positive, then its negatives, padded with -1."""

    def mrr(self, score: Callable[[NDArray], NDArray]) -> float:
        """The MRR on validation. `score` maps pairs [M, 2] to scores [M], and is called once."""
        scores = as_array(score(self.ranking_pairs.copy()))
        if scores.shape != (len(self.ranking_pairs),) or not np.isfinite(scores).all():
            raise ValueError(f"`mrr` needs {len(self.ranking_pairs):,} finite scores, one per pair.")
        return float(reciprocal_ranks(scores, self.ranking_rows).mean())


class LinkPredictor(Protocol):
    def fit(self, graph: Graph, valid: LabelledPairs, context: Context) -> None:
        """Learn from the training edges, which are `graph`'s."""

    def score(self, graph: Graph, pairs: NDArray) -> NDArray:
        """[P] scores, higher for likelier edges. Answer from this graph, which is not the one in `fit`."""


class NodeClassifier(Protocol):
    def fit(self, graph: Graph, train: LabelledNodes, valid: LabelledNodes, context: Context) -> None:
        """Learn from the training nodes."""

    def classify(self, graph: Graph, nodes: NDArray, known: LabelledNodes) -> NDArray:
        """[Q, len(known.class_names)] probabilities. Under transfer, `known` holds other classes."""
